import { useAnswer } from "@/api/queries";
import type { BlockOf } from "@/api/types";
import { Failure } from "@/publishing/Failure";
import { showPane } from "@/site/shownPane";
import { useSite } from "@/site/SiteContext";
import { Button } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { SiteLink } from "@/ui/SiteLink";

export function PublishBlock({ result, text, publishId, status }: BlockOf<"publish">) {
  const { siteId } = useSite();
  const publish = useAnswer(
    "get_publish",
    { siteId, publishId: publishId ?? "" },
    { enabled: Boolean(publishId) },
  ).data;
  const open = (
    <Button small onClick={() => showPane("publish")}>
      Open publishing
    </Button>
  );
  if (result === "waiting") return <Notice title="Waiting to publish">{text}</Notice>;
  if (result !== "started")
    return (
      <Notice tone="warning" title="Publish not started" actions={open}>
        {text}
      </Notice>
    );
  if (publish?.status === "failed") return <Failure publish={publish} actions={open} />;
  if ((publish?.status ?? status) === "published") {
    return (
      <Notice tone="accent" title="Published your site">
        {publish?.url && <SiteLink url={publish.url} />}
      </Notice>
    );
  }
  return <Notice title={status === "failed" ? "Publish failed" : "Publishing…"} actions={open} />;
}
