import { create } from "zustand";
import type { Schema } from "@/api/types";
import { keyOf, type ChatAddress } from "./drafts";

/** A turn of another chat that must merge before the next message starts. */
export interface Awaited {
  jobId: string;
  title: string;
}

interface Choices {
  mode?: Schema["Mode"];
  awaited?: Awaited | undefined;
}

const useAllChoices = create<Record<string, Choices | undefined>>(() => ({}));

/** How a chat's next message will be sent. Like its draft, this outlasts a look at another chat. */
export function useChoices(chat: ChatAddress) {
  const key = keyOf(chat);
  const choices = useAllChoices((all) => all[key]) ?? {};
  const choose = (chosen: Choices) => useAllChoices.setState({ [key]: { ...choices, ...chosen } });
  return [choices, choose] as const;
}
