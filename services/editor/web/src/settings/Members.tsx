import { KeyRound, ShieldCheck, UserMinus, UserPlus } from "lucide-react";
import { change, useAnswer } from "@/api/queries";
import type { Schema, Workspace } from "@/api/types";
import { useAccount } from "@/shell/SignedIn";
import { Avatar } from "@/ui/Avatar";
import { Button } from "@/ui/Button";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { Loaded } from "@/ui/Loaded";
import { MenuItem, MoreMenu } from "@/ui/Menu";
import { SecretDialog } from "@/ui/SecretDialog";
import { Section } from "@/ui/Section";
import { Table, TwoLines } from "@/ui/Table";
import { Invitations, InviteDialog } from "./Invitations";
import { readRole, RoleFields } from "./RoleFields";
import { roleNames, rolesGivenBy } from "./roles";
import { useSiteNames } from "./useSiteNames";

type Member = Schema["Member"];

export function Members({ workspace }: { workspace: Workspace }) {
  const { workspaceId } = workspace;
  const list = useAnswer("list_members", { workspaceId });
  const nameOfSite = useSiteNames(workspaceId);
  const canManage = workspace.permissions.includes("manage_workspace");
  const invite = (
    <Button
      look="primary"
      icon={UserPlus}
      disabledBecause={canManage ? undefined : "Only an admin or owner can invite people."}
      onClick={() => showDialog(<InviteDialog workspaceId={workspaceId} roles={rolesGivenBy(workspace.role)} />)}
    >
      Invite
    </Button>
  );
  const extras = ({ deletesProjects, siteRoles }: Member) =>
    [
      ...(deletesProjects ? ["Deletes projects"] : []),
      ...siteRoles.map(({ siteId, role }) => `${roleNames[role]} on ${nameOfSite(siteId)}`),
    ].join(", ");
  return (
    <>
      <Section
        title="Members"
        description="A role here applies to every site. Guests have roles on single sites."
        action={invite}
      >
        <Loaded query={list}>
          {({ members }) => (
            <Table
              rows={members}
              keyOf={(member) => member.memberId}
              empty="Nobody is in this workspace."
              columns={[
                { heading: "Person", cell: (member) => <Person member={member} /> },
                {
                  heading: "Role",
                  cell: (member) => (
                    <TwoLines first={member.role ? roleNames[member.role] : "Guest"} second={extras(member)} />
                  ),
                },
                {
                  heading: "Actions",
                  kind: "actions",
                  cell: (member) => canManage && <MemberMenu {...{ workspace, member }} />,
                },
              ]}
            />
          )}
        </Loaded>
      </Section>
      {canManage && <Invitations workspaceId={workspaceId} />}
    </>
  );
}

export function Person({ member }: { member: Member }) {
  const isYou = useAccount().userId === member.userId;
  return (
    <div className="flex items-center gap-2.5">
      <Avatar name={member.name} />
      <TwoLines first={isYou ? `${member.name} (you)` : member.name} second={member.email} />
    </div>
  );
}

function MemberMenu({ workspace, member }: { workspace: Workspace; member: Member }) {
  const { isOperator } = useAccount();
  const { name, email } = member;
  const target = { workspaceId: workspace.workspaceId, memberId: member.memberId };
  const outranked =
    member.role === "owner" && workspace.role !== "owner" ? "Only an owner can change an owner." : undefined;

  const changeRole = () =>
    showDialog(
      <FormDialog
        title={`Role of ${name}`}
        submit="Save"
        onSubmit={(fields) => change("set_member_role", { ...target, ...readRole(fields) })}
      >
        <RoleFields
          roles={rolesGivenBy(workspace.role)}
          initial={member.role ?? null}
          offersGuest
          deletesProjects={member.deletesProjects}
        />
      </FormDialog>,
    );
  const remove = () =>
    showDialog(
      <FormDialog
        title={`Remove ${name}?`}
        description="Their access, tokens and invitations end at once. Messages that they have queued are paused."
        submit="Remove"
        look="danger"
        onSubmit={() => change("remove_member", target)}
      />,
    );
  return (
    <MoreMenu label={`Options for ${name}`}>
      <MenuItem icon={ShieldCheck} disabledBecause={outranked} onSelect={changeRole}>
        Change role
      </MenuItem>
      {isOperator && email && (
        <MenuItem icon={KeyRound} onSelect={() => showDialog(<ResetDialog email={email} />)}>
          Reset password
        </MenuItem>
      )}
      <MenuItem icon={UserMinus} tone="danger" disabledBecause={outranked} onSelect={remove}>
        Remove
      </MenuItem>
    </MoreMenu>
  );
}

function ResetDialog({ email }: { email: string }) {
  const makeLink = async () => {
    const { url } = await change("reset_password", { email });
    showDialog(
      <SecretDialog
        title="Pass this link on"
        description="It works once, for a day."
        label="Reset link"
        secret={url}
      />,
    );
  };
  return (
    <FormDialog
      title="Reset password"
      description={`Whoever opens the link chooses a new password for ${email}.`}
      submit="Create link"
      onSubmit={makeLink}
    />
  );
}
