import { useSyncExternalStore } from "react";

// localStorage belongs to one host and port, unlike a cookie, and lets a login in a new tab reach the old ones.
const key = "albert.session";

export function sessionToken(): string | null {
  return localStorage.getItem(key);
}

export function setSessionToken(token: string | null) {
  if (token) lapsed = false;
  if (token) localStorage.setItem(key, token);
  else localStorage.removeItem(key);
  dispatchEvent(new Event("storage"));
}

let lapsed = false;

/** Forgets a token that Albert no longer takes. */
export function dropLapsedToken() {
  lapsed = true;
  setSessionToken(null);
}

export const hasLapsed = () => lapsed;

function subscribe(changed: () => void) {
  addEventListener("storage", changed);
  return () => removeEventListener("storage", changed);
}

export function useSessionToken() {
  return useSyncExternalStore(subscribe, sessionToken);
}
