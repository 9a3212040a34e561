import { clsx } from "clsx";
import { ArrowLeft } from "lucide-react";
import type { ComponentType } from "react";
import { Link, Redirect } from "wouter";
import { useAnswer } from "@/api/queries";
import type { Schema, Workspace } from "@/api/types";
import { paths } from "@/paths";
import { Page, PageHeading } from "@/shell/Page";
import { buttonClass } from "@/ui/Button";
import { Loaded } from "@/ui/Loaded";
import { AuditLog } from "./AuditLog";
import { General } from "./General";
import { Ledger } from "./Ledger";
import { Members } from "./Members";
import { Models } from "./Models";
import { Plan } from "./Plan";
import { Tokens } from "./Tokens";
import { Usage } from "./Usage";

interface SettingsSection {
  key: string;
  title: string;
  needs?: Schema["Permission"];
  Content: ComponentType<{ workspace: Workspace }>;
}

const sections: SettingsSection[] = [
  { key: "general", title: "General", Content: General },
  { key: "members", title: "Members", needs: "see_team", Content: Members },
  { key: "models", title: "Models", Content: Models },
  { key: "tokens", title: "API tokens", Content: Tokens },
  { key: "plan", title: "Plan and credits", Content: Plan },
  { key: "usage", title: "Usage", needs: "see_usage", Content: Usage },
  { key: "ledger", title: "Ledger", needs: "see_usage", Content: Ledger },
  { key: "audit", title: "Audit log", needs: "manage_workspace", Content: AuditLog },
];

export default function SettingsPage({ workspaceId, section }: { workspaceId: string; section: string }) {
  const workspace = useAnswer("get_workspace", { workspaceId });
  const back = (
    <Link href={paths.workspace(workspaceId)} className={buttonClass("quiet")}>
      <ArrowLeft /> Back to sites
    </Link>
  );
  return (
    <Page title="Settings" workspaceId={workspaceId} actions={back}>
      <Loaded query={workspace}>{(data) => <Settings workspace={data} section={section} />}</Loaded>
    </Page>
  );
}

function Settings({ workspace, section }: { workspace: Workspace; section: string }) {
  const offered = sections.filter(({ needs }) => !needs || workspace.permissions.includes(needs));
  const current = offered.find(({ key }) => key === section);
  if (!current) return <Redirect to={paths.settings(workspace.workspaceId)} replace />;
  return (
    <div className="flex gap-x-10 gap-y-6 max-md:flex-col">
      <div className="shrink-0 space-y-3 md:w-44">
        <PageHeading>Settings</PageHeading>
        <nav aria-label="Settings" className="flex flex-wrap gap-0.5 md:-mx-2.5 md:flex-col">
          {offered.map(({ key, title }) => (
            <Link
              key={key}
              href={paths.settings(workspace.workspaceId, key)}
              aria-current={key === section ? "page" : undefined}
              className={clsx(
                "rounded-md px-2.5 py-1.5 font-medium",
                key === section ? "bg-line" : "text-muted hover:text-ink",
              )}
            >
              {title}
            </Link>
          ))}
        </nav>
      </div>
      <div className="min-w-0 flex-1 space-y-8 md:pt-1">
        <current.Content workspace={workspace} />
      </div>
    </div>
  );
}
