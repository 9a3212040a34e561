import { usePages } from "@/api/queries";
import { AuditTable } from "@/settings/AuditTable";
import { Page, PageHeading } from "@/shell/Page";
import { Section } from "@/ui/Section";
import { Alerts } from "./Alerts";
import { Password, Profile } from "./Credentials";
import { Provider } from "./Provider";

export default function AccountPage() {
  const log = usePages("list_account_log", {}, (page) => (page.hasOlder ? page.entries.at(-1)?.entryId : undefined));
  return (
    <Page title="Account">
      <div className="mx-auto w-full max-w-2xl space-y-8">
        <PageHeading>Account</PageHeading>
        <Profile />
        <Password />
        <Provider />
        <Alerts />
        <Section title="Activity" description="Sign-ins and changes to your account.">
          <AuditTable log={log} />
        </Section>
      </div>
    </Page>
  );
}
