import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

export function Chip({ icon: Icon, text, children }: { icon: LucideIcon; text: string; children?: ReactNode }) {
  return (
    <span className="card flex h-7 max-w-full items-center gap-1.5 rounded-md px-2 text-xs">
      <Icon className="size-3.5 text-muted" />
      <span className="truncate">{text}</span>
      {children}
    </span>
  );
}
