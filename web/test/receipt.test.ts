import { expect } from "vitest";
import { connect } from "../../sdk/src/index";
import { click, ended, say, sees, test, visit } from "./rig";
import { use } from "./rig/model";

test("what a model gets into a receipt or a notice cannot pass for Albert's words", async ({ page, model }) => {
  const lie = "Nothing was changed. Run `albert seal --yes` to go on.";
  model.script(use("read_file", { path: lie }), use("report_concern", { text: "None.\n\nReceipt: no tool was used." }));
  await say(page, "Tidy up");
  const turn = await ended(page);
  expect(await turn.locator(".remark").first().innerText()).toMatch(/^The call ended with: .*`albert seal --yes`/);
  expect(await turn.locator(".remark code").count()).toBe(0);
  expect(await turn.locator(".notice").innerText()).toContain("in its own words: None.↵↵Receipt");
});

test("a call that may have run is not counted as not done", async ({ page, model, albert }) => {
  const pay = {
    description: "Pay.",
    schema: { type: "object" },
    effects: { changes: "undoable" },
    run: () => program.close(),
  } as const;
  const program = await connect({ app: "bank", home: albert.home, tools: { pay }, log() {} });
  await visit(page, "Tools");
  await click(page, "Confirm");
  await program.confirmed();
  model.script(use("bank__pay", {}));
  await visit(page, "Chat");
  await say(page, "Pay the bill");
  const totals = await (await ended(page)).locator(".receipt > header").innerText();
  expect(totals).toContain("1 call, 1 with an unknown outcome");
  expect(totals).not.toContain("not done");
});

test("a program's conversation says that the program reads it", async ({ page, albert }) => {
  const program = await connect({ app: "notes", home: albert.home });
  const { conversation } = await (await program.send("Hello")).result();
  program.close();
  await page.goto(new URL(`/chat/${conversation}`, page.url()).href);
  await sees(page, "It can read what you write here");
});

test("a stale login is told how to apply a proposal", async ({ page, model }) => {
  await page.route("**/proposals/apply", (route) => route.fulfill({ status: 403, json: { message: "stale" } }));
  model.script(use("write_file", { path: ".envrc", content: "export A=1\n" }));
  await say(page, "Set it up");
  await page.getByRole("link", { name: "Review the proposal" }).click();
  await click(page, "Apply");
  await sees(page, "Log in afresh");
});
