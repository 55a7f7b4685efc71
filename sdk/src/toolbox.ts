import { EventEmitter, once } from "node:events";
import { AlbertError, messageOf } from "./error.js";
import { routes, type ToolEvent, type ToolOffer, type ToolResult } from "./schema.js";
import type { Socket } from "./socket.js";
import type { Tool } from "./tool.js";

/** At three bytes each, this many characters fit Albert's limit of 1 MB. */
const maxResultLength = 340_000;

export interface ToolboxOptions {
  app: string;
  tools: Record<string, Tool>;
  log: (message: string) => void;
}

/** Offers a program's tools and runs their calls, across any number of restarts. */
export class Toolbox {
  readonly #socket: Socket;
  readonly #options: ToolboxOptions;
  readonly #running = new Map<string, AbortController>();
  readonly #changes = new EventEmitter().setMaxListeners(0);
  /** The tools that the owner has yet to confirm; undefined before Albert first says. */
  #waiting: string[] | undefined;

  constructor(socket: Socket, options: ToolboxOptions) {
    this.#socket = socket;
    this.#options = options;
  }

  /** Resolves once Albert has taken the offer, and serves from then on. */
  start(): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#changes.once("offered", resolve);
      this.#keepServing().catch(reject);
    });
  }

  async confirmed(): Promise<void> {
    const { closed } = this.#socket;
    while (this.#waiting?.length !== 0) {
      await once(this.#changes, "offered", { signal: closed }).catch(() => closed.throwIfAborted());
    }
  }

  async #keepServing(): Promise<void> {
    let lastProblem = "";
    for (;;) {
      try {
        await this.#serve();
        lastProblem = "";
        await this.#socket.pause(10);
      } catch (error) {
        if (this.#waiting === undefined || this.#socket.closed.aborted) throw error;
        if (messageOf(error) !== lastProblem) this.#options.log(`${messageOf(error)}; still trying`);
        lastProblem = messageOf(error);
        await this.#socket.pause(500);
      }
    }
  }

  async #serve(): Promise<void> {
    const { app, tools } = this.#options;
    const offer: ToolOffer = {
      app,
      tools: Object.entries(tools).map(([name, { run: _, ...definition }]) => ({ ...definition, name })),
    };
    try {
      for await (const event of this.#socket.stream(routes.serveTools, offer)) this.#handle(event);
    } finally {
      // Albert has given these up with the connection, and will not send them again.
      for (const id of this.#running.keys()) this.#cancel(id);
    }
  }

  #handle({ type: kind, id = "", tool = "", arguments: args, waiting = [] }: ToolEvent): void {
    switch (kind) {
      case "offered":
        this.#offered(waiting);
        break;
      case "call":
        void this.#answer(id, tool, args);
        break;
      case "cancel":
        this.#cancel(id);
        break;
      default:
        kind satisfies never;
    }
  }

  #offered(waiting: string[]): void {
    if (waiting.length > 0 && waiting.join() !== this.#waiting?.join()) {
      this.#options.log(`the owner must confirm ${waiting.join(", ")}: albert tools confirm ${this.#options.app}`);
    }
    this.#waiting = waiting;
    this.#changes.emit("offered");
  }

  #cancel(id: string): void {
    this.#running.get(id)?.abort(new AlbertError("Albert no longer waits for this call"));
  }

  async #answer(id: string, name: string, args: unknown): Promise<void> {
    const call = new AbortController();
    this.#running.set(id, call);
    const tool = this.#options.tools[name.slice(`${this.#options.app}__`.length)];
    const result = await run(tool, args, call.signal);
    this.#running.delete(id);
    if (call.signal.aborted) return;
    await this.#socket
      .call(routes.answerTool, { id, ...result })
      .catch((error) => this.#options.log(`the result of ${name} may not have reached Albert: ${messageOf(error)}`));
  }
}

async function run(tool: Tool | undefined, args: unknown, signal: AbortSignal): Promise<Omit<ToolResult, "id">> {
  let value: unknown;
  try {
    if (!tool) throw new Error("the program has no such tool");
    value = await tool.run(args as never, { signal });
  } catch (error) {
    return { text: clip(messageOf(error)), failed: true };
  }
  return { text: clip(textOf(value)) };
}

/** Never throws: the tool has run, and a call that counts as failed might be repeated. */
function textOf(value: unknown): string {
  try {
    return typeof value === "string" ? value : (JSON.stringify(value) ?? "Done.");
  } catch (error) {
    return `Done, but the result is not JSON: ${messageOf(error)}`;
  }
}

function clip(text: string): string {
  return text.slice(0, maxResultLength);
}
