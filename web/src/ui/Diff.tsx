import { useMemo } from "react";
import { useRoute } from "../api/queries";
import type { Ref, Route } from "../api/schema";
import { Loaded } from "./Page";
import { Paged } from "./Paged";
import { readDiff } from "./unified";
import { Exact } from "./Visible";

const signs: Record<string, string> = { added: "+", removed: "−" };

export function Diff({ text }: { text: string }) {
  const lines = useMemo(() => readDiff(text), [text]);
  if (!text) return <p className="muted">There is no text to compare.</p>;
  return (
    <div className="diff">
      <Paged items={lines} step={500}>
        {({ kind, text, number }, at) => (
          <div key={at} className={kind}>
            {number !== undefined && (
              <>
                <span className="number">{number}</span>
                <span className="sign">{signs[kind]}</span>
              </>
            )}
            <Exact text={text} as="text" />
          </div>
        )}
      </Paged>
    </div>
  );
}

export function DiffOf({ route, id }: { route: Route<Ref, { text: string }>; id: string }) {
  return <Loaded query={useRoute(route, { id })}>{({ text }) => <Diff text={text} />}</Loaded>;
}
