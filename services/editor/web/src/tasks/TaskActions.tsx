import { useMutation } from "@tanstack/react-query";
import { toast } from "sonner";
import { change, reportFailure } from "@/api/queries";
import type { Schema } from "@/api/types";
import { ConflictList } from "@/chat/changes/ConflictList";
import { StopButton } from "@/chat/composer/StopButton";
import { useSite, whyNotEditable, whyUnchangeable } from "@/site/SiteContext";
import { Button } from "@/ui/Button";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { TextField } from "@/ui/Field";
import { Notice } from "@/ui/Notice";

const SETTLE = "Settle the conflicts with the site, and keep what both sides meant.";

export function TaskActions({ task: { taskId, jobId, state, unmerged } }: { task: Schema["Task"] }) {
  const site = useSite();
  const { siteId } = site;
  const barred = whyUnchangeable(site);
  const apply = useMutation({
    mutationFn: () => change("apply_task", { siteId, taskId }),
    onError: (error) => toast.error("The task was not applied", { description: error.message }),
  });
  const confirm = () => reportFailure("The task was not queued", change("confirm_task", { siteId, taskId }));
  const discard = () =>
    showDialog(
      <FormDialog
        title="Discard this task?"
        description="Whatever it changed is deleted for good. The site stays as it is."
        submit="Discard"
        look="danger"
        onSubmit={() => change("discard_task", { siteId, taskId })}
      />,
    );
  const write = () =>
    showDialog(
      <FormDialog
        title="Message the task’s agent"
        description="It works on, then the task comes back for review."
        submit="Send"
        onSubmit={({ text }) => change("send_message", { siteId, chatId: taskId, text: text("text") })}
      >
        <TextField label="Text" name="text" defaultValue={unmerged ? SETTLE : ""} required />
      </FormDialog>,
    );
  const isInReview = state === "in_review";
  return (
    <>
      {isInReview && unmerged && (
        <Notice tone="warning" role="alert" title="Nothing was applied">
          <p>These files are in the way. A message has the task’s agent sort them out.</p>
          <ConflictList {...unmerged} />
        </Notice>
      )}
      <div className="flex flex-wrap gap-2 empty:hidden">
        {state === "proposed" && (
          <Button look="primary" disabledBecause={barred} onClick={confirm}>
            Queue task
          </Button>
        )}
        {state === "running" && jobId && <StopButton key={jobId} jobId={jobId} />}
        {isInReview && (
          <Button look="primary" busy={apply.isPending} disabledBecause={barred} onClick={() => apply.mutate()}>
            Apply
          </Button>
        )}
        {isInReview && (
          <Button disabledBecause={barred} onClick={write}>
            Message the agent
          </Button>
        )}
        {(isInReview || state === "proposed" || state === "queued") && (
          <Button disabledBecause={whyNotEditable(site)} onClick={discard}>
            Discard
          </Button>
        )}
      </div>
    </>
  );
}
