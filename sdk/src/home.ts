import { randomBytes, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { link, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { AlbertError } from "./error.js";

/** Albert's home folder, found as the albert command finds it. */
export function defaultHome(): string {
  const { ALBERT_HOME, XDG_CONFIG_HOME } = process.env;
  const base =
    process.platform === "darwin"
      ? join(homedir(), "Library", "Application Support")
      : XDG_CONFIG_HOME || join(homedir(), ".config");
  return ALBERT_HOME || join(base, "albert");
}

/** An app's key is kept in Albert's home, which no model can read. */
export function defaultKeyFile(home: string, app: string): string {
  return join(home, "programs", `${encodeURIComponent(app)}.key`);
}

/** Reads the secret that tells this program from others, and makes it the first time. */
export async function readKey(file: string): Promise<string> {
  if (!existsSync(file)) await makeKey(file);
  const key = (await readFile(file, "utf8")).trim();
  if (!/^[!-~]{32,256}$/.test(key)) {
    throw new AlbertError(`${file} holds no key; delete it, and the owner will be asked to confirm this app again`);
  }
  return key;
}

async function makeKey(file: string): Promise<void> {
  const draft = `${file}.${randomUUID()}`;
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(draft, randomBytes(32).toString("hex"), { mode: 0o600, flush: true });
  try {
    await link(draft, file); // unlike a rename, it never replaces the key of a copy that started first
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    await rm(draft);
  }
}
