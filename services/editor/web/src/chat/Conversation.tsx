import { Sparkles } from "lucide-react";
import type { Chat } from "@/api/types";
import { ScriptedNotice } from "@/models/ScriptedNotice";
import { useSite } from "@/site/SiteContext";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { ChangesPanel } from "./changes/ChangesPanel";
import { MergeBar } from "./changes/MergeBar";
import { UnmergedBanner } from "./changes/UnmergedBanner";
import { UnsavedBanner } from "./changes/UnsavedBanner";
import { Composer } from "./composer/Composer";
import { Queue } from "./queue/Queue";
import { Transcript } from "./transcript/Transcript";
import { useTranscript } from "./useTranscript";

export function Conversation({ chat, chats }: { chat: Chat; chats: Chat[] }) {
  const { workspaceId } = useSite();
  const transcript = useTranscript(chat.chatKey);
  const { listing, turns, markers, waiting, active } = transcript;

  return (
    <>
      <div className="flex min-h-0 flex-1 flex-col overflow-hidden">
        <Loaded query={listing}>
          {() =>
            turns.length === 0 && markers.size === 0 ? (
              <Empty icon={Sparkles} title={chat.title}>
                Say what you want changed. This chat works in its own copy, which is merged when the agent is done.
              </Empty>
            ) : (
              <Transcript chat={chat} transcript={transcript} />
            )
          }
        </Loaded>
      </div>
      <div className="flex max-h-[70%] shrink-0 flex-col gap-2 px-3 pb-3">
        <div className="min-h-0 space-y-2 overflow-y-auto empty:hidden">
          <ScriptedNotice workspaceId={workspaceId} model={chat.model} />
          {active && <UnsavedBanner jobId={active.jobId} />}
          <UnmergedBanner chat={chat} />
          <Queue chat={chat} chats={chats} messages={waiting} />
          <ChangesPanel chat={chat} chats={chats} />
          <MergeBar chatId={chat.chatKey} phase={active?.mergePhase} />
        </div>
        <Composer chat={chat} chats={chats} activeJobId={active?.jobId} />
      </div>
    </>
  );
}
