// Runs each line of its input in Anthropic's sandbox-runtime, and prints how long that took.
// As in a call of Albert's, only the working folder is writable and there is no network.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const { SandboxManager } = await import(pathToFileURL(process.argv[1]));
await SandboxManager.initialize({
  network: { allowedDomains: [], deniedDomains: [] },
  filesystem: { denyRead: [], allowWrite: ["."], denyWrite: [] },
});
for await (const command of createInterface({ input: process.stdin })) {
  const began = process.hrtime.bigint();
  const { argv, env } = await SandboxManager.wrapWithSandboxArgv(command);
  const [status] = await once(spawn(argv[0], argv.slice(1), { env, stdio: ["ignore", "ignore", "inherit"] }), "exit");
  SandboxManager.cleanupAfterCommand();
  const took = process.hrtime.bigint() - began;
  if (status !== 0) throw new Error(`${command} ended with status ${status}`);
  console.log(`${took}ns`);
}
await SandboxManager.reset();
