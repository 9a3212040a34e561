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
import { PreviewErrorsBlock } from "./PreviewErrorsBlock";
import { PublishBlock } from "./PublishBlock";
import { SteeringBlock } from "./SteeringBlock";
import { ThinkingBlock } from "./ThinkingBlock";
import { ToolBlock } from "./ToolBlock";

/**
 * A `step` is a row in a panel. Steps and `prose` fold away as a reply grows; what is `pinned` never does.
 * Of a type marked `latest`, only the last in a reply shows.
 */
const placements: Record<Block["type"], "step" | "prose" | "pinned" | "latest" | "hidden"> = {
  text: "prose",
  thinking: "step",
  tool: "step",
  conflicts: "pinned",
  "preview-errors": "pinned",
  publish: "latest",
  file: "step",
  plan: "latest",
  approval: "latest",
  "git-checkpoint": "pinned",
  pipeline: "pinned",
  "chapter-cta": "pinned",
  steering: "pinned",
  marker: "pinned",
  tokens: "hidden",
};

/** The block that follows a call of one of these tools says all that the call's own row would. */
const shownBy = new Map<string, Block["type"]>([
  ["write_file", "file"],
  ["edit_file", "file"],
  ["delete_file", "file"],
  ["update_plan", "plan"],
  ["ask", "approval"],
  ["request_wallet", "approval"],
  ["start_task", "pipeline"],
  ["suggest_section", "chapter-cta"],
]);

export const placementOf = (block: Block, next: Block | undefined) =>
  block.type === "tool" && !block.failed && next && shownBy.get(block.name) === next.type
    ? "hidden"
    : placements[block.type];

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
    case "preview-errors":
      return <PreviewErrorsBlock {...block} />;
    case "publish":
      return <PublishBlock {...block} />;
    case "file":
      return <FileChange file={block} />;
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
