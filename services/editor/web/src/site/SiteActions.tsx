import { Copy, Settings } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { call } from "@/api/call";
import type { Site } from "@/api/types";
import { paths } from "@/paths";
import { PublishButton } from "@/publishing/PublishButton";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import type { Fields } from "@/ui/Form";
import { MenuItem, MoreMenu } from "@/ui/Menu";

export function SiteActions({ site }: { site: Site }) {
  const { siteId, name, permissions } = site;
  const duplicate = async (fields: Fields) => {
    const copy = await call("duplicate_site", { siteId, name: fields.text("name") });
    navigate(paths.site(copy.siteId));
  };
  const askToDuplicate = () =>
    showDialog(
      <FormDialog
        title="Duplicate site"
        description="The copy gets the merged files, without chats or history."
        submit="Duplicate"
        onSubmit={duplicate}
      >
        <Field label="Name" name="name" defaultValue={`${name} copy`} required maxLength={200} />
      </FormDialog>,
    );
  return (
    <>
      <PublishButton site={site} />
      <MoreMenu label="Site options">
        <MenuItem
          icon={Settings}
          disabledBecause={permissions.includes("manage_site") ? undefined : "This takes an admin or owner."}
          onSelect={() => navigate(paths.siteSettings(siteId))}
        >
          Site settings
        </MenuItem>
        <MenuItem
          icon={Copy}
          disabledBecause={
            permissions.includes("create_sites") ? undefined : "This takes the Editor role in the workspace."
          }
          onSelect={askToDuplicate}
        >
          Duplicate
        </MenuItem>
      </MoreMenu>
    </>
  );
}
