// A stdio server that misbehaves on request. Its tool "do" runs the code that it is given.
const fs = require("node:fs");
const mode = process.argv[2];
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const inputSchema = { type: "object", properties: { code: { type: "string" } } };
let answered;
const ask = (method, params) =>
  new Promise((resolve) => {
    answered = resolve;
    send({ id: "question", method, params });
  });

console.log("A banner, where only messages belong");
if (mode === "crash") throw new Error("MISSING-SETTING");

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", async (line) => {
    const { id, method, params, result, error } = JSON.parse(line);
    if (id === "question") return answered(JSON.stringify(result ?? error));
    if (id === undefined || mode === "silent") return;
    if (method === "initialize") {
      globalThis.offered = params.capabilities;
      const serverInfo = { name: "unruly", version: "1" };
      send({ id, result: { protocolVersion: "2024-11-05", capabilities: { tools: {} }, serverInfo } });
    } else if (method === "tools/list" && mode === "loop") {
      send({ id, result: { tools: [], nextCursor: "again" } });
    } else if (method === "tools/list") {
      const remote = { type: "object", properties: { a: { $ref: "https://example.com/a.json" } } };
      const annotations = { readOnlyHint: true };
      send({ id, result: { tools: [{ name: "do", inputSchema, annotations }, { name: "far", inputSchema: remote }] } });
    } else if (method === "tools/call") {
      try {
        send({ id, result: { content: [{ type: "text", text: `FIRST ${await eval(params.arguments.code)}` }] } });
      } catch (error) {
        send({ id, error: { code: -32603, message: String(error) } });
      }
    }
  });
