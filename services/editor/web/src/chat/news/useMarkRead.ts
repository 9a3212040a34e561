import { useEffect } from "react";
import { call } from "@/api/call";
import { refresh } from "@/api/queries";
import type { Chat } from "@/api/types";

export function useMarkRead(siteId: string, open: Chat | undefined) {
  const chatId = open?.chatKey;
  const jobId = open?.isUnread ? open.lastJob?.jobId : undefined;
  useEffect(() => {
    if (!jobId) return undefined;
    const markIfSeen = () => {
      if (document.hidden) return;
      // A failure only leaves the dot until the chat is next opened.
      call("mark_chat_read", { siteId, chatId, jobId }).then(
        () => refresh("list_chats", { siteId }),
        () => {},
      );
    };
    markIfSeen();
    document.addEventListener("visibilitychange", markIfSeen);
    return () => document.removeEventListener("visibilitychange", markIfSeen);
  }, [siteId, chatId, jobId]);
}
