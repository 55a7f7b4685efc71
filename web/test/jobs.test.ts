import { expect } from "vitest";
import { click, ended, say, sees, test, visit } from "./rig";
import { use } from "./rig/model";

test("the owner adds a job, runs it, edits it, pauses it and removes it", async ({ page }) => {
  await visit(page, "Jobs");
  await page.getByLabel("Name").fill("news");
  await page.getByLabel("Schedule").fill("0 0 30 2 *");
  await page.getByLabel("Time zone").fill("Asia/Tokyo");
  await page.getByLabel("Prompt").fill("Read the <b>news</b>.");
  await page.getByLabel("Sites", { exact: true }).fill("example.com, news.test");
  await click(page, "Add the job");
  await sees(page, "can never fire");
  await page.getByLabel("Schedule").fill("0 0 29 2 *");
  await click(page, "Add the job");

  const card = page.getByRole("article", { name: "news" });
  for (const text of ["in February (Asia/Tokyo)", "Read the <b>news</b>.", "example.com, news.test"])
    await sees(card, text);
  await sees(card, /Feb 2\d, 20\d\d/);
  expect(await card.innerText()).not.toContain("none");
  await click(card, "Runs");
  await sees(card, "It has not come due yet.");
  await click(card, "Run now");
  await card.getByRole("link").waitFor();
  await click(card, "Edit");
  const form = page.locator("form", { hasText: "Edit news" });
  await form.getByLabel("Prompt").fill("Read the weather.");
  await click(form, "Save the job");
  for (const text of ["Read the weather.", "in February (Asia/Tokyo)", "example.com, news.test"])
    await sees(card, text);
  await card.getByRole("link").waitFor();
  await click(card, "Pause");
  await sees(card, "You paused it.");
  for (const width of [375, 1280]) {
    await page.setViewportSize({ width, height: 1300 });
    expect(await card.evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
    if (process.env.SHOTS)
      await page.screenshot({ path: `${process.env.SHOTS}/jobs-${width}.png`, animations: "disabled" });
  }
  await click(card, "Remove");
  await click(card, "Remove it and its record");
  await sees(page, "No jobs yet");
});

test("an edit outlasts a reload, and does not take back one made elsewhere", async ({ page, albert }) => {
  await albert.run("jobs", "add", "--name", "news", "--cron", "0 0 29 2 *", "--site", "example.com", "--send", "Old.");
  await visit(page, "Jobs");
  const card = page.getByRole("article", { name: "news" });
  const form = page.locator("form", { hasText: "Edit news" });
  await click(card, "Edit");
  await form.getByLabel("Prompt").fill("Read the weather.");
  await page.reload();
  expect(await form.getByLabel("Prompt").inputValue()).toBe("Read the weather.");

  await albert.run("jobs", "edit", "news", "--send=false");
  await click(form, "Save the job");
  await sees(card, "Read the weather.");
  expect(await card.innerText()).toContain("Fetches from");
});

test("one reminder is cancelled, and another fires", async ({ page, model }) => {
  model.script(use("remind", { text: "Pay the tax.", minutes: 600 }), use("remind", { text: "Tea.", minutes: 0.01 }));
  await say(page, "Remind me.");
  await ended(page);
  await visit(page, "Alerts");
  await sees(page, /Reminder[\s\S]*Tea\./);
  await visit(page, "Jobs");
  const reminders = page.getByRole("region", { name: "Reminders" });
  await sees(reminders, "Pay the tax.");
  await click(reminders, "Cancel");
  await reminders.waitFor({ state: "detached" });
});
