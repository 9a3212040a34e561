import { create } from "zustand";
import type { Block, Schema } from "@/api/types";

/** What the stream has told of a reply that is still being written. */
export interface LiveReply {
  /** Every block so far. Absent if the job started before this page was listening. */
  blocks?: Block[];
  lastStep?: number;
  streaming?: { step: number; text: string } | undefined;
}

interface Live {
  isLost: boolean;
  present: Schema["Present"][];
  /** By job. */
  replies: Record<string, LiveReply | undefined>;
  /** By chat: the job that merged a moment ago. */
  justMerged: Record<string, string | undefined>;
}

export const useLive = create<Live>(() => ({ isLost: false, present: [], replies: {}, justMerged: {} }));

export const resetLive = () => useLive.setState(useLive.getInitialState());

export function updateReply(jobId: string, update: (reply: LiveReply) => LiveReply | undefined) {
  useLive.setState(({ replies: { [jobId]: reply, ...others } }) => {
    const updated = update(reply ?? {});
    return { replies: updated ? { ...others, [jobId]: updated } : others };
  });
}

/** The stream and `list_messages` each give the start of the same list, so the longer one is the newer. */
export const newestBlocks = (listed: Block[], streamed: Block[] | undefined) =>
  streamed && streamed.length > listed.length ? streamed : listed;
