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
      tools: Object.entries(tools).map(([name, { description, schema, effects, timeout_seconds }]) => ({
        name,
        description,
        schema,
        effects,
        timeout_seconds,
      })),
    };
    try {
      for await (const event of this.#socket.stream(routes.serveTools, offer)) this.#handle(event);
    } finally {
      // Albert has given these up with the connection, and will not send them again.
      for (const id of this.#running.keys()) this.#cancel(id);
    }
  }

  #handle(event: ToolEvent): void {
    const { type: kind, id = "", waiting = [] } = event;
    switch (kind) {
      case "offered":
        this.#offered(waiting);
        break;
      case "call":
      case "lookup":
      case "undo":
        void this.#answer(event);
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

  async #answer(event: ToolEvent): Promise<void> {
    const { id = "", tool: name = "" } = event;
    const call = new AbortController();
    this.#running.set(id, call);
    const tool = this.#options.tools[name.slice(`${this.#options.app}__`.length)];
    const result = await respond(tool, event, call.signal);
    this.#running.delete(id);
    if (call.signal.aborted) return;
    await this.#socket
      .call(routes.answerTool, { id, ...result })
      .catch((error) => this.#options.log(`the result of ${name} may not have reached Albert: ${messageOf(error)}`));
  }
}

async function respond(tool: Tool | undefined, event: ToolEvent, signal: AbortSignal): Promise<Omit<ToolResult, "id">> {
  const kept: Pick<ToolResult, "undo"> = {};
  const keepUndo = (token: string) => {
    if (!tool?.undo) throw new Error("keepUndo needs a tool with an undo function");
    kept.undo = token;
  };
  try {
    if (!tool) throw new Error("the program has no such tool");
    if (event.type === "lookup" && tool.lookup) return { text: "", found: await tool.lookup(event.arguments as never) };
    if (event.type === "undo" && tool.undo) return { text: clip(textOf(await tool.undo(event.undo ?? ""))) };
    if (event.type !== "call") throw new Error(`the tool has no ${event.type} function`);
    const value = await tool.run(event.arguments as never, { signal, keepUndo });
    return { text: clip(textOf(value)), ...kept };
  } catch (error) {
    return { text: clip(messageOf(error)), failed: true, ...kept };
  }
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
