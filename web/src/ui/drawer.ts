import { useEffect, useState } from "react";

/** A panel that covers a narrow screen. Escape closes it, and so does going anywhere. */
export function useDrawer() {
  const [open, setOpen] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    addEventListener("popstate", () => setOpen(false), listening);
    addEventListener("keydown", ({ key }) => key === "Escape" && setOpen(false), listening);
    return () => listening.abort();
  }, []);
  return { open, toggle: () => setOpen(!open) };
}
