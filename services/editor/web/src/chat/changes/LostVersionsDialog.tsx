import { Download } from "lucide-react";
import { call } from "@/api/call";
import { reportFailure, useAnswer } from "@/api/queries";
import type { Job, Schema } from "@/api/types";
import { saveAs } from "@/files/transfer";
import { Button } from "@/ui/Button";
import { closeDialog, Dialog } from "@/ui/Dialog";
import { Loaded } from "@/ui/Loaded";
import { Table } from "@/ui/Table";

async function download(siteId: string, { versionId, path }: Schema["LostVersion"]) {
  const { base64 } = await call("read_lost_version", { siteId, versionId });
  saveAs(
    path.split("/").at(-1) ?? path,
    Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)),
  );
}

export function LostVersionsDialog({ siteId, job }: { siteId: string; job: Job }) {
  const list = useAnswer("list_lost_versions", { siteId, chatId: job.chatId });
  const button = (version: Schema["LostVersion"]) => (
    <Button small icon={Download} onClick={() => reportFailure("Not downloaded", download(siteId, version))}>
      Download
    </Button>
  );
  return (
    <Dialog title="This chat’s versions" description="They gave way to the site’s, and were kept.">
      <Loaded query={list}>
        {({ versions }) => (
          <Table
            rows={versions.filter((version) => version.jobId === job.jobId)}
            keyOf={(version) => version.path + version.versionId}
            empty="This turn left no version of its own."
            columns={[
              { heading: "File", cell: (version) => version.path },
              { heading: "Actions", kind: "actions", cell: button },
            ]}
          />
        )}
      </Loaded>
      <Button className="self-end" onClick={closeDialog}>
        Close
      </Button>
    </Dialog>
  );
}
