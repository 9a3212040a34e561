import { useAnswer } from "@/api/queries";
import type { Schema, Workspace } from "@/api/types";
import { formatAmount } from "@/format";
import { ScriptedNotice } from "@/models/ScriptedNotice";
import { Loaded } from "@/ui/Loaded";
import { Section } from "@/ui/Section";
import { Table, TwoLines } from "@/ui/Table";
import { ProviderKeys } from "./ProviderKeys";

function priceOf({ price, usesOwnKey, needsOwnKey }: Schema["Model"]) {
  if (needsOwnKey) return "Needs a key";
  return usesOwnKey ? "On your own key" : `${formatAmount(price.input)} in, ${formatAmount(price.output)} out`;
}

export function Models({ workspace: { workspaceId, permissions } }: { workspace: Workspace }) {
  const list = useAnswer("list_models", { workspaceId });
  return (
    <Loaded query={list}>
      {({ models, providers }) => (
        <>
          <ScriptedNotice workspaceId={workspaceId} />
          <Section
            title="Models"
            description="A chat uses the first unless you choose another. Prices are credits per million tokens."
          >
            <Table
              rows={models}
              keyOf={({ model }) => model}
              empty="The operator has listed no models."
              columns={[
                {
                  heading: "Model",
                  cell: ({ label, contextTokens }) => (
                    <TwoLines first={label} second={`${formatAmount(contextTokens)} tokens of context`} />
                  ),
                },
                { heading: "Price", kind: "number", cell: priceOf },
              ]}
            />
          </Section>
          {permissions.includes("manage_workspace") && <ProviderKeys {...{ workspaceId, providers }} />}
        </>
      )}
    </Loaded>
  );
}
