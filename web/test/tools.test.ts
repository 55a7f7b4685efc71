import { expect } from "vitest";
import { connect } from "../../sdk/src/index";
import { click, ended, say, sees, test, visit } from "./rig";
import { use } from "./rig/model";

test("the owner confirms a program's tool, uses it and removes it", async ({ page, model, albert }) => {
  const calls: unknown[] = [];
  const add = {
    description: "Add a line to the <b>shopping</b> list.",
    schema: { type: "object", properties: { item: { type: "string" } }, required: ["item"] },
    effects: { changes: "undoable", writes: ["lists"] as string[] },
    run: (args: unknown) => calls.push(args),
  } as const;
  const program = await connect({ app: "shop", home: albert.home, tools: { add }, log() {} });
  await page.getByRole("button", { name: "Connections 1" }).waitFor();
  await visit(page, "Tools");
  const card = page.getByRole("article", { name: "shop__add, new" });
  for (const text of [add.description, `${albert.work}/lists`, '"required"', "outside any sandbox"])
    await sees(card, text);
  for (const width of [375, 1280]) {
    await page.setViewportSize({ width, height: 1000 });
    expect(await card.evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
    if (process.env.SHOTS)
      await page.screenshot({ path: `${process.env.SHOTS}/tools-${width}.png`, animations: "disabled" });
  }
  await click(card, "Confirm");
  await program.confirmed();
  await sees(page, "What you confirmed");

  model.script(use("shop__add", { item: "tea" }));
  await visit(page, "Chat");
  await say(page, "We need tea.");
  await ended(page);
  expect(calls).toEqual([{ item: "tea" }]);

  program.close();
  await visit(page, "Tools");
  await click(page, "Remove");
  await click(page, "Take it away");
  await sees(page, "No program has offered a tool");
});
