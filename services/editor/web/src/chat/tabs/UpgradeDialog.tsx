import { Link } from "wouter";
import { useAnswer } from "@/api/queries";
import { paths } from "@/paths";
import { Button, buttonClass } from "@/ui/Button";
import { closeDialog, Dialog } from "@/ui/Dialog";

export function UpgradeDialog({ workspaceId }: { workspaceId: string }) {
  const workspace = useAnswer("get_workspace", { workspaceId });
  const isOwner = workspace.data?.role === "owner";
  return (
    <Dialog
      title="More chats need a larger plan"
      description="Your plan gives each site one chat. On a larger one, several chats build side by side."
    >
      {!isOwner && !workspace.isPending && <p>Ask the workspace’s owner to change the plan.</p>}
      <div className="flex justify-end gap-2">
        <Button onClick={closeDialog}>Close</Button>
        {isOwner && (
          <Link href={paths.settings(workspaceId, "plan")} className={buttonClass("primary")}>
            Explore plans
          </Link>
        )}
      </div>
    </Dialog>
  );
}
