import { ChevronDown } from "lucide-react";
import type { Chat } from "@/api/types";
import { ChatLabel, NewsDot } from "./ChatLabel";
import { ChatMenu } from "./ChatMenu";
import { ChatPicker } from "./ChatPicker";

export function ChatDropdown({ chats, open }: { chats: Chat[]; open: Chat }) {
  const trigger = (
    <button className="mr-auto flex h-8 min-w-0 items-center gap-1.5 rounded-md px-2 font-medium">
      <span className="sr-only">Switch chat:</span>
      <ChatLabel chat={open} isOpen />
      <ChevronDown className="text-muted" />
      {chats.some((chat) => chat !== open && chat.isUnread) && <NewsDot />}
    </button>
  );
  return (
    <>
      <ChatPicker chats={chats} open={open} trigger={trigger} />
      <ChatMenu chat={open} />
    </>
  );
}
