import { useMutation } from "@tanstack/react-query";
import { GlobeOff } from "lucide-react";
import { use } from "react";
import { change, useAnswer } from "@/api/queries";
import type { Schema } from "@/api/types";
import { ChatsContext, useSite, whyNotEditable, whyUnchangeable } from "@/site/SiteContext";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { MenuItem, MoreMenu } from "@/ui/Menu";
import { Notice } from "@/ui/Notice";
import { SiteLink, withoutScheme } from "@/ui/SiteLink";
import { RUNNING_CHATS_WARNING } from "./PublishButton";

/** What is online, and the way to change that. */
export function Status({ list: { url, live, publishes } }: { list: Schema["PublishList"] }) {
  const site = useSite();
  const { siteId } = site;
  const head = useAnswer("list_files", { siteId }).data?.commit;
  const areChatsRunning = use(ChatsContext)?.list.chats.some((chat) => chat.runningJobId);
  const publish = useMutation({ mutationFn: () => change("publish_site", { siteId }) });
  const isRunning = publishes[0]?.status === "running";
  const unpublish = () =>
    showDialog(
      <FormDialog
        title="Take the site offline?"
        description="Visitors get an error at all of its addresses, and a running publish is stopped. Its releases are kept."
        submit="Unpublish"
        look="danger"
        onSubmit={() => change("unpublish_site", { siteId })}
      />,
    );
  return (
    <section aria-label="Status" className="card space-y-3 p-4">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-3">
        <div className="min-w-56 flex-1 space-y-1">
          <div className="flex items-center gap-2">
            <h2 className="text-base font-semibold">{live ? "Online" : "Not online"}</h2>
            {live &&
              head &&
              (head === live.commit ? (
                <Badge tone="accent">Up to date</Badge>
              ) : (
                <Badge tone="warning">Newer changes to publish</Badge>
              ))}
          </div>
          <p className="wrap-anywhere text-muted">
            {live ? <SiteLink url={url} /> : `It will be at ${withoutScheme(url)}`}
          </p>
        </div>
        <div className="flex items-center gap-1.5">
          <Button
            look="primary"
            busy={publish.isPending}
            disabledBecause={whyUnchangeable(site) ?? (isRunning ? "A publish is running." : undefined)}
            onClick={() => publish.mutate()}
          >
            Publish now
          </Button>
          {live && (
            <MoreMenu label="Publishing options">
              <MenuItem icon={GlobeOff} tone="danger" disabledBecause={whyNotEditable(site)} onSelect={unpublish}>
                Unpublish
              </MenuItem>
            </MoreMenu>
          )}
        </div>
      </div>
      {areChatsRunning && <Notice tone="warning">{RUNNING_CHATS_WARNING}</Notice>}
      {publish.error && (
        <Notice tone="danger" role="alert">
          {publish.error.message}
        </Notice>
      )}
    </section>
  );
}
