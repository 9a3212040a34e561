import { toast } from "sonner";
import { call } from "@/api/call";
import { messageOf } from "@/api/refusal";
import { readBase64, UPLOAD } from "@/files/transfer";
import { randomKey } from "@/randomKey";
import { chooseFor, type Upload } from "./choices";
import type { ChatAddress } from "./drafts";

const LARGEST_BYTES = 20 * 2 ** 20;
const MOST_ATTACHMENTS = 10;

const updateUploads = (chat: ChatAddress, update: (uploads: Upload[]) => Upload[]) =>
  chooseFor(chat, ({ uploads = [] }) => ({ uploads: update(uploads) }));

export const detach = (chat: ChatAddress, key: string) =>
  updateUploads(chat, (all) => all.filter((each) => each.key !== key));

const refuse = ({ name }: File, description: string) =>
  toast.error(description.includes(name) ? "Not attached" : `${name} was not attached`, { description });

export function attach(chat: ChatAddress, files: File[], alreadyAttached: number) {
  files.forEach((file, index) =>
    alreadyAttached + index < MOST_ATTACHMENTS
      ? void store(chat, file)
      : refuse(file, `A message holds up to ${MOST_ATTACHMENTS} attachments.`),
  );
}

async function store(chat: ChatAddress, file: File) {
  const upload = { key: randomKey(), name: file.name };
  updateUploads(chat, (all) => [...all, upload]);
  try {
    const base64 = await readBase64(file, LARGEST_BYTES);
    const { attachmentId } = await call("upload_attachment", { siteId: chat.siteId, name: file.name, base64 }, UPLOAD);
    updateUploads(chat, (all) => all.map((each) => (each.key === upload.key ? { ...upload, attachmentId } : each)));
  } catch (error) {
    detach(chat, upload.key);
    refuse(file, messageOf(error));
  }
}
