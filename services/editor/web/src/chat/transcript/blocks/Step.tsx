import { clsx } from "clsx";
import { ChevronRight, type LucideIcon } from "lucide-react";
import { useState, type ReactNode } from "react";

interface Props {
  icon: LucideIcon;
  summary: string;
  hasFailed?: boolean;
  /** Drawn only once the row is opened. */
  children?: ReactNode;
}

export function Step({ icon: Icon, summary, hasFailed, children }: Props) {
  const [isOpen, setOpen] = useState(false);
  const row = clsx("flex w-full items-center gap-2 px-2.5 py-1 text-left", hasFailed ? "text-danger" : "text-muted");
  const label = (
    <>
      <Icon className="size-3.5" {...(hasFailed && { "aria-label": "Failed" })} />
      <span className="flex-1 truncate">{summary}</span>
    </>
  );
  if (!children) return <p className={row}>{label}</p>;
  return (
    <>
      <button aria-expanded={isOpen} onClick={() => setOpen(!isOpen)} className={clsx(row, "hover:bg-wash")}>
        {label}
        <ChevronRight className={clsx("size-3.5", isOpen && "rotate-90")} />
      </button>
      {isOpen && (
        <div className="mx-2.5 my-1 rounded-md bg-canvas p-2 text-xs wrap-anywhere whitespace-pre-wrap">{children}</div>
      )}
    </>
  );
}
