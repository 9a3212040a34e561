import { ArrowLeft } from "lucide-react";
import { Tabs } from "radix-ui";
import { useState } from "react";
import type { Schema } from "@/api/types";
import { Request } from "@/chat/transcript/Request";
import { Transcript } from "@/chat/transcript/Transcript";
import { useTranscript } from "@/chat/useTranscript";
import { ChatDiff } from "@/diff/DiffView";
import { showTask } from "@/site/shownPane";
import { useSite } from "@/site/SiteContext";
import { Button } from "@/ui/Button";
import { Loaded } from "@/ui/Loaded";
import { subTab } from "@/ui/subTab";
import { Stages } from "./Stages";
import { TaskActions } from "./TaskActions";
import { TaskBadge } from "./TaskBadge";

export function TaskView({ task }: { task: Schema["Task"] }) {
  const { siteId } = useSite();
  const [chosen, choose] = useState("changes");
  const isInReview = task.state === "in_review";
  return (
    <>
      <div className="flex h-10 shrink-0 items-center gap-2 border-b px-3">
        <Button look="quiet" icon={ArrowLeft} label="Back to the tasks" className="-ml-2" onClick={() => showTask()} />
        <h2 className="flex-1 truncate font-medium">{task.title}</h2>
        <TaskBadge state={task.state} />
      </div>
      <div className="max-h-1/2 shrink-0 space-y-3 overflow-y-auto border-b p-4">
        <Stages stages={task.stages} />
        <TaskActions task={task} />
      </div>
      {isInReview ? (
        <Tabs.Root value={chosen} onValueChange={choose} className="flex min-h-0 flex-1 flex-col">
          <Tabs.List aria-label="Task" className="flex gap-1 px-4 pt-3">
            <Tabs.Trigger value="changes" className={subTab}>
              Changes
            </Tabs.Trigger>
            <Tabs.Trigger value="transcript" className={subTab}>
              Transcript
            </Tabs.Trigger>
          </Tabs.List>
          <Tabs.Content value="changes" className="overflow-y-auto px-4 py-3">
            <ChatDiff siteId={siteId} chatId={task.taskId} />
          </Tabs.Content>
          <Tabs.Content value="transcript" className="flex min-h-0 flex-1 flex-col data-[state=inactive]:hidden">
            <TaskTranscript taskId={task.taskId} />
          </Tabs.Content>
        </Tabs.Root>
      ) : (
        <TaskTranscript taskId={task.taskId} />
      )}
    </>
  );
}

function TaskTranscript({ taskId }: { taskId: string }) {
  const transcript = useTranscript(taskId);
  const { listing, turns, waiting } = transcript;
  return (
    <Loaded query={listing}>
      {() =>
        turns.length > 0 ? (
          <Transcript transcript={transcript} />
        ) : (
          // What a task was asked to do matters most before it has consent to start.
          <section aria-label="Request" tabIndex={0} className="space-y-4 overflow-y-auto p-4">
            {waiting.map((message) => (
              <Request key={message.jobId} message={message} />
            ))}
          </section>
        )
      }
    </Loaded>
  );
}
