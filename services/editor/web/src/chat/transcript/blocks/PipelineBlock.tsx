import { Layers } from "lucide-react";
import { useAnswer } from "@/api/queries";
import type { BlockOf } from "@/api/types";
import { showTask } from "@/site/shownPane";
import { useSite } from "@/site/SiteContext";
import { Stages } from "@/tasks/Stages";
import { TaskBadge } from "@/tasks/TaskBadge";
import { Button } from "@/ui/Button";

export function PipelineBlock({ taskId, title, stages }: BlockOf<"pipeline">) {
  const task = useAnswer("list_tasks", { siteId: useSite().siteId }).data?.tasks.find((each) => each.taskId === taskId);
  return (
    <div className="card space-y-2 p-2.5">
      <p className="flex items-center gap-2">
        <Layers className="text-muted" />
        <span className="flex-1 truncate font-medium">{title}</span>
        {task && <TaskBadge state={task.state} />}
      </p>
      <Stages stages={task?.stages ?? stages} />
      {task && (
        <Button small onClick={() => showTask(taskId)}>
          Open task
        </Button>
      )}
    </div>
  );
}
