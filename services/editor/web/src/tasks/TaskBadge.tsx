import type { Schema } from "@/api/types";
import { Badge, type Tone } from "@/ui/Badge";

const states: Record<Schema["TaskState"], [Tone, string]> = {
  proposed: ["warning", "Needs your consent"],
  queued: ["neutral", "Queued"],
  running: ["accent", "Running"],
  in_review: ["warning", "Ready for review"],
  applied: ["accent", "Applied"],
  discarded: ["neutral", "Discarded"],
  no_changes: ["neutral", "No changes"],
};

export function TaskBadge({ state }: { state: Schema["TaskState"] }) {
  const [tone, label] = states[state];
  return <Badge tone={tone}>{label}</Badge>;
}
