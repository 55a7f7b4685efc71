import { History, Undo2 } from "lucide-react";
import { useCall, useRoute, useStatus } from "../api/queries";
import { type Change, routes } from "../api/schema";
import { ConversationLink } from "../chat/Conversations";
import { Badge } from "../ui/Badge";
import { DiffOf } from "../ui/Diff";
import { Files } from "../ui/Files";
import { Fold } from "../ui/Fold";
import { plural, when } from "../ui/format";
import { Problem } from "../ui/Notice";
import { Empty, Loaded, Page } from "../ui/Page";
import { Paged } from "../ui/Paged";

export function ChangesPage() {
  const empty = (
    <Empty icon={History} title="No file has been changed">
      Each turn that changes your files will be listed here, ready to undo.
    </Empty>
  );
  return (
    <Page title="Changes" lead="What Albert did to your files, newest first. Undo never overwrites a later edit.">
      <Loaded query={useRoute(routes.listChanges, {})} empty={empty}>
        {(changes) => (
          <div className="timeline">
            <Paged items={changes} step={50}>
              {(change) => <Entry key={change.id} change={change} />}
            </Paged>
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function Entry({ change }: { change: Change }) {
  return (
    <article className="card padded stack" data-undone={change.undone}>
      <header className="row">
        <h2>{plural(change.changed, "file")}</h2>
        <small>{when(change.time)}</small>
        <UndoButton change={change} />
      </header>
      <ConversationLink id={change.conversation} />
      <Files files={change.files} groups={change.groups} changed={change.changed} />
      <Fold summary="Diff">
        <DiffOf route={routes.showChange} id={change.id} />
      </Fold>
    </article>
  );
}

export function UndoButton({ change }: { change: Change }) {
  const undo = useCall(routes.undo);
  if (change.undone)
    return (
      <span className="end">
        <Badge word="undone" />
      </span>
    );
  return (
    <>
      <button
        type="button"
        className="small end"
        disabled={undo.isPending}
        onClick={() => undo.mutate({ id: change.id })}
      >
        <Undo2 /> {undo.isPending ? <Undoing /> : "Undo"}
      </button>
      <Problem error={undo.error} />
    </>
  );
}

function Undoing() {
  const percent = useStatus().data?.landing;
  return percent ? `Undoing, ${percent}%` : "Undoing";
}
