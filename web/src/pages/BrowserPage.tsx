import { callAndRestart } from "../api/client";
import { useAction, useRoute } from "../api/queries";
import { type Browser, routes } from "../api/schema";
import { AdminProblem } from "../login/AdminProblem";
import { Loaded, Page } from "../ui/Page";
import { Exact } from "../ui/Visible";

export function BrowserPage() {
  return (
    <Page title="Browser" lead="With Chromium in a sandbox, the agent can read scripted pages, and ask to fill forms.">
      <Loaded query={useRoute(routes.getBrowser, {})}>{(browser) => <Switch browser={browser} />}</Loaded>
    </Page>
  );
}

function Switch({ browser: { program } }: { browser: Browser }) {
  const toggle = useAction(() =>
    program ? callAndRestart(routes.disableBrowser, {}) : callAndRestart(routes.enableBrowser, {}),
  );
  return (
    <div className="card padded stack">
      <div className="row">
        <div className="grow">
          <h2>The browser is {program ? "on" : "off"}</h2>
          {program ? <Exact text={program} /> : <p>Albert looks for the system's Chromium and tries it first.</p>}
        </div>
        <button type="button" className="small" disabled={toggle.isPending} onClick={() => toggle.mutate()}>
          Turn {program ? "off" : "on"} and restart
        </button>
      </div>
      <AdminProblem error={toggle.error} />
    </div>
  );
}
