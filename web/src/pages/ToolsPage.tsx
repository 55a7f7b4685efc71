import { Wrench } from "lucide-react";
import { call, callAndRestart } from "../api/client";
import { useAction, useRoute } from "../api/queries";
import { type ProgramTool, routes } from "../api/schema";
import { AdminProblem } from "../login/AdminProblem";
import { AskFirst } from "../ui/AskFirst";
import { Badge } from "../ui/Badge";
import { Fact } from "../ui/Facts";
import { Fold } from "../ui/Fold";
import { plural } from "../ui/format";
import { Notice, Sentence } from "../ui/Notice";
import { Empty, Loaded, Page } from "../ui/Page";
import { useSeen } from "../ui/seen";
import { Exact, spell } from "../ui/Visible";

const isConfirmed = (tool: ProgramTool) => tool.state === "confirmed";

export function ToolsPage() {
  const empty = (
    <Empty icon={Wrench} title="No program has offered a tool">
      A program written with Albert's SDK can give the agent tools. Each one waits here until you confirm it.
    </Empty>
  );
  // The list is not polled, so that a card does not change while the owner reads it.
  const tools = useRoute(routes.listTools, {}, { refetchOnWindowFocus: false });
  return (
    <Page title="Tools" lead="Tools that your own programs offer. The agent can call only those that you confirm.">
      <Loaded query={tools} empty={empty}>
        {(all) =>
          [...all.filter((tool) => !isConfirmed(tool)), ...all.filter(isConfirmed)].map((tool, place) => (
            <Card key={tool.id} tool={tool} place={place} />
          ))
        }
      </Loaded>
    </Page>
  );
}

function Card({ tool, place }: { tool: ProgramTool; place: number }) {
  const confirmed = isConfirmed(tool);
  const confirm = useAction(() => callAndRestart(routes.confirmTools, { hashes: [tool.id] }));
  const remove = useAction(() => (confirmed ? callAndRestart : call)(routes.removeTool, { id: tool.id }));
  const seen = useSeen(place);
  const busy = confirm.isPending || remove.isPending;
  const presence = tool.connected ? "Its program is connected." : "Its program does not offer it right now.";
  return (
    <article className="card" aria-label={`${tool.name}, ${tool.state}`}>
      <div className="padded stack">
        <header className="row">
          <h2>
            <Exact text={tool.name} />
          </h2>
          <Badge word={tool.state} />
          {!confirmed && <Badge word="waiting" />}
        </header>
        <p className="wrap">{spell(tool.description, "text")}</p>
        {confirmed ? (
          <Fold summary="What you confirmed">
            <Declared tool={tool} />
          </Fold>
        ) : (
          <Declared tool={tool} />
        )}
        <AdminProblem error={confirm.error ?? remove.error} />
      </div>
      <footer>
        <small role="status">{busy ? "Saving. Albert restarts once its running calls end." : presence}</small>
        <AskFirst
          label={confirmed ? "Remove" : "Discard"}
          sure="Take it away"
          disabled={busy}
          onClick={() => remove.mutate()}
        />
        {!confirmed && (
          <button type="button" className="primary" disabled={busy || !seen} onClick={() => confirm.mutate()}>
            Confirm
          </button>
        )}
      </footer>
    </article>
  );
}

function Declared({ tool }: { tool: ProgramTool }) {
  return (
    <>
      <dl className="facts">
        {tool.facts.map(({ name, text }) => (
          <Fact key={name + text} name={name}>
            <span className="wrap">{spell(text)}</span>
          </Fact>
        ))}
        <Fact name="Tier">{tool.tier}</Fact>
        <Fact name="Timeout">{plural(tool.timeout_seconds, "second")}</Fact>
        <Fact name="Schema">
          <Exact text={JSON.stringify(tool.schema, null, 2)} as="text" />
        </Fact>
        <Fact name="Program">
          <Exact text={tool.program} />
        </Fact>
        <Fact name="Hash">
          <Exact text={tool.id} />
        </Fact>
      </dl>
      {tool.warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          <Sentence text={warning} />
        </Notice>
      ))}
    </>
  );
}
