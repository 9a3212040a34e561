import { Download, FoldVertical, Undo2, type LucideIcon } from "lucide-react";
import { call } from "@/api/call";
import { reportFailure } from "@/api/queries";
import type { Chat } from "@/api/types";
import { saveAs } from "@/files/transfer";
import { UndoDialog } from "@/history/UndoDialog";
import { showDialog } from "@/ui/Dialog";

export interface Suggestion {
  label: string;
  icon: LucideIcon;
  hint?: string;
  /** Absent for a file, whose path is its label. */
  run?: () => void;
}

export function commandsFor(siteId: string, { chatKey: chatId, title }: Chat): Suggestion[] {
  const target = { siteId, chatId };
  const download = async () => saveAs(`${title}.md`, (await call("export_chat", target)).markdown);
  return [
    {
      label: "Export",
      icon: Download,
      hint: "Save this chat as Markdown",
      run: () => reportFailure("The chat was not exported", download()),
    },
    {
      label: "Undo",
      icon: Undo2,
      hint: "Take back its last changes",
      run: () => showDialog(<UndoDialog {...target} />),
    },
    {
      label: "Compact",
      icon: FoldVertical,
      hint: "Shorten what the agent rereads",
      run: () => reportFailure("The chat was not compacted", call("compact_chat", target)),
    },
  ];
}
