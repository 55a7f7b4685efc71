import type { ReactNode } from "react";
import { useAction } from "../api/queries";
import { AdminProblem } from "../login/AdminProblem";
import { Notice, Sentence } from "./Notice";
import { useSeen } from "./seen";

interface Props {
  title: string;
  warnings: string[] | undefined;
  save: () => Promise<unknown>;
  close: () => void;
  children: ReactNode;
}

/** Shows other people's code before the owner accepts it. */
export function Review({ title, warnings = [], save, close, children }: Props) {
  const accept = useAction(() => save().then(close));
  const seen = useSeen(0);
  return (
    <section className="card" aria-label={title}>
      <div className="padded stack">
        <h2>{title}</h2>
        {children}
        {warnings.map((warning) => (
          <Notice key={warning} tone="warn">
            <Sentence text={warning} />
          </Notice>
        ))}
        <AdminProblem error={accept.error} />
      </div>
      <footer>
        <button type="button" disabled={accept.isPending} onClick={close}>
          Cancel
        </button>
        <button type="button" className="primary" disabled={accept.isPending || !seen} onClick={() => accept.mutate()}>
          Accept and restart
        </button>
      </footer>
    </section>
  );
}
