import { LogOut, Monitor, Moon, Sun, UserRound } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { call } from "@/api/call";
import { reportFailure } from "@/api/queries";
import { capitalise } from "@/format";
import { usePreferences } from "@/preferences";
import { Avatar } from "@/ui/Avatar";
import { Menu, MenuItem, MenuLabel, MenuSeparator } from "@/ui/Menu";
import { useAccount } from "./SignedIn";

const themes = [
  ["system", Monitor],
  ["light", Sun],
  ["dark", Moon],
] as const;

async function signOut() {
  await call("sign_out", {});
  // The next person in this tab must not find unsent attachments.
  sessionStorage.clear();
  location.assign("/sign-in");
}

export function AccountMenu() {
  const { name, email } = useAccount();
  const current = usePreferences((preferences) => preferences.theme);
  const trigger = (
    <button aria-label="Account menu" className="ml-1 rounded-full focus-visible:outline-offset-2">
      <Avatar name={name} />
    </button>
  );
  return (
    <Menu trigger={trigger}>
      <MenuLabel>{email ?? name}</MenuLabel>
      <MenuItem icon={UserRound} onSelect={() => navigate("/account")}>
        Account
      </MenuItem>
      <MenuSeparator />
      {themes.map(([theme, icon]) => (
        <MenuItem
          key={theme}
          icon={icon}
          isCurrent={theme === current}
          onSelect={() => usePreferences.setState({ theme })}
        >
          {capitalise(theme)} theme
        </MenuItem>
      ))}
      <MenuSeparator />
      <MenuItem icon={LogOut} onSelect={() => reportFailure("You are still signed in", signOut())}>
        Sign out
      </MenuItem>
    </Menu>
  );
}
