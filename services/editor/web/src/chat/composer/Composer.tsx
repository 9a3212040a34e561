import { useMutation } from "@tanstack/react-query";
import { ArrowUp, ListPlus, Square } from "lucide-react";
import { useEffect, useRef, type KeyboardEvent } from "react";
import { toast } from "sonner";
import { call } from "@/api/call";
import type { Chat } from "@/api/types";
import { useSite, whyLocked, whyNotEditable } from "@/site/SiteContext";
import { Button } from "@/ui/Button";
import { whyNot } from "../refusals";
import { useChoices } from "./choices";
import { setDraft, useDraft } from "./drafts";
import { ModeMenu, Spending, WaitMenu } from "./Options";
import { sendMessage } from "./sendMessage";

const hasKeyboard = matchMedia("(pointer: fine)").matches;

interface Props {
  chat: Chat;
  chats: Chat[];
  activeJobId: string | undefined;
}

export function Composer({ chat, chats, activeJobId }: Props) {
  const site = useSite();
  const address = { siteId: site.siteId, chatId: chat.chatKey };
  const text = useDraft(address, !whyNotEditable(site));
  const [{ mode = chat.mode, awaited }, choose] = useChoices(address);
  const box = useRef<HTMLTextAreaElement>(null);

  const refusal = whyNot(chat, "send_message");
  const closedBecause = whyNotEditable(site) ?? whyLocked(site) ?? (chat.isReadOnly ? refusal : undefined);

  useEffect(() => {
    // Someone moving through the tabs by keyboard keeps their place.
    if (hasKeyboard && !document.activeElement?.matches("a:focus-visible")) box.current?.focus();
  }, []);

  // A refusal listed for the chat may be stale, as after credits are granted, so the server has the last word.
  const send = () => {
    if (!text.trim()) return;
    setDraft(address, "");
    choose({ awaited: undefined });
    void sendMessage({ ...address, text, mode, afterJobId: awaited?.jobId });
    box.current?.focus();
  };
  const sendOnEnter = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing || !hasKeyboard) return;
    event.preventDefault();
    send();
  };
  const willWait = Boolean(activeJobId ?? awaited);

  return (
    <div className="card shrink-0 rounded-xl border-edge shadow-xs has-[textarea:disabled]:bg-canvas has-[textarea:focus]:border-accent">
      <textarea
        ref={box}
        aria-label="Message"
        rows={2}
        value={text}
        disabled={Boolean(closedBecause)}
        placeholder={closedBecause ?? (activeJobId ? "Queue another message…" : "What should change?")}
        onChange={(event) => setDraft(address, event.target.value)}
        onKeyDown={sendOnEnter}
        className="block field-sizing-content max-h-48 min-h-14 w-full resize-none px-3 pt-2.5 text-base outline-none"
      />
      {refusal && (!closedBecause || text) && <p className="px-3 text-xs text-warning">{refusal}</p>}
      <div className="flex items-center gap-1 p-1.5">
        {!closedBecause && <ModeMenu mode={mode} onChange={(mode) => choose({ mode })} />}
        {!closedBecause && (
          <WaitMenu
            others={chats.filter((other) => other !== chat)}
            awaited={awaited}
            onChange={(awaited) => choose({ awaited })}
          />
        )}
        <span className="flex-1" />
        <Spending chat={chat} />
        {activeJobId && <StopButton key={activeJobId} jobId={activeJobId} />}
        <Button
          look="primary"
          icon={willWait ? ListPlus : ArrowUp}
          label={willWait ? "Add to queue" : "Send"}
          disabledBecause={closedBecause ?? (text.trim() ? undefined : "Write a message first.")}
          onClick={send}
        />
      </div>
    </div>
  );
}

function StopButton({ jobId }: { jobId: string }) {
  const site = useSite();
  const stop = useMutation({
    mutationFn: () => call("cancel_job", { siteId: site.siteId, jobId }),
    onError: (error) => toast.error("The chat was not stopped", { description: error.message }),
  });
  const isStopping = stop.isPending || stop.isSuccess;
  return (
    <Button
      icon={Square}
      busy={isStopping}
      disabledBecause={whyNotEditable(site)}
      onClick={() => stop.mutate()}
      className="px-2.5 [&>svg]:size-3"
    >
      {isStopping ? "Stopping" : "Stop"}
    </Button>
  );
}
