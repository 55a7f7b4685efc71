import { useAction, useRoute } from "../api/queries";
import { routes } from "../api/schema";
import { Problem } from "../ui/Notice";
import { leaveForIssuer } from "./arrive";

/** Logs in through OpenID Connect, if that is configured. */
export function IssuerButton() {
  const issuer = useRoute(routes.getLoginOptions, {}).data?.issuer;
  const leave = useAction(leaveForIssuer);
  if (!issuer) return null;
  return (
    <>
      <button type="button" className="primary" disabled={leave.isPending} onClick={() => leave.mutate()}>
        Log in with {issuer}
      </button>
      <Problem error={leave.error} />
    </>
  );
}
