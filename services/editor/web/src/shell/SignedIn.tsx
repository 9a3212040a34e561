import { createContext, use, useLayoutEffect, type ReactNode } from "react";
import { Redirect } from "wouter";
import { useAnswer } from "@/api/queries";
import { hasCode } from "@/api/refusal";
import type { Schema } from "@/api/types";
import { paths } from "@/paths";
import { takeOverTab } from "@/tabStorage";
import { Loaded } from "@/ui/Loaded";

const AccountContext = createContext<Schema["Account"] | null>(null);

export function SignedIn({ children }: { children: ReactNode }) {
  const account = useAnswer("get_account", {});
  const userId = account.data?.userId;
  useLayoutEffect(() => {
    // Some of what was stored is already in memory.
    if (userId && takeOverTab(userId)) location.reload();
  }, [userId]);
  if (hasCode(account.error, "unauthorized")) {
    return <Redirect to={paths.signIn(location.pathname + location.search)} replace />;
  }
  return <Loaded query={account}>{(data) => <AccountContext value={data}>{children}</AccountContext>}</Loaded>;
}

export function useAccount() {
  const account = use(AccountContext);
  if (!account) throw new Error("useAccount needs <SignedIn> above it");
  return account;
}
