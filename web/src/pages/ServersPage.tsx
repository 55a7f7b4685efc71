import { Plug } from "lucide-react";
import { useState } from "react";
import { callAndRestart } from "../api/client";
import { useAction, useCall, useRoute } from "../api/queries";
import { type Changes, type MCPServer, type MCPTool, routes } from "../api/schema";
import { AdminProblem } from "../login/AdminProblem";
import { AskFirst } from "../ui/AskFirst";
import { Badge } from "../ui/Badge";
import { Fact } from "../ui/Facts";
import { Field } from "../ui/Field";
import { Fold } from "../ui/Fold";
import { Form } from "../ui/Form";
import { plural } from "../ui/format";
import { Empty, Loaded, Page } from "../ui/Page";
import { Review } from "../ui/Review";
import { Exact, spell } from "../ui/Visible";

const changes: Record<Changes | "", string> = {
  "": "Not declared",
  nothing: "Nothing",
  undoable: "Only what can be undone",
  irreversible: "Things that cannot be undone",
};

export function ServersPage() {
  const empty = (
    <Empty icon={Plug} title="No MCP server is set up">
      Add a remote one here, or a local one with <code>albert mcp add</code>.
    </Empty>
  );
  return (
    <Page title="MCP servers" lead="Other people's tools. A call asks if its tool is undeclared or uses the network.">
      <Loaded query={useRoute(routes.listServers, {})} empty={empty}>
        {(servers) => servers.map((server) => <Server key={server.name} server={server} />)}
      </Loaded>
      <AddRemote />
    </Page>
  );
}

function Server({ server }: { server: MCPServer }) {
  const remove = useAction(() => callAndRestart(routes.removeServer, { id: server.name }));
  const check = useCall(routes.reinspectServer);
  const busy = remove.isPending || check.isPending;
  if (check.data && check.data.id !== server.id)
    return <Offer title={`Accept the changes to ${server.name}?`} server={check.data} close={check.reset} />;
  return (
    <article className="card" aria-label={server.name}>
      <div className="padded stack">
        <h2>{server.name}</h2>
        <Reach server={server} />
        <Fold summary={plural(server.tools.length, "tool")}>
          {server.tools.map((tool) => (
            <Fold key={tool.name} summary={`${tool.name}, tier ${tool.tier}`}>
              <Definition tool={tool} />
              <Declare tool={tool} />
            </Fold>
          ))}
        </Fold>
        <AdminProblem error={remove.error ?? check.error} />
      </div>
      <footer>
        <small role="status">{check.data && "Its tools are as you accepted them."}</small>
        <button type="button" disabled={busy} onClick={() => check.mutate({ id: server.name })}>
          Check for changes
        </button>
        <AskFirst label="Remove" sure="Remove for good" disabled={busy} onClick={() => remove.mutate()} />
      </footer>
    </article>
  );
}

function Reach({ server }: { server: MCPServer }) {
  return (
    <dl className="facts">
      {[{ name: "Source", text: server.source }, ...server.facts].map(({ name, text }) => (
        <Fact key={name + text} name={name}>
          <Exact text={text} />
        </Fact>
      ))}
    </dl>
  );
}

function Definition({ tool }: { tool: MCPTool }) {
  return (
    <>
      <p className="wrap">{spell(tool.description, "text")}</p>
      <Exact text={JSON.stringify(tool.schema)} />
    </>
  );
}

function Declare({ tool }: { tool: MCPTool }) {
  const declared = tool.effects.changes ?? "";
  const [choice, setChoice] = useState<Changes | "">(declared);
  const save = useAction(() =>
    callAndRestart(routes.declareTools, {
      tools: [tool.name],
      effects: choice ? { ...tool.effects, changes: choice } : {},
    }),
  );
  return (
    <>
      <Field label="It changes">
        {(control) => (
          <select {...control} value={choice} onChange={(e) => setChoice(e.target.value as Changes | "")}>
            {Object.entries(changes).map(([value, words]) => (
              <option key={value} value={value}>
                {words}
              </option>
            ))}
          </select>
        )}
      </Field>
      <AdminProblem error={save.error} />
      <div className="row">
        <button type="button" disabled={choice === declared || save.isPending} onClick={() => save.mutate()}>
          Declare and restart
        </button>
      </div>
    </>
  );
}

function Offer({ title, server, close }: { title: string; server: MCPServer; close: () => void }) {
  const save = () => callAndRestart(routes.confirmServer, { id: server.id });
  return (
    <Review title={title} warnings={server.warnings} save={save} close={close}>
      {server.tools
        .filter((tool) => tool.state !== "confirmed")
        .map((tool) => (
          <div key={tool.name} className="stack">
            <div className="row">
              <Exact text={tool.name} />
              <Badge word={tool.state} />
            </div>
            <Definition tool={tool} />
          </div>
        ))}
      <Reach server={server} />
    </Review>
  );
}

const blank = { name: "", url: "", token: "" };

function AddRemote() {
  const [given, setGiven] = useState(blank);
  const inspect = useCall(routes.inspectServer);
  const bind = (key: keyof typeof blank) => ({
    value: given[key],
    onChange: (event: { target: HTMLInputElement }) => setGiven({ ...given, [key]: event.target.value.trim() }),
  });
  const submit = () => inspect.mutate(given, { onSuccess: () => setGiven(blank) });
  if (inspect.data) return <Offer title={`Add ${inspect.data.name}?`} server={inspect.data} close={inspect.reset} />;
  return (
    <Form action={inspect} submit={submit} label="Review">
      <h2>Add a remote server</h2>
      <div className="fields">
        <Field label="Name">{(control) => <input {...control} required {...bind("name")} />}</Field>
        <Field label="URL">{(control) => <input {...control} className="mono" required {...bind("url")} />}</Field>
        <Field label="Token" hint="If it needs one. Kept in the secret store.">
          {(control) => <input {...control} type="password" autoComplete="new-password" {...bind("token")} />}
        </Field>
      </div>
    </Form>
  );
}
