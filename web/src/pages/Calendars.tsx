import { CalendarDays } from "lucide-react";
import { callAndRestart } from "../api/client";
import { useAction, useRoute } from "../api/queries";
import { type Calendar, routes } from "../api/schema";
import { AdminProblem } from "../login/AdminProblem";
import { Loaded } from "../ui/Page";
import { Exact } from "../ui/Visible";

export function Calendars() {
  return (
    <Loaded query={useRoute(routes.listCalendars, {})} empty={<p className="muted">No calendar was found.</p>}>
      {(all) => (
        <div className="card rows">
          {all.map((calendar) => (
            <Row key={calendar.name} calendar={calendar} />
          ))}
        </div>
      )}
    </Loaded>
  );
}

function standing(calendar: Calendar) {
  if (calendar.read_only) return "Read-only.";
  if (calendar.shared) return "Its server says that it is shared, so every change asks.";
  return calendar.private ? "Private: events with no guests are changed without asking." : "Every change asks.";
}

function Row({ calendar }: { calendar: Calendar }) {
  const mark = useAction(() =>
    callAndRestart(routes.markCalendar, { name: calendar.name, private: !calendar.private }),
  );
  return (
    <div className="row">
      <CalendarDays className="muted" />
      <div className="grow">
        <Exact text={calendar.name} />
        <p>
          <small>{standing(calendar)}</small>
        </p>
      </div>
      {(calendar.private || !(calendar.shared || calendar.read_only)) && (
        <button type="button" className="small" disabled={mark.isPending} onClick={() => mark.mutate()}>
          {calendar.private ? "Others can read it" : "Only I can read it"}
        </button>
      )}
      <AdminProblem error={mark.error} />
    </div>
  );
}
