import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import type { Schema } from "@/api/types";
import { keyOf, type ChatAddress } from "./drafts";

/** A turn of another chat that must merge before the next message starts. */
export interface Awaited {
  jobId: string;
  title: string;
}

export interface Upload {
  key: string;
  name: string;
  /** Absent while it is on its way. */
  attachmentId?: string;
}

/** What a message carries beside its text. */
export interface Enclosures {
  uploads?: Upload[];
  elements?: Schema["Element"][];
  errors?: Schema["PageError"][];
}

interface Choices extends Enclosures {
  /** Picked from the `@` menu. One that has left the text is not sent. */
  mentioned?: string[];
  mode?: Schema["Mode"] | undefined;
  awaited?: Awaited | undefined;
}

type AllChoices = Record<string, Choices | undefined>;

/** A reload ends any upload that is under way. */
const withoutUnfinishedUploads = (all: AllChoices): AllChoices =>
  Object.fromEntries(
    Object.entries(all).map(([chat, choices]) => [
      chat,
      { ...choices, uploads: choices?.uploads?.filter(({ attachmentId }) => attachmentId) },
    ]),
  );

const useAllChoices = create<AllChoices>()(
  persist(() => ({}), {
    name: "plait-composer",
    storage: createJSONStorage(() => sessionStorage),
    partialize: withoutUnfinishedUploads,
  }),
);

export function chooseFor(chat: ChatAddress, update: (choices: Choices) => Choices) {
  useAllChoices.setState(({ [keyOf(chat)]: choices = {} }) => ({ [keyOf(chat)]: { ...choices, ...update(choices) } }));
}

const joined = <Item>(held: Item[] = [], added: Item[] = []) => [
  ...new Map([...held, ...added].map((item) => [JSON.stringify(item), item])).values(),
];

/** Adds to what the chat's next message carries, leaving out what it carries already. */
export const enclose = (chat: ChatAddress, added: Enclosures & Pick<Choices, "mentioned">) =>
  chooseFor(chat, (held) => ({
    uploads: joined(held.uploads, added.uploads),
    elements: joined(held.elements, added.elements),
    errors: joined(held.errors, added.errors),
    mentioned: joined(held.mentioned, added.mentioned),
  }));

export const forgetChoices = (chat: ChatAddress) => useAllChoices.setState({ [keyOf(chat)]: undefined });

/** How a chat's next message will be sent. Like its draft, this outlasts a look at another chat, and a reload. */
export function useChoices(chat: ChatAddress) {
  const choices = useAllChoices((all) => all[keyOf(chat)]) ?? {};
  return [choices, (chosen: Choices) => chooseFor(chat, () => chosen)] as const;
}
