import { Compass, Menu } from "lucide-react";
import { useEffect, useRef } from "react";
import { cache, refresh, useRoute } from "../api/queries";
import { routes, type Status } from "../api/schema";
import { pages, waitingIn } from "../pages";
import { Boundary } from "../ui/Boundary";
import { useDrawer } from "../ui/drawer";
import { Notice, Problem, Sentence } from "../ui/Notice";
import { Empty, Page } from "../ui/Page";
import { Link, usePath } from "./router";
import { Sidebar } from "./Sidebar";

export function Shell({ loginError, dismiss }: { loginError: Error | null; dismiss: () => void }) {
  const { page, id } = usePath();
  const status = useRoute(routes.getStatus, {}, { refetchInterval: 2000, refetchIntervalInBackground: true });
  const menu = useDrawer();
  const main = useRef<HTMLElement>(null);
  const entry = pages.find(({ path }) => path === page);
  const waiting = waitingIn(pages, status.data);
  useNews(status.data);
  return (
    <div className="shell">
      <title>{`${waiting ? `(${waiting}) ` : ""}${entry?.title ?? "Not found"} · Albert`}</title>
      <button type="button" className="skip" onClick={() => main.current?.focus()}>
        Skip the menu
      </button>
      <header className="topbar">
        <button type="button" className="quiet" aria-expanded={menu.open} onClick={menu.toggle}>
          <Menu /> Menu {waiting > 0 && <span className="count">{waiting}</span>}
        </button>
        <span className="brand">
          <img src="/icon.svg" alt="" /> Albert
        </span>
      </header>
      <Sidebar status={status.data} open={menu.open} current={page} />
      <main ref={main} tabIndex={-1}>
        <div className="banners">
          <Problem error={status.error} />
          {status.data?.warnings?.map((warning) => (
            <Notice key={warning} tone="warn">
              <Sentence text={warning} />
            </Notice>
          ))}
          {loginError && (
            <Notice tone="warn" role="alert">
              <p>
                <Sentence text={loginError.message} />
              </p>
              <button type="button" onClick={dismiss}>
                Keep the earlier login
              </button>
            </Notice>
          )}
        </div>
        <Boundary
          key={page}
          fallback={(error) => (
            <Page title="This page broke">
              <Problem error={error} />
            </Page>
          )}
        >
          {entry ? <entry.view id={id} /> : <NotFound />}
        </Boundary>
      </main>
    </div>
  );
}

/** Reads again whatever the status shows to have changed, from this tab or elsewhere. */
function useNews(status?: Status) {
  const last = useRef(status);
  useEffect(() => {
    const before = last.current;
    last.current = status;
    if (!before || before === status) return;
    if (before.proposals !== status?.proposals) refresh(routes.listChanges);
    if (before.tools !== status?.tools) refresh(routes.listTools);
    if (before.started !== status?.started) void cache.invalidateQueries();
    else refresh(routes.listApprovals, routes.listProposals, routes.listAlerts, routes.listConversations);
  }, [status]);
}

function NotFound() {
  return (
    <Page title="Not found">
      <Empty icon={Compass} title="There is no such page">
        <Link to="/">Go to the chat</Link>
      </Empty>
    </Page>
  );
}
