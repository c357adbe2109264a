// The visitor's whole way, in Chromium, with JavaScript off and by keyboard alone.
import assert from "node:assert/strict";
import { agentSite } from "../../support/adverts.ts";
import { NO_BROWSER, PHONE, startBrowser, tabTo } from "../../support/browser.ts";
import { publicSide } from "./support.ts";

async function follow(page, role, name) {
  await tabTo(page, page.getByRole(role, { name }).first());
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
}

async function type(page, label, text) {
  await tabTo(page, page.getByLabel(label));
  await page.keyboard.type(text);
}

async function assertPage(page, heading) {
  assert.equal(await page.locator("h1").innerText(), heading);
  assert.ok(await page.locator("html").evaluate((root) => root.scrollWidth <= root.clientWidth), "it scrolls sideways");
}

Deno.test("an owner opts out, and verifies it with a TXT record", { ignore: NO_BROWSER }, async () => {
  await using side = await publicSide();
  await using browser = await startBrowser();
  const page = await browser.open(side.origin, { viewport: PHONE });
  await assertPage(page, "About TestBot");
  await follow(page, "link", "Opt your site out");
  await type(page, "Your site", "https://WWW.Shop.example/basket");
  await follow(page, "button", "Opt out");
  await assertPage(page, "shop.example has opted out");
  assert.match(await page.getByRole("status").innerText(), /^Fetching has stopped/);

  side.dns.records[await page.innerText("#txt-name")] = { TXT: [await page.innerText("#txt-value")] };
  await follow(page, "button", "Check the record");
  assert.match(await page.getByRole("status").innerText(), /^Verified/);
  const [entry] = (await side.bot.run("optout", "list", "--json")).json();
  assert.deepEqual([entry.host, entry.verified, browser.problems], ["shop.example", true, []]);
});

Deno.test("an occupier has their address removed, and looks the request up", { ignore: NO_BROWSER }, async () => {
  await using site = await agentSite({ "/p/1": { ref: "AB101", address: "12 Mill Road, Ely CB7" } });
  await using side = await publicSide({ preset: "property" });
  await side.bot.crawl([site.url()]);
  await using browser = await startBrowser();
  const page = await browser.open(side.origin, { viewport: PHONE });
  await follow(page, "link", "Remove or correct a record");
  await assertPage(page, "Remove or correct a record");
  await type(page, /^\s*Postal address/, "12 Mill Rd, Ely");
  await type(page, "I live there", " ");
  await type(page, "Your email address", "me@home.example");
  await follow(page, "button", "Send the request");
  await assertPage(page, "We have your request");
  const reference = await page.innerText("#reference");
  assert.equal((await side.bot.records()).length, 1);

  const [done] = (await side.bot.run("takedown", "confirm", reference, "--json")).json();
  assert.deepEqual([done.role, done.contact, await side.bot.records()], ["occupier", "me@home.example", []]);
  await follow(page, "link", "Remove or correct");
  await type(page, "Your reference", reference);
  await follow(page, "button", "Look it up");
  await assertPage(page, "Your request is done");
  assert.deepEqual(browser.problems, []);
});

Deno.test("on a phone, the reason for a refusal is on the screen", { ignore: NO_BROWSER }, async () => {
  await using side = await publicSide({ preset: "property" });
  await using browser = await startBrowser();
  for (const height of [560, 667, 740, 844]) {
    const page = await browser.open(`${side.origin}/bot/remove`, { viewport: { ...PHONE, height } });
    await page.getByLabel(/^\s*Postal address/).fill("my house");
    await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: "Send the request" }).click()]);
    await page.locator("input:focus").waitFor();
    const box = await page.getByRole("alert").boundingBox();
    assert.ok(box.y >= 0 && box.y + box.height <= height, `${height}: ${JSON.stringify(box)}`);
  }
});
