import { expect } from "vitest";
import { click, sees, test, visit } from "./rig";

test("the owner sets up search, replaces the provider and removes it", async ({ page, albert }) => {
  await visit(page, "Search");
  await sees(page, "No search provider");
  await page.getByLabel("Address").fill("ftp://search.example.com");
  await click(page, "Save and restart");
  await sees(page, "only http and https");

  await page.getByLabel("Address").fill("search.example.com/search?q=pasted");
  await click(page, "Save and restart");
  await sees(page, "https://search.example.com");

  await page.getByLabel("Provider").selectOption("brave");
  await page.getByLabel("API key").fill("decoy-search-key");
  await click(page, "Save and restart");
  await page.getByRole("heading", { name: "Brave Search" }).waitFor();
  expect(await albert.feed("", "secret", "list")).toContain("search-api-key");
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain("decoy-search-key");

  await click(page, "Remove");
  await click(page, "Remove for good");
  await sees(page, "No search provider");
  expect(await albert.feed("", "secret", "list")).not.toContain("search-api-key");
});
