import { GitCommitHorizontal } from "lucide-react";
import type { BlockOf } from "@/api/types";

export function CheckpointBlock({ before, after }: BlockOf<"git-checkpoint">) {
  return (
    <p className="flex items-center gap-1.5 text-xs text-muted">
      <GitCommitHorizontal className="size-3.5" /> Checkpoint{" "}
      <code>
        {before.slice(0, 8)} → {after.slice(0, 8)}
      </code>
    </p>
  );
}
