import { clsx } from "clsx";
import { ChevronRight, TriangleAlert } from "lucide-react";
import { create } from "zustand";
import { useAnswer } from "@/api/queries";
import type { Chat, Schema } from "@/api/types";
import { capitalise } from "@/format";
import { useSite } from "@/site/SiteContext";
import { Badge, type Tone } from "@/ui/Badge";

const stateTones: Record<Schema["FileState"], Tone> = {
  changed: "neutral",
  deleted: "neutral",
  merged: "accent",
  conflict: "danger",
};

/** Outlives the panel, so that each chat remembers its own. */
const useExpanded = create<Record<string, boolean | undefined>>(() => ({}));

export function ChangesPanel({ chat, chats }: { chat: Chat; chats: Chat[] }) {
  const { siteId } = useSite();
  const key = `${siteId}/${chat.chatKey}`;
  const isExpanded = useExpanded((expanded) => expanded[key] ?? false);
  const files = useAnswer("list_changes", { siteId, chatId: chat.chatKey }).data?.files ?? [];
  if (files.length === 0) return null;

  const rivalsOf = (file: Schema["ChangedFile"]) =>
    chats.filter((other) => other.runningJobId && file.alsoEditedIn.includes(other.chatKey));
  return (
    <div className="card">
      <button
        aria-expanded={isExpanded}
        onClick={() => useExpanded.setState({ [key]: !isExpanded })}
        className="flex h-9 w-full items-center gap-2 rounded-lg px-3 font-medium"
      >
        Changes <Badge>{files.length}</Badge>
        {files.some((file) => rivalsOf(file).length > 0) && (
          <TriangleAlert aria-label="Another chat is editing the same files" className="text-warning" />
        )}
        <ChevronRight className={clsx("ml-auto text-muted", isExpanded && "rotate-90")} />
      </button>
      {isExpanded && (
        <section aria-label="Changed files" tabIndex={0} className="max-h-40 overflow-y-auto border-t py-1">
          <ul>
            {files.map((file) => (
              <li key={file.path} className="flex flex-wrap items-center gap-x-2 gap-y-1 px-3 py-1">
                <span className="mr-auto truncate font-mono text-xs">{file.path}</span>
                {rivalsOf(file).map((rival) => (
                  <Badge key={rival.chatKey} tone="warning">
                    Also being edited in {rival.title}
                  </Badge>
                ))}
                <Badge tone={stateTones[file.state]}>{capitalise(file.state)}</Badge>
              </li>
            ))}
          </ul>
        </section>
      )}
    </div>
  );
}
