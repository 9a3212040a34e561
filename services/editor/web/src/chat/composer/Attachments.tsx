import { CircleAlert, MousePointerClick, Paperclip, X, type LucideIcon } from "lucide-react";
import { useRef } from "react";
import { Button } from "@/ui/Button";
import { Chip } from "@/ui/Chip";
import { Spinner } from "@/ui/Spinner";
import { describeElement, describeError } from "../references";
import { detach } from "./attach";
import { useChoices } from "./choices";
import type { ChatAddress } from "./drafts";

export function Attachments({ address }: { address: ChatAddress }) {
  const [{ uploads = [], elements = [], errors = [] }, choose] = useChoices(address);
  return (
    <ul aria-label="Attachments" className="flex max-h-24 flex-wrap gap-1 overflow-y-auto px-2 pt-2 empty:hidden">
      {uploads.map(({ key, name, attachmentId }) => (
        <Removable
          key={key}
          icon={Paperclip}
          text={name}
          isUploading={!attachmentId}
          onRemove={() => detach(address, key)}
        />
      ))}
      {elements.map((element, index) => (
        <Removable
          key={index}
          icon={MousePointerClick}
          text={describeElement(element)}
          onRemove={() => choose({ elements: elements.toSpliced(index, 1) })}
        />
      ))}
      {errors.map((error, index) => (
        <Removable
          key={index}
          icon={CircleAlert}
          text={describeError(error)}
          onRemove={() => choose({ errors: errors.toSpliced(index, 1) })}
        />
      ))}
    </ul>
  );
}

function Removable(props: { icon: LucideIcon; text: string; isUploading?: boolean; onRemove: () => void }) {
  const { icon, text, isUploading, onRemove } = props;
  return (
    <li title={text} className="max-w-[min(20rem,100%)]">
      <Chip icon={icon} text={text}>
        {isUploading && <Spinner label="Uploading" />}
        <Button look="quiet" small icon={X} label={`Remove ${text}`} className="-mr-1.5 h-6!" onClick={onRemove} />
      </Chip>
    </li>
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
