import { type Browser, chromium, type Locator, type Page } from "playwright-core";
import { test as base, expect, inject } from "vitest";
import { Albert } from "./albert";
import { startModel } from "./model";

interface Rig {
  browser: Browser;
  model: Awaited<ReturnType<typeof startModel>>;
  albert: Albert;
  /** A tab that has not logged in. */
  visitor: Page;
  /** That tab, logged in. */
  page: Page;
}

export const test = base.extend<Rig>({
  browser: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
    async ({}, give) => {
      const browser = await chromium.connect(inject("browser"));
      await give(browser);
      await browser.close();
    },
    { scope: "worker" },
  ],
  // biome-ignore lint/correctness/noEmptyPattern: as above
  model: async ({}, give) => {
    const model = await startModel();
    await give(model);
    model.close();
  },
  albert: async ({ model }, give) => {
    const albert = new Albert();
    await albert.init(model.url);
    await give(albert);
    await albert.remove();
  },
  visitor: async ({ browser }, give) => {
    const context = await browser.newContext({
      viewport: { width: 1280, height: 860 },
      locale: "en-US",
      deviceScaleFactor: process.env.SHOTS ? 2 : 1,
    });
    const faults: string[] = [];
    context.on("weberror", (fault) => faults.push(fault.error().message));
    context.on("console", (line) => /Content Security Policy|Trusted/.test(line.text()) && faults.push(line.text()));
    await give(await context.newPage());
    await context.close();
    expect.soft(faults).toEqual([]); // a throw would leave Albert running
  },
  page: async ({ albert, visitor }, give) => {
    await visitor.goto(await albert.link());
    await visitor.getByLabel("Message").waitFor();
    await give(visitor);
  },
});

export async function say(page: Page, text: string) {
  await page.getByLabel("Message").fill(text);
  await page.getByRole("button", { name: "Send", disabled: false }).waitFor();
  await page.getByLabel("Message").press("Enter");
}

/** Waits until that many turns have ended, and gives the last. */
export async function ended(page: Page, turns = 1) {
  const turn = page.locator('.turn[aria-busy="false"]').nth(turns - 1);
  await turn.waitFor();
  return turn;
}

export const click = (within: Page | Locator, name: string) =>
  within.getByRole("button", { name, exact: true }).click();

export async function unfoldMenu(page: Page) {
  const fold = page.getByLabel("Pages").getByRole("button", { name: "Connections" });
  if ((await fold.getAttribute("aria-expanded")) === "false") await fold.click();
}

export async function visit(page: Page, name: string) {
  const link = page.getByLabel("Pages").getByRole("link", { name });
  if (!(await link.isVisible())) await unfoldMenu(page);
  await link.click();
}

export const sees = (within: Page | Locator, text: string | RegExp) =>
  within.getByText(text).filter({ visible: true }).first().waitFor();
export const cardOf = (page: Page) => page.getByRole("region", { name: "Approval" });
