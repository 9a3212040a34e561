import { LayoutTemplate, Settings } from "lucide-react";
import { Link } from "wouter";
import { useAnswer } from "@/api/queries";
import type { Workspace } from "@/api/types";
import { paths } from "@/paths";
import { Page, PageHeading } from "@/shell/Page";
import { useAccount } from "@/shell/SignedIn";
import { buttonClass } from "@/ui/Button";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { NewSite } from "./NewSite";
import { SiteCard } from "./SiteCard";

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
