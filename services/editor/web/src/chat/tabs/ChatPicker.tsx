import type { ReactElement } from "react";
import { navigate } from "wouter/use-browser-location";
import type { Chat } from "@/api/types";
import { paths } from "@/paths";
import { useSite } from "@/site/SiteContext";
import { Menu, MenuItem } from "@/ui/Menu";
import { ChatLabel } from "./ChatLabel";

export function ChatPicker({ chats, open, trigger }: { chats: Chat[]; open: Chat; trigger: ReactElement }) {
  const { siteId } = useSite();
  return (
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
  );
}
