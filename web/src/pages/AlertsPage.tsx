import { Bell } from "lucide-react";
import { useCall, useRoute } from "../api/queries";
import { type Alert, routes } from "../api/schema";
import { ConversationLink } from "../chat/Conversations";
import { when } from "../ui/format";
import { Problem } from "../ui/Notice";
import { Empty, Loaded, Page } from "../ui/Page";
import { Paged } from "../ui/Paged";
import { spell } from "../ui/Visible";

const titles: Record<string, string> = {
  credential: "A credential was found",
  concern: "The agent raised a concern",
  judge: "The judge needs attention",
  halt: "A conversation was halted",
  call: "A call needs checking",
  files: "Some files need checking",
  channel: "A message for you",
  audit: "The audit log was changed",
};

export function AlertsPage() {
  const empty = (
    <Empty icon={Bell} title="All quiet">
      If Albert finds an exposed credential, or something goes wrong, it says so here.
    </Empty>
  );
  return (
    <Page title="Alerts" lead="Things that you should know.">
      <Loaded query={useRoute(routes.listAlerts, {})} empty={empty}>
        {(alerts) => (
          <Paged items={alerts} step={50}>
            {(alert) => <Card key={alert.id} alert={alert} />}
          </Paged>
        )}
      </Loaded>
    </Page>
  );
}

function Card({ alert }: { alert: Alert }) {
  const dismiss = useCall(routes.dismissAlert);
  return (
    <article className="card padded stack">
      <header className="row">
        <h2>{titles[alert.kind] ?? alert.kind}</h2>
        <small>{when(alert.time)}</small>
        <button
          type="button"
          className="small end"
          disabled={dismiss.isPending}
          onClick={() => dismiss.mutate({ id: alert.id })}
        >
          Dismiss
        </button>
      </header>
      <p className="wrap">{spell(alert.text, "text")}</p>
      {alert.kind === "credential" && (
        <small>Once dismissed, this finding stops no more turns. It is still redacted.</small>
      )}
      <ConversationLink id={alert.conversation} />
      <Problem error={dismiss.error} />
    </article>
  );
}
