import { clsx } from "clsx";
import { Check, Ellipsis, type LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactElement, ReactNode } from "react";
import { Button } from "./Button";

export function Menu(props: { trigger: ReactElement; align?: "start" | "end"; children: ReactNode }) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{props.trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align={props.align ?? "end"}
          sideOffset={4}
          collisionPadding={8}
          className="card z-30 max-h-(--radix-dropdown-menu-content-available-height) max-w-72 min-w-52 overflow-y-auto border-edge p-1 shadow-lg outline-none"
        >
          {props.children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function MoreMenu({ label, className, children }: { label: string; className?: string; children: ReactNode }) {
  return (
    <Menu trigger={<Button look="quiet" small icon={Ellipsis} aria-label={label} className={className} />}>
      {children}
    </Menu>
  );
}

interface ItemProps {
  icon?: LucideIcon;
  tone?: "warning" | "danger";
  isCurrent?: boolean;
  disabledBecause?: string | undefined;
  onSelect: () => void;
  children: ReactNode;
}

const itemTones = { warning: "text-warning", danger: "text-danger" };

export function MenuItem({ icon: Icon, tone, isCurrent, disabledBecause, onSelect, children }: ItemProps) {
  return (
    // Left in the keyboard's order while disabled, so that its reason is read out.
    <DropdownMenu.Item
      aria-disabled={Boolean(disabledBecause)}
      aria-current={isCurrent}
      onSelect={(event) => (disabledBecause ? event.preventDefault() : onSelect())}
      className={clsx(
        "flex gap-2 rounded px-2 py-1.5 outline-none select-none data-highlighted:bg-wash",
        disabledBecause ? "cursor-not-allowed text-muted" : ["cursor-pointer", tone && itemTones[tone]],
      )}
    >
      {Icon && <Icon className="mt-0.5" />}
      <div className="min-w-0 flex-1 wrap-anywhere">
        {children}
        {disabledBecause && <p className="text-xs">{disabledBecause}</p>}
      </div>
      {isCurrent && <Check className="mt-0.5 text-accent" />}
    </DropdownMenu.Item>
  );
}

export const MenuSeparator = () => <DropdownMenu.Separator className="-mx-1 my-1 border-t" />;

export const MenuLabel = ({ children }: { children: ReactNode }) => (
  <DropdownMenu.Label className="truncate px-2 py-1 text-xs text-muted">{children}</DropdownMenu.Label>
);
