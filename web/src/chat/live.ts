import { useEffect, useState } from "react";
import { refresh } from "../api/queries";
import { type Event, routes, type Turn } from "../api/schema";
import { watchTurn } from "../api/watch";

function apply(turn: Turn, { type, text = "", call, turn: whole }: Event): Turn {
  if (whole) return whole;
  if (type === "text") return { ...turn, reply: turn.reply + text };
  if (type === "notice") return { ...turn, notices: [...(turn.notices ?? []), text] };
  if (!call) return turn;
  const at = turn.calls.findIndex(({ id }) => id === call.id);
  return { ...turn, calls: at < 0 ? [...turn.calls, call] : turn.calls.with(at, call) };
}

/** Follows a stored turn for as long as it runs. A stream starts with the whole state, so nothing doubles. */
export function useLiveTurn(stored: Turn) {
  const [live, setLive] = useState(stored);
  const [error, setError] = useState<Error | null>(null);
  const running = stored.state === "running";
  useEffect(() => {
    if (!running) return;
    const watching = new AbortController();
    watchTurn(stored.id, watching.signal, (events) => {
      setLive((turn) => events.reduce(apply, turn));
      if (events.some(({ type, call }) => type === "approval" || (call && call.outcome !== "running"))) {
        refresh(routes.listApprovals, routes.getStatus);
      }
    }).then(
      () => refresh(routes.getConversation, routes.listConversations, routes.listChanges, routes.getStatus),
      setError,
    );
    return () => watching.abort();
  }, [stored.id, running]);
  return { turn: running ? live : stored, error };
}
