import type { Chat, Message, Schema } from "@/api/types";
import { useSite } from "@/site/SiteContext";
import type { Tone } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { showDialog } from "@/ui/Dialog";
import { Notice } from "@/ui/Notice";
import { ConflictList } from "../changes/ConflictList";
import { LostVersionsDialog } from "../changes/LostVersionsDialog";
import { FollowUpButton } from "./FollowUpButton";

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

/** What went other than planned in a turn that has ended, with the ways on if it is the last of `chat`. */
export function Outcome({ message, chat }: { message: Message; chat: Chat | undefined }) {
  const { siteId } = useSite();
  const [tone, title, detail] = endingOf(message) ?? [];
  const { merge } = message;
  const showVersions = () => showDialog(<LostVersionsDialog siteId={siteId} job={message} />);
  return (
    <>
      {title && (
        <Notice tone={tone} title={title} actions={chat && <WaysOn message={message} chat={chat} />}>
          {detail}
        </Notice>
      )}
      {chat && message.status === "finished" && <NextMove message={message} chat={chat} />}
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
      {merge?.state === "merged" && merge.settled && (
        <Notice title="Merged automatically with another chat’s changes">
          <span className="font-mono text-xs wrap-anywhere">{merge.settled.join(", ")}</span>
        </Notice>
      )}
    </>
  );
}

function WaysOn({ message: { jobId, status, blocks, stopReason }, chat }: { message: Message; chat: Chat }) {
  const hasBegun = blocks.length > 0 && stopReason !== "credits_reserved";
  return (
    <>
      {hasBegun && <FollowUpButton operation="continue_job" {...{ chat, jobId }} />}
      <FollowUpButton operation="retry_job" {...{ chat, jobId }} />
      {status === "failed" && <FollowUpButton operation="get_unstuck" {...{ chat, jobId }} />}
    </>
  );
}

function NextMove({ message: { jobId, mode, hasQuestion, merge }, chat }: { message: Message; chat: Chat }) {
  if (hasQuestion) return null;
  if (mode === "plan") return <FollowUpButton operation="approve_plan" {...{ chat, jobId }} />;
  return (
    merge?.state === "unmerged" && chat.unmerged && <FollowUpButton operation="get_unstuck" {...{ chat, jobId }} />
  );
}
