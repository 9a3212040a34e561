import { useState } from "react";
import { Checkbox, SelectField } from "@/ui/Field";
import type { Fields } from "@/ui/Form";
import { roleHints, roleNames, type Role } from "./roles";

interface Props {
  roles: Role[];
  initial: Role | null;
  offersGuest?: boolean;
  /** Left out where the permission cannot be given. */
  deletesProjects?: boolean | undefined;
}

export function RoleFields({ roles, initial, offersGuest, deletesProjects }: Props) {
  const [role, setRole] = useState<Role | "">(initial ?? "");
  const hint = role ? roleHints[role] : "Reaches only the sites on which they have a role.";
  return (
    <>
      <SelectField
        label="Role"
        name="role"
        hint={hint}
        value={role}
        onChange={(event) => setRole(event.target.value as Role | "")}
      >
        {offersGuest && <option value="">Guest</option>}
        {roles.map((each) => (
          <option key={each} value={each}>
            {roleNames[each]}
          </option>
        ))}
      </SelectField>
      {role === "editor" && deletesProjects !== undefined && (
        <Checkbox
          label="Delete projects"
          name="deletesProjects"
          defaultChecked={deletesProjects}
          hint="May clear, close and discard in chats that others started."
        />
      )}
    </>
  );
}

export const readRole = (fields: Fields) => ({
  role: (fields.optional("role") ?? null) as Role | null,
  deletesProjects: fields.has("deletesProjects"),
});
