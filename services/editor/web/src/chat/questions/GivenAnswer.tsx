import { Check } from "lucide-react";
import type { Schema } from "@/api/types";

function inWords(value: unknown) {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return typeof value === "string" ? value : JSON.stringify(value);
}

export function GivenAnswer({ answer: { choices = [], values = {}, result, comment } }: { answer: Schema["Answer"] }) {
  const filled = Object.entries(values).map(([label, value]) => `${label}: ${inWords(value)}`);
  return (
    <div className="space-y-1 wrap-anywhere empty:hidden">
      {[...choices, ...filled].map((line) => (
        <p key={line} className="flex gap-2">
          <Check className="mt-0.5 text-accent" /> {line}
        </p>
      ))}
      {result != null && <p className="font-mono text-xs">{inWords(result)}</p>}
      {comment && <p className="whitespace-pre-wrap text-muted">{comment}</p>}
    </div>
  );
}
