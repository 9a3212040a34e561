import { formatAmount, formatCredits, formatUtcDay } from "@/format";
import { Hint } from "@/ui/Hint";

/** The smallest round number that is at least `value`. */
function roundUp(value: number) {
  const magnitude = 10 ** Math.floor(Math.log10(value));
  return magnitude * ([1, 2, 4, 6, 8].find((step) => step * magnitude >= value) ?? 10);
}

export function UsageChart({ bars }: { bars: { day: string; credits: number }[] }) {
  const top = roundUp(Math.max(...bars.map((bar) => bar.credits)) || 1);
  const marks = [bars[0], bars[Math.floor(bars.length / 2)], bars.at(-1)].flatMap((bar) => bar?.day ?? []);
  return (
    <figure className="card grid grid-cols-[auto_1fr] gap-2 p-4 text-xs text-muted">
      <figcaption className="col-span-2 mb-2">Credits used each day</figcaption>
      <div aria-hidden className="-my-2 flex flex-col justify-between text-right tabular-nums">
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{formatAmount(value)}</span>
        ))}
      </div>
      <ol className="relative flex h-40 gap-px border-y before:absolute before:inset-x-0 before:top-1/2 before:border-t before:border-line sm:gap-0.5">
        {bars.map(({ day, credits }) => {
          const label = `${formatUtcDay(day)}: ${formatCredits(credits)}`;
          return (
            <Hint key={day} text={label}>
              <li className="relative flex flex-1 items-end hover:bg-wash">
                <span className="sr-only">{label}</span>
                {credits > 0 && (
                  <span
                    className="min-h-0.5 w-full rounded-t-xs bg-accent"
                    style={{ height: `${(100 * credits) / top}%` }}
                  />
                )}
              </li>
            </Hint>
          );
        })}
      </ol>
      <div aria-hidden className="col-start-2 flex justify-between">
        {marks.map((day) => (
          <span key={day}>{formatUtcDay(day)}</span>
        ))}
      </div>
    </figure>
  );
}
