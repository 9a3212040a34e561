import { MessageSquare } from "lucide-react";
import { useEffect } from "react";
import { useSearchParams } from "wouter";
import type { Chat, Schema } from "@/api/types";
import { useSite } from "@/site/SiteContext";
import { Empty } from "@/ui/Empty";
import { useIsPhone } from "@/ui/useIsPhone";
import { Conversation } from "./Conversation";
import { useAnnouncements } from "./news/useAnnouncements";
import { useMarkRead } from "./news/useMarkRead";
import { ChatDropdown } from "./tabs/ChatDropdown";
import { ChatTabs } from "./tabs/ChatTabs";
import { NewChatButton } from "./tabs/NewChatButton";

export function ChatPanel({ list, open }: { list: Schema["ChatList"]; open: Chat | undefined }) {
  const { siteId } = useSite();
  const Switcher = useIsPhone() ? ChatDropdown : ChatTabs;
  useChatInAddress(open?.chatKey);
  useAnnouncements(siteId, list.chats, open?.chatKey);
  useMarkRead(siteId, open);

  if (!open) {
    return (
      <Empty icon={MessageSquare} title="No chats" action={<NewChatButton list={list} isProminent />}>
        Every chat is closed. Open one to go on building.
      </Empty>
    );
  }
  return (
    <>
      <div className="flex h-10 shrink-0 items-center gap-1 border-b px-1">
        <Switcher chats={list.chats} open={open} />
        <NewChatButton list={list} />
      </div>
      <Conversation key={open.chatKey} chat={open} chats={list.chats} />
    </>
  );
}

/** The address may name no chat, or one that has been closed. */
function useChatInAddress(chatId: string | undefined) {
  const [query, setQuery] = useSearchParams();
  const named = query.get("chat") ?? undefined;
  useEffect(() => {
    if (named !== chatId) setQuery(chatId ? { chat: chatId } : {}, { replace: true });
  }, [named, chatId, setQuery]);
}
