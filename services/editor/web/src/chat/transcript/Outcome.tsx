import { useMutation } from "@tanstack/react-query";
import type { Chat, Message, Schema } from "@/api/types";
import { useSite } from "@/site/SiteContext";
import type { Tone } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { showDialog } from "@/ui/Dialog";
import { Notice } from "@/ui/Notice";
import { ConflictList } from "../changes/ConflictList";
import { LostVersionsDialog } from "../changes/LostVersionsDialog";
import { sendMessage } from "../composer/sendMessage";
import { whyNot } from "../refusals";

type Ending = [tone: Tone, title: string, detail?: string];

const stops: Record<Schema["StopReason"], Ending> = {
  out_of_credits: ["danger", "Out of credits", "The workspace’s balance ran out. Go on once it has been topped up."],
  credits_reserved: ["warning", "Other chats hold the remaining credits", "Try again after one of them has ended."],
  spending_cap: ["warning", "Spending cap reached", "Raise or lift this chat’s cap to go on."],
  chat_read_only: ["neutral", "Not started", "The plan changed, which made this chat read-only."],
  removed: ["neutral", "Removed from the queue"],
};

function endingOf({ status, stopReason, error }: Message): Ending | undefined {
  if (status === "failed") return ["danger", "This turn failed", error ?? undefined];
  if (status === "stopped") return stopReason ? stops[stopReason] : ["neutral", "Stopped"];
  return undefined;
}

/** What went other than planned in a turn that has ended, with the ways on from the chat's last one. */
export function Outcome({ message, chat, isLast }: { message: Message; chat: Chat; isLast: boolean }) {
  const { siteId } = useSite();
  const [tone, title, detail] = endingOf(message) ?? [];
  const { merge } = message;
  const showVersions = () => showDialog(<LostVersionsDialog siteId={siteId} job={message} />);
  return (
    <>
      {title && (
        <Notice tone={tone} title={title} actions={isLast && <WaysOn message={message} chat={chat} />}>
          {detail}
        </Notice>
      )}
      {merge && merge.state !== "unmerged" && merge.conflicts.length > 0 && (
        <Notice
          title="The site’s version of these files was kept"
          actions={
            <Button small onClick={showVersions}>
              See this chat’s versions
            </Button>
          }
        >
          <ConflictList conflicts={merge.conflicts} />
        </Notice>
      )}
    </>
  );
}

function WaysOn({ message, chat }: { message: Message; chat: Chat }) {
  const { siteId } = useSite();
  const sending = useMutation({
    mutationFn: (text: string) => sendMessage({ siteId, chatId: chat.chatKey, text, mode: message.mode }),
  });
  const way = (label: string, text: string) => (
    <Button
      small
      busy={sending.isPending}
      disabledBecause={whyNot(chat, "send_message")}
      onClick={() => sending.mutate(text)}
    >
      {label}
    </Button>
  );
  if (message.status === "failed") {
    const brief = `The last turn failed with this error:\n\n${message.error}\n\nFind the cause before you change anything, finish the request, and check the result.`;
    return (
      <>
        {way("Try again", message.text)}
        {way("Get me unstuck", brief)}
      </>
    );
  }
  const hasBegun = message.blocks.length > 0 && message.stopReason !== "credits_reserved";
  return hasBegun ? way("Continue", "Continue from where you stopped.") : way("Try again", message.text);
}
