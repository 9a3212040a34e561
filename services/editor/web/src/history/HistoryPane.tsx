import { History } from "lucide-react";
import { useState } from "react";
import { usePages } from "@/api/queries";
import { useSite } from "@/site/SiteContext";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { ShowOlder } from "@/ui/Table";
import { Landing } from "./Landing";

const PAGE = 1_000;
const BATCH = 50;

export default function HistoryPane() {
  const { siteId } = useSite();
  const [shown, setShown] = useState(BATCH);
  const history = usePages("list_backups", { siteId }, ({ backups }) => backups[PAGE - 1]?.backupId);
  const backups = history.data?.pages.flatMap((page) => page.backups) ?? [];
  const older = {
    hasNextPage: shown < backups.length || history.hasNextPage,
    isFetchingNextPage: history.isFetchingNextPage,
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
