import type { ReactNode } from "react";
import { AdminProblem } from "../login/AdminProblem";

interface Props {
  /** What `submit` starts. */
  action: { error: Error | null; isPending: boolean };
  submit: () => void;
  label: string;
  /** Stands next to the button. */
  beside?: ReactNode;
  children: ReactNode;
}

/** A card of fields that ends in its problem, if it has one, and its button. */
export function Form({ action, submit, label, beside, children }: Props) {
  return (
    <form
      className="card padded stack"
      autoComplete="off"
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
    >
      {children}
      <AdminProblem error={action.error} />
      <div className="row">
        <button type="submit" className="primary" disabled={action.isPending}>
          {label}
        </button>
        {beside}
      </div>
    </form>
  );
}
