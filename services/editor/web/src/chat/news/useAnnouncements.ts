import { useEffect, useRef } from "react";
import { toast } from "sonner";
import { navigate } from "wouter/use-browser-location";
import type { Chat } from "@/api/types";
import { paths } from "@/paths";
import { usePreferences } from "@/preferences";
import { chime } from "./chime";

/** Compares lists, not events, so that all the chats that ended during an outage make one announcement. */
export function useAnnouncements(siteId: string, chats: Chat[], openChatId: string | undefined) {
  const known = useRef(chats);
  useEffect(() => {
    const before = new Map(known.current.map((chat) => [chat.chatKey, chat.lastJob?.jobId]));
    known.current = chats;
    const ended = chats.filter((chat) => chat.isUnread && chat.lastJob?.jobId !== before.get(chat.chatKey));
    if (ended.length > 0 && usePreferences.getState().playsSound) chime();
    announce(
      siteId,
      ended.filter((chat) => document.hidden || chat.chatKey !== openChatId),
    );
  }, [siteId, chats, openChatId]);
}

function announce(siteId: string, [first, ...others]: Chat[]) {
  if (!first) return;
  const outcome = first.lastJob?.status === "finished" ? "finished" : "stopped early";
  const title = others.length > 0 ? `${others.length + 1} chats ended` : `${first.title} ${outcome}`;
  const body = others.length > 0 ? "A dot marks each one with a new reply." : "Its reply is waiting for you.";
  const open = () => navigate(paths.chat(siteId, first.chatKey));

  if (!document.hidden || !usePreferences.getState().showsNotifications) {
    toast(title, { description: body, action: { label: "Open", onClick: open } });
    return;
  }
  try {
    new Notification(title, { body, tag: siteId, icon: "/icon.svg" }).addEventListener("click", () => {
      focus();
      open();
    });
  } catch {
    // Some phones allow notifications only from a service worker.
    toast(title, { description: body });
  }
}
