import { change, reportFailure, useAnswer } from "@/api/queries";
import { Button } from "@/ui/Button";
import { Loaded } from "@/ui/Loaded";
import { Section } from "@/ui/Section";
import { Table } from "@/ui/Table";

export function Facts({ siteId }: { siteId: string }) {
  const list = useAnswer("list_facts", { siteId });
  const forget = (factId: number) =>
    reportFailure("The fact was not removed", change("forget_fact", { siteId, factId }));
  return (
    <Section title="Facts" description="What agents have noted about this site. Every chat is told.">
      <Loaded query={list}>
        {({ facts }) => (
          <Table
            rows={facts}
            keyOf={(fact) => fact.factId}
            empty="Nothing yet. Ask a chat to remember something."
            columns={[
              { heading: "Fact", cell: (fact) => fact.text },
              {
                heading: "Actions",
                kind: "actions",
                cell: ({ factId }) => (
                  <Button small onClick={() => forget(factId)}>
                    Forget
                  </Button>
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}
