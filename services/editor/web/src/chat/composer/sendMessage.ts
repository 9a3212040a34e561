import { toast } from "sonner";
import { call } from "@/api/call";
import { refresh } from "@/api/queries";
import { hasCode, isPassing, messageOf } from "@/api/refusal";
import type { Input } from "@/api/types";
import { useLive } from "@/live/store";
import { randomKey } from "@/randomKey";
import { draftOf, setDraft, type ChatAddress } from "./drafts";

type Outgoing = Omit<Input<"send_message">, "idempotencyKey"> & ChatAddress;

/** A send that got no answer may have been stored, so the same message is sent again under the same key. */
const unanswered = new Map<string, string>();

/** Never fails: a refusal is shown, and the text goes back to a composer. Returns whether it was sent. */
export async function sendMessage(message: Outgoing) {
  const { siteId, chatId, text } = message;
  const identity = JSON.stringify([siteId, chatId, text, message.attachmentIds, message.elements, message.errors]);
  const idempotencyKey = unanswered.get(identity) ?? randomKey();
  unanswered.delete(identity);
  // Until the answer comes, this page holds the only copy of the text.
  const answered = new AbortController();
  addEventListener("beforeunload", (leaving) => leaving.preventDefault(), { signal: answered.signal });
  try {
    await call("send_message", { ...message, idempotencyKey }, { timeoutMs: 20_000 });
    // Otherwise the stream brings the message.
    if (useLive.getState().isLost) void refresh("list_messages", { siteId, chatId });
    return true;
  } catch (error) {
    if (isPassing(error)) unanswered.set(identity, idempotencyKey);
    if (hasCode(error, "not_found"))
      putBack(await chatOnScreen(siteId), text, "That chat is gone", "It was closed before your message arrived.");
    else putBack({ siteId, chatId }, text, titleOf(error), messageOf(error));
    return false;
  } finally {
    answered.abort();
  }
}

function titleOf(error: unknown) {
  if (hasCode(error, "site_queue_full")) return "Queue is full";
  if (hasCode(error, "member_queue_full")) return "Your share of the queue is full";
  return "Message not sent";
}

async function chatOnScreen(siteId: string): Promise<ChatAddress> {
  const chats = await call("list_chats", { siteId }).then(
    (list) => list.chats,
    () => [],
  );
  const named = new URLSearchParams(location.search).get("chat");
  return { siteId, chatId: (chats.find((chat) => chat.chatKey === named) ?? chats[0])?.chatKey ?? "main" };
}

function putBack(chat: ChatAddress, text: string, title: string, description: string) {
  if (draftOf(chat) === "") {
    setDraft(chat, text);
    toast.error(title, { description });
    return;
  }
  // The box holds newer words, so this notice is the only copy of the refused ones.
  const action = { label: "Restore text", onClick: () => setDraft(chat, `${text}\n\n${draftOf(chat)}`.trim()) };
  toast.error(title, { description, action, duration: Infinity, closeButton: true });
}
