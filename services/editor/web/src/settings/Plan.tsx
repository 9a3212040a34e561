import { ExternalLink } from "lucide-react";
import { change, useAnswer } from "@/api/queries";
import type { Workspace } from "@/api/types";
import { capitalise, formatAmount, formatBytes } from "@/format";
import { useAccount } from "@/shell/SignedIn";
import { Badge } from "@/ui/Badge";
import { Button, buttonClass } from "@/ui/Button";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { SelectField } from "@/ui/Field";
import { Loaded } from "@/ui/Loaded";
import { Figures, Section } from "@/ui/Section";
import { Table } from "@/ui/Table";
import { Credits } from "./Credits";

const limitOf = (limit: number | null | undefined, format = formatAmount) =>
  limit == null ? "No limit" : format(limit);
const usedOf = (used: number, limit: number | null | undefined, format = formatAmount) =>
  limit == null ? format(used) : `${format(used)} of ${format(limit)}`;

export function Plan({ workspace }: { workspace: Workspace }) {
  const { plan, limits, sites, storedBytes, billingUrl } = workspace;
  const { isOperator } = useAccount();
  const list = useAnswer("list_plans", {});
  const actions = (
    <div className="flex gap-2">
      {billingUrl && (
        <a href={billingUrl} target="_blank" rel="noreferrer" className={buttonClass("primary")}>
          Manage billing <ExternalLink />
        </a>
      )}
      {isOperator && list.data && (
        <Button
          onClick={() =>
            showDialog(<ChangePlanDialog workspace={workspace} plans={list.data.plans.map((each) => each.plan)} />)
          }
        >
          Change plan
        </Button>
      )}
    </div>
  );
  const whoChanges =
    workspace.role === "owner" ? "Whoever runs this Plait can change it." : "The workspace’s owner can change it.";
  return (
    <>
      <Section
        title={`${capitalise(plan)} plan`}
        description={billingUrl || isOperator ? "What this workspace uses of it." : whoChanges}
        action={actions}
      >
        {sites != null && storedBytes != null && (
          <Figures
            figures={[
              ["Sites", usedOf(sites, limits.sites)],
              ["Storage", usedOf(storedBytes, limits.storedBytes, formatBytes)],
              ["Previews at once", limitOf(limits.previews)],
              ["Builds at once", limitOf(limits.builds)],
            ]}
          />
        )}
      </Section>
      {workspace.permissions.includes("see_credits") && <Credits workspaceId={workspace.workspaceId} />}
      <Section title="All plans" description="Chats are counted for each site.">
        <Loaded query={list}>
          {({ plans }) => (
            <Table
              rows={plans}
              keyOf={(each) => each.plan}
              empty="No plans are defined."
              columns={[
                {
                  heading: "Plan",
                  cell: (each) => (
                    <div className="flex flex-wrap gap-x-2 font-medium wrap-normal">
                      {capitalise(each.plan)} {each.plan === plan && <Badge tone="accent">Current</Badge>}
                    </div>
                  ),
                },
                { heading: "Open chats", kind: "number", cell: (each) => each.limits.openChats },
                { heading: "Running", kind: "number", cell: (each) => each.limits.runningChats },
                { heading: "Sites", kind: "number", cell: (each) => limitOf(each.limits.sites) },
                { heading: "Storage", kind: "number", cell: (each) => limitOf(each.limits.storedBytes, formatBytes) },
              ]}
            />
          )}
        </Loaded>
      </Section>
    </>
  );
}

function ChangePlanDialog({ workspace: { workspaceId, plan }, plans }: { workspace: Workspace; plans: string[] }) {
  return (
    <FormDialog
      title="Change plan"
      description="Running chats finish first. Chats and sites beyond the new limits become read-only."
      submit="Change plan"
      onSubmit={(fields) => change("set_plan", { workspaceId, plan: fields.text("plan") })}
    >
      <SelectField label="Plan" name="plan" defaultValue={plan}>
        {plans.map((each) => (
          <option key={each} value={each}>
            {capitalise(each)}
          </option>
        ))}
      </SelectField>
    </FormDialog>
  );
}
