import { hasLapsed } from "../api/session";
import { Notice, Problem } from "../ui/Notice";
import { IssuerButton } from "./IssuerButton";

export function Login({ error }: { error: Error | null }) {
  return (
    <main className="login">
      <img src="/icon.svg" alt="" width={52} height={52} />
      <h1>Log in to Albert</h1>
      <Problem error={error} />
      {!error && hasLapsed() && (
        <Notice role="status">
          Your login has ended: Albert was started again, or the login ran out or was logged out. Your drafts are kept
          in this tab.
        </Notice>
      )}
      <p className="muted">Run this in a terminal. It opens a link that logs this browser in, once.</p>
      <pre className="command">albert open</pre>
      <IssuerButton />
    </main>
  );
}
