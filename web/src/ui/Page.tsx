import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Problem } from "./Notice";

export function Page({
  title,
  lead,
  wide,
  children,
}: {
  title: string;
  lead?: string;
  wide?: boolean;
  children: ReactNode;
}) {
  return (
    <div className="scroller">
      <div className={wide ? "page wide" : "page"}>
        <header>
          <h1>{title}</h1>
          {lead && <p className="muted">{lead}</p>}
        </header>
        {children}
      </div>
    </div>
  );
}

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children: ReactNode }) {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      <p className="muted">{children}</p>
    </div>
  );
}

interface LoadedProps<T> {
  query: { data?: T; error: Error | null; refetch: () => unknown };
  /** Shown in place of a list with nothing in it. */
  empty?: ReactNode;
  children: (data: T) => ReactNode;
}

/** Shows an answer once it has come, or why it has not. */
export function Loaded<T>({ query: { data, error, refetch }, empty, children }: LoadedProps<T>) {
  if (data !== undefined) return empty && Array.isArray(data) && data.length === 0 ? empty : children(data);
  if (!error)
    return (
      <p className="loading" role="status">
        Loading…
      </p>
    );
  return (
    <div className="stack">
      <Problem error={error} />
      <div className="row">
        <button type="button" onClick={() => refetch()}>
          Try again
        </button>
      </div>
    </div>
  );
}
