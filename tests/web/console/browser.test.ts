// Real Chromium, with JavaScript off, and every form worked by keyboard.
import { deepEqual, equal, match, ok } from "node:assert/strict";
import { DAY } from "../../../src/core/time.ts";
import { addOptOut } from "../../../src/registers/opt-outs.ts";
import { NO_BROWSER, PHONE, startBrowser, tabTo } from "../../support/browser.ts";
import { crawledSalon, MAIN_PHONE } from "../../support/salon.ts";
import { served, shopConsole, TOKEN } from "./support.ts";

async function type(page, box, text) {
  await tabTo(page, box);
  await page.keyboard.press("Control+A");
  await page.keyboard.type(text);
}

async function unfold(page, summary) {
  await tabTo(page, summary);
  await page.keyboard.press("Enter");
}

/** Presses Enter on a link, a button or a box, and waits for the page that it leads to. */
async function enter(page, target) {
  await tabTo(page, target);
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
}

const button = (page, name) => page.getByRole("button", { name });
const link = (page, name) => page.getByRole("link", { name, exact: true });
const said = (page) => page.locator("main").innerText();

async function signedIn(browser, url, options) {
  const page = await browser.open(url, options);
  await type(page, page.getByLabel("Console token"), TOKEN);
  await enter(page, button(page, "Sign in"));
  return page;
}

Deno.test("an operator signs in, pauses a site, searches and keeps the registers", { ignore: NO_BROWSER }, async () => {
  await using web = await shopConsole();
  await using browser = await startBrowser();
  const page = await browser.open(`${web.origin}/sites`);
  for (const token of ["not-the-token", TOKEN]) {
    await type(page, page.getByLabel("Console token"), token);
    await enter(page, button(page, "Sign in"));
    match(await said(page), token === TOKEN ? /^Sites/ : /That is not the token/);
  }

  await enter(page, link(page, "127.0.0.1"));
  await enter(page, button(page, "Pause"));
  const sent = web.site.log.length;
  await web.bot.crawl([web.site.url("/new")]);
  equal(web.site.log.length, sent);
  await enter(page, button(page, "Resume"));
  await web.bot.crawl();
  ok(web.site.log.length > sent);

  await enter(page, link(page, "Records"));
  await type(page, page.getByLabel("Words"), "ab-2");
  await enter(page, button(page, "Search"));
  await enter(page, link(page, "Part AB-2"));
  match(await said(page), /Fields and their evidence/);

  await enter(page, link(page, "Opt-outs"));
  for (const host of ["co.uk", "Shop.Example"]) {
    await type(page, page.getByLabel("Host to opt out"), host);
    await enter(page, button(page, "Opt out"));
    equal(await page.getByLabel("Host to opt out").inputValue(), host === "co.uk" ? host : "");
  }
  await unfold(page, page.getByLabel("Remove shop.example"));
  await type(page, page.getByLabel("Reason"), "Sent by mistake");
  await enter(page, button(page, "Remove the opt-out"));
  match(await said(page), /Removed the opt-out of shop.example[^]*Sent by mistake/);

  // This policy asks for no consent, so it has no tab for that.
  await page.goto(`${web.origin}/consents`);
  await type(page, page.getByLabel("Host that has agreed"), "cafe.example");
  await enter(page, button(page, "Record consent"));
  await unfold(page, page.getByLabel("Remove cafe.example"));
  await enter(page, button(page, "Remove and erase"));
  match(await said(page), /cafe.example\s+Ended/);

  await enter(page, button(page, "Sign out"));
  await page.goto(`${web.origin}/records`);
  match(await said(page), /^Sign in/);
  deepEqual(browser.problems, []);
});

