const whole = new Intl.NumberFormat();
const short = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 });
const times = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const days = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const zones = new Intl.DateTimeFormat(undefined, { timeZoneName: "short" });

export const count = (n: number) => whole.format(n);
export const compact = (n: number) => short.format(n);
export const plural = (n: number, one: string, many = `${one}s`) => `${count(n)} ${n === 1 ? one : many}`;
export const day = (date: Date) => days.format(date);

export function bytes(n: number) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const step = Math.min(Math.floor(Math.log2(Math.max(n, 1)) / 10), units.length - 1);
  return `${count(Number((n / 1024 ** step).toFixed(1)))} ${units[step]}`;
}

/** A time of today, or a day and a time. Only another year is named. */
export function when(time: string) {
  const date = new Date(time);
  const now = new Date();
  if (date.toDateString() === now.toDateString()) return times.format(date);
  return `${date.getFullYear() === now.getFullYear() ? day(date) : dates.format(date)}, ${times.format(date)}`;
}

/** `when` with the browser's zone, for a time that was set in a zone of its own. */
export function whenHere(time: string) {
  const zone = zones.formatToParts(new Date(time)).find((part) => part.type === "timeZoneName");
  return `${when(time)} ${zone?.value ?? ""}`;
}

/** The lines of a list that someone typed, without blank ones. */
export const listed = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
