import { Sparkles } from "lucide-react";
import { usePages } from "@/api/queries";
import type { Chat } from "@/api/types";
import { isWaiting } from "@/live/replies";
import { useSite } from "@/site/SiteContext";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { ChangesPanel } from "./changes/ChangesPanel";
import { MergeBar } from "./changes/MergeBar";
import { UnmergedBanner } from "./changes/UnmergedBanner";
import { Composer } from "./composer/Composer";
import { Queue } from "./queue/Queue";
import { Transcript } from "./transcript/Transcript";

export function Conversation({ chat, chats }: { chat: Chat; chats: Chat[] }) {
  const { siteId } = useSite();
  const listing = usePages("list_messages", { siteId, chatId: chat.chatKey }, (page) =>
    page.hasEarlier ? page.messages[0]?.jobId : undefined,
  );
  const messages = listing.data?.pages.toReversed().flatMap((page) => page.messages) ?? [];
  const begun = messages.filter((message) => !isWaiting(message));
  const active = begun.find(({ status }) => status === "queued" || status === "running" || status === "merging");

  return (
    <>
      <div className="flex min-h-0 flex-1 flex-col overflow-hidden">
        <Loaded query={listing}>
          {() =>
            begun.length === 0 ? (
              <Empty icon={Sparkles} title={chat.title}>
                Say what you want changed. This chat works in its own copy, which is merged when the agent is done.
              </Empty>
            ) : (
              <Transcript chat={chat} messages={begun} earlier={listing} />
            )
          }
        </Loaded>
      </div>
      <div className="flex max-h-[70%] shrink-0 flex-col gap-2 px-3 pb-3">
        <div className="min-h-0 space-y-2 overflow-y-auto empty:hidden">
          <UnmergedBanner chat={chat} />
          <Queue chat={chat} chats={chats} messages={messages.filter(isWaiting)} />
          <ChangesPanel chat={chat} chats={chats} />
          <MergeBar chatId={chat.chatKey} phase={active?.mergePhase} />
        </div>
        <Composer chat={chat} chats={chats} activeJobId={active?.jobId} />
      </div>
    </>
  );
}
