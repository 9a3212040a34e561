import { Brain } from "lucide-react";
import type { BlockOf } from "@/api/types";
import { Step } from "./Step";

export function ThinkingBlock({ text }: BlockOf<"thinking">) {
  return (
    <Step icon={Brain} summary="Thinking">
      {text}
    </Step>
  );
}
