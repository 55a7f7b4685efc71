import { BookOpen, Eye, Paperclip } from "lucide-react";
import { memo, type ReactNode } from "react";
import { useRoute } from "../api/queries";
import { routes, type Turn } from "../api/schema";
import { ApprovalCard } from "../approvals/ApprovalCard";
import { CopyButton } from "../ui/CopyButton";
import { count, when } from "../ui/format";
import { Markdown } from "../ui/Markdown";
import { Notice, Problem, Sentence } from "../ui/Notice";
import { spell } from "../ui/Visible";
import { useLiveTurn } from "./live";
import { usePaced } from "./paced";
import { Receipt } from "./Receipt";

export const TurnView = memo(({ stored }: { stored: Turn }) => {
  const { turn, error } = useLiveTurn(stored);
  const lagging = usePaced(turn.reply);
  const reply = turn.state === "running" ? lagging : turn.reply;
  return (
    <article className="turn" aria-busy={turn.state === "running"}>
      <div className="owner">
        <p className="wrap">{spell(turn.text, "prose")}</p>
        {[...new Set(turn.attachments)].map((name) => (
          <span key={name} className="chip">
            <Paperclip /> {spell(name)}
          </span>
        ))}
      </div>
      {reply && <Voice name="Albert" mark={<img src="/icon.svg" alt="" />} text={reply} />}
      {turn.calls.map(
        ({ id, answer }) =>
          answer && (
            <Voice
              key={id}
              name="The reader, a model with no tools, on an untrusted page"
              mark={<BookOpen />}
              text={answer}
            />
          ),
      )}
      {turn.report && <Voice name="The reporter, a second model" mark={<Eye />} text={turn.report} />}
      <Receipt turn={turn} />
      {turn.notices?.map((notice) => (
        <Notice key={notice}>
          <Sentence text={notice} as="line" />
        </Notice>
      ))}
      {turn.error && (
        <Notice tone={turn.state === "failed" ? "bad" : "warn"} role="status">
          <Sentence text={turn.error} as="line" />
        </Notice>
      )}
      <Problem error={error} />
      {turn.state === "running" ? <Progress turn={turn} /> : <Totals turn={turn} />}
    </article>
  );
});

function Voice({ name, mark, text }: { name: string; mark: ReactNode; text: string }) {
  return (
    <section className="voice" aria-label={name}>
      <div className="mark" aria-hidden>
        {mark}
      </div>
      <div>
        <small>{name}</small>
        <Markdown text={text} />
      </div>
    </section>
  );
}

function Progress({ turn }: { turn: Turn }) {
  const cards = useRoute(routes.listApprovals, {}).data?.filter((card) => card.turn === turn.id);
  if (!cards?.length)
    return (
      <small className="working" role="status">
        Working
      </small>
    );
  return cards.map((card, place) => <ApprovalCard key={card.id} card={card} place={place} />);
}

function Totals({ turn: { started, calls, tokens, reply } }: { turn: Turn }) {
  return (
    <footer className="row">
      <small>
        {when(started)}
        {calls.length === 0 && " · no tool was used"} · {count(tokens.input + tokens.cached)} tokens in
        {tokens.cached > 0 && ` (${count(tokens.cached)} cached)`}, {count(tokens.output)} out
      </small>
      {reply && <CopyButton label="Copy the reply" text={() => spell(reply, "prose")} />}
    </footer>
  );
}
