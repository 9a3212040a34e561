import { clsx } from "clsx";
import type { ReactNode } from "react";

export const tones = {
  neutral: "bg-wash text-muted",
  accent: "bg-accent-wash text-accent",
  warning: "bg-warning-wash text-warning",
  danger: "bg-danger-wash text-danger",
};

export type Tone = keyof typeof tones;

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span
      className={clsx(
        "inline-block max-w-full shrink-0 truncate rounded px-1.5 py-0.5 align-middle text-xs font-medium",
        tones[tone],
      )}
    >
      {children}
    </span>
  );
}
