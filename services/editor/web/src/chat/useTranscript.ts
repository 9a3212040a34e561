import { useMemo } from "react";
import { usePages } from "@/api/queries";
import type { Schema } from "@/api/types";
import { isWaiting, transcriptInput } from "@/live/replies";
import { useSite } from "@/site/SiteContext";

/** The messages of a chat or a task, sorted into what is shown where. */
export function useTranscript(chatId: string) {
  const listing = usePages("list_messages", transcriptInput(useSite().siteId, chatId), (page) =>
    page.hasEarlier ? page.messages[0]?.jobId : undefined,
  );
  const pages = listing.data?.pages;
  return { listing, ...useMemo(() => arrange(pages?.toReversed() ?? []), [pages]) };
}

export type ArrangedTranscript = ReturnType<typeof useTranscript>;

function arrange(pages: Schema["MessageList"][]) {
  const messages = pages.flatMap((page) => page.messages);
  // A delivered message shows inside the turn that it joined.
  const turns = messages.filter((message) => !isWaiting(message) && !message.wasDelivered);
  const shown = new Set(turns);

  const answers = new Map<string, Schema["Answer"]>();
  const nearestTurn = new Map<string, string | undefined>();
  let latest: string | undefined;
  for (const message of messages) {
    if (shown.has(message)) latest = message.jobId;
    nearestTurn.set(message.jobId, latest);
    const { intent } = message.context;
    if (intent?.kind === "answer") answers.set(intent.jobId, intent.answer);
  }

  /** By the turn that they follow. */
  const markers = new Map<string | undefined, Schema["PlacedMarker"][]>();
  const undone = new Set<string>();
  for (const marker of pages.flatMap((page) => page.markers)) {
    if (marker.kind === "undone" && marker.jobId) undone.add(marker.jobId);
    const after = nearestTurn.get(marker.afterJobId ?? "");
    markers.set(after, [...(markers.get(after) ?? []), marker]);
  }

  const active = turns.find(({ status }) => status === "queued" || status === "running" || status === "merging");
  return { turns, waiting: messages.filter(isWaiting), active, answers, markers, undone };
}
