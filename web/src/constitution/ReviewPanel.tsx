import type { Review } from "../api/schema";
import { Badge } from "../ui/Badge";
import { Diff } from "../ui/Diff";
import { useShortPath } from "../ui/Files";
import { Fold } from "../ui/Fold";
import { count, plural } from "../ui/format";
import { Notice, Sentence } from "../ui/Notice";
import { Paged } from "../ui/Paged";
import { Exact, spell } from "../ui/Visible";

type Props = { review: Review; goTo: (line: number) => void };

/** What saving the draft would do. */
export function ReviewPanel({ stale, ...props }: Props & { stale: boolean }) {
  const { warnings, diff } = props.review;
  const changes = diff && <Diff text={diff} />;
  return (
    <>
      {warnings?.map((warning) => (
        <Notice key={warning} tone="warn">
          <Sentence text={warning} />
        </Notice>
      ))}
      <Verdicts {...props} calm={!stale && !warnings} />
      {changes && (stale ? changes : <Fold summary="What saving changes">{changes}</Fold>)}
    </>
  );
}

function Verdicts({ review, goTo, calm }: Props & { calm: boolean }) {
  const { problem, line, replayed, changed } = review;
  const short = useShortPath();
  if (problem) {
    return (
      <Notice tone="bad" role="alert">
        <p>
          <Sentence text={problem} />
        </p>
        {line && (
          <button type="button" className="small" onClick={() => goTo(line)}>
            Go to line {line}
          </button>
        )}
      </Notice>
    );
  }
  if (changed.length === 0) {
    return (
      <Notice tone={calm ? "good" : "plain"} role="status">
        The rules are valid.{" "}
        {replayed > 0
          ? `No verdict changes in the last ${plural(replayed, "call")}.`
          : "There are no recent calls to try them on."}
      </Notice>
    );
  }
  return (
    <>
      <Notice tone="warn" role="status">
        The rules are valid. {count(changed.length)} of the last {plural(replayed, "call")} would be decided
        differently.
      </Notice>
      <div className="card rows">
        <Paged items={changed} step={20}>
          {({ tool, summary, before, after, rule }, at) => (
            <div key={at}>
              <div className="row">
                <strong className="grow">{spell(tool)}</strong>
                <Badge word={before} /> → <Badge word={after} />
              </div>
              <Exact text={short(summary)} />
              <p>
                <small>Rule “{spell(rule)}”</small>
              </p>
            </div>
          )}
        </Paged>
      </div>
    </>
  );
}
