// Keeps each chat's messages in step with the stream, reading them again only when an event is not enough.
import type { InfiniteData } from "@tanstack/react-query";
import { queryClient, refresh } from "@/api/queries";
import type { Job, Message, Schema, SiteEvent } from "@/api/types";
import { newestBlocks, updateReply, useLive } from "./store";

type Transcript = InfiniteData<Schema["MessageList"]>;

export const isWaiting = (job: Job) => job.status === "queued" && job.waitReason !== "starting";

const holds = (transcript: Transcript | undefined, jobId: string) =>
  transcript?.pages.some((page) => page.messages.some((message) => message.jobId === jobId));

/** Returns whether the chat was known to hold the job. */
export function patchMessage(siteId: string, chatId: string, jobId: string, patch: (message: Message) => Message) {
  const queryKey = ["list_messages", { siteId, chatId }];
  const { data, fetchStatus } = queryClient.getQueryState<Transcript>(queryKey) ?? {};
  // An answer on its way may be older than this event, and would overwrite the patch.
  if (fetchStatus === "fetching") void refresh("list_messages", { siteId, chatId });
  if (!data || !holds(data, jobId)) return false;
  const pages = data.pages.map((page) => ({
    ...page,
    messages: page.messages.map((message) => (message.jobId === jobId ? patch(message) : message)),
  }));
  queryClient.setQueryData(queryKey, { ...data, pages });
  return true;
}

export function applyJob(siteId: string, job: Job) {
  const { chatId, jobId } = job;
  const streamed = useLive.getState().replies[jobId]?.blocks;
  const isKnown = patchMessage(siteId, chatId, jobId, ({ authorName, sentAt, text, blocks }) => ({
    ...job,
    authorName,
    sentAt,
    text,
    blocks: newestBlocks(blocks, streamed),
  }));
  // A waiting message may have changed its place in the queue.
  if (!isKnown || isWaiting(job)) void refresh("list_messages", { siteId, chatId });
  if (job.status === "queued") {
    updateReply(jobId, () => ({ blocks: [] }));
    rereadFormerChat(siteId, job);
  }
}

/** No event names the chat that a moved message has left. */
function rereadFormerChat(siteId: string, job: Job) {
  for (const { queryKey, state } of queryClient.getQueryCache().findAll({ queryKey: ["list_messages", { siteId }] })) {
    const { chatId } = queryKey[1] as { chatId: string };
    const mayHoldIt = state.fetchStatus === "fetching" || holds(state.data as Transcript | undefined, job.jobId);
    if (chatId !== job.chatId && mayHoldIt) void refresh("list_messages", { siteId, chatId });
  }
}

export function applyText({ jobId, step, offset, text }: Schema["TextDelta"]) {
  updateReply(jobId, (reply) => {
    if (step <= (reply.lastStep ?? -1)) return reply;
    const before = offset > 0 && reply.streaming?.step === step ? reply.streaming.text : "";
    return { ...reply, streaming: { step, text: before + text } };
  });
}

export async function applyStep(siteId: string, event: Extract<SiteEvent, { type: "turn.step" }>) {
  const { chatId, jobId, step } = event;
  updateReply(jobId, (reply) => ({ ...reply, lastStep: step, blocks: reply.blocks?.concat(event.blocks) }));
  // A listed message does not say which steps it holds, so a step cannot be added to it.
  if (!useLive.getState().replies[jobId]?.blocks) await refresh("list_messages", { siteId, chatId });
  const streaming = useLive.getState().replies[jobId]?.streaming;
  if (streaming && streaming.step <= step) updateReply(jobId, (reply) => ({ ...reply, streaming: undefined }));
}
