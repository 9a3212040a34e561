import { useState } from "react";
import { call } from "@/api/call";
import { reportFailure, useAnswer } from "@/api/queries";
import type { Schema } from "@/api/types";
import { paths } from "@/paths";
import { roleNames } from "@/settings/roles";
import { Field } from "@/ui/Field";
import { Form, type Fields } from "@/ui/Form";
import { Loading } from "@/ui/Loaded";
import { Doorway, enter } from "./Doorway";
import { NewAccountFields } from "./NewAccountFields";
import { SingleSignOn } from "./SingleSignOn";

interface Props {
  invitation: Extract<Schema["Link"], { kind: "invitation" }>;
  code: string;
}

export function Invitation({ invitation, code }: Props) {
  const { data: account, isFetched } = useAnswer("get_account", {});
  const [hasAccount, setHasAccount] = useState(false);
  if (!isFetched) return <Loading />;

  const { workspaceName, siteName, role, email } = invitation;
  const heading = {
    title: `Join ${siteName ?? workspaceName}`,
    description: `You are invited ${siteName ? `to this site of ${workspaceName}` : "to this workspace"} with the ${roleNames[role]} role.`,
  };
  const join = async (newAccount: { name?: string; email?: string; password?: string } = {}) => {
    await call("use_link", { code, ...newAccount });
    const joined = (await call("get_account", {})).workspaces.findLast(({ name }) => name === workspaceName);
    enter(joined && paths.workspace(joined.workspaceId));
  };

  if (account) {
    const signOut = () =>
      reportFailure(
        "You are still signed in",
        call("sign_out", {}).then(() => location.reload()),
      );
    return (
      <Doorway
        {...heading}
        footer={
          <button className="link" onClick={signOut}>
            Use another account
          </button>
        }
      >
        <Form submit={`Join as ${account.name}`} isWide onSubmit={() => join()} />
      </Doorway>
    );
  }

  const signUpAndJoin = ({ text }: Fields) =>
    join({ name: text("name"), email: text("email"), password: text("password") });
  const signInAndJoin = async ({ text }: Fields) => {
    await call("sign_in", { email: text("email"), password: text("password") });
    await join();
  };
  const footer = (
    <button className="link" onClick={() => setHasAccount(!hasAccount)}>
      {hasAccount ? "I need a new account" : "I already have an account"}
    </button>
  );
  return (
    <Doorway {...heading} footer={footer}>
      {hasAccount ? (
        <Form key="existing" submit="Sign in and join" isWide onSubmit={signInAndJoin}>
          <Field label="Email" name="email" type="email" autoComplete="username" defaultValue={email ?? ""} required />
          <Field label="Password" name="password" type="password" autoComplete="current-password" required />
        </Form>
      ) : (
        <Form key="new" submit="Create account and join" isWide onSubmit={signUpAndJoin}>
          <NewAccountFields fixedEmail={email} />
        </Form>
      )}
      <SingleSignOn invitation={code} />
    </Doorway>
  );
}
