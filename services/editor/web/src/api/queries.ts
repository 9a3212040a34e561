import { hashKey, QueryCache, QueryClient, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { toast } from "sonner";
import { call } from "./call";
import { hasCode, isPassing, messageOf } from "./refusal";
import type { Input, Operation, Output } from "./types";

const READ = { timeoutMs: 20_000 };

/** Large answers, which only a site's event stream makes stale. */
const FOLLOWED: Operation[] = [
  "list_messages",
  "list_changes",
  "list_files",
  "read_file",
  "search_files",
  "list_backups",
  "diff_backup",
  "get_publish",
];
const isFollowed = (key: readonly unknown[]) => FOLLOWED.includes(key[0] as Operation);

export const queryClient = new QueryClient({
  queryCache: new QueryCache({
    onError: (error, query) => {
      if (hasCode(error, "unauthorized") && query.queryKey[0] !== "get_account") void refresh("get_account");
    },
  }),
  defaultOptions: {
    queries: {
      // By default a request waits without end while the browser is offline.
      networkMode: "always",
      retry: (failures, error) => failures < 1 && isPassing(error),
      refetchOnWindowFocus: (query) => !isFollowed(query.queryKey),
    },
    mutations: { networkMode: "always" },
  },
});

export function useAnswer<Name extends Operation>(
  name: Name,
  input: Input<Name>,
  options: { enabled?: boolean; gcTime?: number; staleTime?: number } = {},
) {
  return useQuery<Output<Name>>({ queryKey: [name, input], queryFn: () => call(name, input, READ), ...options });
}

type Cursor<Name extends Operation> = Input<Name> extends { before?: infer Before } ? Before : never;

/** For operations that page backwards with `before`. */
export function usePages<Name extends Operation>(
  name: Name,
  input: Input<Name>,
  cursorAfter: (page: Output<Name>) => Cursor<Name> | undefined,
  options: { refetchInterval?: number } = {},
) {
  return useInfiniteQuery({
    queryKey: [name, input],
    queryFn: ({ pageParam }): Promise<Output<Name>> => call(name, { ...input, before: pageParam }, READ),
    initialPageParam: undefined as unknown,
    getNextPageParam: (page): unknown => cursorAfter(page),
    ...options,
  });
}

const dueRefreshes = new Map<string, Promise<void>>();

/** Reads matching answers again. A request under way may predate the change, so it is waited out, not joined. */
export function refresh<Name extends Operation>(name: Name, input?: Partial<Input<Name>>): Promise<void> {
  const queryKey = input ? [name, input] : [name];
  const id = hashKey(queryKey);
  const underWay = () => queryClient.getQueryCache().findAll({ queryKey, fetchStatus: "fetching" });
  const reread = async () => {
    do {
      await Promise.allSettled(underWay().map((query) => query.promise));
      await new Promise((resolve) => setTimeout(resolve));
    } while (underWay().length > 0);
    dueRefreshes.delete(id);
    await queryClient.invalidateQueries({ queryKey });
  };
  const due = dueRefreshes.get(id) ?? reread();
  dueRefreshes.set(id, due);
  return due;
}

/** Calls an operation that changes something, and brings what is on screen up to date. */
export async function change<Name extends Operation>(name: Name, input: Input<Name>): Promise<Output<Name>> {
  const output = await call(name, input);
  const shown = queryClient.getQueryCache().findAll({ type: "active" });
  const keys = shown.map((query) => query.queryKey).filter((key) => !isFollowed(key));
  await Promise.all(keys.map(([operation]) => refresh(operation as Operation)));
  return output;
}

/** For actions that have no form to show their failure in. */
export function reportFailure(title: string, action: Promise<unknown>): Promise<unknown> {
  return action.catch((error) => toast.error(title, { description: messageOf(error) }));
}
