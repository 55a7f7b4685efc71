import { execFile, execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import type { TestProject } from "vitest/node";

declare module "vitest" {
  interface ProvidedContext {
    albert: string;
    browser: string;
  }
}

/** Builds the real binary, with the bundle as it is on disk. */
async function build(folder: string) {
  await promisify(execFile)("go", ["build", "-ldflags=-s -w", "-o", folder, "./cmd/albert"], {
    cwd: join(import.meta.dirname, "../../.."),
    env: { ...process.env, CGO_ENABLED: "0" },
  });
  return join(folder, "albert");
}

function launch() {
  // Full Chromium draws a toolbar for each test, which costs more than the test.
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("which", ["chromium-headless-shell"], { encoding: "utf8" }).trim();
  const args = ["--disable-gpu", "--disable-quic"];
  return chromium.launchServer({ executablePath, args, host: "127.0.0.1" });
}

/** Gives every test file one binary and one browser. ALBERT_BINARY names a binary that is built already. */
export default async function setUp(project: TestProject) {
  const folder = mkdtempSync(join(tmpdir(), "albert-bin"));
  const [albert, browser] = await Promise.all([process.env.ALBERT_BINARY ?? build(folder), launch()]);
  project.provide("albert", albert);
  project.provide("browser", browser.wsEndpoint());
  return async () => {
    await browser.close();
    rmSync(folder, { recursive: true });
  };
}
