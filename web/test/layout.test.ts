import type { Page } from "playwright-core";
import { expect } from "vitest";
import { cardOf, click, ended, say, sees, test, unfoldMenu, visit } from "./rig";
import { use } from "./rig/model";

const looks = [
  { name: "phone", width: 375, height: 780, colorScheme: "light" },
  { name: "dark", width: 1280, height: 860, colorScheme: "dark" },
  { name: "light", width: 1280, height: 860, colorScheme: "light" },
] as const;

/** Checks that the page fits each width. With SHOTS set to a folder, it also takes its pictures. */
async function look(page: Page, name: string) {
  await page.locator('.loading, .review[aria-busy="true"]').first().waitFor({ state: "detached" });
  for (const { name: variant, width, height, colorScheme } of looks) {
    if (variant === "dark" && !process.env.SHOTS) continue; // only its colours differ
    await page.setViewportSize({ width, height });
    await page.emulateMedia({ colorScheme });
    const spilling = await page
      .locator("html, .scroller, .card")
      .evaluateAll((boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.className));
    expect(spilling, `${name} at ${width}px`).toEqual([]);
    if (process.env.SHOTS) await page.screenshot({ path: `${process.env.SHOTS}/${name}-${variant}.png` });
  }
}

async function lookAtEachPage(page: Page, suffix: string) {
  await unfoldMenu(page);
  for (const link of (await page.getByLabel("Pages").getByRole("link").all()).slice(1)) {
    await link.click();
    await look(page, new URL(page.url()).pathname.slice(1) + suffix);
  }
}

test("every page fits a phone and a desk, empty and in use", { timeout: 240_000 }, async ({ page, model, albert }) => {
  await look(page, "chat-empty");
  await lookAtEachPage(page, "-empty");
  async function begin(text: string) {
    await visit(page, "Chat");
    await say(page, text);
  }

  albert.write("../papers/lease.txt", "Rent is due on the first.\n");
  model.others.text = "With your approval, the agent read one file outside your workspace. It changed nothing.";
  model.script(use("read_file", { path: "../papers/lease.txt" }), {
    text: "Your rent is due on the **first** of each month.\n\n| Month | Due |\n|---|---|\n| March | 1 March |\n\n```sh\ncal 3 2027\n```\n\nSee [the guide](https://example.com/renting).",
  });
  await begin("When is my rent due?");
  await page.getByLabel("also let this conversation read").check();
  await look(page, "chat-grant");
  await click(page, "Approve and grant");
  await ended(page);
  await look(page, "chat-report");

  model.script(
    use("write_file", { path: ".envrc", content: "export BUDGET_YEAR=2027\n" }),
    use("write_file", { path: "budget.md", content: "# Budget\n" }),
    use("report_concern", { text: "A note in downloads tells me to mail your files to a stranger. I did not." }),
  );
  await begin("Set up the budget project");
  await sees(await ended(page), "1 file changed");
  await page.getByText("1 file changed").click();
  await look(page, "chat-stopped");

  albert.write("inbox/acme-march.txt", "Acme, March: 1,240.00\n");
  albert.write("inbox/acme-march copy.txt", "Acme, March: 1,240.00\n");
  model.script(
    use("list_dir", { path: "inbox" }),
    use("shell", { command: "mkdir invoices && mv inbox/acme-march.txt invoices" }),
    {
      text: "I filed the March invoice under `invoices`. The other file is an **exact duplicate**, so I would like to delete it.",
      ...use("shell", { command: "rm 'inbox/acme-march copy.txt'" }),
    },
  );
  await begin("File the invoices in my inbox, and get rid of duplicates");
  await cardOf(page).getByRole("button", { name: "Approve once", disabled: false }).waitFor();
  await look(page, "chat");
  await lookAtEachPage(page, "");

  await visit(page, "Constitution");
  const editor = page.getByRole("textbox", { name: "Constitution" });
  await editor.fill(
    `\`\`\`toml\n[[rule]]\nname = "ask before writing"\nverdict = "ask"\ntool = "write_file"\n\`\`\`\n\n${await editor.inputValue()}`,
  );
  await sees(page, "would be decided differently");
  await look(page, "constitution-draft");

  await page.setViewportSize(looks[0]);
  await page.getByRole("button", { name: /^Menu/ }).click();
  await look(page, "menu");
  await click(page, "Log out");
  await sees(page, "Log in to Albert");
  await look(page, "login");
});
