import type { Tone } from "./Notice";
import { spell } from "./Visible";

const tones = new Map<string, Tone>([
  ...["allow", "done", "added", "run"].map((word) => [word, "good"] as const),
  ...["ask", "waiting", "held", "pending", "proposed", "unknown", "untrusted", "missed"].map(
    (word) => [word, "warn"] as const,
  ),
  ...["deny", "denied", "failed", "deleted", "halted"].map((word) => [word, "bad"] as const),
]);

const toneOf = (word: string) => tones.get(word) ?? "plain";

/** A verdict, an outcome or a label, in its colour. */
export function Badge({ word, title }: { word?: string; title?: string }) {
  return word ? (
    <span className={`badge ${toneOf(word)}`} title={title}>
      {spell(word)}
    </span>
  ) : null;
}

const meanings: Record<string, string> = {
  private: "This conversation has read your data.",
  untrusted: "This conversation has read text that someone else could have written.",
};

export function Labels({ labels }: { labels: string[] }) {
  return (
    <span className="row">
      {labels.map((label) => (
        <Badge key={label} word={label} title={meanings[label]} />
      ))}
    </span>
  );
}
