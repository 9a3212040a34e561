import { ArrowDown, ArrowUp, CornerUpRight, Navigation, Pencil, Trash2 } from "lucide-react";
import { call } from "@/api/call";
import { reportFailure } from "@/api/queries";
import type { Chat, Message } from "@/api/types";
import { useSite, whyNotEditable } from "@/site/SiteContext";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { TextField } from "@/ui/Field";
import { MenuItem, MenuLabel, MenuSeparator, MoreMenu } from "@/ui/Menu";

const update = (request: Promise<unknown>) => reportFailure("Queue not updated", request);

interface Props {
  message: Message;
  queue: Message[];
  others: Chat[];
  isRunning: boolean;
}

export function QueuedMenu({ message, queue, others, isRunning }: Props) {
  const site = useSite();
  const target = { siteId: site.siteId, jobId: message.jobId };
  const place = queue.indexOf(message);
  const barred = whyNotEditable(site);
  const unless = (isRefused: boolean, reason: string) => barred ?? (isRefused ? reason : undefined);
  const putBefore = (index: number) =>
    update(call("reorder_queued_message", { ...target, beforeJobId: queue[index]?.jobId }));
  const edit = () =>
    showDialog(
      <FormDialog
        title="Edit queued message"
        submit="Save"
        onSubmit={({ text }) => call("edit_queued_message", { ...target, text: text("text") })}
      >
        <TextField label="Text" name="text" defaultValue={message.text} required />
      </FormDialog>,
    );
  return (
    <MoreMenu label={`Options for queued message ${place + 1}`}>
      <MenuItem
        icon={Pencil}
        disabledBecause={unless(message.memberId !== site.memberId, "Only its author can edit it.")}
        onSelect={edit}
      >
        Edit
      </MenuItem>
      {isRunning && !message.followsJobId && (
        <MenuItem
          icon={Navigation}
          disabledBecause={unless(Object.keys(message.context).length > 0, "Only plain text can join a running turn.")}
          onSelect={() => update(call("steer_queued_message", target))}
        >
          Steer the running turn
        </MenuItem>
      )}
      {place > 0 && (
        <MenuItem icon={ArrowUp} disabledBecause={barred} onSelect={() => putBefore(place - 1)}>
          Move up
        </MenuItem>
      )}
      {place < queue.length - 1 && (
        <MenuItem icon={ArrowDown} disabledBecause={barred} onSelect={() => putBefore(place + 2)}>
          Move down
        </MenuItem>
      )}
      <MenuItem
        icon={Trash2}
        tone="danger"
        disabledBecause={barred}
        onSelect={() => update(call("remove_queued_message", target))}
      >
        Remove
      </MenuItem>
      {others.length > 0 && (
        <>
          <MenuSeparator />
          <MenuLabel>Move to chat</MenuLabel>
        </>
      )}
      {others.map((chat) => (
        <MenuItem
          key={chat.chatKey}
          icon={CornerUpRight}
          disabledBecause={unless(chat.isReadOnly, "It is read-only on your plan.")}
          onSelect={() => update(call("move_queued_message", { ...target, toChatId: chat.chatKey }))}
        >
          {chat.title}
        </MenuItem>
      ))}
    </MoreMenu>
  );
}
