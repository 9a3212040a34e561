import { Eraser, Gauge, Pencil, Trash2 } from "lucide-react";
import { toast } from "sonner";
import { change } from "@/api/queries";
import type { Chat } from "@/api/types";
import { useSite } from "@/site/SiteContext";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { MenuItem, MenuSeparator, MoreMenu } from "@/ui/Menu";
import { whyNot } from "../refusals";
import { SpendingCapDialog } from "../SpendingCapDialog";

export function ChatMenu({ chat, className }: { chat: Chat; className?: string }) {
  const { siteId } = useSite();
  const target = { siteId, chatId: chat.chatKey };
  const rename = () =>
    showDialog(
      <FormDialog
        title="Rename chat"
        submit="Save"
        onSubmit={({ text }) => change("rename_chat", { ...target, title: text("title") })}
      >
        <Field label="Chat title" name="title" defaultValue={chat.title} required maxLength={80} />
      </FormDialog>,
    );
  const clear = () =>
    showDialog(
      <FormDialog
        title="Clear this chat?"
        description="Its messages go for the whole team, queued ones included, and cannot be brought back. The chat and the site remain."
        submit="Clear chat"
        look="danger"
        onSubmit={() => change("clear_site_chat", target).then(() => toast.success("Chat cleared"))}
      />,
    );
  const close = () =>
    showDialog(
      <FormDialog
        title="Close this chat?"
        description="The whole team loses its messages, and any unmerged work in it, for good. What it has merged stays on the site."
        submit="Close chat"
        look="danger"
        onSubmit={() => change("archive_chat", target)}
      />,
    );
  return (
    <MoreMenu label={`Options for ${chat.title}`} className={className}>
      <MenuItem icon={Pencil} disabledBecause={whyNot(chat, "rename_chat")} onSelect={rename}>
        Rename
      </MenuItem>
      <MenuItem
        icon={Gauge}
        disabledBecause={whyNot(chat, "set_spending_cap")}
        onSelect={() => showDialog(<SpendingCapDialog {...{ siteId, chat }} />)}
      >
        Spending cap
      </MenuItem>
      <MenuSeparator />
      <MenuItem icon={Eraser} tone="warning" disabledBecause={whyNot(chat, "clear_site_chat")} onSelect={clear}>
        Clear chat
      </MenuItem>
      <MenuItem icon={Trash2} tone="danger" disabledBecause={whyNot(chat, "archive_chat")} onSelect={close}>
        Close chat
      </MenuItem>
    </MoreMenu>
  );
}
