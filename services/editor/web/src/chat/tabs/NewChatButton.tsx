import { useMutation } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { toast } from "sonner";
import { navigate } from "wouter/use-browser-location";
import { change } from "@/api/queries";
import { explain, hasCode } from "@/api/refusal";
import type { Schema } from "@/api/types";
import { paths } from "@/paths";
import { useSite } from "@/site/SiteContext";
import { Button } from "@/ui/Button";
import { showDialog } from "@/ui/Dialog";
import { UpgradeDialog } from "./UpgradeDialog";

export function NewChatButton({ list, isProminent }: { list: Schema["ChatList"]; isProminent?: boolean }) {
  const { siteId, workspaceId } = useSite();
  const start = useMutation({
    mutationFn: () => change("create_chat", { siteId }),
    onSuccess: ({ chatId }) => navigate(paths.chat(siteId, chatId)),
    onError: (error) =>
      hasCode(error, "upgrade_required")
        ? showDialog(<UpgradeDialog workspaceId={workspaceId} />)
        : toast.error("No chat was started", { description: error.message }),
  });
  const refusal = list.startRefusal;
  const shared = {
    icon: Plus,
    busy: start.isPending,
    disabledBecause: refusal && refusal.code !== "upgrade_required" ? explain(refusal) : undefined,
    onClick: () => start.mutate(),
  };
  return isProminent ? (
    <Button look="primary" {...shared}>
      New chat
    </Button>
  ) : (
    <Button look="quiet" label="New chat" {...shared} />
  );
}
