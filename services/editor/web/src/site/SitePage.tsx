import { Lock, WifiOff } from "lucide-react";
import { useSearchParams } from "wouter";
import { useAnswer } from "@/api/queries";
import type { Chat, Schema, Site } from "@/api/types";
import { ChatPanel } from "@/chat/ChatPanel";
import { useLive } from "@/live/store";
import { useSiteStream } from "@/live/useSiteStream";
import { TopBar } from "@/shell/TopBar";
import { Loaded } from "@/ui/Loaded";
import { Panes } from "./Panes";
import { SiteActions } from "./SiteActions";
import { ChatsContext, SiteContext, whyLocked } from "./SiteContext";

export default function SitePage({ siteId }: { siteId: string }) {
  const site = useAnswer("get_site", { siteId });
  return (
    <div className="flex h-dvh flex-col">
      <title>{`${site.data?.name ?? "Site"} · Plait`}</title>
      <TopBar
        workspaceId={site.data?.workspaceId}
        site={site.data}
        actions={site.data && <SiteActions site={site.data} />}
      />
      <main className="flex min-h-0 flex-1 flex-col bg-surface">
        <Loaded query={site}>
          {(data) => (
            <SiteContext value={data}>
              <h1 className="sr-only">{data.name}</h1>
              {data.permissions.includes("read_chats") ? <WithChats site={data} /> : <LiveSite site={data} />}
            </SiteContext>
          )}
        </Loaded>
      </main>
    </div>
  );
}

function WithChats({ site }: { site: Site }) {
  // The stream starts at this answer's cursor, so one from an earlier visit would replay old news.
  const list = useAnswer("list_chats", { siteId: site.siteId }, { gcTime: 0 });
  // Read together, so that the address of a chat just started never meets a list that lacks it.
  const [query] = useSearchParams();
  const chats = list.data?.chats ?? [];
  const open = chats.find((chat) => chat.chatKey === query.get("chat")) ?? chats[0];
  return <Loaded query={list}>{(data) => <LiveSite site={site} list={data} open={open} />}</Loaded>;
}

function LiveSite({ site, list, open }: { site: Site; list?: Schema["ChatList"]; open?: Chat | undefined }) {
  useSiteStream({ siteId: site.siteId, memberId: site.memberId, openChatId: open?.chatKey }, list?.lastEventId);
  const isLost = useLive((live) => live.isLost);
  const banner = "flex items-center justify-center gap-2 border-b bg-warning-wash px-3 py-1.5 text-warning";
  return (
    <ChatsContext value={list ? { list, open } : null}>
      {isLost && (
        <output className={banner}>
          <WifiOff /> Connection lost. Reconnecting…
        </output>
      )}
      {site.isLocked && (
        <p className={banner}>
          <Lock /> {whyLocked(site)}
        </p>
      )}
      <Panes chat={list && <ChatPanel list={list} open={open} />} />
    </ChatsContext>
  );
}
