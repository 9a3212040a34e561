import type { Block } from "@/api/types";
import { QuestionCard } from "@/chat/questions/QuestionCard";
import { FileChange } from "@/diff/FileChange";
import { Markdown } from "../Markdown";
import { Marker } from "../Marker";
import { ChapterBlock } from "./ChapterBlock";
import { CheckpointBlock } from "./CheckpointBlock";
import { ConflictsBlock } from "./ConflictsBlock";
import { PipelineBlock } from "./PipelineBlock";
import { PlanBlock } from "./PlanBlock";
import { SteeringBlock } from "./SteeringBlock";
import { ThinkingBlock } from "./ThinkingBlock";
import { ToolBlock } from "./ToolBlock";

/**
 * A `step` is a row in a panel, and a `detail` belongs to the step before it. They and `prose` fold away as a reply
 * grows; what is `pinned` never does. Of a type marked `latest`, only the last in a reply shows.
 */
const placements: Record<Block["type"], "step" | "detail" | "prose" | "pinned" | "latest" | "hidden"> = {
  text: "prose",
  thinking: "step",
  tool: "step",
  conflicts: "pinned",
  file: "detail",
  plan: "latest",
  approval: "latest",
  "git-checkpoint": "pinned",
  pipeline: "pinned",
  "chapter-cta": "pinned",
  steering: "pinned",
  marker: "pinned",
  tokens: "hidden",
};

/** The block that each of these calls shows says all that its row would. */
const SELF_SHOWING = ["update_plan", "ask", "request_wallet", "suggest_section"];

export const placementOf = (block: Block) =>
  block.type === "tool" && !block.failed && SELF_SHOWING.includes(block.name) ? "hidden" : placements[block.type];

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
    case "file":
      return (
        <div className="py-1 pr-2.5 pl-8">
          <FileChange file={block} />
        </div>
      );
    case "plan":
      return <PlanBlock {...block} />;
    case "approval":
      return <QuestionCard question={block.question} />;
    case "git-checkpoint":
      return <CheckpointBlock {...block} />;
    case "pipeline":
      return <PipelineBlock {...block} />;
    case "chapter-cta":
      return <ChapterBlock {...block} />;
    case "steering":
      return <SteeringBlock {...block} />;
    case "marker":
      return <Marker marker={block} />;
    case "tokens":
      // The turn's footer shows their sum.
      return null;
    default:
      // A newer server may send a type that a page loaded earlier does not know.
      block satisfies never;
      return null;
  }
}
