import { ChevronRight, Layers } from "lucide-react";
import { useAnswer } from "@/api/queries";
import type { Schema } from "@/api/types";
import { showTask, useShownPane } from "@/site/shownPane";
import { useSite } from "@/site/SiteContext";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { TaskBadge } from "./TaskBadge";
import { TaskView } from "./TaskView";

export default function TasksPane() {
  const list = useAnswer("list_tasks", { siteId: useSite().siteId });
  const openId = useShownPane(({ taskId }) => taskId);
  const open = list.data?.tasks.find(({ taskId }) => taskId === openId);
  return (
    <Loaded query={list}>
      {({ tasks }) => (open ? <TaskView key={open.taskId} task={open} /> : <TaskList tasks={tasks} />)}
    </Loaded>
  );
}

function TaskList({ tasks }: { tasks: Schema["Task"][] }) {
  if (tasks.length === 0) {
    return (
      <Empty icon={Layers} title="No background tasks">
        Start one from the menu beside Send. It works apart from the chats, and waits for your review.
      </Empty>
    );
  }
  return (
    <div className="flex-1 overflow-y-auto bg-canvas p-4">
      <ul className="card mx-auto max-w-2xl divide-y overflow-hidden">
        {tasks.map(({ taskId, title, state }) => (
          <li key={taskId}>
            <button
              onClick={() => showTask(taskId)}
              className="flex w-full items-center gap-3 px-3 py-2.5 text-left hover:bg-wash"
            >
              <span className="flex-1 truncate font-medium">{title}</span>
              <TaskBadge state={state} />
              <ChevronRight className="text-muted" />
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}
