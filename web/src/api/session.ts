import { useSyncExternalStore } from "react";

// localStorage belongs to one host and port, unlike a cookie, and lets a login in a new tab reach the old ones.
const key = "albert.session";

export function sessionToken(): string | null {
  return localStorage.getItem(key);
}

export function setSessionToken(token: string | null) {
  if (token) localStorage.setItem(key, token);
  else localStorage.removeItem(key);
  dispatchEvent(new Event("storage"));
}

function subscribe(changed: () => void) {
  addEventListener("storage", changed);
  return () => removeEventListener("storage", changed);
}

export function useSessionToken() {
  return useSyncExternalStore(subscribe, sessionToken);
}
