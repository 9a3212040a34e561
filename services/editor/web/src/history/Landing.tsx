import { clsx } from "clsx";
import { ChevronRight, Undo2 } from "lucide-react";
import { useState } from "react";
import type { Schema } from "@/api/types";
import { BackupDiff } from "@/diff/DiffView";
import { formatRecentTime } from "@/format";
import { useSite, whyUnchangeable } from "@/site/SiteContext";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { showDialog } from "@/ui/Dialog";
import { UndoDialog } from "./UndoDialog";

export function Landing({ backup, isCurrent }: { backup: Schema["Backup"]; isCurrent: boolean }) {
  const { backupId, commit, jobId, at, paths, isUndone, request } = backup;
  const site = useSite();
  const { siteId } = site;
  const [isOpen, setOpen] = useState(false);
  return (
    <li>
      <div className="flex items-center gap-2 pr-3">
        <button
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
          className="flex min-w-0 flex-1 items-center gap-2 py-2 pl-3 text-left"
        >
          <ChevronRight className={clsx("text-muted", isOpen && "rotate-90")} />
          <span className="min-w-0">
            <span className="block truncate font-medium">
              {request || (jobId ? "A chat’s turn" : "A direct change")}
            </span>
            <span className="block truncate text-xs text-muted">
              <time dateTime={at}>{formatRecentTime(at)}</time> · <code>{commit.slice(0, 8)}</code>
              {paths.length > 0 && ` · ${paths.join(", ")}`}
            </span>
          </span>
        </button>
        {isCurrent && <Badge tone="accent">Current</Badge>}
        {isUndone && <Badge>Undone</Badge>}
        {jobId && !isUndone && (
          <Button
            small
            icon={Undo2}
            disabledBecause={whyUnchangeable(site)}
            onClick={() => showDialog(<UndoDialog {...{ siteId, jobId }} />)}
          >
            Undo
          </Button>
        )}
      </div>
      {isOpen && (
        <div className="px-3 pb-3">
          <BackupDiff {...{ siteId, backupId }} />
        </div>
      )}
    </li>
  );
}
