// Keeps each chat's messages in step with the stream, reading them again only when an event is not enough.
import type { InfiniteData } from "@tanstack/react-query";
import { queryClient, refresh } from "@/api/queries";
import type { Job, Message, Schema, SiteEvent } from "@/api/types";
import { updateReply, useLive, withSteps } from "./store";

type Transcript = InfiniteData<Schema["MessageList"]>;

/** A page has room for a full queue and the turns just before it. */
export const transcriptInput = (siteId: string, chatId: string) => ({ siteId, chatId, limit: 40 });

export const isWaiting = (job: Job) => job.status === "queued" && job.waitReason !== "starting";

const holds = (transcript: Transcript | undefined, jobId: string) =>
  transcript?.pages.some((page) => page.messages.some((message) => message.jobId === jobId));

/** Returns whether the chat was known to hold the job. */
export function patchMessage(siteId: string, chatId: string, jobId: string, patch: (message: Message) => Message) {
  const queryKey = ["list_messages", transcriptInput(siteId, chatId)];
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
  const steps = useLive.getState().replies[jobId]?.steps;
  const isKnown = patchMessage(siteId, chatId, jobId, ({ authorName, sentAt, text, context, blocks, nextStep }) =>
    withSteps({ ...job, authorName, sentAt, text, context, blocks, nextStep }, steps),
  );
  // A waiting message may have changed its place in the queue.
  if (!isKnown || isWaiting(job)) void refresh("list_messages", { siteId, chatId });
  if (job.status === "queued") rereadFormerChat(siteId, job);
}

/** No event names the chat that a moved message has left. */
function rereadFormerChat(siteId: string, job: Job) {
  for (const { queryKey, state } of queryClient.getQueryCache().findAll({ queryKey: ["list_messages", { siteId }] })) {
    const { chatId } = queryKey[1] as { chatId: string };
    const mayHoldIt = state.fetchStatus === "fetching" || holds(state.data as Transcript | undefined, job.jobId);
    if (chatId !== job.chatId && mayHoldIt) void refresh("list_messages", { siteId, chatId });
  }
}

export function applyDelta(part: "text" | "thinking", { jobId, step, offset, text }: Schema["TextDelta"]) {
  updateReply(jobId, (reply) => {
    if (step <= (reply.steps?.at(-1)?.step ?? -1)) return reply;
    const streaming = reply.streaming?.step === step ? reply.streaming : { step };
    const before = offset > 0 ? (streaming[part] ?? "") : "";
    return { ...reply, streaming: { ...streaming, [part]: before + text } };
  });
}

export function applyStep({ jobId, step, blocks }: Extract<SiteEvent, { type: "turn.step" }>) {
  updateReply(jobId, ({ steps = [], streaming }) => ({
    steps: [...steps, { step, blocks }],
    streaming: streaming && streaming.step > step ? streaming : undefined,
  }));
}
