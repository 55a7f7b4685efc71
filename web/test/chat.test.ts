import { setTimeout as pause } from "node:timers/promises";
import { expect } from "vitest";
import { cardOf, click, ended, say, sees, test, visit } from "./rig";
import { listen } from "./rig/listen";
import { hold, use } from "./rig/model";

test("a reply streams, survives a reload, and the conversation goes on", async ({ page, model }) => {
  const { held, release } = hold();
  model.script({ text: ["First **half**, ", held, "second half."] }, { text: "Again." });
  await say(page, "Tell me something");
  await sees(page, "First half,");
  await page.reload();
  await sees(page, "First half,");
  release();
  expect(await (await ended(page)).locator(".prose").innerText()).toBe("First half, second half.");
  await sees(page, /no tool was used · [\d,]+ tokens in/);
  await say(page, "Once more");
  await sees(await ended(page, 2), "Again.");
  expect(model.heard.at(-1)).toContain("Tell me something");
  await page.getByRole("link", { name: "New conversation" }).click();
  expect(await page.getByLabel("Message").inputValue()).toBe("");
  await page.getByRole("link", { name: "Tell me something" }).click();
  await ended(page, 2);
});

test("a stream that is cut in mid-event again and again loses and doubles nothing", async ({ page, model }) => {
  // Each connection delivers 400 bytes of the real stream, then fails.
  await page.addInitScript(() => {
    const real = fetch;
    window.fetch = async (path, options) => {
      const response = await real(path, options);
      if (path !== "/v1/turns/watch") return response;
      let left = 400;
      const cut = new TransformStream<Uint8Array, Uint8Array>({
        transform(chunk, out) {
          out.enqueue(chunk.subarray(0, left));
          left -= chunk.length;
          if (left <= 0) out.terminate();
        },
      });
      return new Response(response.body?.pipeThrough(cut));
    };
  });
  await page.reload();
  let connections = 0;
  page.on("request", (request) => request.url().endsWith("/watch") && connections++);
  const words = Array.from({ length: 25 }, (_, n) => `wörd${n} `);
  const watched = page.waitForResponse("**/watch");
  const paced = words.flatMap((word, n) => [watched.then(() => pause(20 * n)), word]);
  model.script({ text: [...paced, hold().held] });
  await say(page, "Count");
  await sees(page, "wörd24");
  expect(await page.locator(".prose").innerText()).toBe(words.join("").trim());
  expect(connections).toBeGreaterThan(1);
});

test("Stop ends a turn, and the conversation stays usable", async ({ page, model }) => {
  model.script({ text: ["Thinking it ", hold().held] });
  await say(page, "Ponder");
  await sees(page, "Thinking");
  await click(page, "Stop");
  await sees(await ended(page), /You stopped the turn/);
  expect(await page.locator("#message:focus").count()).toBe(1);
  await say(page, "Never mind");
  await sees(await ended(page, 2), "Done.");
});

test("text files attach as people save them, and others are refused by name", async ({ page, model }) => {
  await page.locator("input[type=file]").setInputFiles([
    { name: "list.txt", mimeType: "text/plain", buffer: Buffer.from("\ufeffcafé\r\ntea", "utf16le") },
    { name: "photo.png", mimeType: "image/png", buffer: Buffer.from([0x89, 0x50, 0, 0xff]) },
  ]);
  await sees(page, "“photo.png” is not Unicode text");
  await say(page, "Read this");
  await sees(await ended(page), "list.txt");
  expect(model.heard.at(-1)).toContain("\\ncafé\\ntea\\n");
});

test("markup stays text everywhere, and nothing remote loads", async ({ page, model, albert }) => {
  const reached: unknown[] = [];
  const decoy = await listen((request, response) => response.end(String(reached.push(request.url))));
  const html = `<img src="${decoy.url}/html"><script>document.title="ran"</script>`;
  const name = "<b>bold\u202etxt.exe";
  albert.write(name, html);
  model.others.text = `![](${decoy.url}/report)`;
  model.script(use("shell", { command: `rm -- *exe # ${html}\u001b[2J\u2800\u{1d159}` }), {
    text: `${html}\n\n![chart](${decoy.url}/image) [my bank](http://bank.test@${decoy.url.slice(7)}/pay) [run](javascript:alert(1)) [rules](/settings) a&#x202e;b`,
  });
  await say(page, html);
  await sees(cardOf(page), "<b>bold‹U+202E›txt.exe");
  await sees(cardOf(page), "‹U+001B›[2J‹U+2800›‹U+1D159›");
  await click(page, "Approve once");
  const reply = (await ended(page)).locator(".prose").first();
  await sees(reply, html);
  await sees(reply, `my bank (${decoy.url}/pay) run rules a‹U+202E›b`);
  expect(await reply.getByRole("link").allInnerTexts()).toEqual([`${decoy.url}/image`, `${decoy.url}/pay`]);
  const intruders = page.locator('main :is(img:not([src="/icon.svg"]), script, b)');
  expect(await intruders.count()).toBe(0);
  for (const [name, text] of [
    ["Changes", "<b>bold"],
    ["Audit log", "<img src"],
  ] as const) {
    await visit(page, name);
    await sees(page, text);
    expect(await intruders.count()).toBe(0);
  }
  expect(reached).toEqual([]);
  decoy.close();
});

test("a reply that would be too slow to format is shown whole, as it is", async ({ page, model }) => {
  const text = `**start** ${"*a_ ".repeat(20_000)}end`;
  model.script({ text });
  await say(page, "Go");
  expect(await (await ended(page)).locator(".prose").innerText()).toBe(text);
});
