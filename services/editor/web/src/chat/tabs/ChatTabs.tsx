import { clsx } from "clsx";
import { ChevronDown } from "lucide-react";
import { Link } from "wouter";
import type { Chat } from "@/api/types";
import { paths } from "@/paths";
import { useSite } from "@/site/SiteContext";
import { Button } from "@/ui/Button";
import { ChatLabel } from "./ChatLabel";
import { ChatMenu } from "./ChatMenu";
import { ChatPicker } from "./ChatPicker";

/** With more chats, some tabs may be scrolled out of sight. */
const ALWAYS_FITTING = 3;

const reveal = (tab: HTMLElement | null) => void tab?.scrollIntoView({ block: "nearest", inline: "nearest" });

export function ChatTabs({ chats, open }: { chats: Chat[]; open: Chat }) {
  const { siteId } = useSite();
  return (
    <>
      <nav aria-label="Chats" className="flex h-full min-w-0 overflow-x-auto">
        {chats.map((chat) => {
          const isOpen = chat.chatKey === open.chatKey;
          return (
            <div
              key={chat.chatKey}
              ref={isOpen ? reveal : undefined}
              className={clsx(
                "group flex shrink-0 items-center",
                isOpen ? "max-w-56 shadow-[inset_0_-2px_var(--color-accent)]" : "max-w-44 text-muted hover:text-ink",
              )}
            >
              <Link
                href={paths.chat(siteId, chat.chatKey)}
                title={chat.title}
                aria-current={isOpen ? "page" : undefined}
                className="flex h-full min-w-0 flex-1 items-center pr-0.5 pl-3 font-medium"
              >
                <ChatLabel chat={chat} isOpen={isOpen} />
              </Link>
              <ChatMenu
                chat={chat}
                className="h-6! opacity-0 group-hover:opacity-100 focus-visible:opacity-100 aria-expanded:opacity-100 pointer-coarse:opacity-100"
              />
            </div>
          );
        })}
      </nav>
      {chats.length > ALWAYS_FITTING && (
        <ChatPicker chats={chats} open={open} trigger={<Button look="quiet" icon={ChevronDown} label="All chats" />} />
      )}
    </>
  );
}
