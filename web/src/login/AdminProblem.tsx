import { ApiError } from "../api/client";
import { Notice, Problem } from "../ui/Notice";
import { IssuerButton } from "./IssuerButton";

/** The error of an action that changes what Albert may do, and so needs a fresh login. */
export function AdminProblem({ error }: { error: Error | null }) {
  if (!(error instanceof ApiError && error.status === 403)) return <Problem error={error} />;
  return (
    <Notice tone="warn" role="alert">
      <strong>Log in afresh to do this</strong>
      <p>
        It needs a login from the last five minutes. Run <code>albert open</code>, come back to this tab and try again.
        Your draft stays here.
      </p>
      <IssuerButton />
    </Notice>
  );
}
