import type { ReactNode } from "react";
import { ErrorBoundary } from "@/ui/ErrorBoundary";
import { TopBar, type TopBarProps } from "./TopBar";

export function Page({ title, children, ...bar }: TopBarProps & { title: string; children: ReactNode }) {
  return (
    <>
      <title>{`${title} · Plait`}</title>
      <TopBar {...bar} />
      <main className="mx-auto flex max-w-5xl flex-col gap-8 px-4 py-6 md:px-6 md:py-10">
        <ErrorBoundary>{children}</ErrorBoundary>
      </main>
    </>
  );
}

export const PageHeading = ({ children }: { children: ReactNode }) => (
  <h1 className="text-xl font-semibold tracking-tight wrap-anywhere">{children}</h1>
);
