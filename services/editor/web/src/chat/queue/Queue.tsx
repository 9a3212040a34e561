import { Pause, Play } from "lucide-react";
import { change, reportFailure } from "@/api/queries";
import type { Chat, Message } from "@/api/types";
import { useSite, whyNotEditable } from "@/site/SiteContext";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { QueuedMenu } from "./QueuedMenu";
import { describeCounts, describeWait } from "./waitReason";

export function Queue({ chat, chats, messages }: { chat: Chat; chats: Chat[]; messages: Message[] }) {
  const site = useSite();
  if (messages.length === 0) return null;
  const toggle = () =>
    reportFailure(
      "Queue not updated",
      change(chat.isPaused ? "run_queue" : "pause_queue", { siteId: site.siteId, chatId: chat.chatKey }),
    );
  return (
    <section aria-label="Queue" className="card">
      <div className="flex h-9 items-center gap-2 pr-1 pl-3">
        <h2 className="font-medium">Queue</h2>
        <Badge>{messages.length}</Badge>
        {chat.isPaused && <Badge tone="warning">Paused</Badge>}
        <Button
          look="quiet"
          small
          icon={chat.isPaused ? Play : Pause}
          className="ml-auto"
          disabledBecause={whyNotEditable(site)}
          onClick={toggle}
        >
          {chat.isPaused ? "Run queue" : "Pause"}
        </Button>
      </div>
      <ol className="max-h-44 overflow-y-auto">
        {messages.map((message) => (
          <li key={message.jobId} className="flex items-center gap-2 border-t py-1.5 pr-1 pl-3">
            <div className="min-w-0 flex-1">
              <p className="truncate">{message.text.slice(0, 300) || "A message without text"}</p>
              <p className="text-xs text-muted">
                {message.memberId !== site.memberId && `${message.authorName} · `}
                {describeWait(message, chats)} {describeCounts(message)}
              </p>
            </div>
            <QueuedMenu
              message={message}
              queue={messages}
              isRunning={Boolean(chat.runningJobId)}
              others={chats.filter((other) => other !== chat)}
            />
          </li>
        ))}
      </ol>
    </section>
  );
}
