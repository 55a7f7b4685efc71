import { type Call, type Event, routes, type Turn as TurnRecord } from "./schema.js";
import type { Socket } from "./socket.js";

/** What became of one call to one of this program's tools. */
export type Receipt = Pick<Call, "id" | "tool" | "outcome">;

/** A turn as it stands. Its reply is a model's text, so treat it as untrusted. */
export type TurnResult = Pick<TurnRecord, "id" | "conversation" | "state" | "text" | "reply" | "error" | "tokens"> & {
  receipts: Receipt[];
};

export type TurnEvent =
  { type: "text"; text: string } | { type: "receipt"; receipt: Receipt } | { type: "done"; result: TurnResult };

/** One message and all that comes of it. Each iteration starts from its beginning. */
export class Turn implements AsyncIterable<TurnEvent> {
  readonly #socket: Socket;
  readonly id: string;

  constructor(socket: Socket, id: string) {
    this.#socket = socket;
    this.id = id;
  }

  /** Ends with the "done" event. A cut connection or a restart loses and doubles nothing. */
  async *[Symbol.asyncIterator](): AsyncGenerator<TurnEvent> {
    const seen = new Seen();
    for (let after = 0; ; await this.#socket.pause(10)) {
      for await (const event of this.#socket.stream(routes.watchTurn, { turn: this.id, after })) {
        after = event.id;
        yield* seen.news(event);
        if (event.type === "done") return;
      }
    }
  }

  /** Waits for the end. A turn that failed or was stopped is a result, not an exception. */
  async result(): Promise<TurnResult> {
    for await (const event of this) {
      if (event.type === "done") return event.result;
    }
    throw new Error("unreachable: the events end with done");
  }

  /** Ends the turn. The conversation stays usable. */
  async stop(): Promise<void> {
    await this.#socket.call(routes.stopTurn, { id: this.id });
  }
}

/**
 * What an iterator has given so far. After a restart Albert sends the whole turn
 * in place of the missed events, and only the difference is news.
 */
class Seen {
  #reply = "";
  readonly #outcomes = new Map<string, Receipt["outcome"]>();

  *news({ type, text, call, turn }: Event): Generator<TurnEvent> {
    if (type === "text" && text) yield* this.#text(text);
    if (call) yield* this.#call(call);
    if (!turn) return;
    for (const line of turn.calls) yield* this.#call(line);
    // A crash can leave Albert with less of the reply than it had sent.
    if (turn.reply.startsWith(this.#reply)) yield* this.#text(turn.reply.slice(this.#reply.length));
    if (type === "done") yield { type, result: resultOf(turn) };
  }

  *#text(text: string): Generator<TurnEvent> {
    this.#reply += text;
    if (text) yield { type: "text", text };
  }

  *#call(call: Call): Generator<TurnEvent> {
    if (this.#outcomes.get(call.id) === call.outcome) return;
    this.#outcomes.set(call.id, call.outcome);
    yield { type: "receipt", receipt: receiptOf(call) };
  }
}

function receiptOf({ id, tool, outcome }: Call): Receipt {
  return { id, tool, outcome };
}

export function resultOf({ id, conversation, state, text, reply, error, tokens, calls }: TurnRecord): TurnResult {
  return { id, conversation, state, text, reply, error, tokens, receipts: calls.map(receiptOf) };
}
