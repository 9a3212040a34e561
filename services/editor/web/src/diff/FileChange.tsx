import { clsx } from "clsx";
import { ChevronRight, FileDiff, FileMinus, FilePlus } from "lucide-react";
import { useState } from "react";
import type { Schema } from "@/api/types";
import { DiffLines } from "./DiffLines";

const kinds = {
  created: { icon: FilePlus, label: "Created" },
  edited: { icon: FileDiff, label: "Edited" },
  deleted: { icon: FileMinus, label: "Deleted" },
};

export function FileChange({ file, startsOpen = false }: { file: Schema["FileDiff"]; startsOpen?: boolean }) {
  const [isOpen, setOpen] = useState(startsOpen);
  const { icon: Icon, label } = kinds[file.change];
  return (
    <>
      <button
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
        className="flex w-full items-center gap-2 px-2.5 py-1 text-left hover:bg-wash"
      >
        <Icon className="size-3.5 text-muted" />
        <span title={file.path} className="flex-1 truncate">
          <span className="text-muted">{label}</span> {file.path}
        </span>
        {file.added > 0 && <span className="text-xs text-accent tabular-nums">+{file.added}</span>}
        {file.removed > 0 && <span className="text-xs text-danger tabular-nums">−{file.removed}</span>}
        <ChevronRight className={clsx("size-3.5 text-muted", isOpen && "rotate-90")} />
      </button>
      {isOpen && (
        <div className="mx-2.5 my-1.5 overflow-hidden rounded-md border">
          <DiffLines file={file} />
        </div>
      )}
    </>
  );
}
