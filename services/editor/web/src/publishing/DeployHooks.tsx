import { Plus, Trash2 } from "lucide-react";
import { toast } from "sonner";
import { change, reportFailure, useAnswer } from "@/api/queries";
import type { Schema } from "@/api/types";
import { formatRecentTime } from "@/format";
import { useSite, whyLocked } from "@/site/SiteContext";
import { Button } from "@/ui/Button";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import type { Fields } from "@/ui/Form";
import { Loaded } from "@/ui/Loaded";
import { SecretDialog } from "@/ui/SecretDialog";
import { Section } from "@/ui/Section";
import { Table, TwoLines } from "@/ui/Table";

export default function DeployHooks() {
  const { siteId } = useSite();
  const list = useAnswer("list_deploy_hooks", { siteId });
  const create = async ({ text }: Fields) => {
    const { url } = await change("create_deploy_hook", { siteId, name: text("name") });
    const description = "Anyone who has it can publish the site. It is not shown again.";
    showDialog(<SecretDialog title="Copy the hook’s address" description={description} label="Address" secret={url} />);
  };
  const ask = () =>
    showDialog(
      <FormDialog title="New deploy hook" submit="Create hook" onSubmit={create}>
        <Field label="Name" name="name" hint="Releases that it starts carry this name." required maxLength={200} />
      </FormDialog>,
    );
  return (
    <Section
      title="Deploy hooks"
      description="Secret addresses. A POST to one publishes the site."
      action={
        <Button icon={Plus} onClick={ask}>
          New hook
        </Button>
      }
    >
      <Loaded query={list}>
        {({ hooks }) => (
          <Table
            rows={hooks}
            keyOf={(hook) => hook.hookId}
            empty="There are no deploy hooks yet."
            columns={[
              {
                heading: "Hook",
                cell: ({ name, usedAt }) => (
                  <TwoLines first={name} second={usedAt ? `Last used ${formatRecentTime(usedAt)}` : "Never used"} />
                ),
              },
              { heading: "Actions", kind: "actions", cell: (hook) => <Actions {...hook} /> },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}

function Actions({ hookId, name }: Schema["DeployHook"]) {
  const site = useSite();
  const target = { siteId: site.siteId, hookId };
  const trigger = async () => {
    const { anotherFollows } = await change("trigger_deploy_hook", target);
    toast.success(anotherFollows ? "A publish will follow the running one" : "Publishing has started", {
      description: "Its log is under Releases.",
    });
  };
  const remove = () =>
    showDialog(
      <FormDialog
        title={`Delete ${name}?`}
        description="Its address stops working at once."
        submit="Delete"
        look="danger"
        onSubmit={() => change("delete_deploy_hook", target)}
      />,
    );
  return (
    <div className="flex gap-1">
      <Button small disabledBecause={whyLocked(site)} onClick={() => reportFailure("Nothing was published", trigger())}>
        Trigger now
      </Button>
      <Button look="quiet" small icon={Trash2} label={`Delete ${name}`} onClick={remove} />
    </div>
  );
}
