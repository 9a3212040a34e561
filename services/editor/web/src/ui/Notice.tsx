import { clsx } from "clsx";
import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { tones, type Tone } from "./Badge";

const icons = { neutral: Info, accent: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

interface Props {
  tone?: Tone;
  title?: string;
  role?: "alert";
  actions?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone = "neutral", title, role, actions, children }: Props) {
  const Icon = icons[tone];
  return (
    <div role={role} className={clsx("flex gap-2 rounded-lg px-3 py-2.5 text-sm", tones[tone])}>
      <Icon className="mt-0.5" />
      <div className="min-w-0 flex-1 space-y-1 wrap-anywhere">
        {title && <p className="font-semibold">{title}</p>}
        {children && <div className="space-y-1.5 text-ink">{children}</div>}
        {actions && <div className="flex flex-wrap gap-2 pt-1.5">{actions}</div>}
      </div>
    </div>
  );
}
