import type { RefObject } from "react";

interface Props {
  text: string;
  /** The line at fault, from 1. */
  fault?: number;
  readOnly: boolean;
  box: RefObject<HTMLTextAreaElement | null>;
  onChange: (text: string) => void;
}

/** A plain text box over a coloured copy of its text, so that undo, search and screen readers all work. */
export function Editor({ text, fault, readOnly, box, onChange }: Props) {
  return (
    <div className="editor card">
      <div aria-hidden>
        {classify(text).map(({ line, kind, number }) => (
          <div key={number} data-number={number} className={number === fault ? `${kind} fault` : kind}>
            {line}
          </div>
        ))}
      </div>
      <textarea
        ref={box}
        aria-label="Constitution"
        aria-invalid={fault !== undefined}
        spellCheck={false}
        readOnly={readOnly}
        value={text}
        onChange={(event) => onChange(event.target.value)}
      />
    </div>
  );
}

function classify(text: string) {
  let fenced = false;
  return text.split("\n").map((line, at) => {
    const fence = /^ {0,3}(```|~~~)/.test(line);
    if (fence) fenced = !fenced;
    const hash = line.trimStart().startsWith("#");
    const inside = fence || hash ? "rule comment" : "rule";
    const outside = hash ? "heading" : "";
    return { line, number: at + 1, kind: fenced || fence ? inside : outside };
  });
}

export function selectLine(box: HTMLTextAreaElement, number: number) {
  const lines = box.value.split("\n").slice(0, number);
  const end = lines.join("\n").length;
  box.focus({ preventScroll: true });
  box.setSelectionRange(end - (lines.at(-1)?.length ?? 0), end);
  box.previousElementSibling?.children[number - 1]?.scrollIntoView({ block: "center" });
}
