import { expect } from "vitest";
import { click, sees, test, visit } from "./rig";

test("contacts are added, imported, trusted, edited and removed", async ({ page }) => {
  await visit(page, "Contacts");
  const form = page.getByRole("region", { name: "New contact" });
  await form.getByLabel("Name").fill("Zoë Müller");
  await form.getByLabel("Mail addresses").fill("not an address");
  await click(form, "Add");
  await sees(form, "is not one plain mail address");
  await form.getByLabel("Mail addresses").fill("Zoe@example.com");
  await click(form, "Add");
  const zoe = page.getByRole("region", { name: "Zoë Müller" });
  await sees(zoe, "zoe@example.com");

  const card = "BEGIN:VCARD\r\nPHOTO;ENCODING=b:AAAA\r\n BBBB\r\nFN:<b>Bob</b>\r\nEND:VCARD\r\n";
  await form
    .getByLabel("import a vCard")
    .setInputFiles({ name: "a.vcf", mimeType: "text/vcard", buffer: Buffer.from(card) });
  await sees(form, "Added 1 contact");
  await sees(page, "<b>Bob</b>");

  await zoe.getByLabel("Trust").selectOption("known");
  await expect.poll(() => zoe.getByLabel("Trust").inputValue()).toBe("known");
  await click(zoe, "Open");
  await zoe.getByLabel("Phone numbers").fill("555 0100");
  if (process.env.SHOTS) await page.screenshot({ path: `${process.env.SHOTS}/contacts.png`, fullPage: true });
  await click(zoe, "Save");
  await sees(zoe, "zoe@example.com · 555 0100");
  await click(zoe, "Open");
  await click(zoe, "Remove");
  await click(zoe, "Remove with its exchanges");
  await zoe.waitFor({ state: "detached" });
});
