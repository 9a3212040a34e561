import { ChevronDown } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import type { Chat } from "@/api/types";
import { paths } from "@/paths";
import { useSite } from "@/site/SiteContext";
import { Menu, MenuItem } from "@/ui/Menu";
import { ChatLabel, NewsDot } from "./ChatLabel";
import { ChatMenu } from "./ChatMenu";

export function ChatDropdown({ chats, open }: { chats: Chat[]; open: Chat }) {
  const { siteId } = useSite();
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
      <Menu trigger={trigger} align="start">
        {chats.map((chat) => (
          <MenuItem
            key={chat.chatKey}
            isCurrent={chat === open}
            onSelect={() => navigate(paths.chat(siteId, chat.chatKey))}
          >
            <ChatLabel chat={chat} isOpen={chat === open} />
          </MenuItem>
        ))}
      </Menu>
      <ChatMenu chat={open} />
    </>
  );
}
