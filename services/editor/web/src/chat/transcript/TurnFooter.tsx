import { GitFork, GitMerge, Undo2 } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { change, reportFailure } from "@/api/queries";
import type { Chat, Message } from "@/api/types";
import { formatCredits } from "@/format";
import { UndoDialog } from "@/history/UndoDialog";
import { paths } from "@/paths";
import { useSite, whyUnchangeable } from "@/site/SiteContext";
import { Button } from "@/ui/Button";
import { showDialog } from "@/ui/Dialog";
import { Hint } from "@/ui/Hint";
import { whyNot } from "../refusals";
import { describeTokens } from "./describeTokens";

interface Props {
  message: Message;
  chat: Chat;
  isUndone: boolean;
}

export function TurnFooter({ message: { jobId, merge, usage, blocks }, chat, isUndone }: Props) {
  const site = useSite();
  const { siteId } = site;
  const isOnSite = merge?.state === "merged" && !isUndone;
  const fork = async () => {
    const { chatId } = await change("fork_chat", { siteId, jobId });
    navigate(paths.chat(siteId, chatId));
  };
  return (
    <div className="-mt-1 flex items-center gap-3 text-xs text-muted">
      {isUndone && <span>Undone</span>}
      {isOnSite && (
        <span className="flex items-center gap-1 text-accent">
          <GitMerge className="size-3.5" /> Merged
        </span>
      )}
      <Hint text={describeTokens(usage, blocks)}>
        <button className="cursor-default rounded py-1">{formatCredits(usage.credits)}</button>
      </Hint>
      <div className="-ml-1 flex">
        <Button
          look="quiet"
          small
          icon={GitFork}
          label="Fork into a new chat"
          disabledBecause={whyNot(chat, "fork_chat")}
          onClick={() => reportFailure("The chat was not forked", fork())}
        />
        {isOnSite && (
          <Button
            look="quiet"
            small
            icon={Undo2}
            label="Undo this turn"
            disabledBecause={whyUnchangeable(site)}
            onClick={() => showDialog(<UndoDialog {...{ siteId, jobId }} />)}
          />
        )}
      </div>
    </div>
  );
}
