import { setMaxListeners } from "node:events";
import { open, readFile } from "node:fs/promises";
import { type IncomingMessage, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { AlbertError, messageOf } from "./error.js";
import type { Route } from "./schema.js";

const maxSocketPath = 103;
const maxRequestBytes = 16 << 20;

/** A request that certainly did nothing, so it can be sent again. */
class NotTaken extends AlbertError {}

/** A request that was cut after Albert took it. It may have had its effect. */
class Cut extends AlbertError {}

/** The agent socket. It reads the token for each request, as a restart changes it. */
export class Socket {
  readonly #home: string;
  readonly #key: string;
  readonly #closing = new AbortController();
  readonly #patienceMs: number;
  readonly closed: AbortSignal = this.#closing.signal;

  constructor(home: string, key: string, patienceMs: number) {
    this.#home = home;
    this.#key = key;
    this.#patienceMs = patienceMs;
    setMaxListeners(0, this.closed); // one for each request under way
  }

  close(): void {
    this.#closing.abort(new AlbertError("this connection to Albert was closed"));
  }

  /** Sends a request, never twice unless the first certainly did nothing. */
  async call<In, Out>(route: Route<In, Out>, input: In): Promise<Out> {
    const response = await this.#send(route.path, input);
    return JSON.parse(await this.#body(response)) as Out;
  }

  /** Gives a stream's events until it ends or is cut. */
  async *stream<In, Out>(route: Route<In, Out, true>, input: In): AsyncGenerator<Out> {
    try {
      for await (const line of lines(await this.#send(route.path, input))) {
        if (line.startsWith("data: ")) yield JSON.parse(line.slice("data: ".length)) as Out;
      }
    } catch (error) {
      if (!(error instanceof Cut)) throw error;
    }
    this.closed.throwIfAborted();
  }

  /** Waits a moment, unless the socket is closed first. */
  async pause(ms: number): Promise<void> {
    await sleep(ms, undefined, { signal: this.closed }).catch(() => this.closed.throwIfAborted());
  }

  async #send(path: string, input: unknown): Promise<IncomingMessage> {
    const body = Buffer.from(JSON.stringify(input));
    if (body.length > maxRequestBytes) {
      throw new AlbertError(`the request is over the limit of ${maxRequestBytes >> 20} MB`, { status: 413 });
    }
    const deadline = performance.now() + this.#patienceMs;
    for (let wait = 10; ; wait = Math.min(wait * 2, 500)) {
      try {
        return await this.#attempt(path, body);
      } catch (error) {
        this.closed.throwIfAborted();
        if (!(error instanceof NotTaken) || performance.now() > deadline) throw error;
      }
      await this.pause(wait);
    }
  }

  async #attempt(path: string, body: Buffer): Promise<IncomingMessage> {
    const response = await this.#dial(path, body).catch((cause) => {
      if (cause instanceof Cut) throw cause;
      const advice = "start it with `albert serve`, or set ALBERT_HOME";
      throw new NotTaken(`Albert is not running in ${this.#home} (${messageOf(cause)}); ${advice}`, { cause });
    });
    const status = response.statusCode;
    if (status === 200) return response;
    const { message } = JSON.parse(await this.#body(response)) as { message: string };
    throw status === 401 || status === 503 ? new NotTaken(message, { status }) : new AlbertError(message, { status });
  }

  async #dial(path: string, body: Buffer): Promise<IncomingMessage> {
    const token = await readFile(join(this.#home, "agent.token"), "utf8");
    const socket = join(this.#home, "agent.sock");
    if (Buffer.byteLength(socket) <= maxSocketPath) return this.#post(socket, token, path, body);
    // A long path does not fit a socket address, but a descriptor of its folder does.
    const folder = await open(this.#home);
    return this.#post(`/proc/self/fd/${folder.fd}/agent.sock`, token, path, body).finally(() => folder.close());
  }

  /** Holds the body back until Albert asks for it, so that a failure before then is harmless. */
  #post(socketPath: string, token: string, path: string, body: Buffer): Promise<IncomingMessage> {
    const headers = {
      Authorization: `Bearer ${token}`,
      "Albert-Program-Key": this.#key,
      "Content-Length": body.length,
      Expect: "100-continue",
    };
    return new Promise((resolve, reject) => {
      let taken = false;
      const sent = request({ socketPath, path, method: "POST", headers, agent: false, signal: this.closed }, resolve);
      sent.on("continue", () => {
        taken = true;
        sent.end(body);
      });
      sent.on("error", (cause) => reject(taken ? cut(cause) : cause));
    });
  }

  async #body(response: IncomingMessage): Promise<string> {
    return text(response).catch((cause) => {
      this.closed.throwIfAborted();
      throw cut(cause);
    });
  }
}

function cut(cause: unknown): Cut {
  return new Cut("the connection was cut after Albert took the request, which may have taken effect", { cause });
}

/** Gives whole lines only: half of one is dropped with its connection. */
async function* lines(response: IncomingMessage): AsyncGenerator<string> {
  let held = "";
  try {
    for await (const chunk of response.setEncoding("utf8")) {
      const [first = "", ...rest] = (chunk as string).split("\n");
      held += first;
      for (const next of rest) {
        yield held;
        held = next;
      }
    }
  } catch (cause) {
    throw cut(cause);
  }
}
