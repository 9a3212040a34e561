import { createContext, use, type ReactNode } from "react";
import { Redirect } from "wouter";
import { useAnswer } from "@/api/queries";
import { hasCode } from "@/api/refusal";
import type { Schema } from "@/api/types";
import { paths } from "@/paths";
import { Loaded } from "@/ui/Loaded";

const AccountContext = createContext<Schema["Account"] | null>(null);

export function SignedIn({ children }: { children: ReactNode }) {
  const account = useAnswer("get_account", {});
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
