// Text that the server has not confirmed, kept in this tab so that it outlasts a reload or a new sign-in.

const nameOf = (chatKey: string) => `plait-draft/${chatKey}`;

/** Storage may be full or forbidden, and the box must work without it. */
function withStorage<Result>(act: (storage: Storage) => Result) {
  try {
    return act(sessionStorage);
  } catch {
    return undefined;
  }
}

export const readBackup = (chatKey: string) => withStorage((storage) => storage.getItem(nameOf(chatKey))) ?? undefined;

export const dropBackup = (chatKey: string) => withStorage((storage) => storage.removeItem(nameOf(chatKey)));

export function backUp(chatKey: string, text: string) {
  // Or a refused write would leave older text to come back.
  dropBackup(chatKey);
  withStorage((storage) => storage.setItem(nameOf(chatKey), text));
}
