import { memo, useDeferredValue } from "react";
import type { Chat, Message } from "@/api/types";
import { formatRecentTime } from "@/format";
import { newestBlocks, useLive } from "@/live/store";
import { Badge } from "@/ui/Badge";
import { ErrorBoundary } from "@/ui/ErrorBoundary";
import { Spinner } from "@/ui/Spinner";
import { Blocks } from "./Blocks";
import { Markdown } from "./Markdown";
import { Outcome } from "./Outcome";
import { TurnFooter } from "./TurnFooter";

const activities: Partial<Record<Message["status"], string>> = {
  queued: "Starting",
  running: "Working",
  merging: "Merging",
};

export const Turn = memo(function Turn({ message, chat, isLast }: { message: Message; chat: Chat; isLast: boolean }) {
  const streamed = useLive((live) => live.replies[message.jobId]?.blocks);
  const activity = activities[message.status];
  return (
    <article className="flex flex-col gap-3">
      <div className="flex flex-col items-end gap-1 pl-10">
        <p className="flex items-center gap-2 text-xs text-muted">
          {message.mode === "plan" && <Badge tone="accent">Plan</Badge>}
          <span className="font-medium">{message.authorName}</span>
          <time dateTime={message.sentAt}>{formatRecentTime(message.sentAt)}</time>
        </p>
        <p
          dir="auto"
          className="rounded-xl rounded-tr-sm bg-wash px-3 py-2 text-base wrap-anywhere whitespace-pre-wrap"
        >
          {message.text}
        </p>
      </div>
      <ErrorBoundary>
        <Blocks blocks={newestBlocks(message.blocks, streamed)} />
        {activity ? (
          <>
            <StreamingText jobId={message.jobId} />
            <output className="flex items-center gap-2 text-muted">
              <Spinner /> {activity}…
            </output>
          </>
        ) : (
          <>
            <Outcome message={message} chat={chat} isLast={isLast} />
            <TurnFooter message={message} chat={chat} />
          </>
        )}
      </ErrorBoundary>
    </article>
  );
});

/** On its own, so that a piece of text redraws nothing else. */
function StreamingText({ jobId }: { jobId: string }) {
  const text = useDeferredValue(useLive((live) => live.replies[jobId]?.streaming?.text));
  const isStreaming = useLive((live) => Boolean(live.replies[jobId]?.streaming));
  return isStreaming && text && <Markdown text={text} />;
}
