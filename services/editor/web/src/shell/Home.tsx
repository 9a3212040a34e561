import { Users } from "lucide-react";
import { Redirect } from "wouter";
import { paths } from "@/paths";
import { usePreferences } from "@/preferences";
import { Empty } from "@/ui/Empty";
import { Page } from "./Page";
import { useAccount } from "./SignedIn";

export function Home() {
  const { workspaces } = useAccount();
  const lastId = usePreferences((preferences) => preferences.lastWorkspaceId);
  const workspace = workspaces.find(({ workspaceId }) => workspaceId === lastId) ?? workspaces[0];
  if (workspace) return <Redirect to={paths.workspace(workspace.workspaceId)} replace />;
  return (
    <Page title="No workspace">
      <Empty icon={Users} title="You are not in a workspace">
        Ask a workspace’s admin for an invitation link, and open it here.
      </Empty>
    </Page>
  );
}
