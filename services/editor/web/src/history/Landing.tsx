import { Undo2 } from "lucide-react";
import { use } from "react";
import type { Schema } from "@/api/types";
import { BackupDiff } from "@/diff/DiffView";
import { formatRecentTime } from "@/format";
import { ChatsContext, useSite, whyUnchangeable } from "@/site/SiteContext";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { showDialog } from "@/ui/Dialog";
import { Expander } from "@/ui/Expander";
import { UndoDialog } from "./UndoDialog";

export function Landing({ backup, isCurrent }: { backup: Schema["Backup"]; isCurrent: boolean }) {
  const { backupId, commit, jobId, at, paths, isUndone, request } = backup;
  const site = useSite();
  const { siteId } = site;
  const isRunning = use(ChatsContext)?.list.chats.some((chat) => chat.runningJobId === jobId);
  const detail = (
    <>
      <time dateTime={at}>{formatRecentTime(at)}</time> · <code>{commit.slice(0, 8)}</code>
      {paths.length > 0 && ` · ${paths.join(", ")}`}
    </>
  );
  const aside = (
    <>
      {isCurrent && <Badge tone="accent">Current</Badge>}
      {isUndone && <Badge>Undone</Badge>}
      {jobId && !isUndone && (
        <Button
          small
          icon={Undo2}
          disabledBecause={whyUnchangeable(site) ?? (isRunning ? "This turn has not ended yet." : undefined)}
          onClick={() => showDialog(<UndoDialog {...{ siteId, jobId }} />)}
        >
          Undo
        </Button>
      )}
    </>
  );
  return (
    <Expander title={request || (jobId ? "A chat’s turn" : "A direct change")} {...{ detail, aside }}>
      <BackupDiff {...{ siteId, backupId }} />
    </Expander>
  );
}
