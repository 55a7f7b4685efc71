import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";

declare module "vitest" {
  interface ProvidedContext {
    albert: string;
  }
}

/** Builds the real binary, with the bundle as it is on disk. */
export default function build(project: TestProject) {
  const folder = mkdtempSync(join(tmpdir(), "albert-bin"));
  execFileSync("go", ["build", "-o", folder, "./cmd/albert"], {
    cwd: join(import.meta.dirname, "../../.."),
    stdio: "inherit",
  });
  project.provide("albert", join(folder, "albert"));
  return () => rmSync(folder, { recursive: true });
}
