import { Link } from "wouter";
import { call } from "@/api/call";
import { useAnswer } from "@/api/queries";
import { Form, type Fields } from "@/ui/Form";
import { Loaded } from "@/ui/Loaded";
import { Doorway, enter } from "./Doorway";
import { NewAccountFields } from "./NewAccountFields";
import { SingleSignOn } from "./SingleSignOn";

async function signUp({ text }: Fields) {
  await call("sign_up", { name: text("name"), email: text("email"), password: text("password") });
  enter();
}

export default function SignUpPage() {
  const options = useAnswer("get_sign_in_options", {});
  const footer = (
    <>
      Have an account?{" "}
      <Link href="/sign-in" className="link">
        Sign in
      </Link>
    </>
  );
  return (
    <Loaded query={options}>
      {({ signUpIsOpen }) =>
        signUpIsOpen ? (
          <Doorway title="Create an account" description="It comes with a workspace of your own." footer={footer}>
            <Form submit="Create account" isWide onSubmit={signUp}>
              <NewAccountFields />
            </Form>
            <SingleSignOn />
          </Doorway>
        ) : (
          <Doorway title="By invitation only" description="Ask a workspace’s admin for a link." footer={footer} />
        )
      }
    </Loaded>
  );
}
