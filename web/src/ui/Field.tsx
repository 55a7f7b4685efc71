import { type ReactElement, useId } from "react";

type Control = { id: string; "aria-describedby": string };

export function Field({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: string;
  children: (control: Control) => ReactElement;
}) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": `${id}-hint` })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}
