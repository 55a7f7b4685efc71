import type { DayUsage } from "../api/schema";
import { compact, count, day } from "../ui/format";

const span = 30;

const total = (uses: DayUsage[]) =>
  uses.reduce((sum, { tokens }) => sum + tokens.input + tokens.cached + tokens.output, 0);

/** The last days, oldest first, each with what was used on it. */
export function recentDays(uses: DayUsage[]) {
  return Array.from({ length: span }, (_, at) => {
    const date = new Date();
    date.setDate(date.getDate() - (span - 1 - at));
    const name = [date.getFullYear(), date.getMonth() + 1, date.getDate()]
      .map((part) => String(part).padStart(2, "0"))
      .join("-");
    return { name, label: day(date), uses: uses.filter((use) => use.day === name) };
  });
}

export function Chart({ days }: { days: ReturnType<typeof recentDays> }) {
  const most = Math.max(10, ...days.map(({ uses }) => total(uses)));
  const unit = 10 ** Math.floor(Math.log10(most));
  const top = Math.ceil(most / unit) * unit;
  return (
    <div
      className="chart"
      role="img"
      aria-label={`Tokens on each of the last ${span} days. The table below has the totals.`}
    >
      <div className="scale">
        {[top, top / 2, 0].map((mark) => (
          <small key={mark}>{compact(mark)}</small>
        ))}
      </div>
      <div className="bars">
        {days.map(({ name, label, uses }) => (
          <div key={name} title={[label, ...uses.map((use) => `${use.role}: ${count(total([use]))}`)].join("\n")}>
            {uses.map((use) => (
              <i key={use.role} data-role={use.role} style={{ height: `${(100 * total([use])) / top}%` }} />
            ))}
          </div>
        ))}
      </div>
      <div className="axis">
        <small>{days[0]?.label}</small>
        <small>{days[span / 2]?.label}</small>
        <small>Today</small>
      </div>
    </div>
  );
}
