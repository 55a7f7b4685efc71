import { Smartphone } from "lucide-react";
import { callAndRestart } from "../api/client";
import { useAction, useCall, useRoute } from "../api/queries";
import { type Channel, routes } from "../api/schema";
import { AdminProblem } from "../login/AdminProblem";
import { AskFirst } from "../ui/AskFirst";
import { Fact } from "../ui/Facts";
import { plural } from "../ui/format";
import { Notice, Sentence } from "../ui/Notice";
import { Empty, Loaded, Page } from "../ui/Page";
import { Exact, spell } from "../ui/Visible";
import { AddChannel, messengers } from "./AddChannel";

export function ChannelsPage() {
  const channels = useRoute(
    routes.listChannels,
    {},
    { refetchInterval: (query) => query.state.data?.some((channel) => channel.pairing) && 1000 },
  );
  const empty = (
    <Empty icon={Smartphone} title="No messenger">
      Add one to talk to Albert, approve its calls and get reminders on your phone.
    </Empty>
  );
  return (
    <Page title="Channels" lead="Albert answers only the one user that you pair, and only in a private chat.">
      <Loaded query={channels} empty={empty}>
        {(all) => all.map((channel) => <Card key={channel.settings.messenger} channel={channel} />)}
      </Loaded>
      <AddChannel />
    </Page>
  );
}

function Card({ channel }: { channel: Channel }) {
  const { messenger: id, server, listen } = channel.settings;
  const pair = useCall(routes.pairChannel);
  const remove = useAction(() => callAndRestart(routes.removeChannel, { id }));
  const problem = channel.running ? channel.problem : "It is not listening. Run `albert serve`.";
  return (
    <article className="card" aria-label={messengers[id]}>
      <div className="padded stack">
        <h2>{messengers[id]}</h2>
        <dl className="facts">
          <Fact name="Answers as">
            <Exact text={channel.account} />
          </Fact>
          <Fact name="Paired">
            {channel.owner ? <Exact text={`${channel.owner} (${channel.owner_name ?? ""})`} /> : "Nobody"}
          </Fact>
          <Fact name="Server">
            <Exact text={server ?? ""} />
          </Fact>
          <Fact name="Messages">{listen ? <Exact text={`webhook at ${listen}`} /> : "Polled"}</Fact>
        </dl>
        {problem && (
          <Notice tone="warn">
            <Sentence text={problem} />
          </Notice>
        )}
        {channel.pairing && pair.data && (
          <Notice role="status">
            Send <code>/pair {pair.data.code}</code> to {spell(channel.account)} before{" "}
            {new Date(pair.data.expires).toLocaleTimeString([], { timeStyle: "short" })}. Whoever sends it first can use
            Albert as you.
          </Notice>
        )}
        <AdminProblem error={pair.error ?? remove.error} />
      </div>
      <footer>
        <small>{channel.unsent > 0 && `${plural(channel.unsent, "message")} not sent yet.`}</small>
        <AskFirst label="Remove" sure="Remove and unpair" disabled={remove.isPending} onClick={() => remove.mutate()} />
        <button type="button" className="primary" disabled={pair.isPending} onClick={() => pair.mutate({ id })}>
          {channel.owner ? "Pair another phone" : "Pair a phone"}
        </button>
      </footer>
    </article>
  );
}
