import { navigate } from "wouter/use-browser-location";
import { post } from "@/api/call";
import type { Schema } from "@/api/types";
import { checkSize } from "@/files/transfer";
import { paths } from "@/paths";
import { FormDialog } from "@/ui/Dialog";
import { Field, FileField } from "@/ui/Field";
import type { Fields } from "@/ui/Form";

const LARGEST_BYTES = 512 * 2 ** 20;
const LONGEST_UPLOAD_MS = 30 * 60_000;

export function ImportDialog({ workspaceId }: { workspaceId: string }) {
  const upload = async ({ text }: Fields, form: HTMLFormElement) => {
    const archive = new FormData(form).get("archive") as File;
    checkSize(archive, LARGEST_BYTES);
    const query = new URLSearchParams({
      workspaceId,
      name: text("name").trim() || archive.name.replace(/(.)\.zip$/i, "$1"),
    });
    const { siteId } = await post<Schema["SiteCreated"]>(`sites/import?${query}`, "application/zip", archive, {
      timeoutMs: LONGEST_UPLOAD_MS,
    });
    navigate(paths.site(siteId));
  };
  return (
    <FormDialog
      title="Import a zip"
      description="Its files become a new site, which the agents can work on."
      submit="Import"
      onSubmit={upload}
    >
      <FileField label="Archive" name="archive" accept=".zip,application/zip" hint="Up to 512 MB." />
      <Field label="Name" name="name" placeholder="The archive’s name" maxLength={200} />
    </FormDialog>
  );
}
