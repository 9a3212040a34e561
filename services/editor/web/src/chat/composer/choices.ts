import { create } from "zustand";
import type { Schema } from "@/api/types";
import { keyOf, type ChatAddress } from "./drafts";

/** A turn of another chat that must merge before the next message starts. */
export interface Awaited {
  jobId: string;
  title: string;
}

export interface Upload {
  key: number;
  name: string;
  /** Absent while it is on its way. */
  attachmentId?: string;
}

interface Choices {
  uploads?: Upload[];
  /** Picked from the `@` menu. One that has left the text is not sent. */
  mentioned?: string[];
  mode?: Schema["Mode"] | undefined;
  awaited?: Awaited | undefined;
}

const useAllChoices = create<Record<string, Choices | undefined>>(() => ({}));

export function chooseFor(chat: ChatAddress, update: (choices: Choices) => Choices) {
  useAllChoices.setState(({ [keyOf(chat)]: choices = {} }) => ({ [keyOf(chat)]: { ...choices, ...update(choices) } }));
}

/** How a chat's next message will be sent. Like its draft, this outlasts a look at another chat. */
export function useChoices(chat: ChatAddress) {
  const choices = useAllChoices((all) => all[keyOf(chat)]) ?? {};
  return [choices, (chosen: Choices) => chooseFor(chat, () => chosen)] as const;
}