Deno.test(
  "staff confirm a removal and a correction, and a recrawl undoes neither",
  { ignore: NO_BROWSER },
  async () => {
    await using web = await shopConsole({ promises: { takedown: true } });
    await using browser = await startBrowser();
    const ask = async (path, kind) =>
      (await web.outside.post("/bot/remove", {
        url: web.site.url(path),
        kind,
        role: "advertiser",
        contact: "a@shop.example",
        message: "Please",
      })).json().reference;
    const [removal, correction] = [await ask("/p/1", "remove"), await ask("/p/2", "correct")];
    const prices = async () => (await web.bot.records()).map(({ key, data }) => `${key} ${data.price}`).sort();
    const page = await signedIn(browser, `${web.origin}/takedowns`);

    await web.read(`/takedowns/${removal}`);
    await enter(page, link(page, removal));
    match(await said(page), /Part AB-1/);
    equal((await prices()).length, 3);
    await enter(page, button(page, "Confirm and remove"));
    match(await said(page), /Removed 1 record/);

    await page.goto(`${web.origin}/takedowns/${correction}`);
    for (const typed of ["prise=1.20", "price=1.20"]) {
      await type(page, page.getByLabel("The right values"), typed);
      await enter(page, button(page, "Confirm and correct"));
      match(await said(page), typed === "price=1.20" ? /Corrected 1 record/ : /Did you mean price/);
    }
    web.bot.skip(6 * DAY);
    await web.bot.crawl();
    deepEqual(await prices(), ["AB-2 1.20", "AB-3 4.20"]);
    deepEqual(browser.problems, []);
  },
);

Deno.test("an owner reviews their site on a phone, by the link from the console", { ignore: NO_BROWSER }, async () => {
  await using salon = await crawledSalon();
  await using web = served(salon.bot);
  await using browser = await startBrowser();
  const staff = await signedIn(browser, `${web.origin}/review`);
  await enter(staff, link(staff, "willow.example"));
  await enter(staff, button(staff, "Confirm Willow Hair"));
  const { pathname } = new URL(await staff.getByLabel("The owner's link").inputValue());

  const page = await browser.open(web.outside.origin + pathname, { viewport: PHONE });
  await enter(page, button(page, "Reject +44 113 496 0456"));
  await unfold(page, page.getByLabel("Edit hello@willow.example"));
  const box = page.getByLabel("It should be").filter({ visible: true });
  await type(page, box, "bookings at willow");
  await enter(page, box);
  match(await page.getByRole("alert").innerText(), /cannot be read/);
  equal(await box.inputValue(), "bookings at willow");
  await type(page, box, "Bookings@willow.example");
  await enter(page, box);
  await enter(page, button(page, "Confirm all"));
  match(await said(page), /All checked/);
  const { name, phones, emails, services } = await salon.profile();
  deepEqual([name, phones, emails, services.length], ["Willow Hair", [MAIN_PHONE], ["bookings@willow.example"], 3]);

  await unfold(page, page.getByLabel("Withdraw Willow Hair", { exact: true }));
  await enter(page, button(page, "Yes, withdraw Willow Hair"));
  equal((await salon.profile()).name, undefined);
  deepEqual(browser.problems, []);
});

Deno.test("every page fits a phone, and every box has a label", { ignore: NO_BROWSER }, async () => {
  await using web = await shopConsole({ keep: { copies: "1d" } });
  for (const name of "abcde") await addOptOut(web.bot.store, `${name.repeat(60)}.example`, { by: "form" });
  const { reference } = (await web.outside.post("/bot/remove", { url: web.site.url("/p/1") })).json();
  await using browser = await startBrowser();
  const page = await signedIn(browser, `${web.origin}/sites`, { viewport: PHONE });
  const site = "/sites/127.0.0.1";
  for (
    const path of [
      "/?still=1",
      "/sites",
      site,
      `${site}/health`,
      `${site}/quality`,
      "/quality",
      "/records?q=part",
      "/records/1/teach?field=price&value=4.20",
      "/offers",
      `/takedowns/${reference}`,
      "/records/1",
      "/review",
      "/audit",
      "/requests",
      "/opt-outs",
      "/consents",
      "/takedowns",
    ]
  ) {
    await web.read(path);
    equal((await page.goto(web.origin + path)).status(), 200);
    const faults = await page.evaluate(() => ({
      overflow: document.documentElement.scrollWidth - innerWidth,
      unlabelled: [...document.querySelectorAll("input:not([type=hidden]), select")].filter((box) =>
        box.labels.length === 0
      ).length,
    }));
    deepEqual(faults, { overflow: 0, unlabelled: 0 }, path);
  }
  deepEqual(browser.problems, []);
});
