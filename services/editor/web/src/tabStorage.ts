// What a browser tab keeps across page loads: unsent text and attachments, which belong to one person.

const OWNER = "plait-user";

/** Storage may be full or forbidden, and the editor must work without it. */
export function withTabStorage<Result>(act: (storage: Storage) => Result) {
  try {
    return act(sessionStorage);
  } catch {
    return undefined;
  }
}

/** Empties storage that someone else left, as when their sign-in ran out. Returns whether there was any. */
export const takeOverTab = (userId: string) =>
  withTabStorage((storage) => {
    const wasAnothers = (storage.getItem(OWNER) ?? userId) !== userId;
    if (wasAnothers) storage.clear();
    storage.setItem(OWNER, userId);
    return wasAnothers;
  });
