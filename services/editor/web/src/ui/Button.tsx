import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps, MouseEvent } from "react";
import { toast } from "sonner";
import { Hint } from "./Hint";
import { Spinner } from "./Spinner";

const looks = {
  primary: "bg-accent text-on-fill hover:brightness-110",
  danger: "bg-danger text-on-fill hover:brightness-110",
  plain: "border border-edge bg-surface text-ink hover:bg-wash",
  quiet: "text-muted hover:bg-wash hover:text-ink",
};

export type Look = keyof typeof looks;

export function buttonClass(look: Look = "plain", { small = false, square = false } = {}) {
  return clsx(
    "inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md font-medium whitespace-nowrap",
    "focus-visible:outline-offset-1 aria-disabled:cursor-not-allowed aria-disabled:opacity-50",
    small ? "h-7 text-xs [&>svg]:size-3.5" : "h-8",
    square ? "aspect-square" : small ? "px-2" : "px-3",
    looks[look],
  );
}

interface Props extends Omit<ComponentProps<"button">, "disabled"> {
  look?: Look;
  small?: boolean;
  icon?: LucideIcon;
  /** Names a button that shows only its icon. */
  label?: string;
  busy?: boolean;
  /** Disables the button. It stays focusable, so that the reason can be reached by keyboard. */
  disabledBecause?: string | undefined;
}

export function Button(props: Props) {
  const { look, small, icon: Icon, label, busy, disabledBecause, className, children, onClick, ...rest } = props;
  const click = (event: MouseEvent<HTMLButtonElement>) => {
    if (!busy && !disabledBecause) return onClick?.(event);
    event.preventDefault();
    // A touch screen shows no tooltips.
    if (disabledBecause) toast.info(disabledBecause, { id: "disabled" });
  };
  return (
    <Hint text={disabledBecause ?? label}>
      <button
        type="button"
        aria-label={label}
        aria-disabled={busy || Boolean(disabledBecause) || undefined}
        className={clsx(buttonClass(look, { small, square: !children }), className)}
        onClick={click}
        {...rest}
      >
        {busy ? <Spinner /> : Icon && <Icon />}
        {children}
      </button>
    </Hint>
  );
}
