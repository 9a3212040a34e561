import type { UseQueryResult } from "@tanstack/react-query";
import { diffLines } from "diff";
import { useMemo } from "react";
import { useAnswer } from "@/api/queries";
import { hasCode } from "@/api/refusal";
import { Source, type Span } from "@/code/Source";
import { Loaded } from "@/ui/Loaded";
import type { ChatAddress } from "../composer/drafts";

/** Past this, two large versions are shown with no lines marked. */
const COMPARED_FOR_MS = 300;

function differences(site: string | undefined, chat: string | undefined) {
  const spans = { site: [] as Span[], chat: [] as Span[] };
  if (site === undefined || chat === undefined) return spans;
  const next = { site: 1, chat: 1 };
  for (const { added, removed, count } of diffLines(site, chat, { timeout: COMPARED_FOR_MS }) ?? []) {
    if (removed) spans.site.push({ line: next.site, count });
    if (added) spans.chat.push({ line: next.chat, count });
    if (!added) next.site += count;
    if (!removed) next.chat += count;
  }
  return spans;
}

export function SideBySide({ chat, path }: { chat: ChatAddress; path: string }) {
  const onSite = useAnswer("read_file", { siteId: chat.siteId, path });
  const inChat = useAnswer("read_chat_file", { ...chat, path }, { gcTime: 0 });
  const spans = useMemo(() => differences(onSite.data?.content, inChat.data?.content), [onSite.data, inChat.data]);
  return (
    <div className="grid grid-cols-1 gap-3 md:grid-cols-2">
      <Side title="On the site" path={path} version={onSite} marked={spans.site} />
      <Side title="In this chat" path={path} version={inChat} marked={spans.chat} />
    </div>
  );
}

interface SideProps {
  title: string;
  path: string;
  version: UseQueryResult<{ content: string }>;
  marked: Span[];
}

function Side({ title, path, version, marked }: SideProps) {
  const lack =
    (hasCode(version.error, "not_found") && "There is no such file here.") ||
    (hasCode(version.error, "not_text") && "This file is not text.");
  return (
    <figure
      aria-label={title}
      className="card flex max-h-[28dvh] flex-col overflow-hidden md:max-h-[55dvh] md:min-h-48"
    >
      <figcaption className="border-b bg-canvas px-3 py-1.5 font-medium">{title}</figcaption>
      {lack ? (
        <p className="p-3 text-muted">{lack}</p>
      ) : (
        <Loaded query={version}>{({ content }) => <Source path={path} text={content} marked={marked} />}</Loaded>
      )}
    </figure>
  );
}
