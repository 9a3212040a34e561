import { useDeferredValue } from "react";
import { useLive } from "@/live/store";
import { Spinner } from "@/ui/Spinner";
import { toolOf } from "./blocks/tools";
import { GrowingMarkdown } from "./Markdown";

const LATEST_THINKING_CHARS = 400;

/** The step being written. On its own, so that a piece of text redraws nothing else. */
export function Progress({ jobId, nextStep, activity }: { jobId: string; nextStep: number; activity: string }) {
  const { streaming, tool } = useLive((live) => live.replies[jobId]) ?? {};
  const deferred = useDeferredValue(streaming);
  const { text, thinking } = deferred && deferred.step >= nextStep ? deferred : {};
  const isThinking = Boolean(thinking) && !text && !tool;
  return (
    <>
      {isThinking && (
        <p
          dir="auto"
          className="flex max-h-16 items-end overflow-hidden border-l-2 pl-3 text-xs wrap-anywhere text-muted"
        >
          {thinking?.slice(-LATEST_THINKING_CHARS)}
        </p>
      )}
      {text && <GrowingMarkdown text={text} />}
      <output className="flex items-center gap-2 text-muted">
        <Spinner /> {(tool && toolOf(tool).activity) || (isThinking ? "Thinking" : activity)}…
      </output>
    </>
  );
}
