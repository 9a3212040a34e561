import { Field, NewPasswordField } from "@/ui/Field";

export function NewAccountFields({ fixedEmail }: { fixedEmail?: string | null | undefined }) {
  const fixed = fixedEmail ? { value: fixedEmail, readOnly: true } : {};
  return (
    <>
      <Field label="Name" name="name" autoComplete="name" required maxLength={200} />
      <Field label="Email" name="email" type="email" autoComplete="username" required {...fixed} />
      <NewPasswordField />
    </>
  );
}
