import { change, reportFailure, useAnswer } from "@/api/queries";
import { formatDate } from "@/format";
import { Button } from "@/ui/Button";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import type { Fields } from "@/ui/Form";
import { Loaded } from "@/ui/Loaded";
import { SecretDialog } from "@/ui/SecretDialog";
import { Section } from "@/ui/Section";
import { Table, TwoLines } from "@/ui/Table";
import { readRole, RoleFields } from "./RoleFields";
import { roleNames, type Role } from "./roles";
import { useSiteNames } from "./useSiteNames";

export function Invitations({ workspaceId }: { workspaceId: string }) {
  const list = useAnswer("list_invitations", { workspaceId });
  const nameOfSite = useSiteNames(workspaceId);
  const revoke = (invitationId: string) =>
    reportFailure("The invitation was not revoked", change("revoke_invitation", { workspaceId, invitationId }));
  return (
    <Section title="Open invitations">
      <Loaded query={list}>
        {({ invitations }) => (
          <Table
            rows={invitations}
            keyOf={(invitation) => invitation.invitationId}
            empty="No invitation is waiting to be accepted."
            columns={[
              {
                heading: "For",
                cell: ({ email, expiresAt }) => (
                  <TwoLines first={email ?? "Anyone with the link"} second={`Expires ${formatDate(expiresAt)}`} />
                ),
              },
              {
                heading: "Role",
                cell: ({ role, siteId }) => roleNames[role] + (siteId ? ` on ${nameOfSite(siteId)}` : ""),
              },
              {
                heading: "Actions",
                kind: "actions",
                cell: ({ invitationId }) => (
                  <Button small onClick={() => revoke(invitationId)}>
                    Revoke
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

export function InviteDialog({ workspaceId, siteId, roles }: { workspaceId: string; siteId?: string; roles: Role[] }) {
  const invite = async (fields: Fields) => {
    const { role, deletesProjects } = readRole(fields);
    const email = fields.optional("email");
    const { url } = await change("create_invitation", {
      workspaceId,
      siteId,
      email,
      role: role ?? "viewer",
      deletesProjects: siteId ? undefined : deletesProjects,
    });
    const description = "Send it to them yourself. It works once, lasts a week, and is not shown again.";
    showDialog(
      <SecretDialog title="The invitation is ready" description={description} label="Invitation link" secret={url} />,
    );
  };
  return (
    <FormDialog
      title={siteId ? "Invite a guest to this site" : "Invite to the workspace"}
      submit="Create link"
      onSubmit={invite}
    >
      <Field
        label="Email (optional)"
        name="email"
        type="email"
        hint="If given, only an account with this address can accept."
      />
      <RoleFields roles={roles} initial="editor" deletesProjects={siteId ? undefined : false} />
    </FormDialog>
  );
}
