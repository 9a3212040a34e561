import { useMutation } from "@tanstack/react-query";
import { useRef, type FormEvent } from "react";
import { call } from "@/api/call";
import type { Chat, Schema } from "@/api/types";
import { useSite } from "@/site/SiteContext";
import { Button } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { chooseFor } from "../composer/choices";
import { whyNot } from "../refusals";
import { QuestionFields, readFields } from "./QuestionFields";
import { askWallet } from "./wallet";

const approvals = {
  choice: "Answer",
  form: "Submit",
  command: "Allow",
  plan: "Approve and build",
  wallet: "Open wallet",
};

interface Props {
  question: Schema["Question"];
  chat: Chat;
  jobId: string;
  isRunning: boolean;
}

export function AnswerForm({ question, chat, jobId, isRunning }: Props) {
  const { siteId } = useSite();
  const form = useRef<HTMLFormElement>(null);
  // Kept, so that sending again after a failure never has the wallet pay twice.
  const fromWallet = useRef<Schema["Answer"]>(undefined);
  const sending = useMutation({
    mutationFn: async (approved: boolean) => {
      const data = new FormData(form.current ?? undefined);
      if (approved && question.kind === "wallet" && !fromWallet.current?.approved) {
        fromWallet.current = await askWallet(question.method, question.params);
      }
      const comment = String(data.get("comment") ?? "").trim() || undefined;
      const answer = { approved, ...(approved && readFields(question, data)), ...fromWallet.current, comment };
      await call("answer_question", { siteId, jobId, answer });
      chooseFor({ siteId, chatId: chat.chatKey }, () => ({ mode: undefined }));
    },
  });
  const isSent = sending.isPending || sending.isSuccess;
  const refusal = isRunning ? "The turn is still ending." : whyNot(chat, "answer_question");
  const approve = (event: FormEvent) => {
    event.preventDefault();
    if (!isSent && !refusal) sending.mutate(true);
  };
  return (
    <form ref={form} onSubmit={approve} className="flex flex-col gap-2.5 wrap-anywhere">
      <QuestionFields question={question} />
      {/* Not an input, in which Enter after an objection would approve. */}
      <textarea
        name="comment"
        rows={1}
        aria-label="Comment"
        placeholder="Add a comment (optional)"
        className="control field-sizing-content h-auto resize-none py-1.5"
      />
      {sending.error && (
        <Notice tone="danger" role="alert">
          {sending.error.message}
        </Notice>
      )}
      <div className="flex gap-2">
        <Button small type="submit" look="primary" busy={isSent && sending.variables} disabledBecause={refusal}>
          {approvals[question.kind]}
        </Button>
        <Button
          small
          busy={isSent && !sending.variables}
          disabledBecause={refusal}
          onClick={() => isSent || sending.mutate(false)}
        >
          Decline
        </Button>
      </div>
    </form>
  );
}
