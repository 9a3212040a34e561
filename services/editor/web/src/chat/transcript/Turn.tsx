import { memo, useMemo } from "react";
import type { Chat, Message, Schema } from "@/api/types";
import { useLive, withSteps } from "@/live/store";
import { ErrorBoundary } from "@/ui/ErrorBoundary";
import { Blocks } from "./Blocks";
import { Outcome } from "./Outcome";
import { Progress } from "./Progress";
import { Request } from "./Request";
import { TurnContext } from "./TurnContext";
import { TurnFooter } from "./TurnFooter";

const activities: Partial<Record<Message["status"], string>> = {
  queued: "Starting",
  running: "Working",
  merging: "Merging",
};

interface Props {
  message: Message;
  chat: Chat | undefined;
  isLast: boolean;
  isUndone: boolean;
  answer: Schema["Answer"] | undefined;
}

export const Turn = memo(function Turn({ message, chat, isLast, isUndone, answer }: Props) {
  const { jobId } = message;
  const steps = useLive((live) => live.replies[jobId]?.steps);
  const { blocks, nextStep } = useMemo(() => withSteps(message, steps), [message, steps]);
  const activity = activities[message.status];
  const chatIfLast = isLast ? chat : undefined;
  return (
    <article className="flex flex-col gap-3">
      <Request message={message} />
      <p className="-mb-1.5 flex items-center gap-1.5 text-xs font-medium text-muted">
        <span className="size-4 bg-[url(/icon.svg)] bg-contain" /> Plait
      </p>
      <ErrorBoundary>
        <TurnContext value={{ jobId, chat: chatIfLast, isRunning: Boolean(activity), answer }}>
          <Blocks blocks={blocks} />
        </TurnContext>
        {activity ? (
          <Progress {...{ jobId, nextStep, activity }} />
        ) : (
          <>
            <Outcome message={message} chat={chatIfLast} />
            {chat && <TurnFooter {...{ message, chat, isUndone }} />}
          </>
        )}
      </ErrorBoundary>
    </article>
  );
});
