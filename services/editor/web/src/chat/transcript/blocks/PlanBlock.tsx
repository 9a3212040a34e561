import type { BlockOf } from "@/api/types";
import { Stages } from "@/tasks/Stages";

export function PlanBlock({ items }: BlockOf<"plan">) {
  const done = items.filter(({ status }) => status === "done").length;
  return (
    <div className="card space-y-2 p-2.5">
      <p className="flex justify-between font-medium">
        To do{" "}
        <span className="text-xs font-normal text-muted">
          {done} of {items.length} done
        </span>
      </p>
      <Stages stages={items} />
    </div>
  );
}
