import type { Schema } from "@/api/types";

const MOST_SHOWN = 4;

const labels: Record<Schema["ConflictKind"] | Schema["DefectKind"], string> = {
  same_lines: "Same lines changed",
  added_in_both: "Added in both chats",
  deleted_in_other: "Deleted in another chat",
  changed_in_other: "Changed in another chat",
  binary_changed: "File changed in both chats",
  package_setting: "Package setting differs",
  base_missing: "Earlier version missing",
  locked: "Locked against agents",
  conflict_markers: "Holds conflict markers",
  invalid_json: "Not valid JSON",
  too_large: "Too large",
  packages_unresolved: "Packages do not resolve",
  broken_by_merge: "Broken by the merge",
  broken_import: "Imports something removed",
};

interface Obstacles {
  conflicts: Schema["Conflict"][];
  problems?: Schema["Defect"][] | undefined;
}

/** A file can be listed as both; its conflict says more. */
export const labelsByPath = ({ conflicts, problems = [] }: Obstacles) =>
  new Map([...problems, ...conflicts].map(({ path, kind }) => [path, labels[kind]]));

export function ConflictList(obstacles: Obstacles) {
  const files = [...labelsByPath(obstacles)];
  return (
    <ul className="space-y-0.5 text-xs">
      {files.slice(0, MOST_SHOWN).map(([path, label]) => (
        <li key={path} className="flex justify-between gap-3">
          <span title={path} className="truncate font-mono">
            {path}
          </span>
          <span className="shrink-0 text-muted">{label}</span>
        </li>
      ))}
      {files.length > MOST_SHOWN && <li className="text-muted">+{files.length - MOST_SHOWN} more</li>}
    </ul>
  );
}
