import { useEffect, useState } from "react";

const keyOf = (name: string) => `albert.draft.${name}`;

export const readDraft = <T>(name: string): T | null => JSON.parse(sessionStorage.getItem(keyOf(name)) ?? "null");

export function writeDraft(name: string, draft: unknown) {
  try {
    sessionStorage.setItem(keyOf(name), JSON.stringify(draft));
  } catch {
    sessionStorage.removeItem(keyOf(name)); // too large to keep, and an older copy would mislead
  }
}

/** State that lasts as long as the tab: through other pages, a reload and a login. Never use it for a secret. */
export function useDraft<T>(name: string, empty: T) {
  const [draft, setDraft] = useState<T>(() => readDraft<T>(name) ?? empty);
  useEffect(() => writeDraft(name, draft), [name, draft]);
  return [draft, setDraft] as const;
}
