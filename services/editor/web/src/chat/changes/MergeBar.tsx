import { clsx } from "clsx";
import { Check } from "lucide-react";
import type { Schema } from "@/api/types";
import { useLive } from "@/live/store";
import { tones, type Tone } from "@/ui/Badge";
import { Spinner } from "@/ui/Spinner";

const phases: Record<Schema["MergePhase"], [text: string, tone: Tone]> = {
  waiting: ["Waiting to merge", "neutral"],
  merging: ["Merging changes", "neutral"],
  resolving: ["Resolving conflicts", "warning"],
  fixing: ["Fixing the changes", "warning"],
  checking: ["Checking the preview", "neutral"],
  merged: ["Changes merged", "accent"],
};

export function MergeBar({ chatId, phase }: { chatId: string; phase: Schema["MergePhase"] | null | undefined }) {
  const hasJustMerged = useLive((live) => Boolean(live.justMerged[chatId]));
  const shown = phase ?? (hasJustMerged ? "merged" : undefined);
  if (!shown) return null;
  const [text, tone] = phases[shown];
  return (
    <output className={clsx("flex items-center gap-2 rounded-lg px-3 py-1.5 font-medium", tones[tone])}>
      {shown === "merged" ? <Check /> : <Spinner />} {text}
    </output>
  );
}
