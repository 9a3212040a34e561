import { useMutation } from "@tanstack/react-query";
import { toast } from "sonner";
import { call } from "@/api/call";
import type { Chat } from "@/api/types";
import { useSite } from "@/site/SiteContext";
import { Button } from "@/ui/Button";
import { chooseFor } from "../composer/choices";
import { whyNot } from "../refusals";

const labels = {
  retry_job: "Try again",
  continue_job: "Continue",
  get_unstuck: "Get me unstuck",
  approve_plan: "Approve and build",
};

export function FollowUpButton({
  operation,
  chat,
  jobId,
}: {
  operation: keyof typeof labels;
  chat: Chat;
  jobId: string;
}) {
  const { siteId } = useSite();
  const sending = useMutation({
    mutationFn: () => call(operation, { siteId, jobId }),
    // The server has set the chat's mode, which an earlier choice here must not hide.
    onSuccess: () => chooseFor({ siteId, chatId: chat.chatKey }, () => ({ mode: undefined })),
    onError: (error) => toast.error("That did not start", { description: error.message }),
  });
  return (
    <Button
      small
      look={operation === "approve_plan" ? "primary" : "plain"}
      className="self-start"
      busy={sending.isPending}
      disabledBecause={whyNot(chat, operation)}
      onClick={() => sending.mutate()}
    >
      {labels[operation]}
    </Button>
  );
}
