import { LogOut } from "lucide-react";
import { call } from "../api/client";
import { cache, useAction } from "../api/queries";
import { routes, type Status } from "../api/schema";
import { setSessionToken } from "../api/session";
import { sections } from "../pages";
import { Problem } from "../ui/Notice";
import { Link } from "./router";
import { ThemeButton } from "./ThemeButton";

async function logOut() {
  await call(routes.logout, {});
  setSessionToken(null);
  sessionStorage.clear();
  cache.clear();
}

export function Sidebar({ status, open, current }: { status?: Status; open: boolean; current: string }) {
  const leave = useAction(logOut);
  return (
    <nav className="sidebar" aria-label="Pages" data-open={open}>
      <span className="brand">
        <img src="/icon.svg" alt="" /> Albert
      </span>
      {Object.entries(sections).map(([heading, entries]) => (
        <section key={heading}>
          {heading && <h2 className="eyebrow">{heading}</h2>}
          {entries.map((entry) => {
            const waiting = (status && entry.waiting?.(status)) || 0;
            return (
              <Link key={entry.path} to={`/${entry.path}`} aria-current={entry.path === current ? "page" : undefined}>
                <entry.icon /> {entry.title} {waiting > 0 && <span className="count">{waiting}</span>}
              </Link>
            );
          })}
        </section>
      ))}
      <footer>
        <Problem error={leave.error} />
        <ThemeButton />
        <button type="button" className="quiet" onClick={() => leave.mutate()}>
          <LogOut /> Log out
        </button>
      </footer>
    </nav>
  );
}
