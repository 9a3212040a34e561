import type { ReactNode } from "react";

interface Props {
  title: string;
  description?: string;
  footer?: ReactNode;
  children?: ReactNode;
}

/** The frame of every page that comes before a session. */
export function Doorway({ title, description, footer, children }: Props) {
  return (
    <main className="mx-auto flex max-w-sm flex-col gap-5 px-4 pt-[14dvh] pb-8">
      <title>{`${title} · Plait`}</title>
      <div className="space-y-1 text-center wrap-anywhere">
        <img src="/icon.svg" alt="Plait" className="mx-auto mb-4 size-10" />
        <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
        {description && <p className="text-balance text-muted">{description}</p>}
      </div>
      {children && <div className="card flex flex-col gap-4 rounded-xl p-5">{children}</div>}
      {footer && <p className="text-center text-balance text-muted">{footer}</p>}
    </main>
  );
}

/** Loads a page afresh, so that nothing read for an earlier account stays in memory. */
export function enter(path = "/") {
  const target = new URL(path, location.origin);
  location.replace(target.origin === location.origin ? target : "/");
}
