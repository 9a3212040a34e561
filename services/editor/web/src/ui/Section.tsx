import type { ReactNode } from "react";

interface Props {
  title: string;
  description?: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Section({ title, description, action, children }: Props) {
  return (
    <section className="space-y-3">
      <div className="flex flex-wrap items-end justify-between gap-x-4 gap-y-2">
        <div className="min-w-48 flex-1">
          <h2 className="text-base font-semibold">{title}</h2>
          {description && <p className="text-muted">{description}</p>}
        </div>
        {action}
      </div>
      {children}
    </section>
  );
}

export function FormCard({ children }: { children: ReactNode }) {
  return (
    <div className="card p-4">
      <div className="max-w-sm space-y-4">{children}</div>
    </div>
  );
}

export function Figures({ figures }: { figures: [label: string, value: string][] }) {
  return (
    <dl className="grid grid-cols-2 gap-3 sm:auto-cols-fr sm:grid-flow-col sm:grid-cols-none">
      {figures.map(([label, value]) => (
        <div key={label} className="card px-4 py-3">
          <dt className="text-xs text-muted">{label}</dt>
          <dd className="text-base font-semibold sm:text-lg tabular-nums">{value}</dd>
        </div>
      ))}
    </dl>
  );
}
