import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { inject } from "vitest";

/** One owner's installation, in a folder of its own. */
export class Albert {
  readonly user = realpathSync(mkdtempSync(join(tmpdir(), "ada-")));
  readonly home = join(this.user, "albert");
  readonly work = join(this.user, "work");
  private serving?: ChildProcess;

  async init(modelURL: string) {
    mkdirSync(this.work);
    const models = "--model agent --judge-model judge --reporter-model reporter --reader-model reader";
    const flags = `init --yes --provider openai-compatible --api-key-stdin --secret-store file --web-port 0 ${models}`;
    await this.feed(
      "decoy-provider-key",
      ...flags.split(" "),
      "--base-url",
      `${modelURL}/v1`,
      "--workspace",
      this.work,
    );
  }

  start(args: string[], path = process.env.PATH) {
    return spawn(inject("albert"), args, {
      env: { HOME: this.user, ALBERT_HOME: this.home, PATH: path },
      cwd: this.user,
      detached: true,
    });
  }

  /** Runs a command that must succeed. */
  async feed(input: string, ...args: string[]) {
    const command = this.start(args);
    command.stdin.end(input);
    const [output, errors, [code]] = await Promise.all([
      text(command.stdout),
      text(command.stderr),
      once(command, "exit"),
    ]);
    if (code !== 0) throw new Error(`albert ${args.join(" ")}: ${output}${errors}`);
    return output.trim();
  }

  run(...args: string[]) {
    return this.feed("", ...args);
  }

  /** Gives a one-time link. The first call leaves `albert open` serving. */
  async link(): Promise<string> {
    if (this.serving) return this.run("open", "--print");
    const open = this.start(["open", "--print"]);
    this.serving = open;
    for await (const line of createInterface(open.stdout)) return line;
    throw new Error(await text(open.stderr));
  }

  write(name: string, content: string) {
    const path = resolve(this.work, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  read(name: string) {
    const path = resolve(this.work, name);
    return existsSync(path) ? readFileSync(path, "utf8") : undefined;
  }

  /** Edits a sealed file, as the owner would. */
  async reseal(name: string, edit: (text: string) => string) {
    const path = join(this.home, name);
    this.write(path, edit(readFileSync(path, "utf8")));
    await this.run("seal", "--yes");
  }

  async kill() {
    if (this.serving?.kill("SIGKILL")) await once(this.serving, "exit");
    this.serving = undefined;
  }

  async remove() {
    await this.kill();
    chmodSync(join(this.home, "quarantine"), 0o700);
    rmSync(this.user, { recursive: true, maxRetries: 3 });
  }
}
