import { Paperclip, X } from "lucide-react";
import { useRef } from "react";
import { Button } from "@/ui/Button";
import { Chip } from "@/ui/Chip";
import { Spinner } from "@/ui/Spinner";
import { detach } from "./attach";
import type { Upload } from "./choices";
import type { ChatAddress } from "./drafts";

export function Attachments({ address, uploads }: { address: ChatAddress; uploads: Upload[] }) {
  if (uploads.length === 0) return null;
  return (
    <ul aria-label="Attachments" className="flex max-h-24 flex-wrap gap-1 overflow-y-auto px-2 pt-2">
      {uploads.map(({ key, name, attachmentId }) => (
        <li key={key} className="max-w-52">
          <Chip icon={Paperclip} text={name}>
            {!attachmentId && <Spinner label="Uploading" />}
            <Button
              look="quiet"
              small
              icon={X}
              label={`Remove ${name}`}
              className="-mr-1.5 h-6!"
              onClick={() => detach(address, key)}
            />
          </Chip>
        </li>
      ))}
    </ul>
  );
}

export function AttachButton({ onPick }: { onPick: (files: File[]) => void }) {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button
        look="quiet"
        small
        icon={Paperclip}
        label="Attach images, PDFs or text"
        onClick={() => picker.current?.click()}
      />
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          onPick([...(target.files ?? [])]);
          // Or picking the same file again would go unnoticed.
          target.value = "";
        }}
      />
    </>
  );
}
