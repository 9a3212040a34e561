import { createParser } from "eventsource-parser";
import { isPassing, Refusal } from "./refusal";
import type { SiteEvent } from "./types";

/** The server writes at least every ten seconds. */
const SILENCE_MS = 25_000;
const LONGEST_PAUSE_MS = 5_000;

interface Follower {
  siteId: string;
  chatId: string | undefined;
  /** Shared between connections, so that each resumes where the last one ended. */
  cursor: { after: number | undefined };
  onOpen: () => void;
  onEvent: (event: SiteEvent) => void;
  onLost: () => void;
  onRefused: () => void;
}

/** Follows a site until `stop`. `EventSource` would hide both a refusal's status and a connection gone silent. */
export async function followSite(follower: Follower, stop: AbortSignal) {
  for (let failures = 0; !stop.aborted; failures++) {
    try {
      await readStream(follower, stop, () => (failures = 0));
    } catch (error) {
      if (!isPassing(error)) follower.onRefused();
    }
    if (stop.aborted) return;
    follower.onLost();
    await pause(Math.min(LONGEST_PAUSE_MS, 300 * 2 ** failures) * (0.5 + Math.random() / 2));
  }
}

async function readStream(follower: Follower, stop: AbortSignal, onConnected: () => void) {
  const { siteId, chatId, cursor } = follower;
  const query = new URLSearchParams();
  if (cursor.after !== undefined) query.set("after", String(cursor.after));
  if (chatId) query.set("chatId", chatId);

  const connection = new AbortController();
  const drop = () => connection.abort();
  let watchdog = setTimeout(drop, SILENCE_MS);
  stop.addEventListener("abort", drop, { signal: connection.signal });
  addEventListener("offline", drop, { signal: connection.signal });

  const parser = createParser({
    onEvent: ({ id, data }) => {
      const event: SiteEvent = JSON.parse(data);
      if (id) cursor.after = Number(id);
      if (event.type === "stream.reset") cursor.after = event.lastEventId;
      follower.onEvent(event);
    },
  });

  try {
    const response = await fetch(`/api/v1/sites/${siteId}/events?${query}`, { signal: connection.signal });
    if (!response.ok || !response.body) throw await Refusal.from(response);
    onConnected();
    follower.onOpen();
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk = await reader.read(); !chunk.done && !stop.aborted; chunk = await reader.read()) {
      clearTimeout(watchdog);
      watchdog = setTimeout(drop, SILENCE_MS);
      parser.feed(chunk.value);
    }
  } finally {
    clearTimeout(watchdog);
    drop();
  }
}

/** Ends early when the browser comes back online. */
function pause(milliseconds: number) {
  return new Promise<void>((resolve) => {
    const end = () => {
      removeEventListener("online", end);
      resolve();
    };
    addEventListener("online", end);
    setTimeout(end, milliseconds);
  });
}
