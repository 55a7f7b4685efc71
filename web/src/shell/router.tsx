import { type ComponentProps, type MouseEvent, useSyncExternalStore } from "react";

export function navigate(path: string, how: "push" | "replace" = "push") {
  history[`${how}State`](null, "", path);
  dispatchEvent(new Event("popstate"));
}

function subscribe(changed: () => void) {
  addEventListener("popstate", changed);
  return () => removeEventListener("popstate", changed);
}

/** The address is /page/id. It chooses what is shown, and never changes anything. */
export function usePath() {
  const [, page, id] = useSyncExternalStore(subscribe, () => location.pathname).split("/");
  return { page: page || "chat", id: id ?? "" };
}

export function Link({ to, ...props }: { to: string } & ComponentProps<"a">) {
  function follow(event: MouseEvent) {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(to);
  }
  return <a {...props} href={to} onClick={follow} />;
}
