import { type ReactNode, useState } from "react";
import { count } from "./format";

/** Draws the start of a long list, and the rest on request. */
export function Paged<T>({
  items,
  step,
  children,
}: {
  items: T[];
  step: number;
  children: (item: T, at: number) => ReactNode;
}) {
  const [shown, setShown] = useState(step);
  return (
    <>
      {items.slice(0, shown).map(children)}
      {items.length > shown && (
        <button type="button" className="more" onClick={() => setShown(shown * 4)}>
          Show more ({count(items.length - shown)} not shown)
        </button>
      )}
    </>
  );
}
