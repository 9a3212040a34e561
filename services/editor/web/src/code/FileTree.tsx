import { clsx } from "clsx";
import { ChevronDown, ChevronRight, File, Lock } from "lucide-react";
import { useState, type ReactNode } from "react";
import { formatAmount } from "@/format";
import { covers, useLocks } from "./locks";
import { isFolder, matchingRows, treeRows } from "./rows";

const MOST_ROWS = 1_000;
/** A site with fewer files starts with every folder open. */
const SMALL_SITE = 40;

interface Props {
  paths: string[];
  filter: string;
  open: string | undefined;
  onOpen: (path: string) => void;
  /** Shown below the files. */
  children: ReactNode;
}

export function FileTree({ paths, filter, open, onOpen, children }: Props) {
  const [toggled, setToggled] = useState<Record<string, boolean>>({});
  const isExpanded = (folder: string) =>
    toggled[folder] ?? (paths.length < SMALL_SITE || Boolean(open?.startsWith(folder)));
  const locks = useLocks();
  const rows = filter ? matchingRows(paths, filter) : treeRows(paths, isExpanded);
  return (
    <nav aria-label="Files" className="flex-1 overflow-y-auto px-2 pb-2">
      {rows.slice(0, MOST_ROWS).map((row) => {
        const expanded = isFolder(row) ? isExpanded(row.path) : undefined;
        const Icon = isFolder(row) ? (expanded ? ChevronDown : ChevronRight) : File;
        return (
          <button
            key={row.path}
            title={row.path}
            aria-expanded={expanded}
            aria-current={row.path === open}
            onClick={() => (isFolder(row) ? setToggled({ ...toggled, [row.path]: !expanded }) : onOpen(row.path))}
            style={{ paddingLeft: 6 + row.depth * 14 }}
            className={clsx(
              "flex w-full items-center gap-1.5 rounded py-1 pr-2 max-md:py-2",
              row.path === open ? "bg-line font-medium" : "hover:bg-wash",
            )}
          >
            <Icon className="size-3.5 text-muted" />
            <span className="truncate">{row.name}</span>
            {locks.some((lock) => covers(lock, row.path)) && (
              <Lock aria-label="Locked" className="ml-auto size-3 text-muted" />
            )}
          </button>
        );
      })}
      {rows.length === 0 && <p className="p-2 text-muted">No file’s path holds that.</p>}
      {rows.length > MOST_ROWS && (
        <p className="p-2 text-muted">{formatAmount(rows.length - MOST_ROWS)} more. Search to find them.</p>
      )}
      {children}
    </nav>
  );
}
