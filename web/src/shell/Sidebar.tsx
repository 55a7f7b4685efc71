import { Cable, ChevronRight, LogOut } from "lucide-react";
import { useState } from "react";
import { call } from "../api/client";
import { cache, useAction } from "../api/queries";
import { routes, type Status } from "../api/schema";
import { setSessionToken } from "../api/session";
import { folded, type PageEntry, sections, waitingIn } from "../pages";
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
      {Object.entries(sections).map(([heading, entries]) =>
        heading === folded ? (
          <Folded key={heading} entries={entries} status={status} current={current} />
        ) : (
          <section key={heading}>
            {heading && <h2 className="eyebrow">{heading}</h2>}
            <Links entries={entries} status={status} current={current} />
          </section>
        ),
      )}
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

type Section = { entries: PageEntry[]; status?: Status; current: string };

const Count = ({ of }: { of: number }) => of > 0 && <span className="count">{of}</span>;

function Links({ entries, status, current }: Section) {
  return entries.map((entry) => (
    <Link key={entry.path} to={`/${entry.path}`} aria-current={entry.path === current ? "page" : undefined}>
      <entry.icon /> {entry.title} <Count of={waitingIn([entry], status)} />
    </Link>
  ));
}

function Folded(section: Section) {
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? section.entries.some(({ path }) => path === section.current);
  return (
    <section className="folded">
      <button type="button" className="quiet" aria-expanded={open} onClick={() => setChosen(!open)}>
        <Cable /> {folded} {!open && <Count of={waitingIn(section.entries, section.status)} />}
        <ChevronRight className="chevron" />
      </button>
      {open && <Links {...section} />}
    </section>
  );
}
