import { explain } from "@/api/refusal";
import type { Chat, Operation } from "@/api/types";

/** The server's reason for refusing an operation on this chat now, if it would. */
export function whyNot(chat: Chat, operation: Operation): string | undefined {
  const problem = chat.refusals[operation];
  return problem && explain(problem);
}
