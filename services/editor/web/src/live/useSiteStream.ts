import { useEffect, useRef } from "react";
import { refresh } from "@/api/queries";
import { followSite } from "@/api/stream";
import { saveDrafts } from "@/chat/composer/drafts";
import { applyEvent, rereadCode, type Viewpoint } from "./applyEvent";
import { rereadPublishes } from "./publishes";
import { resetLive, useLive } from "./store";
import { useMayStream } from "./useMayStream";

/** Follows a site from `firstEventId`. The stream names the open chat, so it reconnects when that changes. */
export function useSiteStream({ siteId, memberId, openChatId }: Viewpoint, firstEventId: number | undefined) {
  const cursor = useRef({ after: firstEventId });
  const mayStream = useMayStream();

  useEffect(() => resetLive, []);

  useEffect(() => {
    // A tab that has given way comes back as from an outage.
    if (!mayStream) return void useLive.setState({ isLost: true });
    const stop = new AbortController();
    const onOpen = () => {
      // Someone who cannot list chats has no cursor to resume from.
      if (cursor.current.after === undefined) rereadCode(siteId);
      if (!useLive.getState().isLost) return;
      useLive.setState({ isLost: false });
      // Live events are not replayed, and reads may have failed in the meantime.
      for (const name of ["get_site", "list_chats", "list_messages", "list_changes", "list_tasks"] as const)
        void refresh(name, { siteId });
      rereadCode(siteId);
      rereadPublishes(siteId);
      saveDrafts();
    };
    void followSite(
      {
        siteId,
        chatId: openChatId,
        cursor: cursor.current,
        onOpen,
        onEvent: (event) => applyEvent({ siteId, memberId, openChatId }, event),
        onLost: () => useLive.setState({ isLost: true }),
        // The same refusal then replaces the page, or leads to sign-in.
        onRefused: () => refresh("get_site", { siteId }),
      },
      stop.signal,
    );
    return () => stop.abort();
  }, [siteId, memberId, openChatId, mayStream]);
}
