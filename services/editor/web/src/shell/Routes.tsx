import { Compass } from "lucide-react";
import { Link, Route, Switch } from "wouter";
import { buttonClass } from "@/ui/Button";
import { Empty } from "@/ui/Empty";
import { onDemand } from "@/ui/onDemand";
import { Home } from "./Home";
import { Page } from "./Page";
import { SignedIn } from "./SignedIn";

const SignInPage = onDemand(() => import("@/sign-in/SignInPage"));
const SignUpPage = onDemand(() => import("@/sign-in/SignUpPage"));
const LinkPage = onDemand(() => import("@/sign-in/LinkPage"));
const AccountPage = onDemand(() => import("@/account/AccountPage"));
const SitesPage = onDemand(() => import("@/sites/SitesPage"));
const SettingsPage = onDemand(() => import("@/settings/SettingsPage"));
const SiteSettingsPage = onDemand(() => import("@/settings/SiteSettingsPage"));
const SitePage = onDemand(() => import("@/site/SitePage"));

export function Routes() {
  return (
    <Switch>
      <Route path="/sign-in" component={SignInPage} />
      <Route path="/sign-up" component={SignUpPage} />
      <Route path="/link" component={LinkPage} />
      <Route>
        <SignedIn>
          <Switch>
            <Route path="/" component={Home} />
            <Route path="/account" component={AccountPage} />
            <Route path="/workspaces/:id">{({ id }) => <SitesPage key={id} workspaceId={id} />}</Route>
            <Route path="/workspaces/:id/settings/:section">
              {({ id, section }) => <SettingsPage key={id} workspaceId={id} section={section} />}
            </Route>
            <Route path="/sites/:id">{({ id }) => <SitePage key={id} siteId={id} />}</Route>
            <Route path="/sites/:id/settings">{({ id }) => <SiteSettingsPage key={id} siteId={id} />}</Route>
            <Route component={NotFound} />
          </Switch>
        </SignedIn>
      </Route>
    </Switch>
  );
}

function NotFound() {
  const home = (
    <Link href="/" className={buttonClass()}>
      Go to your sites
    </Link>
  );
  return (
    <Page title="Not found">
      <Empty icon={Compass} title="There is no page at this address" action={home} />
    </Page>
  );
}
