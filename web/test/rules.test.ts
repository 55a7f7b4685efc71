import { expect } from "vitest";
import { cardOf, click, ended, say, sees, test, visit } from "./rig";
import { use } from "./rig/model";

const rule = (key: string) =>
  `\n\`\`\`toml\n[[rule]]\nname = "no writing"\n${key} = "deny"\ntool = "write_file"\n\`\`\`\n`;

test("the editor names a bad line and replays calls; the page and a waiting card outlive the save", async ({
  page,
  model,
  albert,
}) => {
  albert.write("../outside.txt", "DECOY");
  model.script(
    use("write_file", { path: "a.md", content: "a" }),
    use("read_file", { path: "../outside.txt" }),
    use("write_file", { path: "b.md", content: "b" }),
  );
  await say(page, "Write twice");
  await cardOf(page).waitFor();
  await visit(page, "Constitution");
  const editor = page.getByRole("textbox", { name: "Constitution" });
  const original = await editor.inputValue();
  await editor.fill(original + rule("verdikt"));
  await click(page, `Go to line ${original.split("\n").length + 4}`);
  expect(
    await editor.evaluate((box: HTMLTextAreaElement) => box.value.slice(box.selectionStart, box.selectionEnd)),
  ).toBe('verdikt = "deny"');
  expect(await page.getByRole("button", { name: "Save" }).isDisabled()).toBe(true);

  await editor.fill(original + rule("verdict"));
  await page.reload();
  await sees(page, "1 of the last 2 calls would be decided differently");
  await sees(page.locator(".review"), "a.md");
  await click(page, "Save");
  await sees(page, "Saved, sealed and in force.");
  expect(albert.read("../albert/constitution.md")).toBe(original + rule("verdict"));

  await page.goBack();
  await click(page, "Approve once");
  await sees(await ended(page), "1 not done");
  expect([albert.read("a.md"), albert.read("b.md")]).toEqual(["a", undefined]);
});

test("a folder that cannot be used is refused, and the edit stays", async ({ page, albert }) => {
  await visit(page, "Settings");
  await page.getByLabel("References").fill("/\n");
  await click(page, "Save");
  await page.getByRole("alert").waitFor();
  expect(await page.getByLabel("References").inputValue()).toBe("/\n");
  await page.getByLabel("References").fill("~/books");
  await click(page, "Save");
  await sees(page, 'The folder "~/books" does not exist');
  albert.write("../books/one.txt", "");
  await page.getByLabel("References").fill(`\n ${albert.user}/books \n`);
  await click(page, "Save");
  await sees(page, "Saved, sealed and in force.");
  expect(await page.getByLabel("References").inputValue()).toBe(`${albert.user}/books`);
});

test("a secret can be stored and removed, and the page keeps no copy", async ({ page, albert }) => {
  const value = "decoy-token-7d1e55";
  await visit(page, "Secrets");
  await page.getByLabel("Name").fill("forge-token");
  await page.getByLabel("Value").fill(value);
  await page.getByLabel("Hosts").fill("api.example.com, example.com");
  expect(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).not.toContain(value);
  await click(page, "Store");
  await sees(page, "Stored.");
  await sees(page, "Sent only to api.example.com, example.com");
  expect(await page.content()).not.toContain(value);
  const row = page.locator(".rows > div").filter({ hasText: "forge-token" });
  await click(row, "New value");
  await page.keyboard.type("another-decoy-token");
  await click(page, "Replace");
  await sees(page, "Stored.");
  expect(await albert.run("secret", "list")).toContain("api.example.com");

  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await click(row, "Remove");
  expect(await row.getByRole("button", { name: "Remove for good" }).isDisabled()).toBe(true);
  await page.clock.resume();
  await click(row, "Remove for good");
  await row.waitFor({ state: "detached" });
  expect(await albert.run("secret", "list")).not.toContain("forge-token");
});

test("a stale draft names the rule that it would drop, and idle rules are flagged", async ({ page, albert }) => {
  await visit(page, "Constitution");
  const editor = page.getByRole("textbox", { name: "Constitution" });
  await editor.fill(`${await editor.inputValue()}\nBe brief.\n`);
  const taxes = rule("verdict").replace('tool = "write_file"', 'path = "~/taxes/**"');
  await albert.reseal("constitution.md", (text) => text + taxes);
  await sees(page, 'Saving drops the deny rule "no writing"');
  await sees(page.locator(".diff .removed"), "~/taxes/**");
  expect(await page.locator(".review .notice.good").count()).toBe(0);
  await editor.fill(taxes);
  await sees(page, "guards nothing there now");
  await sees(page, "drops all the text that the judge reads");
});
