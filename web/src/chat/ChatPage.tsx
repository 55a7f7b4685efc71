import { ArrowDown, MessagesSquare } from "lucide-react";
import { type MouseEvent, type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { useCall, useRoute, useStatus } from "../api/queries";
import { routes, type Turn } from "../api/schema";
import { Labels } from "../ui/Badge";
import { useDrawer } from "../ui/drawer";
import { Notice, Problem } from "../ui/Notice";
import { Loaded } from "../ui/Page";
import { Exact, spell } from "../ui/Visible";
import { Composer } from "./Composer";
import { Conversations } from "./Conversations";
import { useFollow } from "./follow";
import { Title } from "./Title";
import { TurnView } from "./TurnView";

const suggestions = ["What is in my workspace?", "Tidy my files into folders", "Summarise what changed this week"];

export function ChatPage({ id }: { id: string }) {
  const list = useDrawer();
  const toggle = (
    <button
      type="button"
      className="quiet icon narrow-only"
      aria-label="Conversations"
      aria-expanded={list.open}
      onClick={list.toggle}
    >
      <MessagesSquare />
    </button>
  );
  return (
    <div className="chat">
      <Conversations current={id} open={list.open} />
      <Thread key={id} id={id} toggle={toggle} />
    </div>
  );
}

function Thread({ id, toggle }: { id: string; toggle: ReactNode }) {
  // Another tab or the terminal may add a turn.
  const transcript = useRoute(routes.getConversation, { id }, { enabled: id !== "", refetchInterval: 10_000 });
  const { conversation, turns } = transcript.data ?? {};
  const { content, follow, behind } = useFollow();
  return (
    <div className="thread">
      <header>
        {toggle}
        {conversation ? <Title conversation={conversation} /> : <h1 className="clip">{!id && "New conversation"}</h1>}
        {conversation && <Labels labels={conversation.labels} />}
      </header>
      <div className="scroller">
        <div className="column turns" ref={content}>
          {id ? <Loaded query={transcript}>{({ turns }) => <Turns turns={turns} />}</Loaded> : <Welcome />}
          {conversation?.channel === "sdk" && (
            <Notice tone="warn">
              A program began this conversation. It can read what you write here and every reply, and its messages look
              like yours.
            </Notice>
          )}
          {conversation?.halted && (
            <Notice tone="bad">
              This conversation was halted for good. Read the alert about it, then start a new one.
            </Notice>
          )}
        </div>
      </div>
      {behind && (
        <div className="latest">
          <button type="button" className="small" onClick={follow}>
            <ArrowDown /> Jump to latest
          </button>
        </div>
      )}
      {!conversation?.halted && (
        <Composer
          conversation={id}
          running={turns?.find(({ state }) => state === "running")?.id}
          suggestions={id ? undefined : suggestions}
          onSent={follow}
        />
      )}
    </div>
  );
}

function Turns({ turns }: { turns: Turn[] }) {
  const step = 30;
  const [first, setFirst] = useState(Math.max(turns.length - step, 0));
  const last = turns.at(-1);
  function showEarlier({ currentTarget }: MouseEvent) {
    const place = currentTarget.nextElementSibling;
    const scroller = currentTarget.closest(".scroller");
    const top = () => place?.getBoundingClientRect().top ?? 0;
    const before = top();
    flushSync(() => setFirst(Math.max(first - step, 0)));
    scroller?.scrollBy(0, top() - before);
  }
  return (
    <>
      {first > 0 && (
        <button type="button" className="more" onClick={showEarlier}>
          Show earlier turns
        </button>
      )}
      {turns.slice(first).map((turn) => (
        <TurnView key={turn.id} stored={turn} />
      ))}
      {last?.state === "failed" && last.calls.length === 0 && !last.attachments && <Retry turn={last} />}
    </>
  );
}

/** Only for a turn that did nothing, and whose message is all that it had. */
function Retry({ turn: { conversation, text } }: { turn: Turn }) {
  const send = useCall(routes.startTurn);
  return (
    <div className="row">
      <button
        type="button"
        className="small"
        disabled={send.isPending}
        onClick={() => send.mutate({ conversation, text, wait: true })}
      >
        Try again
      </button>
      <Problem error={send.error} />
    </div>
  );
}

function Welcome() {
  const status = useStatus().data;
  return (
    <div className="welcome">
      <img src="/icon.svg" alt="" width={52} height={52} />
      <h2>What shall we do?</h2>
      <p className="muted">
        Albert works in your folders, where changes can be undone. It asks before it goes further.
      </p>
      <div className="row">
        {status?.workspaces?.map((folder) => (
          <span key={folder} className="chip">
            <Exact text={folder} />
          </span>
        ))}
      </div>
      {status && (
        <small>
          Model: {spell(status.model ?? "")} · Sandbox: {status.sandbox}
        </small>
      )}
    </div>
  );
}
