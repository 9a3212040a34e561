import { useAnswer } from "@/api/queries";
import type { Schema } from "@/api/types";
import { Loaded } from "@/ui/Loaded";
import { FileChange } from "./FileChange";

const OPEN_AT_FIRST = 5;

function DiffView({ files, hasMore }: Schema["Diff"]) {
  return (
    <div className="min-w-0 space-y-2">
      <div className="card py-1 empty:hidden">
        {files.map((file, index) => (
          <FileChange key={file.path} file={file} startsOpen={index < OPEN_AT_FIRST} />
        ))}
      </div>
      {files.length === 0 && <p className="text-muted">No files have changed.</p>}
      {hasMore && <p className="text-muted">More files changed than can be listed.</p>}
    </div>
  );
}

/** What a chat or a task has changed and not merged. */
export function ChatDiff(chat: { siteId: string; chatId: string }) {
  const diff = useAnswer("diff_chat", chat, { gcTime: 0 });
  return <Loaded query={diff}>{(data) => <DiffView {...data} />}</Loaded>;
}

export function BackupDiff(backup: { siteId: string; backupId: string }) {
  const diff = useAnswer("diff_backup", backup, { staleTime: Infinity });
  return <Loaded query={diff}>{(data) => <DiffView {...data} />}</Loaded>;
}
