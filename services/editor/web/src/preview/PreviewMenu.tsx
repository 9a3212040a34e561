import { ExternalLink, Link2, RotateCw } from "lucide-react";
import { useSite, whyNotEditable } from "@/site/SiteContext";
import { Button } from "@/ui/Button";
import { showDialog } from "@/ui/Dialog";
import { MenuItem, MoreMenu } from "@/ui/Menu";
import { openInNewTab, restart } from "./actions";
import { ShareDialog } from "./ShareDialog";

export function PreviewMenu() {
  const site = useSite();
  const { siteId } = site;
  return (
    <>
      <Button look="quiet" small icon={ExternalLink} label="Open in a new tab" onClick={() => openInNewTab(siteId)} />
      <MoreMenu label="Preview options">
        <MenuItem
          icon={Link2}
          disabledBecause={whyNotEditable(site)}
          onSelect={() => showDialog(<ShareDialog siteId={siteId} />)}
        >
          Share the preview
        </MenuItem>
        <MenuItem icon={RotateCw} disabledBecause={whyNotEditable(site)} onSelect={() => restart(siteId)}>
          Restart the preview
        </MenuItem>
      </MoreMenu>
    </>
  );
}
