import { create } from "zustand";
import type { Block, Message, Schema } from "@/api/types";

/** What the stream has told of a reply that is still being written. */
export interface LiveReply {
  /** Those since this page began to listen. A listed message may hold some of them already. */
  steps?: { step: number; blocks: Block[] }[];
  /** The step being written. */
  streaming?: { step: number; text?: string; thinking?: string } | undefined;
  /** The tool whose call is being written. */
  tool?: string | undefined;
  /** Storage is refusing the step's changes. */
  isUnsaved?: boolean;
}

interface Live {
  isLost: boolean;
  present: Schema["Present"][];
  /** By job. */
  replies: Record<string, LiveReply | undefined>;
  /** By chat: the job that merged a moment ago. */
  justMerged: Record<string, string | undefined>;
  preview: Omit<Schema["Preview"], "url"> | undefined;
}

export const useLive = create<Live>(() => ({
  isLost: false,
  present: [],
  replies: {},
  justMerged: {},
  preview: undefined,
}));

export const resetLive = () => useLive.setState(useLive.getInitialState());

export function updateReply(jobId: string, update: (reply: LiveReply) => LiveReply | undefined) {
  useLive.setState(({ replies: { [jobId]: reply, ...others } }) => {
    const updated = update(reply ?? {});
    return { replies: updated ? { ...others, [jobId]: updated } : others };
  });
}

export function withSteps(message: Message, steps: LiveReply["steps"] = []): Message {
  const later = steps.filter(({ step }) => step >= message.nextStep);
  const last = later.at(-1);
  if (!last) return message;
  return { ...message, blocks: message.blocks.concat(...later.map(({ blocks }) => blocks)), nextStep: last.step + 1 };
}
