const DAY_MS = 86_400_000;

/** UTC days as `YYYY-MM-DD`, oldest first. */
export function daysEndingToday(count: number): string[] {
  const now = Date.now();
  return Array.from({ length: count }, (_, index) =>
    new Date(now - (count - 1 - index) * DAY_MS).toISOString().slice(0, 10),
  );
}
