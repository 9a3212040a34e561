import { ChevronsUpDown, Plus, Settings } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { change } from "@/api/queries";
import { paths } from "@/paths";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { Checkbox, Field } from "@/ui/Field";
import type { Fields } from "@/ui/Form";
import { Menu, MenuItem, MenuLabel, MenuSeparator } from "@/ui/Menu";
import { useAccount } from "./SignedIn";

export function WorkspaceSwitcher({ workspaceId }: { workspaceId: string | undefined }) {
  const { workspaces, isOperator } = useAccount();
  const current = workspaces.find((workspace) => workspace.workspaceId === workspaceId);
  if (workspaces.length === 0 && !isOperator) return null;
  const trigger = (
    <button className="flex h-8 min-w-0 items-center gap-1.5 rounded-md px-2 font-medium hover:bg-wash">
      <span className="truncate">{current?.name ?? "Workspaces"}</span>
      <ChevronsUpDown className="size-3.5 text-muted" />
    </button>
  );
  return (
    <Menu trigger={trigger} align="start">
      <MenuLabel>Workspaces</MenuLabel>
      {workspaces.map(({ workspaceId: id, name }) => (
        <MenuItem key={id} isCurrent={id === workspaceId} onSelect={() => navigate(paths.workspace(id))}>
          {name}
        </MenuItem>
      ))}
      {(current || isOperator) && <MenuSeparator />}
      {current && (
        <MenuItem icon={Settings} onSelect={() => navigate(paths.settings(current.workspaceId))}>
          Workspace settings
        </MenuItem>
      )}
      {isOperator && (
        <MenuItem icon={Plus} onSelect={() => showDialog(<NewWorkspaceDialog />)}>
          New workspace
        </MenuItem>
      )}
    </Menu>
  );
}

function NewWorkspaceDialog() {
  const create = async (fields: Fields) => {
    const created = await change("create_workspace", { name: fields.text("name"), metered: fields.has("metered") });
    navigate(paths.settings(created.workspaceId, "plan"));
  };
  return (
    <FormDialog title="New workspace" description="It starts on the Free plan." submit="Create" onSubmit={create}>
      <Field label="Name" name="name" required maxLength={200} />
      <Checkbox label="Metered" name="metered" defaultChecked hint="Its chats run only while it has credits." />
    </FormDialog>
  );
}
