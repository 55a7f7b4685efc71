import type { ServerResponse } from "node:http";
import { text as readBody } from "node:stream/consumers";
import { listen } from "./listen";

export interface Reply {
  /** Refuses the request. */
  status?: number;
  /** Streamed in order. A promise holds the stream until it settles. */
  text?: string | (string | Promise<unknown>)[];
  calls?: [tool: string, args: object][];
}

export const use = (tool: string, args: object): Reply => ({ calls: [[tool, args]] });

/** A scripted Chat Completions server. Its judge approves everything. */
export async function startModel() {
  const script: Reply[] = [];
  const heard: string[] = [];
  // What the reporter and the reader say.
  const others = { text: "Report." };
  const server = await listen(async (request, response) => {
    if (request.method !== "POST") return void response.writeHead(404).end();
    const body = await readBody(request);
    const { model, messages } = JSON.parse(body);
    if (model === "agent") heard.push(body);
    const replies: Record<string, () => Reply> = {
      agent: () => script.shift() ?? { text: "Done." },
      judge: () => approveAll(messages.at(-1).content),
    };
    await stream(response, model, replies[model]?.() ?? others, body.length);
  });
  return { ...server, heard, others, script: (...replies: Reply[]) => void script.push(...replies) };
}

function approveAll(question: string): Reply {
  const calls: unknown[] = question.startsWith("[") ? JSON.parse(question) : [];
  return {
    text: JSON.stringify({
      verdicts: calls.map(() => ({ verdict: "APPROVE", explanation: "Scripted.", confidence: "high" })),
    }),
  };
}

async function stream(response: ServerResponse, model: string, reply: Reply, asked: number) {
  if (reply.status) return void response.writeHead(reply.status).end();
  const send = (chunk: object) => response.write(`data: ${JSON.stringify({ model, ...chunk })}\n\n`);
  const delta = (delta: object, finish_reason?: string) => send({ choices: [{ index: 0, delta, finish_reason }] });
  response.writeHead(200, { "Content-Type": "text/event-stream" });
  for (const part of [reply.text ?? []].flat()) {
    if (typeof part === "string") delta({ content: part });
    else await part;
  }
  reply.calls?.forEach(([name, args], index) => {
    delta({
      tool_calls: [
        { index, id: `call_${index}`, type: "function", function: { name, arguments: JSON.stringify(args) } },
      ],
    });
  });
  delta({}, reply.calls ? "tool_calls" : "stop");
  send({ choices: [], usage: { prompt_tokens: asked >> 2, completion_tokens: JSON.stringify(reply).length >> 2 } });
  response.end("data: [DONE]\n\n");
}

/** A point in a reply at which the model stalls until the test lets it go on. */
export function hold() {
  let release = () => {};
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  return { held, release };
}
