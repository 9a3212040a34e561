import { clsx } from "clsx";
import { useEffect, type ReactNode } from "react";
import { Link } from "wouter";
import { paths } from "@/paths";
import { usePreferences } from "@/preferences";
import { AccountMenu } from "./AccountMenu";
import { WorkspaceSwitcher } from "./WorkspaceSwitcher";

export interface TopBarProps {
  workspaceId?: string | undefined;
  site?: { siteId: string; name: string } | undefined;
  actions?: ReactNode;
}

export function TopBar({ workspaceId, site, actions }: TopBarProps) {
  useEffect(() => {
    if (workspaceId) usePreferences.setState({ lastWorkspaceId: workspaceId });
  }, [workspaceId]);

  return (
    <header className="flex h-12 shrink-0 items-center gap-1.5 border-b bg-surface px-3">
      <Link href="/" className="shrink-0 rounded-md">
        <img src="/icon.svg" alt="All sites" className="size-6.5" />
      </Link>
      <div className={clsx("flex min-w-0 items-center gap-1.5", site && "max-md:hidden")}>
        <WorkspaceSwitcher workspaceId={workspaceId} />
        {site && <span aria-hidden className="h-4 rotate-15 border-l border-edge" />}
      </div>
      {site && (
        <Link href={paths.site(site.siteId)} className="truncate rounded-md px-2 py-1.5 font-medium hover:bg-wash">
          {site.name}
        </Link>
      )}
      <div className="ml-auto flex shrink-0 items-center gap-1.5">
        {actions}
        <AccountMenu />
      </div>
    </header>
  );
}
