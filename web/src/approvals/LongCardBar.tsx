import { useMemo } from "react";
import type { Approval } from "../api/schema";
import { count, plural } from "../ui/format";
import { readDiff } from "../ui/unified";

const longFrom = 40;
const charactersPerLine = 80;

function measure({ diff = "", ...rest }: Approval) {
  const kinds = readDiff(diff).map(({ kind }) => kind);
  const text = JSON.stringify(rest);
  const [added = 0, removed = 0] = ["added", "removed"].map((wanted) => kinds.filter((kind) => kind === wanted).length);
  const lines = kinds.length + text.split(/\\n|","/).length / 2 + text.length / charactersPerLine;
  return { long: lines > longFrom, added, removed };
}

/** Keeps a no in view on a long card. The yes stays at the end, behind all that it covers. */
export function LongCardBar({ card, disabled, deny }: { card: Approval; disabled: boolean; deny: () => void }) {
  const { long, added, removed } = useMemo(() => measure(card), [card]);
  if (!long) return null;
  return (
    <div className="row long">
      <small className="grow">
        {added + removed > 0 && `${plural(removed, "line")} removed, ${count(added)} added. `}To approve, read to the
        end.
      </small>
      <button type="button" className="small" disabled={disabled} onClick={deny}>
        Deny now
      </button>
    </div>
  );
}
