import type { ReactNode } from "react";
import { Exact } from "./Visible";

export function Fact({ name, children }: { name: ReactNode; children: ReactNode }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

export const written = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));

/** Every member of a JSON object, whole. Text is shown as it would be written, without escapes. */
export function Members({ value }: { value: unknown }) {
  const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
  const members = isObject ? Object.entries(value) : [["value", value] as const];
  if (members.length === 0) return null;
  return (
    <dl className="facts members">
      {members.map(([name, member]) => (
        <Fact key={name} name={<Exact text={name} />}>
          <Exact text={written(member) || '""'} as="text" />
        </Fact>
      ))}
    </dl>
  );
}
