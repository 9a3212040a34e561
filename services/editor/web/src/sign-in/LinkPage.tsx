import { Link } from "wouter";
import { useLocationProperty } from "wouter/use-browser-location";
import { call } from "@/api/call";
import { useAnswer } from "@/api/queries";
import { isPassing } from "@/api/refusal";
import type { Schema } from "@/api/types";
import { NewPasswordField } from "@/ui/Field";
import { Form, type Fields } from "@/ui/Form";
import { Loaded } from "@/ui/Loaded";
import { Doorway, enter } from "./Doorway";
import { Invitation } from "./Invitation";

export default function LinkPage() {
  const code = useLocationProperty(() => location.hash.slice(1));
  const link = useAnswer("read_link", { code }, { staleTime: Infinity });
  if (link.error && !isPassing(link.error)) {
    const footer = (
      <Link href="/sign-in" className="link">
        Go to sign-in
      </Link>
    );
    return <Doorway title="This link does not work" description={link.error.message} footer={footer} />;
  }
  return <Loaded query={link}>{(data) => <Offer link={data} code={code} />}</Loaded>;
}

/** Every link waits for a click: a mail scanner must not use it up, nor a stranger's link switch accounts unseen. */
function Offer({ link, code }: { link: Schema["Link"]; code: string }) {
  const accept = async ({ optional }: Fields) => {
    await call("use_link", { code, password: optional("password") });
    enter();
  };
  switch (link.kind) {
    case "invitation":
      return <Invitation invitation={link} code={code} />;
    case "sign_in":
      return (
        <Doorway title="Welcome to Plait" description="This link signs you in once.">
          <Form submit={`Continue as ${link.name}`} isWide onSubmit={accept} />
        </Doorway>
      );
    case "password_reset":
      return (
        <Doorway title="Choose a new password" description={`For ${link.email ?? link.name}.`}>
          <Form submit="Set password" isWide onSubmit={accept}>
            <NewPasswordField label="New password" />
          </Form>
        </Doorway>
      );
  }
}
