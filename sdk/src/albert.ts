import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { checkApp, checkTool } from "./check.js";
import { Conversation, type SendOptions } from "./conversation.js";
import { AlbertError } from "./error.js";
import { defaultHome, defaultKeyFile, readKey } from "./home.js";
import { type Conversation as ConversationRecord, type Page, routes } from "./schema.js";
import { Socket } from "./socket.js";
import type { Tool } from "./tool.js";
import { Toolbox } from "./toolbox.js";
import { Turn } from "./turn.js";

export interface ConnectOptions {
  /** The program's name: lower-case letters, digits and hyphens. Its tools are named APP__tool. */
  app: string;
  tools?: Record<string, Tool>;
  /** The folder that holds agent.sock and agent.token. The default is Albert's home. */
  home?: string;
  /** Where the program's secret key is kept. It is made on first use. */
  keyFile?: string;
  /** How long a request waits for Albert to come back. The default is a minute. */
  patienceMs?: number;
  /** Hears of waiting tools and lost connections. The default writes to standard error. */
  log?: (message: string) => void;
}

/** A program that is started beside Albert need not come second. */
const startPatienceMs = 3000;

/** Connects to a running Albert and offers the tools, if there are any. */
export async function connect(options: ConnectOptions): Promise<Albert> {
  checkApp(options?.app);
  const { app, tools, patienceMs = 60_000, log = (message) => console.error(`albert: ${message}`) } = options;
  const home = resolve(options.home ?? defaultHome());
  if (!existsSync(home)) throw new AlbertError(`there is no ${home}; run \`albert init\`, or set ALBERT_HOME`);
  for (const [name, tool] of Object.entries(tools ?? {})) checkTool(name, tool);
  const key = await readKey(options.keyFile ?? defaultKeyFile(home, app));
  await new Socket(home, key, Math.min(patienceMs, startPatienceMs)).call(routes.getStatus, {});

  const socket = new Socket(home, key, patienceMs);
  const toolbox = tools && new Toolbox(socket, { app, tools, log });
  await toolbox?.start();
  return new Albert(socket, toolbox);
}

/** One program's connection. With tools, it keeps the process alive until it is closed. */
export class Albert {
  readonly #socket: Socket;
  readonly #toolbox: Toolbox | undefined;

  constructor(socket: Socket, toolbox?: Toolbox) {
    this.#socket = socket;
    this.#toolbox = toolbox;
  }

  /** Resolves once the owner has confirmed every tool, and the agent can call them. */
  async confirmed(): Promise<void> {
    await this.#toolbox?.confirmed();
  }

  /** Opens a new conversation, or an earlier one of this program's. */
  conversation(id?: string): Conversation {
    return new Conversation(this.#socket, id);
  }

  /** Sends a message in a new conversation. */
  send(text: string, options?: SendOptions): Promise<Turn> {
    return this.conversation().send(text, options);
  }

  /** Takes up a turn that this program started earlier. */
  turn(id: string): Turn {
    return new Turn(this.#socket, id);
  }

  /** Lists this program's conversations, most recently used first. */
  async conversations(page: Page = {}): Promise<Pick<ConversationRecord, "id" | "title" | "updated">[]> {
    const conversations = await this.#socket.call(routes.listConversations, page);
    return conversations.map(({ id, title, updated }) => ({ id, title, updated }));
  }

  /** Stops serving the tools and ends every request. Running turns go on in Albert. */
  close(): void {
    this.#socket.close();
  }
}
