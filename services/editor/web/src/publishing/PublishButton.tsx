import { Globe } from "lucide-react";
import { useAnswer } from "@/api/queries";
import type { Site } from "@/api/types";
import { showPane } from "@/site/shownPane";
import { whyUnchangeable } from "@/site/SiteContext";
import { Button } from "@/ui/Button";
import { FormDialog, showDialog } from "@/ui/Dialog";

export const RUNNING_CHATS_WARNING =
  "A publish takes the site as it is merged, so it leaves out what running chats are working on.";

export function PublishButton({ site }: { site: Site }) {
  // The site page reads the list, and this only looks at it.
  const chats = useAnswer("list_chats", { siteId: site.siteId }, { enabled: false, gcTime: 0 }).data?.chats ?? [];
  const open = async () => showPane("publish");
  const warn = () =>
    showDialog(
      <FormDialog
        title="Publish while chats run?"
        description={RUNNING_CHATS_WARNING}
        submit="Continue"
        onSubmit={open}
      />,
    );
  return (
    <Button
      look="primary"
      icon={Globe}
      disabledBecause={whyUnchangeable(site)}
      onClick={chats.some((chat) => chat.runningJobId) ? warn : open}
    >
      Publish
    </Button>
  );
}
