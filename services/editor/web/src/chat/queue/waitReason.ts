import type { Chat, Job } from "@/api/types";
import { countOf, formatCredits } from "@/format";

export function describeWait({ waitReason, afterJobId, followsJobId }: Job, chats: Chat[]): string {
  if (followsJobId && chats.some((chat) => chat.runningJobId === followsJobId))
    return "Joins the running turn at its next step.";
  switch (waitReason) {
    case "chat_busy":
      return "Starts after the message before it.";
    case "running_limit":
      return "Starts when another chat ends: your plan runs no more at once.";
    case "credits_reserved":
      return "Starts when running chats release the credits that they hold.";
    case "queue_paused":
      return "Paused until someone runs the queue.";
    case "waiting_for_job":
      return `Starts once ${chats.find((chat) => chat.runningJobId === afterJobId)?.title ?? "another message"} has merged.`;
    case "site_locked":
      return "Held while the site is locked.";
    case "starting":
    case null:
    case undefined:
      return "About to start.";
  }
}

export function describeCounts({ waitCounts: counts }: Job): string | undefined {
  if (!counts) return undefined;
  return "runningChats" in counts
    ? `Running now: ${counts.runningChats} of ${counts.runningLimit}.`
    : `${countOf(counts.holdingChats, "chat")} holding ${formatCredits(counts.heldCredits)}.`;
}
