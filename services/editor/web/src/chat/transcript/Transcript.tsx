import { ArrowDown } from "lucide-react";
import { Fragment, useRef, useState, useTransition, type UIEvent } from "react";
import type { Chat } from "@/api/types";
import { Button } from "@/ui/Button";
import type { ArrangedTranscript } from "../useTranscript";
import { Marker } from "./Marker";
import { Turn } from "./Turn";

/** Turns are drawn this many at a time, so that a long chat opens as fast as a short one. */
const BATCH = 8;
const NEAR_PX = 400;
const DRAWN_AHEAD_PX = 1_500;

interface Props {
  /** Absent for a task. */
  chat?: Chat;
  transcript: ArrangedTranscript;
}

export function Transcript({
  chat,
  transcript: { turns: messages, markers, answers, undone, listing: earlier },
}: Props) {
  const scroller = useRef<HTMLElement>(null);
  const [isAway, setAway] = useState(false);
  const [isDrawing, draw] = useTransition();
  // Counted from a message, not from the end, so that new turns push nothing out from under the reader.
  const [top, setTop] = useState({ jobId: messages.at(-1)?.jobId, reach: BATCH });
  const anchor = messages.findIndex((message) => message.jobId === top.jobId);
  const first = Math.max(0, (anchor < 0 ? messages.length : anchor + 1) - top.reach);
  const hasEarlier = first > 0 || earlier.hasNextPage;
  // A compaction leaves the question or failure before it open.
  const last = messages.findLast((message) => message.context.intent?.kind !== "compact");

  const showEarlier = () => {
    if (!hasEarlier || isDrawing || (first === 0 && earlier.isFetchingNextPage)) return;
    // The next page is read a batch early, and a batch is drawn between frames, so that scrolling never waits.
    if (first <= BATCH && earlier.hasNextPage && !earlier.isFetchingNextPage) void earlier.fetchNextPage();
    draw(() => setTop({ jobId: messages[first]?.jobId, reach: BATCH + 1 }));
  };
  const onScroll = ({ currentTarget: { scrollTop, scrollHeight, clientHeight } }: UIEvent) => {
    setAway(scrollTop < -NEAR_PX);
    if (scrollHeight - clientHeight + scrollTop < DRAWN_AHEAD_PX) showEarlier();
  };
  const markersAfter = (jobId?: string) =>
    markers.get(jobId)?.map((marker) => <Marker key={marker.markerId} marker={marker} />);

  return (
    <div className="relative flex min-h-0 flex-1 flex-col">
      {/* A reversed column starts at its end and stays there as text arrives; its scrollTop runs from 0 downwards. */}
      <section
        ref={scroller}
        aria-label={chat ? "Messages" : "Task transcript"}
        tabIndex={0}
        onScroll={onScroll}
        className="relative flex flex-1 flex-col-reverse overflow-y-auto"
      >
        <div className="mb-auto flex flex-col gap-6 p-4">
          {/* Were the browser to keep this button in place, each batch would push the reader's turn away. */}
          {hasEarlier && (
            <Button
              small
              className="self-center [overflow-anchor:none]"
              busy={earlier.isFetchingNextPage}
              onClick={showEarlier}
            >
              Show earlier messages
            </Button>
          )}
          {first === 0 && markersAfter()}
          {messages.slice(first).map((message) => (
            <Fragment key={message.jobId}>
              <Turn
                message={message}
                chat={chat}
                isLast={message === last}
                isUndone={undone.has(message.jobId)}
                answer={answers.get(message.jobId)}
              />
              {markersAfter(message.jobId)}
            </Fragment>
          ))}
        </div>
      </section>
      {isAway && (
        <Button
          icon={ArrowDown}
          label="Go to the latest message"
          className="absolute bottom-3 left-1/2 -translate-x-1/2 rounded-full! shadow-md"
          onClick={() => scroller.current?.scrollTo({ top: 0 })}
        />
      )}
    </div>
  );
}
