import { Upload } from "lucide-react";
import { call } from "@/api/call";
import { messageOf } from "@/api/refusal";
import { readBase64, UPLOAD } from "@/files/transfer";
import { useSite, whyLocked } from "@/site/SiteContext";
import { Button } from "@/ui/Button";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { Field, FileField } from "@/ui/Field";
import type { Fields } from "@/ui/Form";

const LARGEST_BYTES = 100 * 2 ** 20;

export function UploadButton() {
  const site = useSite();
  const upload = async ({ text }: Fields, form: HTMLFormElement) => {
    const folders = text("folder").trim().split(/[/\\]/).filter(Boolean);
    for (const file of new FormData(form).getAll("files") as File[]) {
      try {
        const base64 = await readBase64(file, LARGEST_BYTES);
        await call("upload_file", { siteId: site.siteId, path: [...folders, file.name].join("/"), base64 }, UPLOAD);
      } catch (cause) {
        throw new Error(`Stopped at ${file.name}. ${messageOf(cause)}`, { cause });
      }
    }
  };
  const ask = () =>
    showDialog(
      <FormDialog
        title="Upload files"
        description="Each replaces any file at the same path, and is locked so that agents leave it alone."
        submit="Upload"
        onSubmit={upload}
      >
        <FileField label="Files" name="files" multiple />
        <Field
          label="Folder"
          name="folder"
          placeholder="public/images"
          hint="Leave it empty for the top of the site."
        />
      </FormDialog>,
    );
  const barred = site.permissions.includes("edit_content") ? whyLocked(site) : "Your role cannot change files.";
  return <Button look="quiet" icon={Upload} label="Upload files" disabledBecause={barred} onClick={ask} />;
}
