import { clsx } from "clsx";

export function Avatar({ name, small = false }: { name: string; small?: boolean }) {
  const hue = [...name].reduce((sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 360, 7);
  const initials = name
    .trim()
    .split(/\s+/, small ? 1 : 2)
    .map(([first]) => first);
  return (
    <span
      aria-hidden
      style={{ background: `oklch(0.48 0.1 ${hue})`, color: "white" }}
      className={clsx(
        "grid shrink-0 place-items-center rounded-full font-semibold uppercase",
        small ? "size-4.5 text-[10px] leading-none ring-2 ring-surface" : "size-7 text-[11px]",
      )}
    >
      {initials}
    </span>
  );
}
