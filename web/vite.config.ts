import { defaultClientConditions } from "vite";
import { defineConfig } from "vitest/config";

export default defineConfig({
  // The Markdown parser's browser build decodes entities with innerHTML, which the page's policy forbids.
  resolve: { conditions: ["worker", ...defaultClientConditions] },
  build: {
    outDir: "../internal/webui/dist",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    modulePreload: false,
    license: { fileName: "licenses.txt" },
    // Libraries mark modules for server rendering, which does not apply here.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    chunkSizeWarningLimit: 600,
  },
  test: {
    globalSetup: "test/rig/build.ts",
    testTimeout: 90_000,
    hookTimeout: 90_000,
    maxWorkers: 3,
    isolate: false,
    expect: { poll: { timeout: 30_000 } },
  },
});
