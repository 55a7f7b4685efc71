import { once } from "node:events";
import { chmodSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { click, ended, say, sees, test, visit } from "./rig";
import { listen } from "./rig/listen";

test("a link logs in once, and no credential enters a URL or a cookie", async ({ albert, visitor, browser }) => {
  const link = await albert.link();
  const urls: string[] = [];
  visitor.on("request", (request) => urls.push(request.url().replace(/#.*/, "")));
  await visitor.goto(new URL(link).origin);
  await sees(visitor, "Log in to Albert");
  await visitor.goto(link);
  await say(visitor, "Hello");
  await ended(visitor);
  await visitor.reload();
  await ended(visitor);

  const token = await visitor.evaluate(() => localStorage.getItem("albert.session"));
  const everyURL = [...urls, visitor.url()].join(" ");
  expect(token).toHaveLength(26);
  expect(everyURL).not.toContain(token);
  expect(everyURL).not.toContain(link.split("=")[1]);
  expect(await visitor.context().cookies()).toEqual([]);

  const second = await browser.newPage();
  await second.goto(link);
  await sees(second, "has been used or has expired");
  await second.close();

  await click(visitor, "Log out");
  await sees(visitor, "Log in to Albert");
  const after = await fetch(new URL("/v1/status", link), {
    method: "POST",
    headers: { Authorization: `Bearer ${token}` },
  });
  expect(after.status).toBe(401);
});

test("`albert open` gives the browser a private file, not the link", async ({ albert, visitor }) => {
  await albert.link();
  const opener = albert.write("../bin/xdg-open", '#!/bin/sh\nprintf %s "$*" > "$HOME/opened"\n');
  chmodSync(opener, 0o755);
  await once(albert.start(["open"], dirname(opener)), "exit");
  await expect.poll(() => albert.read("../opened")).toMatch(/open\.html$/);
  const file = albert.read("../opened") ?? "";
  expect(statSync(file).mode & 0o777).toBe(0o600);
  await visitor.goto(pathToFileURL(file).href);
  await sees(visitor, "What shall we do?");
});

test("no URL parameter redirects the page's requests or changes a setting", async ({ albert, page }) => {
  const reached: unknown[] = [];
  const other = await listen((request, response) => response.end(String(reached.push(request.url))));
  const parameters = ["api", "url", "gatewayUrl", "server", "redirect", "model"]
    .map((name) => `${name}=${other.url}`)
    .join("&");
  const before = albert.read("../albert/config.toml");
  await page.goto(new URL(`/settings?${parameters}#${parameters}`, page.url()).href);
  await sees(page, "Nothing to save.");
  expect(await page.getByLabel("Agent").inputValue()).toBe("agent");
  expect(albert.read("../albert/config.toml")).toBe(before);
  expect(reached).toEqual([]);
  other.close();
});

test("after Albert was stopped, a new login finds the draft", async ({ albert, page }) => {
  await albert.kill();
  await albert.reseal("config.toml", (text) => text.replace("port = 0", `port = ${new URL(page.url()).port}`));
  await page.getByLabel("Message").fill("Half a thought");
  await sees(page, "Albert is not answering");
  const link = await albert.link();
  await sees(page, "Your drafts are kept");
  await (await page.context().newPage()).goto(link);
  expect(await page.getByLabel("Message").inputValue()).toBe("Half a thought");
});

test("a stale login is told how to log in afresh, and keeps its draft", async ({ albert, page }) => {
  // The Go tests let the five minutes pass. Here the refusal is played once.
  await page.route(
    "**/v1/settings/set",
    (route) => route.fulfill({ status: 403, json: { status: 403, message: "stale" } }),
    { times: 1 },
  );
  await visit(page, "Settings");
  await page.getByLabel("Steps a turn").fill("7");
  await click(page, "Save");
  await sees(page, "Log in afresh");
  await (await page.context().newPage()).goto(await albert.link());
  await page.getByText("Log in afresh").waitFor({ state: "detached" });
  await click(page, "Save");
  await sees(page, "Saved, sealed and in force.");
  expect(albert.read("../albert/config.toml")).toContain("steps_per_turn = 7");
});
