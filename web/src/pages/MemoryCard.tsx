import { type SyntheticEvent, useState } from "react";
import { call } from "../api/client";
import { useAction, useCall } from "../api/queries";
import { type Memory, type Ref, type Route, routes } from "../api/schema";
import { AdminProblem } from "../login/AdminProblem";
import { Link } from "../shell/router";
import { AskFirst } from "../ui/AskFirst";
import { Badge } from "../ui/Badge";
import { Fold } from "../ui/Fold";
import { plural, when } from "../ui/format";
import { Exact, spell } from "../ui/Visible";

export function MemoryCard({ entry }: { entry: Memory }) {
  const [editing, setEditing] = useState(false);
  const about = [entry.source, when(entry.created), entry.expires && `expires ${when(entry.expires)}`];
  return (
    <article className="card padded stack">
      {editing ? <Edit entry={entry} close={() => setEditing(false)} /> : <Exact text={entry.text} as="text" />}
      <div className="row">
        <Badge word={`${entry.trust} trust`} />
        {entry.kind !== "fact" && <Badge word={entry.kind} />}
        {entry.labels.includes("untrusted") && <Badge word="untrusted" title="Someone else could have written it." />}
        <small className="grow wrap">{spell(about.filter(Boolean).join(" · "))}</small>
        {entry.conversation && <Link to={`/chat/${entry.conversation}`}>Open the conversation</Link>}
      </div>
      {entry.earlier && (
        <Fold summary={plural(entry.earlier.length, "earlier version")}>
          <Exact
            as="text"
            text={entry.earlier.map((old) => `Until ${when(old.replaced)}, ${old.trust} trust: ${old.text}`).join("\n")}
          />
        </Fold>
      )}
      {entry.kind !== "conversation" && !editing && <Actions entry={entry} edit={() => setEditing(true)} />}
    </article>
  );
}

function Actions({ entry, edit }: { entry: Memory; edit: () => void }) {
  const act = useAction((route: Route<Ref, unknown>) => call(route, { id: entry.id }));
  const button = (label: string, press: () => void) => (
    <button type="button" className="small" disabled={act.isPending} onClick={press}>
      {label}
    </button>
  );
  return (
    <>
      <div className="row">
        {button("Edit", edit)}
        {entry.trust === "low" && button("Promote", () => act.mutate(routes.promoteMemory))}
        {entry.earlier && button("Undo", () => act.mutate(routes.undoMemory))}
        <AskFirst
          label="Forget"
          sure="Forget for good"
          className="small"
          disabled={act.isPending}
          onClick={() => act.mutate(routes.forgetMemory)}
        />
      </div>
      <AdminProblem error={act.error} />
    </>
  );
}

function Edit({ entry, close }: { entry: Memory; close: () => void }) {
  const [text, setText] = useState(entry.text);
  const save = useCall(routes.editMemory);
  function submit(event: SyntheticEvent) {
    event.preventDefault();
    save.mutate({ id: entry.id, text }, { onSuccess: close });
  }
  return (
    <form className="stack" onSubmit={submit}>
      <textarea aria-label="Text" rows={3} required value={text} onChange={(e) => setText(e.target.value)} />
      <AdminProblem error={save.error} />
      <div className="row">
        <button type="submit" className="small primary" disabled={save.isPending}>
          Save
        </button>
        <button type="button" className="small" onClick={close}>
          Cancel
        </button>
      </div>
    </form>
  );
}
