import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { isPassing } from "@/api/refusal";
import { Button } from "./Button";
import { Empty } from "./Empty";
import { Spinner } from "./Spinner";

export function Loading({ children = "Loading…" }: { children?: string }) {
  return (
    <output className="flex flex-1 items-center justify-center gap-2 p-12 text-muted">
      <Spinner /> {children}
    </output>
  );
}

interface Props<Data> {
  query: { data: Data | undefined; error: Error | null; isFetching: boolean; refetch: () => unknown };
  children: (data: Data) => ReactNode;
}

/** Shows a query's data, or why there is none. Data outlasts an outage, but not a refusal. */
export function Loaded<Data>({ query, children }: Props<Data>) {
  const { data, error } = query;
  if (data !== undefined && (!error || isPassing(error))) return children(data);
  if (!error) return <Loading />;
  const retry = (
    <Button busy={query.isFetching} onClick={() => query.refetch()}>
      Try again
    </Button>
  );
  return (
    <Empty icon={CircleAlert} title="This could not be shown" action={isPassing(error) && retry}>
      {error.message}
    </Empty>
  );
}
