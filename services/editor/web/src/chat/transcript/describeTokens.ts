import type { Block, Schema } from "@/api/types";
import { formatAmount, formatCredits } from "@/format";

/** A turn's tokens, then what each model cost. */
export function describeTokens(usage: Schema["Usage"], blocks: Block[]) {
  const { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens, estimated } = usage;
  const read = formatAmount(inputTokens + cacheReadTokens + cacheWriteTokens);
  const costs = new Map<string, number>();
  for (const block of blocks) {
    if (block.type === "tokens") costs.set(block.model, (costs.get(block.model) ?? 0) + block.usage.credits);
  }
  return [
    `${estimated ? "Estimated tokens" : "Tokens"}: ${read} in (${formatAmount(cacheReadTokens)} cached), ${formatAmount(outputTokens)} out`,
    ...[...costs].map(([model, credits]) => `${model}: ${formatCredits(credits)}`),
  ].join("\n");
}
