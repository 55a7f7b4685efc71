import { useRoute } from "../api/queries";
import { type DayUsage, routes } from "../api/schema";
import { bytes, compact, count } from "../ui/format";
import { Loaded, Page } from "../ui/Page";
import { Chart, recentDays } from "./Chart";

export function UsagePage() {
  return (
    <Page title="Usage" lead="What the models have used, and the room that undo takes.">
      <Loaded query={useRoute(routes.getUsage, {})}>
        {(usage) => {
          const days = recentDays(usage.days);
          return (
            <>
              <div className="fields">
                <Gauge
                  title="Tokens today"
                  used={usage.today}
                  limit={usage.budget}
                  format={compact}
                  note="Cached tokens count a tenth."
                />
                <Gauge
                  title="Kept for undo"
                  used={usage.undo_bytes}
                  limit={usage.undo_quota}
                  format={bytes}
                  note="Changes are kept for up to 30 days."
                />
              </div>
              <section className="card padded stack">
                <h2>Tokens in the last {days.length} days</h2>
                <Chart days={days} />
                <Totals uses={days.flatMap(({ uses }) => uses)} />
              </section>
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

interface GaugeProps {
  title: string;
  used: number;
  limit: number;
  format: (n: number) => string;
  note: string;
}

function Gauge({ title, used, limit, format, note }: GaugeProps) {
  return (
    <section className="card padded stack">
      <h2>{title}</h2>
      <p>
        <span className="figure">{format(used)}</span>{" "}
        <span className="muted">{limit > 0 ? `of ${format(limit)}` : "with no limit"}</span>
      </p>
      {limit > 0 && <progress aria-label={title} value={used} max={limit} />}
      <small>{note}</small>
    </section>
  );
}

const columns: Record<string, (use: DayUsage) => number> = {
  Requests: (use) => use.requests,
  In: (use) => use.tokens.input,
  Cached: (use) => use.tokens.cached,
  Out: (use) => use.tokens.output,
};

function Totals({ uses }: { uses: DayUsage[] }) {
  const roles = [...new Set(uses.map(({ role }) => role))].sort();
  if (roles.length === 0) return <p className="muted">No model has been used in this time.</p>;
  return (
    <div className="sideways">
      <table className="figures">
        <thead>
          <tr>
            <th>Model</th>
            {Object.keys(columns).map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {roles.map((role) => (
            <tr key={role}>
              <th>
                <i data-role={role} /> {role}
              </th>
              {Object.entries(columns).map(([name, of]) => (
                <td key={name}>{count(uses.reduce((sum, use) => sum + (use.role === role ? of(use) : 0), 0))}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
