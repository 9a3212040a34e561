import { clsx } from "clsx";
import { ChevronDown } from "lucide-react";
import { use } from "react";
import { change, reportFailure } from "@/api/queries";
import { ChatsContext, useSite, whyNotEditable } from "@/site/SiteContext";
import { Button } from "@/ui/Button";
import { Menu, MenuItem, MenuLabel } from "@/ui/Menu";

const MERGED_ONLY = "Merged site only";

export function LiveChatMenu() {
  const site = useSite();
  const { chats = [], liveChatId } = use(ChatsContext)?.list ?? {};
  const offered = chats.filter((chat) => chat.runningJobId || chat.chatKey === liveChatId);
  if (offered.length === 0) return null;

  const live = offered.find((chat) => chat.chatKey === liveChatId);
  const shown = live ? `Live: ${live.title}` : MERGED_ONLY;
  const item = (chatId: string | undefined, title: string) => (
    <MenuItem
      key={chatId}
      isCurrent={chatId === live?.chatKey}
      disabledBecause={whyNotEditable(site)}
      onSelect={() =>
        reportFailure("The preview was not changed", change("show_live_changes", { siteId: site.siteId, chatId }))
      }
    >
      {title}
    </MenuItem>
  );
  const trigger = (
    <Button
      small
      label="Show live changes"
      aria-label={shown}
      className="max-w-56 max-lg:order-last max-lg:max-w-full max-lg:basis-full"
    >
      <span className={clsx("size-1.5 shrink-0 rounded-full", live ? "bg-accent" : "bg-edge")} />
      <span className="truncate">{shown}</span> <ChevronDown />
    </Button>
  );
  return (
    <Menu trigger={trigger}>
      <MenuLabel>What everyone’s preview shows</MenuLabel>
      {offered.map((chat) => item(chat.chatKey, chat.title))}
      {item(undefined, MERGED_ONLY)}
    </Menu>
  );
}
