import { written } from "../ui/Facts";
import { Field } from "../ui/Field";
import { spell } from "../ui/Visible";

/** What the owner typed over each argument: text as it is, anything else as JSON. */
export type Edits = Record<string, string>;

export function ArgumentEditor({
  value,
  edits,
  onChange,
}: {
  value: unknown;
  edits: Edits;
  onChange: (edits: Edits) => void;
}) {
  return Object.entries(value as object).map(([name, member]) => (
    <Field key={name} label={spell(name)}>
      {(control) => (
        <textarea
          {...control}
          className="mono"
          value={Object.hasOwn(edits, name) ? edits[name] : written(member)}
          onChange={(event) => onChange({ ...edits, [name]: event.target.value })}
        />
      )}
    </Field>
  ));
}

export function withEdits(value: unknown, edits: Edits) {
  const original = value as Record<string, unknown>;
  const edited = Object.entries(edits).map(([name, text]) => {
    try {
      return [name, typeof original[name] === "string" ? text : JSON.parse(text)];
    } catch {
      throw new Error(`“${name}” is no longer valid JSON. Check its quotes, commas and brackets.`);
    }
  });
  return { ...original, ...Object.fromEntries(edited) };
}
