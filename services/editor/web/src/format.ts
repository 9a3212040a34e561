const credits = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const smallCredits = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });
const time = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const date = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const utcDay = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });

export const formatAmount = (amount: number) => (Math.abs(amount) < 1 ? smallCredits : credits).format(amount);
export const formatCredits = (amount: number) => `${formatAmount(amount)} ${amount === 1 ? "credit" : "credits"}`;
export const formatTime = (at: string) => time.format(new Date(at));
export const formatDate = (at: string) => date.format(new Date(at));
/** Leaves out today's date. */
export const formatRecentTime = (at: string) =>
  formatDate(at) === date.format() ? clock.format(new Date(at)) : formatTime(at);
export const formatUtcDay = (day: string) => utcDay.format(new Date(day));
export const countOf = (count: number, noun: string) => `${formatAmount(count)} ${noun}${count === 1 ? "" : "s"}`;
export const capitalise = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export function formatBytes(bytes: number) {
  const units = ["bytes", "KB", "MB", "GB", "TB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))}\u00a0${units[power]}`;
}
