import { clsx } from "clsx";
import {
  AppWindow,
  Code,
  Globe,
  History,
  Layers,
  MessageSquare,
  MessageSquareOff,
  type LucideIcon,
} from "lucide-react";
import { Tabs } from "radix-ui";
import { useEffect, type ReactNode } from "react";
import { Empty } from "@/ui/Empty";
import { ErrorBoundary } from "@/ui/ErrorBoundary";
import { onDemand } from "@/ui/onDemand";
import { useIsPhone } from "@/ui/useIsPhone";
import { forgetShownPane, showPane, useShownPane, type Pane } from "./shownPane";

const PreviewPane = onDemand(() => import("@/preview/PreviewPane"));

const allPanes = [
  { key: "code", title: "Code", icon: Code, Content: onDemand(() => import("@/code/CodePane")) },
  { key: "tasks", title: "Tasks", icon: Layers, Content: onDemand(() => import("@/tasks/TasksPane")) },
  { key: "history", title: "History", icon: History, Content: onDemand(() => import("@/history/HistoryPane")) },
  { key: "publish", title: "Publishing", icon: Globe, Content: onDemand(() => import("@/publishing/PublishingPane")) },
];

const fill = "flex min-h-0 min-w-0 flex-1 flex-col data-[state=inactive]:hidden";

/** The chat sits beside the other panes, or on a phone among them. Without `chat`, the caller may not read it. */
export function Panes({ chat }: { chat: ReactNode }) {
  const isPhone = useIsPhone();
  const chosen = useShownPane(({ pane }) => pane) ?? (chat ? "chat" : "preview");
  useEffect(() => forgetShownPane, []);
  const shown = chosen === "chat" && !isPhone ? "preview" : chosen;
  const panes = allPanes.filter(({ key }) => chat || key !== "tasks");
  const chatPane = (
    <ErrorBoundary>
      {chat ?? (
        <Empty icon={MessageSquareOff} title="Chat not included">
          Your role lets you see this site’s preview, code and history. An admin can give you more.
        </Empty>
      )}
    </ErrorBoundary>
  );
  return (
    <div className="flex min-h-0 flex-1">
      {!isPhone && (
        <div className={clsx("flex shrink-0 flex-col border-r", chat ? "w-[clamp(24rem,38%,42rem)]" : "w-72")}>
          {chatPane}
        </div>
      )}
      <Tabs.Root value={shown} onValueChange={(pane) => showPane(pane as Pane)} className={fill}>
        <Tabs.List
          aria-label="Views"
          className="flex shrink-0 max-md:order-last max-md:h-13 max-md:border-t md:h-10 md:border-b px-1"
        >
          {isPhone && <Tab value="chat" title="Chat" icon={MessageSquare} />}
          <Tab value="preview" title="Preview" icon={AppWindow} />
          {panes.map(({ key, title, icon }) => (
            <Tab key={key} value={key} title={title} icon={icon} />
          ))}
        </Tabs.List>
        {/* It stays mounted, to go on announcing chats that end. */}
        {isPhone && (
          <Tabs.Content value="chat" forceMount className={fill}>
            {chatPane}
          </Tabs.Content>
        )}
        {/* So does this, to keep its page as it was left. */}
        <Tabs.Content value="preview" forceMount className={fill}>
          <ErrorBoundary>
            <PreviewPane isShown={shown === "preview"} />
          </ErrorBoundary>
        </Tabs.Content>
        {panes.map(({ key, Content }) => (
          <Tabs.Content key={key} value={key} className={fill}>
            <ErrorBoundary>
              <Content />
            </ErrorBoundary>
          </Tabs.Content>
        ))}
      </Tabs.Root>
    </div>
  );
}

function Tab({ value, title, icon: Icon }: { value: string; title: string; icon: LucideIcon }) {
  return (
    <Tabs.Trigger
      value={value}
      className="flex items-center justify-center font-medium text-muted hover:text-ink max-md:flex-1 max-md:flex-col max-md:text-[11px] md:gap-1.5 md:px-2 lg:px-3 max-md:aria-selected:text-accent md:aria-selected:text-ink md:aria-selected:shadow-[inset_0_-2px_var(--color-accent)]"
    >
      <Icon className="md:max-lg:hidden" /> {title}
    </Tabs.Trigger>
  );
}
