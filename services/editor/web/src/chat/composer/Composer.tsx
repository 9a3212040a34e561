import { ArrowUp, ListPlus } from "lucide-react";
import { useEffect, useRef, type ClipboardEvent } from "react";
import { change, reportFailure } from "@/api/queries";
import type { Chat } from "@/api/types";
import { ModelMenu } from "@/models/ModelMenu";
import { useSite, whyNotEditable, whyUnchangeable } from "@/site/SiteContext";
import { Button } from "@/ui/Button";
import { whyNot } from "../refusals";
import { attach } from "./attach";
import { AttachButton, Attachments } from "./Attachments";
import { enclose, useChoices } from "./choices";
import { setDraft, useDraft } from "./drafts";
import { hasKeyboard, MessageBox } from "./MessageBox";
import { ModeMenu, Spending, WaitMenu } from "./Options";
import { SendMenu } from "./SendMenu";
import { sendMessage } from "./sendMessage";
import { StopButton } from "./StopButton";
import { useFileDrop } from "./useFileDrop";

interface Props {
  chat: Chat;
  chats: Chat[];
  activeJobId: string | undefined;
}

export function Composer({ chat, chats, activeJobId }: Props) {
  const site = useSite();
  const address = { siteId: site.siteId, chatId: chat.chatKey };
  const text = useDraft(address, !whyNotEditable(site));
  const [choices, choose] = useChoices(address);
  const { mode = chat.mode, awaited, uploads = [], mentioned = [], elements = [], errors = [] } = choices;
  const hasEnclosures = uploads.length + elements.length + errors.length > 0;
  const box = useRef<HTMLTextAreaElement>(null);

  const refusal = whyNot(chat, "send_message");
  const closedBecause = whyUnchangeable(site) ?? (chat.isReadOnly ? refusal : undefined);
  const attachmentIds = uploads.flatMap(({ attachmentId }) => attachmentId ?? []);
  const unreadyBecause =
    (attachmentIds.length < uploads.length && "An attachment is still uploading.") ||
    (text.trim() || hasEnclosures ? undefined : "Write a message first.");

  useEffect(() => {
    // Someone moving through the tabs by keyboard keeps their place.
    if (hasKeyboard && !document.activeElement?.matches("a:focus-visible")) box.current?.focus();
  }, []);

  const addFiles = (files: File[]) => attach(address, files, uploads.length);
  const isDragging = useFileDrop(closedBecause ? undefined : addFiles);
  const paste = (event: ClipboardEvent) => {
    const { files, types } = event.clipboardData;
    // Word processors put a picture of the copied text beside the text.
    if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    addFiles([...files]);
  };

  // A refusal listed for the chat may be stale, as after credits are granted, so the server has the last word.
  const send = async ({ steer = false } = {}) => {
    if (unreadyBecause) return;
    setDraft(address, "");
    choose({ awaited: undefined, uploads: [], mentioned: [], elements: [], errors: [] });
    box.current?.focus();
    const files = mentioned.filter((path) => text.includes(`@${path}`));
    const rest = steer ? { steer } : { mode, afterJobId: awaited?.jobId, attachmentIds, files, elements, errors };
    if (!(await sendMessage({ ...address, text, ...rest }))) enclose(address, choices);
  };
  const willWait = Boolean(activeJobId ?? awaited);

  return (
    <div className="card @container relative shrink-0 rounded-xl border-edge shadow-xs has-[textarea:disabled]:bg-canvas has-[textarea:focus]:border-accent">
      {isDragging && (
        <p className="absolute -inset-px z-10 grid place-items-center rounded-xl border border-dashed border-accent bg-accent-wash font-medium text-accent">
          Drop to attach
        </p>
      )}
      <Attachments address={address} />
      <MessageBox
        {...{ box, chat, text }}
        disabled={Boolean(closedBecause)}
        placeholder={closedBecause ?? (activeJobId ? "Queue another message…" : "What should change? Type @ for more")}
        onText={(text) => setDraft(address, text)}
        onMention={(path) => enclose(address, { mentioned: [path] })}
        onEnter={send}
        onPaste={paste}
      />
      {refusal && (!closedBecause || text) && <p className="px-3 text-xs text-warning">{refusal}</p>}
      <div className="flex flex-wrap items-center justify-end gap-1 p-1.5">
        {!closedBecause && (
          <div className="flex min-w-56 flex-1 items-center">
            <AttachButton onPick={addFiles} />
            <ModeMenu mode={mode} onChange={(mode) => choose({ mode })} />
            <ModelMenu
              workspaceId={site.workspaceId}
              model={chat.model}
              onChoose={(model) =>
                reportFailure("The model was not changed", change("set_chat_model", { ...address, model }))
              }
            />
            <WaitMenu
              others={chats.filter((other) => other !== chat)}
              awaited={awaited}
              onChange={(awaited) => choose({ awaited })}
            />
          </div>
        )}
        <div className="flex items-center gap-1">
          <Spending chat={chat} />
          {activeJobId && <StopButton key={activeJobId} jobId={activeJobId} />}
          {!closedBecause && (
            <SendMenu
              {...{ address, text }}
              disabledBecause={hasEnclosures ? "This takes text alone, without attachments." : unreadyBecause}
              onSteer={activeJobId ? () => send({ steer: true }) : undefined}
            />
          )}
          <Button
            look="primary"
            icon={willWait ? ListPlus : ArrowUp}
            label={willWait ? "Add to queue" : "Send"}
            disabledBecause={closedBecause ?? unreadyBecause}
            onClick={() => send()}
          />
        </div>
      </div>
    </div>
  );
}
