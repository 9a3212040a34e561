// Unsent text. This page's copy is the one shown; the server keeps it for the next visit.
import { useEffect } from "react";
import { create } from "zustand";
import { call } from "@/api/call";
import { isPassing } from "@/api/refusal";
import { backUp, dropBackup, readBackup } from "./draftBackup";

const SAVE_AFTER_MS = 500;
/** Browsers let a request outlive its page only if it is under 64 KB. */
const KEEPALIVE_CHARS = 10_000;

export interface ChatAddress {
  siteId: string;
  chatId: string;
}

export const keyOf = ({ siteId, chatId }: ChatAddress) => `${siteId}/${chatId}`;
const useDrafts = create<Record<string, string | undefined>>(() => ({}));
const unsaved = new Map<string, ChatAddress>();
let timer: ReturnType<typeof setTimeout> | undefined;
let saving: Promise<unknown> = Promise.resolve();

export const draftOf = (chat: ChatAddress) => useDrafts.getState()[keyOf(chat)] ?? "";

export function setDraft({ siteId, chatId }: ChatAddress, text: string) {
  const chat = { siteId, chatId };
  useDrafts.setState({ [keyOf(chat)]: text });
  backUp(keyOf(chat), text);
  unsaved.set(keyOf(chat), chat);
  clearTimeout(timer);
  timer = setTimeout(saveDrafts, SAVE_AFTER_MS);
}

export function forgetDraft(chat: ChatAddress) {
  useDrafts.setState({ [keyOf(chat)]: undefined });
  dropBackup(keyOf(chat));
  unsaved.delete(keyOf(chat));
}

/** One save follows another, so that older text cannot land last. */
export function saveDrafts() {
  saving = saving.then(saveNow);
}

function saveNow() {
  const due = [...unsaved.values()];
  unsaved.clear();
  const save = async (chat: ChatAddress) => {
    const text = draftOf(chat);
    try {
      await call("save_draft", { ...chat, text }, { keepalive: text.length < KEEPALIVE_CHARS });
      if (draftOf(chat) === text) dropBackup(keyOf(chat));
    } catch (error) {
      if (isPassing(error)) unsaved.set(keyOf(chat), chat);
    }
  };
  return Promise.all(due.map(save));
}

addEventListener("pagehide", saveNow);

/** Never fails: the box works without the saved text, and the next visit asks again. */
async function loadDraft(chat: ChatAddress) {
  const isUntouched = () => useDrafts.getState()[keyOf(chat)] === undefined;
  if (!isUntouched()) return;
  const backup = readBackup(keyOf(chat));
  if (backup !== undefined) return setDraft(chat, backup);
  const saved = await call("get_draft", chat).catch(() => undefined);
  if (saved && isUntouched()) useDrafts.setState({ [keyOf(chat)]: saved.text });
}

export async function addToDraft(chat: ChatAddress, words: string) {
  await loadDraft(chat);
  setDraft(chat, draftOf(chat).replace(/\S$/, "$& ") + words);
}

export function useDraft({ siteId, chatId }: ChatAddress, canWrite: boolean) {
  useEffect(() => {
    if (canWrite) void loadDraft({ siteId, chatId });
  }, [siteId, chatId, canWrite]);
  return useDrafts((drafts) => drafts[keyOf({ siteId, chatId })] ?? "");
}
