import type { Review } from "../api/schema";
import { Badge } from "../ui/Badge";
import { useShortPath } from "../ui/Files";
import { count, plural } from "../ui/format";
import { Notice, Sentence } from "../ui/Notice";
import { Paged } from "../ui/Paged";
import { Exact, spell } from "../ui/Visible";

/** What saving the draft would do. */
export function ReviewPanel({ review, goTo }: { review: Review; goTo: (line: number) => void }) {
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
      <Notice tone="good" role="status">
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
