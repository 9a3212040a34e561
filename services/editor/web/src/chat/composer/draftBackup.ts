// Text that the server has not confirmed, kept in this tab so that it outlasts a reload or a new sign-in.
import { withTabStorage } from "@/tabStorage";

const nameOf = (chatKey: string) => `plait-draft/${chatKey}`;

export const readBackup = (chatKey: string) =>
  withTabStorage((storage) => storage.getItem(nameOf(chatKey))) ?? undefined;

export const dropBackup = (chatKey: string) => withTabStorage((storage) => storage.removeItem(nameOf(chatKey)));

export function backUp(chatKey: string, text: string) {
  // Or a refused write would leave older text to come back.
  dropBackup(chatKey);
  withTabStorage((storage) => storage.setItem(nameOf(chatKey), text));
}
