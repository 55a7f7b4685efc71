import { json } from "node:stream/consumers";
import { expect } from "vitest";
import { click, sees, test, visit } from "./rig";

test("the owner adds, edits, finds, exports and forgets a memory", async ({ page, albert }) => {
  await visit(page, "Memory");
  await sees(page, "No memories");
  await page.getByLabel("New memory").fill("I run a <b>café</b>.");
  await click(page, "Remember");
  await sees(page, "added by the owner");

  await click(page, "Edit");
  await page.getByLabel("Text", { exact: true }).fill("I sold it.");
  await click(page, "Save");
  await sees(page, "1 earlier version");
  await click(page, "Undo");
  await sees(page, "I run a <b>café</b>.");

  const [download] = await Promise.all([page.waitForEvent("download"), click(page, "Export")]);
  const exported = await json(await download.createReadStream());
  expect(exported).toEqual(JSON.parse(await albert.feed("", "memory", "export")));

  await page.getByRole("searchbox").fill("plumber");
  await sees(page, "Nothing was found");
  await page.getByRole("searchbox").fill("CAFES");
  await click(page, "Forget");
  await click(page, "Forget for good");
  await sees(page, "Nothing was found");
  expect(await albert.feed("", "memory", "list")).toContain("no memories");
});
