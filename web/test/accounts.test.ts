import { expect, onTestFinished } from "vitest";
import { click, sees, test, visit } from "./rig";
import { listen } from "./rig/listen";

test("an account is saved only once its server takes the password", async ({ page }) => {
  const password = "decoy calendar password";
  const calendar = await listen((request, response) => {
    const known = request.headers.authorization === `Basic ${btoa(`ada@example.com:${password}`)}`;
    response.writeHead(known ? 207 : 401).end();
  });
  onTestFinished(calendar.close);
  await visit(page, "Accounts");
  await page.getByLabel("Mail address").fill("Ada@example.com");
  await click(page, "Use a password");
  await page.getByLabel("CalDAV URL").fill(calendar.url);
  await page.getByLabel("Password").fill("wrong");
  await click(page, "Log in and save");
  await sees(page, "refused the login");
  if (process.env.SHOTS) await page.screenshot({ path: `${process.env.SHOTS}/accounts.png`, fullPage: true });

  await page.getByLabel("Password").fill(password);
  expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain(password);
  await click(page, "Log in and save");
  await sees(page, `example · ${calendar.url}`);
  await click(page, "Remove");
  await click(page, "Remove with its credentials");
  await sees(page, "No accounts");
});

test("a sign-in at Google starts from its servers and offers its page", async ({ page }) => {
  await visit(page, "Accounts");
  await page.getByLabel("Mail address").fill("ada@example.com");
  await click(page, "Sign in with Google");
  expect(await page.getByLabel("IMAP server").inputValue()).toBe("imap.gmail.com:993");
  await page.getByLabel("OAuth client ID").fill("client.apps.test");
  await click(page, "Log in and save");
  const link = await page.getByRole("link", { name: "Agree at accounts.google.com" }).getAttribute("href");
  expect(link).toContain("code_challenge_method=S256");
});
