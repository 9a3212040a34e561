import { call } from "@/api/call";
import { change, useAnswer } from "@/api/queries";
import { useAccount } from "@/shell/SignedIn";
import { Button } from "@/ui/Button";
import { FormDialog, showDialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import type { Fields } from "@/ui/Form";
import { Section } from "@/ui/Section";

async function connect({ optional }: Fields) {
  const { url } = await call("begin_single_sign_on", { password: optional("password") });
  location.assign(url);
}

export function Provider() {
  const { hasSingleSignOn, hasPassword } = useAccount();
  const provider = useAnswer("get_sign_in_options", {}).data?.singleSignOn;
  if (!provider) return null;
  const askToConnect = () =>
    showDialog(
      <FormDialog
        title={`Connect ${provider}`}
        description="You sign in there, then come back."
        submit="Continue"
        onSubmit={connect}
      >
        {hasPassword && (
          <Field label="Your password" name="password" type="password" autoComplete="current-password" required />
        )}
      </FormDialog>,
    );
  const askToDisconnect = () =>
    showDialog(
      <FormDialog
        title={`Disconnect ${provider}?`}
        description="From then on you sign in with your password."
        submit="Disconnect"
        look="danger"
        onSubmit={() => change("disconnect_single_sign_on", {})}
      />,
    );
  const action = hasSingleSignOn ? (
    <Button disabledBecause={hasPassword ? undefined : "Set a password first."} onClick={askToDisconnect}>
      Disconnect
    </Button>
  ) : (
    <Button onClick={askToConnect}>Connect</Button>
  );
  const description = `${hasSingleSignOn ? "You can sign" : "Sign"} in to this account with ${provider}.`;
  return <Section title="Single sign-on" description={description} action={action} />;
}
