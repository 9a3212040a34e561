import { useState } from "react";
import { toast } from "sonner";
import { change } from "@/api/queries";
import { useAccount } from "@/shell/SignedIn";
import { Field, NewPasswordField } from "@/ui/Field";
import { Form, type Fields } from "@/ui/Form";
import { FormCard, Section } from "@/ui/Section";

export function Profile() {
  const account = useAccount();
  const [email, setEmail] = useState(account.email ?? "");
  const isNewEmail = email.toLowerCase() !== (account.email ?? "").toLowerCase();
  const save = async ({ text, optional }: Fields) => {
    await change("update_account", {
      name: text("name"),
      email: isNewEmail ? email : undefined,
      password: optional("password"),
    });
    toast.success("Profile saved");
  };
  return (
    <Section title="Profile" description="Teammates see your name beside your messages.">
      <FormCard>
        <Form submit="Save profile" onSubmit={save}>
          <Field label="Name" name="name" autoComplete="name" defaultValue={account.name} required maxLength={200} />
          <Field
            label="Email"
            type="email"
            value={email}
            required={Boolean(account.email)}
            onChange={(event) => setEmail(event.target.value)}
          />
          {isNewEmail && account.hasPassword && (
            <Field
              label="Your password"
              hint="Needed to change your address."
              name="password"
              type="password"
              autoComplete="current-password"
              required
            />
          )}
        </Form>
      </FormCard>
    </Section>
  );
}

export function Password() {
  const { hasPassword } = useAccount();
  const save = async ({ text, optional }: Fields, form: HTMLFormElement) => {
    await change("change_password", { currentPassword: optional("current"), newPassword: text("password") });
    form.reset();
    toast.success("Password saved");
  };
  const description = hasPassword
    ? "Changing it signs you out everywhere else."
    : "You have none yet. With an email address and a password you can sign in without a link.";
  return (
    <Section title="Password" description={description}>
      <FormCard>
        <Form submit={hasPassword ? "Change password" : "Set password"} onSubmit={save}>
          {hasPassword && (
            <Field label="Current password" name="current" type="password" autoComplete="current-password" required />
          )}
          <NewPasswordField label="New password" />
        </Form>
      </FormCard>
    </Section>
  );
}
