import { Tabs } from "radix-ui";
import { useState } from "react";
import { useSite, whyNotEditable } from "@/site/SiteContext";
import { ErrorBoundary } from "@/ui/ErrorBoundary";
import { onDemand } from "@/ui/onDemand";
import { subTab } from "@/ui/subTab";
import { Overview } from "./Overview";

const editorsSections = {
  Settings: onDemand(() => import("./Settings")),
  Domains: onDemand(() => import("./Domains")),
  "Deploy hooks": onDemand(() => import("./DeployHooks")),
  Webhooks: onDemand(() => import("./webhooks/Webhooks")),
};

export default function PublishingPane() {
  const [chosen, choose] = useState("0");
  const sections = Object.entries({ Releases: Overview, ...(!whyNotEditable(useSite()) && editorsSections) });
  return (
    <Tabs.Root value={chosen} onValueChange={choose} className="flex min-h-0 flex-1 flex-col">
      <Tabs.List
        aria-label="Publishing"
        className="flex shrink-0 overflow-x-auto border-b p-1.5 max-sm:*:px-1.5 max-sm:*:text-xs max-sm:justify-between sm:gap-1"
      >
        {sections.map(([title], index) => (
          <Tabs.Trigger key={title} value={String(index)} className={subTab}>
            {title}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      {sections.map(([title, Content], index) => (
        <Tabs.Content key={title} value={String(index)} className="flex-1 overflow-y-auto bg-canvas p-4">
          <div className="mx-auto max-w-2xl space-y-6">
            <ErrorBoundary>
              <Content />
            </ErrorBoundary>
          </div>
        </Tabs.Content>
      ))}
    </Tabs.Root>
  );
}
