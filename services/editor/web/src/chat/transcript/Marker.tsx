import {
  ArrowLeftRight,
  FoldVertical,
  GitMerge,
  GlobeOff,
  Layers,
  Trash2,
  TriangleAlert,
  Undo2,
  type LucideIcon,
} from "lucide-react";
import type { Schema } from "@/api/types";
import { showTask } from "@/site/shownPane";

const icons: Record<Schema["MarkerKind"], LucideIcon> = {
  compacted: FoldVertical,
  model_changed: ArrowLeftRight,
  changes_not_merged: TriangleAlert,
  changes_merged: GitMerge,
  changes_discarded: Trash2,
  undone: Undo2,
  task_ended: Layers,
  publishing_skipped: GlobeOff,
};

export function Marker({
  marker: { kind, text, taskId },
}: {
  marker: Pick<Schema["PlacedMarker"], "kind" | "text" | "taskId">;
}) {
  const Icon = icons[kind];
  return (
    <div
      role="note"
      className="flex gap-2 rounded-lg border border-dashed border-edge px-2.5 py-1.5 text-xs text-muted"
    >
      <Icon className="mt-px size-3.5" />
      <p dir="auto" className="flex-1 wrap-anywhere whitespace-pre-line">
        {text}
      </p>
      {taskId && (
        <button className="link shrink-0 self-start" onClick={() => showTask(taskId)}>
          Open task
        </button>
      )}
    </div>
  );
}
