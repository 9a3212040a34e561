import { Square, Undo2 } from "lucide-react";
import { change, reportFailure, useAnswer } from "@/api/queries";
import type { Schema } from "@/api/types";
import { countOf, formatBytes, formatRecentTime } from "@/format";
import { useSite, whyNotEditable, whyUnchangeable } from "@/site/SiteContext";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { Expander } from "@/ui/Expander";
import { Loaded } from "@/ui/Loaded";
import { Log } from "@/ui/Log";
import { Spinner } from "@/ui/Spinner";
import { Failure } from "./Failure";

type Publish = Schema["Publish"];

export function Release({ publish, isLatest }: { publish: Publish; isLatest: boolean }) {
  const { publishId, number, status, startedAt, startedBy, commit, files, bytes } = publish;
  const size = status === "published" ? [countOf(files, "file"), formatBytes(bytes)] : [];
  return (
    <Expander
      title={`Release ${number}`}
      detail={[formatRecentTime(startedAt), startedBy, commit.slice(0, 8), ...size].join(" · ")}
      aside={<Standing publish={publish} />}
      isOpenByDefault={isLatest}
    >
      <Details publishId={publishId} />
    </Expander>
  );
}

function Standing({ publish: { publishId, number, status, isLive, isKept, wasStopped } }: { publish: Publish }) {
  const site = useSite();
  const target = { siteId: site.siteId, publishId };
  if (isLive) return <Badge tone="accent">Online</Badge>;
  if (status === "failed") return wasStopped ? <Badge>Stopped</Badge> : <Badge tone="danger">Failed</Badge>;
  if (status === "running") {
    const stop = () => reportFailure("The publish was not stopped", change("stop_publish", target));
    return (
      <>
        <Spinner label="Building" />
        <Button small icon={Square} disabledBecause={whyNotEditable(site)} onClick={stop}>
          Stop
        </Button>
      </>
    );
  }
  const rollBack = () =>
    showDialog(
      <FormDialog
        title={`Put release ${number} online?`}
        description="Visitors get it at once. The site’s code and its preview stay as they are."
        submit="Put online"
        onSubmit={() => change("roll_back_site", target)}
      />,
    );
  return (
    <Button
      small
      icon={Undo2}
      disabledBecause={whyUnchangeable(site) ?? (isKept ? undefined : "This release is no longer stored.")}
      onClick={rollBack}
    >
      Put online
    </Button>
  );
}

function Details({ publishId }: { publishId: string }) {
  const details = useAnswer("get_publish", { siteId: useSite().siteId, publishId });
  return (
    <Loaded query={details}>
      {(publish) => (
        <>
          {publish.status === "failed" && <Failure publish={publish} />}
          <Log
            label="Log"
            text={publish.log || (publish.status === "running" ? "Waiting for the build…" : "Nothing was logged.")}
          />
        </>
      )}
    </Loaded>
  );
}
