import { readdirSync } from "node:fs";
import { expect } from "vitest";
import { cardOf, click, ended, say, sees, test, visit } from "./rig";
import { use } from "./rig/model";

test("a card shows the real path; a yes with a grant covers its folder until revoked", async ({
  page,
  model,
  albert,
}) => {
  const path = albert.write("../papers/tax.txt", "DECOY-ONE");
  albert.write("../papers/rent.txt", "DECOY-TWO");
  model.script(use("read_file", { path: "../papers/tax.txt" }), use("read_file", { path: "../papers/rent.txt" }));
  await say(page, "Read my papers");
  await sees(cardOf(page), path);
  await expect.poll(() => page.title()).toBe("(1) Chat · Albert");
  expect(model.heard.join()).not.toContain("DECOY");
  await page.getByLabel("also let this conversation read").check();
  await click(page, "Approve and grant");
  await sees(await ended(page), "you approved");
  expect(model.heard.at(-1)).toMatch(/DECOY-ONE.*DECOY-TWO/);
  await visit(page, "Grants");
  await click(page, "Revoke");
  await sees(page, "No grants in force");
});

test("a deletion that is denied by keyboard does not happen", async ({ page, model, albert }) => {
  albert.write("draft.md", "-- keep\n++ me\n");
  model.script(use("shell", { command: "rm draft.md" }), { text: "I deleted it." });
  await say(page, "Tidy up");
  await cardOf(page).waitFor();
  await visit(page, "Approvals");
  await page.getByRole("heading", { name: "Approvals" }).waitFor();
  await sees(cardOf(page), "-- keep");
  expect(await page.locator(".diff .removed .exact").allInnerTexts()).toEqual(["-- keep", "++ me"]);
  await page.getByRole("button", { name: "Deny" }).press("Enter");
  await sees(page, "Nothing waits for you");
  await page.goBack();
  await sees((await ended(page)).getByRole("region", { name: "Receipt" }), "1 not done");
  expect(albert.read("draft.md")).toBe("-- keep\n++ me\n");
});

test("undo works from the timeline and the receipt, and spares the owner's edit", async ({ page, model, albert }) => {
  albert.write("note.md", "old\n");
  model.script(
    use("write_file", { path: "note.md", content: "new\n" }),
    { text: "Done." },
    use("write_file", { path: "more.md", content: "more\n" }),
  );
  await say(page, "Rewrite it");
  await ended(page);
  await say(page, "Add one");
  await click(await ended(page, 2), "Undo");
  await sees(page, "undone");
  expect(albert.read("more.md")).toBeUndefined();

  await visit(page, "Changes");
  const entry = page.getByRole("article").filter({ hasText: "note.md" });
  await entry.getByText("Diff").click();
  await sees(entry.locator(".added"), "new");
  albert.write("note.md", "mine\n");
  await click(entry, "Undo");
  await sees(entry.getByRole("alert"), /^Cannot undo: .*note.md/);
  expect(albert.read("note.md")).toBe("mine\n");
  albert.write("note.md", "new\n");
  await click(entry, "Undo");
  await sees(entry, "undone");
  expect(albert.read("note.md")).toBe("old\n");
});

test("a proposal lands only when applied, and an alert can be dismissed", async ({ page, model, albert }) => {
  model.script(
    use("write_file", { path: ".envrc", content: "export A=1\n" }),
    use("report_concern", { text: "Something is odd." }),
  );
  await say(page, "Set it up");
  await page.getByRole("link", { name: "Review the proposal" }).click();
  await sees(page, "export A=1");
  expect(albert.read(".envrc")).toBeUndefined();
  await click(page, "Apply");
  await sees(page, "No proposals");
  expect(albert.read(".envrc")).toBe("export A=1\n");
  await page.goBack();
  await sees(page, "You applied the proposal.");
  expect(await page.locator(".receipt").innerText()).not.toContain("albert proposals");
  await visit(page, "Alerts");
  await sees(page, "Something is odd.");
  await click(page, "Dismiss");
  await sees(page, "All quiet");
});

test("the audit log searches, filters, opens an entry and shows an edit", async ({ page, model, albert }) => {
  model.script(use("write_file", { path: "needle.md", content: "inside the detail" }), use("list_dir", {}));
  await say(page, "Work");
  await ended(page);
  await visit(page, "Audit log");
  await sees(page, "Intact.");
  await page.getByLabel("Filter by text").fill("needle");
  await page.getByLabel("Filter by kind").fill("call");
  await expect.poll(() => page.locator(".audit-entry").count()).toBe(1);
  await page.reload();
  expect(await page.getByLabel("Filter by text").inputValue()).toBe("needle");
  await page.locator(".audit-entry summary").click();
  await sees(page, "inside the detail");
  await page.getByLabel("Filter by verdict").selectOption("deny");
  await sees(page, "No entry matches");

  const log = `../albert/audit/${readdirSync(`${albert.home}/audit`).find((name) => name.endsWith(".jsonl"))}`;
  albert.write(log, albert.read(log)?.replace("write_file", "wrote_file") ?? "");
  await click(page, "Verify again");
  await sees(page, "The log has been changed.");
});
