// Drives the web UI and the SDK for the benchmark: each line of input names a
// function with its arguments, and gets a line of output.
import { execFileSync } from "node:child_process";
import { createInterface } from "node:readline";
import { connect } from "../../../sdk/dist/index.js";
import { chromium } from "../../../web/node_modules/playwright-core/index.mjs";

const executablePath =
  process.env.CHROMIUM ?? execFileSync("which", ["chromium-headless-shell"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const page = await browser.newPage({ viewport: { width: 1280, height: 860 }, locale: "en-US" });
page.setDefaultTimeout(300_000);
const albert = await connect({ app: "scale" });
const conversation = albert.conversation();
let origin;

// Playwright's own waiting looks only every 100 ms or more.
const sees = (text) => page.waitForFunction((text) => document.querySelector("main")?.textContent.includes(text), text);

const functions = {
  async login(link) {
    await page.goto(link);
    await page.getByLabel("Message").waitFor();
    origin = new URL(page.url()).origin;
    await functions.leave();
  },
  async open(path, text) {
    await page.goto(origin + path, { waitUntil: "commit" });
    await sees(text);
  },
  async leave() {
    await page.goto("about:blank");
  },
  async type(label, text, until) {
    const field = page.getByLabel(label, { exact: true });
    await field.fill(text);
    await field.press("Enter");
    await sees(until);
  },
  async send(text) {
    for await (const _ of await conversation.send(text));
    return conversation.id;
  },
  history: async () => (await conversation.history()).length,
};

for await (const line of createInterface(process.stdin)) {
  const [name, ...values] = JSON.parse(line);
  console.log((await functions[name](...values)) ?? "");
}
albert.close();
await browser.close();
