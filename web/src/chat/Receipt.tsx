import { ReceiptText } from "lucide-react";
import { useRoute } from "../api/queries";
import { type Call, routes, type Turn } from "../api/schema";
import { UndoButton } from "../pages/ChangesPage";
import { Link } from "../shell/router";
import { Badge } from "../ui/Badge";
import { DiffOf } from "../ui/Diff";
import { Members } from "../ui/Facts";
import { Files, useShortPath } from "../ui/Files";
import { Fold } from "../ui/Fold";
import { plural } from "../ui/format";
import { Sentence } from "../ui/Notice";
import { Paged } from "../ui/Paged";
import { Exact, spell } from "../ui/Visible";

const mayHappen: Call["outcome"][] = ["done", "proposed", "running", "waiting", "held", "unknown"];

/** What really ran. It stands outside the margin of the models' text, where no reply can draw. */
export function Receipt({ turn }: { turn: Turn }) {
  if (turn.calls.length === 0) return null;
  const unknown = turn.calls.filter(({ outcome }) => outcome === "unknown").length;
  const proposed = turn.calls.filter(({ outcome }) => outcome === "proposed").length;
  const undone = turn.calls.filter(({ outcome }) => !mayHappen.includes(outcome)).length;
  return (
    <section className="card receipt" aria-label="Receipt">
      <header>
        <ReceiptText /> <strong>Receipt</strong>
        <small>
          {plural(turn.calls.length, "call")}
          {undone > 0 && `, ${undone} not done`}
          {proposed > 0 && `, ${proposed} left to you`}
          {unknown > 0 && `, ${unknown} with an unknown outcome`}
        </small>
        <small className="end">written by code, not by a model</small>
      </header>
      <Paged items={turn.calls} step={200}>
        {(call) => <Line key={call.id} call={call} />}
      </Paged>
      {turn.state !== "running" && turn.calls.some(({ changed }) => changed) && <Changed id={turn.id} />}
    </section>
  );
}

function Line({ call }: { call: Call }) {
  const short = useShortPath();
  const summary = (
    <>
      <span className="tool">{spell(call.tool)}</span>
      <span className="clip">
        <Exact text={short(call.summary)} />
      </span>
      {call.late && <Badge word="late" title="A call of an earlier turn, which ended after that turn did" />}
      {call.approved && <Badge word="you approved" />}
      <Badge word={call.outcome} />
    </>
  );
  // A failure's reason is the tool's own output, which a model may have chosen.
  const quoted = call.outcome === "failed" && call.reason;
  // The note on a proposal is for the agent, and goes out of date.
  const notes = (call.notes ?? []).filter((note) => !call.proposal || !note.includes(call.proposal));
  const remarks = [!quoted && call.reason, call.remedy, ...notes].filter((text) => typeof text === "string");
  return (
    <div className="line">
      <Fold summary={summary}>
        <Members value={call.arguments} />
        {call.files && <Files files={call.files} groups={call.groups} changed={call.changed ?? 0} />}
        <small>
          Tier {call.tier}
          {call.verdict && ` · ${call.verdict}`}
          {call.rule && ` · rule “${spell(call.rule)}”`}
        </small>
      </Fold>
      {quoted && (
        <small className="remark">
          The call ended with: <Exact text={quoted} />
        </small>
      )}
      {remarks.map((remark) => (
        <small key={remark} className="remark">
          <Sentence text={remark} as="line" />
        </small>
      ))}
      {call.proposal && <ProposalFate id={call.proposal} />}
    </div>
  );
}

function ProposalFate({ id }: { id: string }) {
  const proposals = useRoute(routes.listProposals, {});
  const changes = useRoute(routes.listChanges, {});
  const waiting = proposals.data?.find((proposal) => proposal.id === id);
  const applied = changes.data?.find((change) => change.id === id);
  if (waiting) {
    return (
      <small className="remark">
        It waits for you, because {spell(waiting.why)}. <Link to="/proposals">Review the proposal</Link>
      </small>
    );
  }
  if (applied)
    return <small className="remark">You applied the proposal{applied.undone && ", and then undid it"}.</small>;
  const known = [proposals, changes].every((list) => list.isSuccess && !list.isFetching);
  return known && <small className="remark">The proposal was discarded, or is too old to be kept.</small>;
}

function Changed({ id }: { id: string }) {
  const change = useRoute(routes.listChanges, {}).data?.find((change) => change.id === id);
  if (!change) return null;
  return (
    <footer>
      <Fold summary={`${plural(change.changed, "file")} changed`}>
        <DiffOf route={routes.showChange} id={id} />
      </Fold>
      <UndoButton change={change} />
    </footer>
  );
}
