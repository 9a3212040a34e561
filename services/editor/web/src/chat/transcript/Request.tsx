import { AtSign, MousePointerClick, Paperclip } from "lucide-react";
import type { Message, Schema } from "@/api/types";
import { formatBytes, formatRecentTime } from "@/format";
import { useSite } from "@/site/SiteContext";
import { Badge } from "@/ui/Badge";
import { Chip } from "@/ui/Chip";
import { describeElement } from "../references";
import { ErrorSteps } from "./blocks/ErrorSteps";
import { Step } from "./blocks/Step";

export function Request({ message }: { message: Message }) {
  const { attachments = [], files = [], elements = [], errors = [] } = message.context;
  return (
    <div className="flex flex-col items-end gap-1 pl-10">
      <p className="flex items-center gap-2 text-xs text-muted">
        {message.mode === "plan" && <Badge tone="accent">Plan</Badge>}
        <span className="font-medium">{message.authorName}</span>
        <time dateTime={message.sentAt}>{formatRecentTime(message.sentAt)}</time>
      </p>
      {message.text && <Bubble text={message.text} />}
      <div className="flex max-w-full flex-wrap items-end justify-end gap-1 empty:hidden">
        {attachments.map((attachment) => (
          <Attached key={attachment.attachmentId} {...attachment} />
        ))}
        {files.map((path) => (
          <Chip key={path} icon={AtSign} text={path} />
        ))}
      </div>
      <div className="card max-w-full py-1 empty:hidden">
        {elements.map((element, index) => (
          <Step key={index} icon={MousePointerClick} summary={describeElement(element)}>
            <code>{element.html}</code>
          </Step>
        ))}
        <ErrorSteps errors={errors} />
      </div>
    </div>
  );
}

export function Bubble({ text }: { text: string }) {
  return (
    <p dir="auto" className="rounded-xl rounded-tr-sm bg-wash px-3 py-2 text-base wrap-anywhere whitespace-pre-wrap">
      {text}
    </p>
  );
}

function Attached({ attachmentId, name, kind, bytes }: Schema["Attachment"]) {
  const href = `/api/v1/sites/${useSite().siteId}/attachments/${attachmentId}`;
  return (
    <a href={href} download={name} title={`${name}, ${formatBytes(bytes)}`} className="flex max-w-full">
      {kind === "image" ? (
        <img src={href} alt={name} loading="lazy" className="card h-20 max-w-40 min-w-20 object-cover" />
      ) : (
        <Chip icon={Paperclip} text={name} />
      )}
    </a>
  );
}
