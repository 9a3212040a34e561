import { LayoutTemplate, Lock, Settings } from "lucide-react";
import { Link } from "wouter";
import { useAnswer } from "@/api/queries";
import type { Schema, Workspace } from "@/api/types";
import { formatDate } from "@/format";
import { paths } from "@/paths";
import { Page, PageHeading } from "@/shell/Page";
import { useAccount } from "@/shell/SignedIn";
import { buttonClass } from "@/ui/Button";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { NewSite } from "./NewSite";

export default function SitesPage({ workspaceId }: { workspaceId: string }) {
  const workspace = useAnswer("get_workspace", { workspaceId });
  const { hasPassword, hasSingleSignOn } = useAccount();
  const settings = (
    <Link href={paths.settings(workspaceId)} className={buttonClass("quiet")}>
      <Settings /> Settings
    </Link>
  );
  return (
    <Page title="Sites" workspaceId={workspaceId} actions={workspace.data && settings}>
      {!hasPassword && !hasSingleSignOn && (
        <Notice>
          <p>
            You came in by a link that works once.{" "}
            <Link href="/account" className="link">
              Set an email address and a password
            </Link>{" "}
            to sign in again later.
          </p>
        </Notice>
      )}
      <Loaded query={workspace}>{(data) => <Sites workspace={data} />}</Loaded>
    </Page>
  );
}

function Sites({ workspace }: { workspace: Workspace }) {
  const list = useAnswer("list_sites", { workspaceId: workspace.workspaceId });
  const canCreate = workspace.permissions.includes("create_sites");
  return (
    <>
      {canCreate && <NewSite workspace={workspace} />}
      <section className="space-y-3">
        <PageHeading>Sites</PageHeading>
        <Loaded query={list}>
          {({ sites }) =>
            sites.length === 0 ? (
              <div className="card">
                <Empty icon={LayoutTemplate} title="No sites yet">
                  {canCreate
                    ? "Describe one above, and an agent starts building it."
                    : "Sites that you can see will be listed here."}
                </Empty>
              </div>
            ) : (
              <ul className="grid grid-cols-1 gap-3 sm:grid-cols-2 lg:grid-cols-3">
                {sites.map((site) => (
                  <SiteCard key={site.siteId} site={site} />
                ))}
              </ul>
            )
          }
        </Loaded>
      </section>
    </>
  );
}

function SiteCard({ site }: { site: Schema["SiteSummary"] }) {
  const [initial] = site.name.trim();
  return (
    <li>
      <Link
        href={paths.site(site.siteId)}
        className="card flex items-center gap-3 p-3 hover:border-edge hover:shadow-sm"
      >
        <span
          aria-hidden
          className="grid size-10 shrink-0 place-items-center rounded-md bg-accent-wash text-base font-semibold text-accent uppercase"
        >
          {initial}
        </span>
        <span className="min-w-0 flex-1">
          <span className="block truncate text-base font-medium">{site.name}</span>
          <span className="text-xs text-muted">Created {formatDate(site.createdAt)}</span>
        </span>
        {site.isLocked && <Lock aria-label="Locked" className="text-muted" />}
      </Link>
    </li>
  );
}
