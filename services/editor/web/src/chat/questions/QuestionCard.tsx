import { clsx } from "clsx";
import { use } from "react";
import type { Schema } from "@/api/types";
import { Badge } from "@/ui/Badge";
import { Markdown } from "../transcript/Markdown";
import { TurnContext } from "../transcript/TurnContext";
import { AnswerForm } from "./AnswerForm";
import { GivenAnswer } from "./GivenAnswer";

const titles = {
  choice: "Question",
  form: "Details needed",
  command: "Run this command?",
  plan: "Build this plan?",
  wallet: "Wallet request",
};

export function QuestionCard({ question }: { question: Schema["Question"] }) {
  const { jobId, chat, isRunning, answer } = use(TurnContext);
  return (
    <fieldset
      aria-label={titles[question.kind]}
      className={clsx("card min-w-0 space-y-3 p-3", chat && !answer && "border-accent")}
    >
      <p className="flex items-center justify-between gap-2 text-xs font-medium text-muted">
        {titles[question.kind]}
        {answer && (
          <Badge tone={answer.approved ? "accent" : "neutral"}>{answer.approved ? "Answered" : "Declined"}</Badge>
        )}
        {!answer && !chat && <Badge>Not answered</Badge>}
      </p>
      <Markdown text={question.prompt} />
      {question.kind === "command" && <Literal text={question.command} />}
      {question.kind === "wallet" && (
        <Literal text={`${question.method} ${JSON.stringify(question.params ?? [], null, 2)}`} />
      )}
      {answer ? <GivenAnswer answer={answer} /> : chat && <AnswerForm {...{ question, chat, jobId, isRunning }} />}
    </fieldset>
  );
}

/** Wrapped and never cut, so that all of what is being allowed is in sight. */
function Literal({ text }: { text: string }) {
  return <pre className="rounded-md bg-wash p-2 text-xs wrap-anywhere whitespace-pre-wrap">{text}</pre>;
}
