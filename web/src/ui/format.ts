const whole = new Intl.NumberFormat();
const short = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 });
const times = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const days = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

export const count = (n: number) => whole.format(n);
export const compact = (n: number) => short.format(n);
export const plural = (n: number, one: string, many = `${one}s`) => `${count(n)} ${n === 1 ? one : many}`;
export const day = (date: Date) => days.format(date);

export function bytes(n: number) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const step = Math.min(Math.floor(Math.log2(Math.max(n, 1)) / 10), units.length - 1);
  return `${count(Number((n / 1024 ** step).toFixed(1)))} ${units[step]}`;
}

/** A time of today, or a day and a time. */
export function when(time: string) {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return today ? times.format(date) : `${day(date)}, ${times.format(date)}`;
}

/** The lines of a list that someone typed, without blank ones. */
export const listed = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
