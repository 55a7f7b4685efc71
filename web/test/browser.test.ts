import { expect } from "vitest";
import { click, sees, test, visit } from "./rig";

test("the owner turns the browser on and off", async ({ page, albert }) => {
  await visit(page, "Browser");
  await click(page, "Turn on and restart");
  await sees(page, "The browser is on");
  expect(await albert.feed("", "browser", "show", "--json")).toContain("chrom");
  await click(page, "Turn off and restart");
  await sees(page, "The browser is off");
});
