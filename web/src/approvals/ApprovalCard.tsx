import { Hand, Send } from "lucide-react";
import { useState } from "react";
import { call } from "../api/client";
import { useAction } from "../api/queries";
import { type Approval, routes } from "../api/schema";
import { focusMessage } from "../chat/focus";
import { openWithRule } from "../constitution/draft";
import { AdminProblem } from "../login/AdminProblem";
import { Diff } from "../ui/Diff";
import { Members } from "../ui/Facts";
import { when } from "../ui/format";
import { Notice, Sentence } from "../ui/Notice";
import { useSeen } from "../ui/seen";
import { Exact, spell } from "../ui/Visible";
import { ArgumentEditor, type Edits, withEdits } from "./ArgumentEditor";
import { Effects } from "./Effects";
import { LongCardBar } from "./LongCardBar";

export function ApprovalCard({ card, place }: { card: Approval; place: number }) {
  const [grant, setGrant] = useState(false);
  const [edits, setEdits] = useState<Edits>();
  const answer = useAction(async (choice: "deny" | "approve" | "always") => {
    const approve = choice !== "deny";
    const edited = approve && edits ? withEdits(card.arguments, edits) : undefined;
    await call(routes.answerApproval, { id: card.id, approve, grant: approve && grant, arguments: edited });
    focusMessage();
    if (choice === "always" && card.always) await openWithRule(card.always);
  });
  const unready = !useSeen(place) || answer.isPending;
  const yes = card.kind === "share" ? "Share" : "Approve once";
  return (
    <section className="card approval" aria-label="Approval">
      <header>
        {card.kind === "outbox" ? <Send /> : <Hand />}
        <div>
          <h2 role="status">
            <Question card={card} />
          </h2>
          <p>
            <Sentence text={card.reason} />
          </p>
        </div>
      </header>
      <LongCardBar card={card} disabled={answer.isPending} deny={() => answer.mutate("deny")} />
      <div className="stack">
        {card.flags?.map((flag) => (
          <Notice key={flag} tone="bad">
            <Sentence text={flag} />
          </Notice>
        ))}
        <Effects card={card} />
        <div className="row">
          <h3 className="eyebrow grow">Exact arguments</h3>
          {card.kind === "outbox" && (
            <button type="button" className="small" onClick={() => setEdits(edits ? undefined : {})}>
              {edits ? "Drop my edits" : "Edit"}
            </button>
          )}
        </div>
        {edits ? (
          <ArgumentEditor value={card.arguments} edits={edits} onChange={setEdits} />
        ) : (
          <Members value={card.arguments} />
        )}
        {card.diff && <Diff text={card.diff} />}
        {(card.folder || card.grantable) && (
          <label className="check">
            <input type="checkbox" checked={grant} onChange={(event) => setGrant(event.target.checked)} />
            <span>
              For an hour, also let this conversation {card.folder ? "read" : `use ${spell(card.tool)} with`}{" "}
              <Exact text={card.folder || (card.destinations ?? []).join(", ")} />
            </span>
          </label>
        )}
        <AdminProblem error={answer.error} />
      </div>
      <footer>
        <small>
          Rule “{spell(card.rule)}” · Tier {card.tier} · expires {when(card.expires)}
        </small>
        <button type="button" disabled={answer.isPending} onClick={() => answer.mutate("deny")}>
          Deny
        </button>
        {card.always && (
          <button
            type="button"
            title="Approve, and draft a rule for you to save"
            disabled={unready}
            onClick={() => answer.mutate("always")}
          >
            Always…
          </button>
        )}
        <button type="button" className="primary" disabled={unready} onClick={() => answer.mutate("approve")}>
          {grant ? "Approve and grant" : yes}
        </button>
      </footer>
    </section>
  );
}

function Question({ card }: { card: Approval }) {
  if (card.kind === "share") return "Share answers from untrusted sites with the agent?";
  const review = card.kind === "outbox" ? "Outbox" : "Review";
  return (
    <>
      {card.items ? `${review}, ${card.item} of ${card.items}. ` : ""}May Albert use <Exact text={card.tool} />?
    </>
  );
}
