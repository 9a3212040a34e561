import { GitCommitHorizontal, History, MessageSquare, Undo2 } from "lucide-react";
import { useState } from "react";
import { usePages } from "@/api/queries";
import type { Schema } from "@/api/types";
import { useSite, whyLocked, whyNotEditable } from "@/site/SiteContext";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { showDialog } from "@/ui/Dialog";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { ShowOlder, TwoLines } from "@/ui/Table";
import { UndoDialog } from "./UndoDialog";

const PAGE = 1_000;
const BATCH = 50;

export default function HistoryPane() {
  const { siteId } = useSite();
  const [shown, setShown] = useState(BATCH);
  const history = usePages("list_backups", { siteId }, ({ backups }) => backups[PAGE - 1]?.backupId);
  const backups = history.data?.pages.flatMap((page) => page.backups) ?? [];
  const older = {
    hasNextPage: shown < backups.length || history.hasNextPage,
    isFetching: history.isFetchingNextPage,
    fetchNextPage: () => {
      if (shown >= backups.length) void history.fetchNextPage();
      setShown(shown + BATCH);
    },
  };
  return (
    <Loaded query={history}>
      {() =>
        backups.length === 0 ? (
          <Empty icon={History} title="No history yet">
            Each change that is merged into the site is listed here.
          </Empty>
        ) : (
          <div className="flex-1 overflow-y-auto bg-canvas p-4">
            <div className="mx-auto max-w-2xl space-y-3">
              <ol className="card divide-y">
                {backups.slice(0, shown).map((backup, index) => (
                  <Landing key={backup.backupId} backup={backup} isCurrent={index === 0} />
                ))}
              </ol>
              <ShowOlder query={older} />
            </div>
          </div>
        )
      }
    </Loaded>
  );
}

function Landing({ backup: { commit, jobId }, isCurrent }: { backup: Schema["Backup"]; isCurrent: boolean }) {
  const site = useSite();
  const Icon = jobId ? MessageSquare : GitCommitHorizontal;
  return (
    <li className="flex items-center gap-3 px-3 py-2">
      <Icon className="text-muted" />
      <TwoLines first={jobId ? "A chat’s turn" : "A direct change"} second={<code>{commit.slice(0, 8)}</code>} />
      <span className="flex-1">{isCurrent && <Badge tone="accent">Current</Badge>}</span>
      {jobId && (
        <Button
          small
          icon={Undo2}
          disabledBecause={whyNotEditable(site) ?? whyLocked(site)}
          onClick={() => showDialog(<UndoDialog siteId={site.siteId} jobId={jobId} />)}
        >
          Undo
        </Button>
      )}
    </li>
  );
}
