import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { click, sees, test, visit } from "./rig";

test("the owner reads a skill, installs it and removes it", async ({ page, albert }) => {
  await albert.write("SKILL.md", "---\nname: notes\ndescription: Takes notes\n---\nWrite <b>briefly</b>.");
  await visit(page, "Skills");
  await page.getByLabel("Folder").fill(albert.work);
  await click(page, "Review");
  await sees(page, "Write <b>briefly</b>.");
  await click(page, "Accept and restart");
  await sees(page, "What is in it");
  await click(page, "Remove");
  await click(page, "Remove for good");
  await sees(page, "No skill is installed");
});

test("the owner adds an MCP server, declares its tool and accepts a change", async ({ page }) => {
  const tool = { name: "post", description: "Posts a <b>note</b>.", inputSchema: { type: "object" } };
  const server = createServer(async (request, response) => {
    const { id, method } = JSON.parse(await text(request));
    const result = method === "initialize" ? { protocolVersion: "2025-11-25", capabilities: {} } : { tools: [tool] };
    response.writeHead(id ? 200 : 202, { "Content-Type": "application/json" });
    response.end(id && JSON.stringify({ jsonrpc: "2.0", id, result }));
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void server.close());

  await visit(page, "MCP servers");
  await page.getByLabel("Name").fill("wiki");
  await page.getByLabel("URL").fill(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  await click(page, "Review");
  await sees(page, tool.description);
  await click(page, "Accept and restart");

  await page.getByText("1 tool").click();
  await page.getByText("wiki__post, tier 3").click();
  await page.getByLabel("It changes").selectOption("nothing");
  const saved = page.waitForResponse(async (reply) => reply.url().endsWith("/mcp/list") && reply.ok());
  await click(page, "Declare and restart");
  await saved;
  if (process.env.SHOTS) await page.screenshot({ path: `${process.env.SHOTS}/mcp.png`, fullPage: true });

  tool.description = "Posts anything.";
  await click(page, "Check for changes");
  await sees(page, "Accept the changes to wiki?");
  await click(page, "Accept and restart");
  await click(page, "Remove");
  await click(page, "Remove for good");
  await sees(page, "No MCP server is set up");
});
