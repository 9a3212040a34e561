import { UserPlus } from "lucide-react";
import { change, reportFailure, useAnswer } from "@/api/queries";
import type { Schema, Site } from "@/api/types";
import { Button } from "@/ui/Button";
import { showDialog } from "@/ui/Dialog";
import { Loaded } from "@/ui/Loaded";
import { Section } from "@/ui/Section";
import { Table } from "@/ui/Table";
import { InviteDialog } from "./Invitations";
import { Person } from "./Members";
import { roleNames, siteRoles } from "./roles";

export function SiteAccess({ site: { siteId, workspaceId } }: { site: Site }) {
  const list = useAnswer("list_members", { workspaceId });
  const invite = (
    <Button icon={UserPlus} onClick={() => showDialog(<InviteDialog {...{ workspaceId, siteId }} roles={siteRoles} />)}>
      Invite a guest
    </Button>
  );
  return (
    <Section title="Access" description="A role on this site adds to a person’s role in the workspace." action={invite}>
      <Loaded query={list}>
        {({ members }) => (
          <Table
            rows={members}
            keyOf={(member) => member.memberId}
            empty="Nobody is in this workspace."
            columns={[
              { heading: "Person", cell: (member) => <Person member={member} /> },
              { heading: "In the workspace", kind: "detail", cell: ({ role }) => (role ? roleNames[role] : "Guest") },
              { heading: "On this site", cell: (member) => <SiteRole {...{ siteId, member }} /> },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}

function SiteRole({ siteId, member }: { siteId: string; member: Schema["Member"] }) {
  if (member.role === "admin" || member.role === "owner") return <span className="text-muted">Full access</span>;
  const choose = (value: string) => {
    const role = siteRoles.find((each) => each === value) ?? null;
    reportFailure("The role was not changed", change("set_site_role", { siteId, memberId: member.memberId, role }));
  };
  return (
    <select
      aria-label={`Role of ${member.name} on this site`}
      className="control px-1.5"
      value={member.siteRoles.find((each) => each.siteId === siteId)?.role ?? ""}
      onChange={(event) => choose(event.target.value)}
    >
      <option value="">{member.role ? "No extra role" : "No access"}</option>
      {siteRoles.map((role) => (
        <option key={role} value={role}>
          {roleNames[role]}
        </option>
      ))}
    </select>
  );
}
