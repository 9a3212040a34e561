import type { Block } from "@/api/types";
import { Markdown } from "../Markdown";
import { ConflictsBlock } from "./ConflictsBlock";
import { ThinkingBlock } from "./ThinkingBlock";
import { ToolBlock } from "./ToolBlock";

/** A `step` is a row in a panel. Steps and `prose` fold away as a reply grows; what is `pinned` never does. */
export const placements: Record<Block["type"], "step" | "prose" | "pinned" | "hidden"> = {
  text: "prose",
  thinking: "step",
  tool: "step",
  conflicts: "pinned",
  tokens: "hidden",
};

export function BlockView({ block }: { block: Block }) {
  switch (block.type) {
    case "text":
      return <Markdown text={block.text} />;
    case "thinking":
      return <ThinkingBlock {...block} />;
    case "tool":
      return <ToolBlock {...block} />;
    case "conflicts":
      return <ConflictsBlock {...block} />;
    case "tokens":
      // The turn's footer shows their sum.
      return null;
    default:
      // A newer server may send a type that a page loaded earlier does not know.
      block satisfies never;
      return null;
  }
}
