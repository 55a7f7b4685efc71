import { memo } from "react";
import { useRoute } from "../api/queries";
import { type AuditEntry, routes } from "../api/schema";
import { ConversationLink } from "../chat/Conversations";
import { Badge } from "../ui/Badge";
import { Members } from "../ui/Facts";
import { Fold } from "../ui/Fold";
import { when } from "../ui/format";
import { Loaded } from "../ui/Page";
import { spell } from "../ui/Visible";

export const EntryRow = memo(({ entry }: { entry: AuditEntry }) => {
  const summary = (
    <>
      <small className="time">{when(entry.time)}</small>
      <span className="kind">{spell(entry.kind)}</span>
      <span className="clip">
        {entry.tool && <span className="tool">{spell(entry.tool)} </span>}
        {spell(entry.summary ?? "")}
      </span>
      {/* A command is allowed to start in the sandbox; what it changed is decided afterwards. */}
      <Badge word={entry.outcome === "running" && entry.verdict === "allow" ? undefined : entry.verdict} />
      <Badge word={entry.outcome === "running" ? "started" : entry.outcome} />
    </>
  );
  return (
    <Fold className="audit-entry" summary={summary}>
      <Detail id={entry.id} />
    </Fold>
  );
});

function Detail({ id }: { id: string }) {
  return (
    <Loaded query={useRoute(routes.showAudit, { id })}>
      {({ detail, ...entry }) => (
        <>
          <ConversationLink id={entry.conversation} />
          <Members value={entry} />
          {detail != null && <Members value={detail} />}
        </>
      )}
    </Loaded>
  );
}
