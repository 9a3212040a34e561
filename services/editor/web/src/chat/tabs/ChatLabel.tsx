import { Lock } from "lucide-react";
import type { Chat } from "@/api/types";
import { useLive } from "@/live/store";
import { useSite } from "@/site/SiteContext";
import { Avatar } from "@/ui/Avatar";
import { Hint } from "@/ui/Hint";
import { Spinner } from "@/ui/Spinner";

const MOST_AVATARS = 3;

export function ChatLabel({ chat, isOpen }: { chat: Chat; isOpen: boolean }) {
  return (
    <span className="relative flex min-w-0 items-center gap-1.5">
      {chat.runningJobId && <Spinner label="Running" />}
      {chat.isReadOnly && <Lock aria-label="Read-only" className="size-3.5" />}
      <span className="truncate">{chat.title}</span>
      {chat.isUnread && !isOpen && <NewsDot />}
      <Teammates chatId={chat.chatKey} />
    </span>
  );
}

export const NewsDot = () => (
  <span className="relative size-2 shrink-0 rounded-full bg-accent">
    <span className="sr-only">New reply</span>
  </span>
);

function Teammates({ chatId }: { chatId: string }) {
  const { memberId } = useSite();
  const others = useLive((live) => live.present).filter((who) => who.chatId === chatId && who.memberId !== memberId);
  if (others.length === 0) return null;
  const label = `Here now: ${others.map((who) => who.name).join(", ")}`;
  return (
    <Hint text={label}>
      <span className="flex shrink-0 items-center -space-x-0.5">
        <span className="sr-only">{label}</span>
        {others.slice(0, MOST_AVATARS).map((who) => (
          <Avatar key={who.memberId} name={who.name} small />
        ))}
        {others.length > MOST_AVATARS && (
          <span aria-hidden className="pl-1.5 text-xs">
            +{others.length - MOST_AVATARS}
          </span>
        )}
      </span>
    </Hint>
  );
}
