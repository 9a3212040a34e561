import type { BlockOf } from "@/api/types";
import { Bubble } from "../Request";

export function SteeringBlock({ text }: BlockOf<"steering">) {
  return (
    <div className="flex flex-col items-end gap-1 pl-10">
      <p className="text-xs text-muted">Delivered during the turn</p>
      <Bubble text={text} />
    </div>
  );
}
