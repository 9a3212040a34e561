import { toast } from "sonner";
import { change } from "@/api/queries";
import { hasCode, messageOf } from "@/api/refusal";
import { showTask } from "@/site/shownPane";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { draftOf, setDraft, type ChatAddress } from "./drafts";

/** Never fails. The text stays in the composer until the task exists. */
export async function startTask(chat: ChatAddress, text: string) {
  const start = async (queue: boolean) => {
    const { taskId } = await change("start_task", { ...chat, text, queue });
    if (draftOf(chat) === text) setDraft(chat, "");
    toast.success(queue ? "Task queued" : "Task started", {
      action: { label: "Open", onClick: () => showTask(taskId) },
    });
  };
  try {
    await start(false);
  } catch (error) {
    if (!hasCode(error, "task_limit"))
      return void toast.error("The task did not start", { description: messageOf(error) });
    showDialog(
      <FormDialog
        title="Queue this task?"
        description="The site is running as many tasks as it can. This one would start by itself when a place is free."
        submit="Queue task"
        onSubmit={() => start(true)}
      />,
    );
  }
}
