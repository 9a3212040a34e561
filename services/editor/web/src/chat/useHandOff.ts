import { use } from "react";
import { navigate } from "wouter/use-browser-location";
import { change, reportFailure } from "@/api/queries";
import type { Schema } from "@/api/types";
import { paths } from "@/paths";
import { showChat } from "@/site/shownPane";
import { ChatsContext, useSite, whyUnchangeable } from "@/site/SiteContext";
import { enclose } from "./composer/choices";
import { addToDraft, type ChatAddress } from "./composer/drafts";
import { sendMessage } from "./composer/sendMessage";

/** How the rest of the editor hands something to a chat. */
export function useHandOff() {
  const site = useSite();
  const { siteId } = site;
  const chats = use(ChatsContext);

  /** The open chat, or else `main`, which every plan can write in. */
  const openWritableChat = async (): Promise<ChatAddress> => {
    if (chats?.open && !chats.open.isReadOnly) return { siteId, chatId: chats.open.chatKey };
    // While `main` is closed, starting a chat opens it again.
    if (!chats?.list.chats.some(({ chatKey }) => chatKey === "main")) await change("create_chat", { siteId });
    navigate(paths.chat(siteId, "main"));
    return { siteId, chatId: "main" };
  };
  const hand = (deliver: (chat: ChatAddress) => unknown) =>
    reportFailure("No chat could take this", openWritableChat().then(deliver).then(showChat));

  return {
    disabledBecause: whyUnchangeable(site),
    openWritableChat,
    referTo: (enclosures: Parameters<typeof enclose>[1]) => hand((chat) => enclose(chat, enclosures)),
    referToFile: (path: string) =>
      hand((chat) => {
        enclose(chat, { mentioned: [path] });
        return addToDraft(chat, `@${path} `);
      }),
    askToFix: (text: string, errors: Schema["PageError"][]) =>
      hand(async (chat) => (await sendMessage({ ...chat, text, errors, mode: "build" })) || enclose(chat, { errors })),
  };
}
