import { call } from "../api/client";
import { routes } from "../api/schema";
import { setSessionToken } from "../api/session";
import { navigate } from "../shell/router";

const attemptKey = "albert.attempt";

/** Finishes the login that brought the browser here, if one did. Its code leaves the address first. */
export function arrive(): Promise<void> | undefined {
  if (location.pathname === "/login/callback") return returnFromIssuer(new URLSearchParams(location.search));
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (!code) return;
  navigate(location.pathname, "replace");
  return call(routes.redeemLink, { code }).then(({ token }) => setSessionToken(token));
}

export async function leaveForIssuer() {
  const { url, ticket } = await call(routes.beginOIDC, {});
  sessionStorage.setItem(attemptKey, JSON.stringify({ ticket, from: location.pathname }));
  location.assign(url);
}

async function returnFromIssuer(answer: URLSearchParams) {
  const { ticket = "", from = "/" } = JSON.parse(sessionStorage.getItem(attemptKey) ?? "{}");
  sessionStorage.removeItem(attemptKey);
  navigate(from, "replace");
  const code = answer.get("code");
  if (!code) throw new Error("The issuer did not log you in. Try again, or run `albert open`.");
  const { token } = await call(routes.finishOIDC, { ticket, code, state: answer.get("state") ?? "" });
  setSessionToken(token);
}
