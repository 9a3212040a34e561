import { Refusal } from "./refusal";
import type { Input, Operation, Output } from "./types";

/** An operation that waits for a merge answers within a minute. */
const LONGEST_ANSWER_MS = 70_000;

export async function call<Name extends Operation>(
  name: Name,
  input: Input<Name>,
  { timeoutMs = LONGEST_ANSWER_MS, keepalive = false } = {},
): Promise<Output<Name>> {
  try {
    const response = await fetch(`/api/v1/${name}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(input),
      signal: AbortSignal.timeout(timeoutMs),
      keepalive,
    });
    if (!response.ok) throw await Refusal.from(response);
    return await response.json();
  } catch (error) {
    throw error instanceof Refusal ? error : Refusal.unreachable();
  }
}
