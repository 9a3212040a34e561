import { CircleX } from "lucide-react";
import type { BlockOf } from "@/api/types";
import { Step } from "./Step";
import { toolOf } from "./tools";

export function ToolBlock({ name, summary, output, failed }: BlockOf<"tool">) {
  return (
    <Step icon={failed ? CircleX : toolOf(name).icon} summary={summary} hasFailed={failed}>
      {output && output !== summary && <samp>{output}</samp>}
    </Step>
  );
}
