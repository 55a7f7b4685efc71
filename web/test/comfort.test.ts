import { expect } from "vitest";
import type { Transcript } from "../src/api/schema";
import { cardOf, click, ended, say, sees, test, visit } from "./rig";
import { hold, use } from "./rig/model";

const file = (name: string, text: string) => ({ name, mimeType: "", buffer: Buffer.from(text) });

const pdf = `%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 99]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj
4 0 obj<</Length 42>>stream
BT /F 12 Tf 9 50 Td (Rent is due soon) Tj ET
endstream endobj
trailer<</Root 1 0 R>>`;

test("a long card can be denied from anywhere, and the keyboard keeps its place", async ({ page, model, albert }) => {
  albert.write("big.txt", "line\n".repeat(5000));
  model.script(use("shell", { command: "rm big.txt" }), { text: ["Well", hold().held] });
  await say(page, "Tidy up");
  await sees(cardOf(page), "5,000 lines removed");
  await page.getByLabel("Message").press("Enter");
  await sees(page, "Answer its card");
  await page.locator(".diff .removed").nth(200).scrollIntoViewIfNeeded();
  expect((await page.getByRole("button", { name: "Deny now" }).boundingBox())?.y).toBeGreaterThan(0);
  await click(page, "Deny now");
  await sees(page, "You said no.");
  await page.locator("#message:focus").waitFor();
  await page.keyboard.press("Escape");
  await sees(await ended(page), "You stopped the turn.");
  expect(albert.read("big.txt")).toBeDefined();
});

test("documents and namesakes attach, and an old refusal hides no new one", async ({ page, model }) => {
  const picker = page.locator("input[type=file]");
  await picker.setInputFiles(file("huge.txt", "word ".repeat(400_000)));
  await say(page, "Read these");
  await sees(page, "raise the context size under Settings");
  await click(page, "Remove huge.txt");
  await picker.setInputFiles([
    file("n.txt", "one"),
    file("n.txt", "two"),
    file("lease.pdf", pdf),
    file("bad.docx", "?"),
  ]);
  await sees(page, '"bad.docx" cannot be attached');
  expect(await page.getByRole("alert").count()).toBe(1);
  await say(page, "Read these");
  expect(await (await ended(page)).locator(".owner .chip").count()).toBe(3);
  expect(model.heard.at(-1)).toContain("Rent is due soon");
});

test("many files are summed up, a discard asks first, and a chat can be renamed, found and deleted", async ({
  page,
  model,
}) => {
  model.script(
    use("shell", { command: "mkdir out && cd out && touch $(seq 30)" }),
    use("write_file", { path: ".envrc", content: "export A=1\n" }),
  );
  await say(page, "Set it up");
  await ended(page);
  await page.getByRole("link", { name: "Review the proposal" }).click();
  await click(page, "Discard");
  await click(page, "Discard for good");
  await sees(page, "No proposals");
  await page.goBack();
  await sees(page, "The proposal was discarded");

  await click(page, "Rename or delete");
  await page.keyboard.type("Ärger mit Steuern\n");
  await page.getByRole("heading", { name: "Ärger mit Steuern" }).waitFor();
  await page.getByLabel("Find a conversation").fill("nowhere");
  await sees(page, "No title holds these words.");
  await page.getByLabel("Find a conversation").fill("STEUERN ärger");
  await sees(page.locator(".conversations"), "Ärger mit Steuern");
  await visit(page, "Changes");
  await sees(page, /3\d files in /);

  await page.goBack();
  await click(page, "Rename or delete");
  await click(page, "Delete");
  await click(page, "Delete for good");
  await sees(page, "Your conversations will be listed here.");
});

test("earlier turns keep the reader's place", async ({ page }) => {
  await say(page, "First");
  await ended(page);
  // The long history is played.
  await page.route("**/conversations/get", async (route) => {
    const { conversation, turns }: Transcript = await (await route.fetch()).json();
    const many = Array.from({ length: 70 }, (_, n) => ({
      ...turns[0],
      id: `t${n}`,
      text: `Turn ${n}.`,
    }));
    await route.fulfill({ json: { conversation, turns: many } });
  });
  await page.reload();
  await page.getByRole("button", { name: "Show earlier turns" }).scrollIntoViewIfNeeded();
  const place = async () => (await page.getByText("Turn 40.").boundingBox())?.y ?? Number.NaN;
  const before = await place();
  await click(page, "Show earlier turns");
  await page.getByText("Turn 10.").waitFor();
  expect(Math.abs((await place()) - before)).toBeLessThan(2);
  await click(page, "Jump to latest");
  await page.getByText("Jump to latest").waitFor({ state: "detached" });
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test("a rejected key points to the Secrets page, and the agent cannot fetch the UI's own port", async ({
  page,
  model,
}) => {
  model.script({ status: 401 }, use("web_fetch", { url: new URL(page.url()).origin, question: "What is there?" }));
  await say(page, "Look at yourself");
  await sees(await ended(page), "on the Secrets page");
  await click(page, "Try again");
  await sees(await ended(page, 2), "set up for another purpose");
});
