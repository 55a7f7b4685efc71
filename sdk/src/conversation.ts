import { type Attachment, routes } from "./schema.js";
import type { Socket } from "./socket.js";
import { resultOf, Turn, type TurnResult } from "./turn.js";

export interface SendOptions {
  attachments?: Attachment[];
  /** With false, a call that needs the owner's approval is denied at once. */
  wait?: boolean;
}

/** A run of turns that share a history. It takes one turn at a time. */
export class Conversation {
  readonly #socket: Socket;
  #id: string | undefined;
  /** Holds a send back until the one before it has given the conversation its id. */
  #lastSend: Promise<unknown> = Promise.resolve();

  constructor(socket: Socket, id?: string) {
    this.#socket = socket;
    this.#id = id;
  }

  /** A new conversation has no id until its first message. */
  get id(): string | undefined {
    return this.#id;
  }

  /** Starts a turn, and resolves as soon as Albert has stored the message. */
  send(text: string, { attachments, wait = true }: SendOptions = {}): Promise<Turn> {
    const sent = this.#lastSend.then(async () => {
      const turn = await this.#socket.call(routes.startTurn, { conversation: this.#id, text, attachments, wait });
      this.#id = turn.conversation;
      return new Turn(this.#socket, turn.id);
    });
    this.#lastSend = sent.catch(() => {});
    return sent;
  }

  /** The turns so far, oldest first. */
  async history(): Promise<TurnResult[]> {
    if (this.#id === undefined) return [];
    const { turns } = await this.#socket.call(routes.getConversation, { id: this.#id });
    return turns.map(resultOf);
  }
}
