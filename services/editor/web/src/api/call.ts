import { Refusal } from "./refusal";
import type { Input, Operation, Output } from "./types";

/** An operation that waits for a merge answers within a minute. */
const LONGEST_ANSWER_MS = 70_000;

export async function post<Answer>(
  path: string,
  type: string,
  body: BodyInit,
  { timeoutMs = LONGEST_ANSWER_MS, keepalive = false } = {},
): Promise<Answer> {
  try {
    const response = await fetch(`/api/v1/${path}`, {
      method: "POST",
      headers: { "content-type": type },
      body,
      signal: AbortSignal.timeout(timeoutMs),
      keepalive,
    });
    if (!response.ok) throw await Refusal.from(response);
    return await response.json();
  } catch (error) {
    throw error instanceof Refusal ? error : Refusal.unreachable();
  }
}

export const call = <Name extends Operation>(name: Name, input: Input<Name>, options?: Parameters<typeof post>[3]) =>
  post<Output<Name>>(name, "application/json", JSON.stringify(input), options);
