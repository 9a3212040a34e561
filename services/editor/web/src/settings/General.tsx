import { toast } from "sonner";
import { call } from "@/api/call";
import { change } from "@/api/queries";
import type { Workspace } from "@/api/types";
import { Button } from "@/ui/Button";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Form, type Fields } from "@/ui/Form";
import { FormCard, Section } from "@/ui/Section";
import { roleNames } from "./roles";

export function General({ workspace }: { workspace: Workspace }) {
  const { workspaceId, name, role, permissions } = workspace;
  const rename = async (fields: Fields) => {
    await change("rename_workspace", { workspaceId, name: fields.text("name") });
    toast.success("Workspace renamed");
  };
  const confirmLeaving = () =>
    showDialog(
      <FormDialog
        title={`Leave ${name}?`}
        description="You lose access to its sites, and your tokens for it stop working. Coming back takes a new invitation."
        submit="Leave"
        look="danger"
        onSubmit={() => call("leave_workspace", { workspaceId }).then(() => location.assign("/"))}
      />,
    );
  return (
    <>
      {permissions.includes("manage_workspace") && (
        <Section title="Workspace" description="Its sites share one team, one plan and one balance.">
          <FormCard>
            <Form submit="Save" onSubmit={rename}>
              <Field label="Workspace name" name="name" defaultValue={name} required maxLength={200} />
            </Form>
          </FormCard>
        </Section>
      )}
      <Section title="Your membership">
        <div className="card flex flex-wrap items-center justify-between gap-3 p-4">
          <p>
            Your role is <b className="font-semibold">{role ? roleNames[role] : "Guest"}</b>.
          </p>
          <Button onClick={confirmLeaving}>Leave workspace</Button>
        </div>
      </Section>
    </>
  );
}
