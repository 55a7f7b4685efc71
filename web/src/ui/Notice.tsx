import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { reword } from "./reword";
import { spell } from "./Visible";

export type Tone = "plain" | "good" | "warn" | "bad";

const icons = { plain: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

export function Notice({
  tone = "plain",
  role,
  children,
}: {
  tone?: Tone;
  role?: "alert" | "status";
  children: ReactNode;
}) {
  const Icon = icons[tone];
  return (
    <div className={`notice ${tone}`} role={role}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}

export function Problem({ error }: { error: Error | null | undefined }) {
  return error ? (
    <Notice tone="bad" role="alert">
      <Sentence text={error.message} />
    </Notice>
  ) : null;
}

/** One of Albert's own messages, with its `commands` set as code. One that can quote a model is kept to a line. */
export function Sentence({ text, as = "text" }: { text: string; as?: "line" | "text" }) {
  const parts = spell(reword(text), as)
    .replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase())
    .split(/`([^`\n]+)`/);
  return <span className="wrap">{parts.map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</span>;
}
