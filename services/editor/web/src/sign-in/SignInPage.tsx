import { Link, useSearchParams } from "wouter";
import { call } from "@/api/call";
import { useAnswer } from "@/api/queries";
import { Field } from "@/ui/Field";
import { Form, type Fields } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { Doorway, enter } from "./Doorway";
import { SingleSignOn } from "./SingleSignOn";

const providerFailures = new Map([
  ["sign_up_closed", "You have no account here yet. Ask a workspace’s admin for an invitation."],
  ["email_taken", "An account already uses that address. Sign in with its password, then connect the provider."],
  ["identity_taken", "That provider account is connected to a different account here."],
  ["link_expired", "The invitation is no longer valid. Ask for a new one."],
  ["wrong_account", "The invitation was made for a different email address."],
  ["rate_limited", "There have been too many attempts. Wait a moment, then try again."],
]);

export default function SignInPage() {
  const [query] = useSearchParams();
  const failure = query.get("error");
  const isSignUpOpen = useAnswer("get_sign_in_options", {}).data?.signUpIsOpen;
  const signIn = async (fields: Fields) => {
    await call("sign_in", { email: fields.text("email"), password: fields.text("password") });
    enter(query.get("next") ?? "/");
  };
  const footer = (
    <>
      {isSignUpOpen && (
        <span className="mb-2 block">
          New here?{" "}
          <Link href="/sign-up" className="link">
            Create an account
          </Link>
        </span>
      )}
      If you have no password or have lost it, whoever runs this Plait can give you a sign-in link.
    </>
  );
  return (
    <Doorway title="Sign in to Plait" footer={footer}>
      {failure && (
        <Notice tone="danger" role="alert">
          {providerFailures.get(failure) ?? "Single sign-on did not succeed. Try again."}
        </Notice>
      )}
      <Form submit="Sign in" isWide onSubmit={signIn}>
        <Field label="Email" name="email" type="email" autoComplete="username" required />
        <Field label="Password" name="password" type="password" autoComplete="current-password" required />
      </Form>
      <SingleSignOn />
    </Doorway>
  );
}
