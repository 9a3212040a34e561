import { Lock, LockOpen } from "lucide-react";
import { change, reportFailure } from "@/api/queries";
import { useSite, whyNotEditable } from "@/site/SiteContext";
import { Button } from "@/ui/Button";
import { Menu, MenuItem, MenuLabel } from "@/ui/Menu";
import { covers, lockablePaths, useLocks } from "./locks";

export function LockMenu({ path: file }: { path: string }) {
  const site = useSite();
  const locks = useLocks();
  const item = (path: string) => {
    const isLocked = locks.includes(path);
    const toggle = () =>
      reportFailure(
        "The lock was not changed",
        change(isLocked ? "unlock_path" : "lock_path", { siteId: site.siteId, path }),
      );
    return (
      <MenuItem key={path} icon={isLocked ? LockOpen : Lock} disabledBecause={whyNotEditable(site)} onSelect={toggle}>
        {isLocked ? "Unlock" : "Lock"} {path === file ? "this file" : `the folder ${path}`}
      </MenuItem>
    );
  };
  return (
    <Menu
      trigger={
        <Button
          look="quiet"
          small
          icon={locks.some((lock) => covers(lock, file)) ? Lock : LockOpen}
          aria-label="Locks"
        />
      }
    >
      <MenuLabel>Agents cannot change what is locked</MenuLabel>
      {lockablePaths(file).toReversed().map(item)}
    </Menu>
  );
}
