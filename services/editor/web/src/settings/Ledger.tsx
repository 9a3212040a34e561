import { usePages } from "@/api/queries";
import type { Schema, Workspace } from "@/api/types";
import { formatAmount, formatTime } from "@/format";
import { Loaded } from "@/ui/Loaded";
import { Section } from "@/ui/Section";
import { ShowOlder, Table, TwoLines } from "@/ui/Table";

const kindNames: Record<Schema["EntryKind"], string> = {
  grant: "Credits granted",
  response: "Model response",
  title: "Chat title",
  media: "Image or video",
  charge: "Charge",
};

export function Ledger({ workspace: { workspaceId } }: { workspace: Workspace }) {
  const ledger = usePages("list_ledger", { workspaceId }, (page) =>
    page.hasOlder ? page.entries.at(-1)?.entryId : undefined,
  );
  return (
    <Section title="Ledger" description="Every grant and charge, newest first.">
      <Loaded query={ledger}>
        {({ pages }) => (
          <Table
            rows={pages.flatMap((page) => page.entries)}
            keyOf={(entry) => entry.entryId}
            empty="Nothing has been granted or charged yet."
            columns={[
              {
                heading: "Entry",
                cell: ({ kind, memberName, siteName, chatTitle, description }) => (
                  <TwoLines
                    first={kindNames[kind]}
                    second={[memberName, siteName, chatTitle, description].filter(Boolean).join(" · ")}
                  />
                ),
              },
              { heading: "When", kind: "detail", cell: (entry) => formatTime(entry.at) },
              {
                heading: "Used",
                kind: "number",
                cell: (entry) => (entry.kind === "grant" ? "" : formatAmount(entry.usage.credits)),
              },
              {
                heading: "Change",
                kind: "number",
                cell: ({ amount }) => (amount > 0 ? "+" : "") + formatAmount(amount),
              },
            ]}
          />
        )}
      </Loaded>
      <ShowOlder query={ledger} />
    </Section>
  );
}
