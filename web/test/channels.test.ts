import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished } from "vitest";
import { click, sees, test, visit } from "./rig";

test("the owner adds Telegram, pairs a phone and removes it", async ({ page, albert }) => {
  const updates: unknown[] = [];
  const telegram = createServer((request, response) => {
    const result = request.url?.endsWith("/getUpdates") ? updates.splice(0) : { username: "decoy_bot" };
    response.end(JSON.stringify({ ok: true, result }));
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void telegram.close());
  await once(telegram, "listening");

  await visit(page, "Channels");
  await sees(page, "No messenger");
  await page.getByLabel("Messenger").selectOption("whatsapp");
  await sees(page, "only for 24 hours");
  await page.getByLabel("Messenger").selectOption("telegram");
  await page.getByLabel("Bot token").fill("1:decoy-bot-token");
  await page.getByLabel("Server").fill(`http://127.0.0.1:${(telegram.address() as AddressInfo).port}`);
  await click(page, "Save and restart");
  await sees(page, "@decoy_bot");

  await click(page, "Pair a phone");
  const text = await page.locator("code", { hasText: "/pair" }).innerText();
  if (process.env.SHOTS) await page.screenshot({ path: `${process.env.SHOTS}/channels.png`, animations: "disabled" });
  const from = { id: 7, first_name: "<b>Ada</b>" };
  const date = Math.floor(Date.now() / 1000);
  updates.push({ update_id: 1, message: { from, chat: { id: 7, type: "private" }, date, text } });
  await sees(page, "7 (<b>Ada</b>)");
  expect(await page.getByText(text).count()).toBe(0);
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain("decoy-bot-token");

  await click(page, "Remove");
  await click(page, "Remove and unpair");
  await sees(page, "No messenger");
  expect(await albert.feed("", "secret", "list")).not.toContain("telegram");
});
