import { formatBytes } from "@/format";

/** Refuses a file over `mostBytes` here, rather than after sending all of it. */
export function checkSize(file: File, mostBytes: number) {
  if (file.size > mostBytes) throw new Error(`It is over the limit of ${formatBytes(mostBytes)}.`);
}

export function readBase64(file: File, mostBytes: number) {
  return new Promise<string>((resolve, reject) => {
    checkSize(file, mostBytes);
    const reader = new FileReader();
    reader.onload = () => resolve(/base64,([^,]*)$/.exec(String(reader.result))?.[1] ?? "");
    reader.onerror = () => reject(new Error("It could not be read. Folders cannot be sent."));
    reader.readAsDataURL(file);
  });
}

/** For a large file on a slow connection. */
export const UPLOAD = { timeoutMs: 600_000 };

export function saveAs(name: string, content: BlobPart) {
  const href = URL.createObjectURL(new Blob([content]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
