import { BookOpen, Eye, Paperclip } from "lucide-react";
import { memo, type ReactNode } from "react";
import { useRoute, useStatus } from "../api/queries";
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
        {turn.attachments?.map((name, at) => (
          <span key={at} className="chip">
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
  const away = useStatus().isError;
  if (away) return <small role="status">Waiting for Albert to come back</small>;
  if (!cards?.length)
    return (
      <small className="working" role="status">
        Working
      </small>
    );
  return cards.map((card, place) => <ApprovalCard key={card.id} card={card} place={place} />);
}

/** Counts as the Usage page does. A provider gives its counts last, so a reply that was cut off has none. */
function spent({ input, cached, output }: Turn["tokens"]) {
  if (input + cached + output === 0) return "tokens not reported";
  return `${count(input)} tokens in, ${cached > 0 ? `${count(cached)} cached, ` : ""}${count(output)} out`;
}

function Totals({ turn: { started, calls, tokens, reply } }: { turn: Turn }) {
  return (
    <footer className="row">
      <small>
        {when(started)}
        {calls.length === 0 && " · no tool was used"} · {spent(tokens)}
      </small>
      {reply && <CopyButton label="Copy the reply" text={() => spell(reply, "prose")} />}
    </footer>
  );
}
