import { clsx } from "clsx";
import { Circle, CircleCheck, CircleDot, CircleX } from "lucide-react";
import type { Schema } from "@/api/types";

const statuses = {
  pending: { icon: Circle, label: "To do", colour: "text-muted" },
  active: { icon: CircleDot, label: "In progress", colour: "text-accent" },
  done: { icon: CircleCheck, label: "Done", colour: "text-accent" },
  failed: { icon: CircleX, label: "Failed", colour: "text-danger" },
};

export function Stages({ stages }: { stages: Schema["Stage"][] }) {
  return (
    <ol className="space-y-1">
      {stages.map(({ text, status }, index) => {
        const { icon: Icon, label, colour } = statuses[status];
        return (
          <li
            key={index}
            className={clsx("flex gap-2 wrap-anywhere", status === "active" ? "font-medium" : "text-muted")}
          >
            <Icon aria-label={label} className={clsx("mt-0.5", colour)} /> {text}
          </li>
        );
      })}
    </ol>
  );
}
