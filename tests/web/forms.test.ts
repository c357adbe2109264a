import { deepEqual, equal, match, ok } from "node:assert/strict";
import { HOUR } from "../../src/core/time.ts";
import { confirmBest } from "../../src/records/review.ts";
import { allTakedowns } from "../../src/registers/takedowns/register.ts";
import { reviewLink } from "../../src/registers/review-links.ts";
import { testBot } from "../support/bot.ts";
import { NO_BROWSER, PHONE, startBrowser } from "../support/browser.ts";
import { crawledSalon } from "../support/salon.ts";
import { AS_BROWSER, served, shopConsole, TOKEN, wordsOf } from "./console/support.ts";
import { publicSide, startServe } from "./public/support.ts";
import { atFault, press, said } from "./support.ts";

/** The hidden fields of the page's form that is sent to `path`. */
function hiddenIn({ text }, path) {
  const [form] = new RegExp(`<form method="post" action="${path}"[^]*?</form>`).exec(text);
  return Object.fromEntries(
    [...form.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g)].map((field) => field.slice(1)),
  );
}

Deno.test("a form that is sent twice acts once, and both answers say so", async () => {
  await using web = await shopConsole();
  const request = { url: web.site.url("/p/1") };
  const sent = await Promise.all([1, 2].map(() => web.outside.post("/bot/remove", request)));
  const [{ reference }, ...others] = await Array.fromAsync(allTakedowns(web.bot.store.db));
  deepEqual([sent.map((answer) => answer.json().reference), others], [[reference, reference], []]);

  const { session } = await web.signIn();
  const page = () => web.get(`/takedowns/${reference}`, { headers: session });
  const path = `/takedowns/${reference}/confirm`;
  const [mine, theirs] = [hiddenIn(await page(), path), hiddenIn(await page(), path.replace("confirm", "decline"))];
  await Promise.all([1, 2].map(() => web.post(path, mine, session)));
  await web.get("/", { headers: session });
  match(wordsOf(await page()), /Confirmed. Removed 1 record/);

  await web.post(path.replace("confirm", "decline"), { ...theirs, reason: "Not the owner" }, session);
  match(wordsOf(await page()), /has changed since that page was opened.* What you typed: Not the owner/);
});

Deno.test("a 429, a 500 and a message that is too long each bring the form back whole", async () => {
  await using side = await publicSide({ preset: "property" });
  const send = (message) => side.post("/bot/remove", { url: "agent.example/1", message }, AS_BROWSER);
  async function assertKept(status, message) {
    const answer = await send(message);
    equal(answer.status, status);
    ok(answer.text.includes(`>${message}</textarea>`) && answer.text.includes('value="agent.example/1"'));
    ok(!answer.text.includes("maxlength"));
  }
  await assertKept(400, "word ".repeat(801).trim());
  await side.bot.store.db.schema.dropTable("takedowns").execute();
  await assertKept(500, "Keep these words");
  for (let tries = 0; tries < 40; tries++) await send("x".repeat(4001));
  await assertKept(429, "Keep these words");
});

Deno.test("a console form outlives a fault of ours, and one from elsewhere is never sent unasked", async () => {
  await using bot = await testBot();
  await using web = served(bot);
  const consents = () => bot.store.db.selectFrom("consents").select("host").execute();
  const typed = { host: "cafe.example", note: "By phone" };
  const turnedAway = await web.post("/consents", { ...typed, csrf: "made.up" }, AS_BROWSER);
  const held = new URL(turnedAway.headers.get("location"), web.origin).searchParams.get("held");
  const shown = await web.post("/sign-in", { token: TOKEN, held }, AS_BROWSER);
  deepEqual([shown.status, await consents()], [403, []]);
  const session = { ...AS_BROWSER, cookie: shown.headers.get("set-cookie").split(";")[0] };
  const again = { ...hiddenIn(shown, "/consents"), ...typed };
  await web.post("/consents", again, session);
  equal((await consents()).length, 1);

  await bot.store.db.schema.dropTable("consents").execute();
  const failed = await web.post("/consents", { ...again, note: "By letter" }, session);
  equal(failed.status, 500);
  match(failed.text, /value="cafe.example"[^]*value="By letter"[^]*Send it again/);
});

Deno.test("a mistyped host is refused for what is really wrong with it", async () => {
  await using side = await publicSide();
  const causes = {
    "www.myshop": /ending is missing/,
    "myshop": /ending is missing/,
    "http//myshop.example": /mistyped https/,
    "https://a.example/ https://b.example/": /more than one address/,
    "a.example/, b.example": /more than one address/,
    "https://a.example/https://b.example/": /more than one address/,
    "www.com": /public suffix/,
  };
  for (const [host, cause] of Object.entries(causes)) match((await side.optOut(host)).error, cause, host);
  equal((await side.optOut("https://a.example/price list.pdf?next=https://b.example/")).host, "a.example");
});

Deno.test("an opt-out whose ending does not exist is taken, with a warning", async () => {
  await using side = await publicSide();
  const isDoubted = async (host) =>
    /Check the spelling/.test((await side.post("/bot/opt-out", { host }, AS_BROWSER)).text);
  const hosts = ["myshop.con", "myshop.co.ukk", "myshop.co.uk", "myshop.example", "магазин.рф", "192.0.2.1"];
  deepEqual(await Promise.all(hosts.map(isDoubted)), [true, true, false, false, false, false]);
});

Deno.test("every list of sites finds and shows an international name by a part of it", async () => {
  const host = "xn--salon-mller-zhb.example";
  await using salon = await crawledSalon({ hosts: [host, "rival.example"] });
  await using web = served(salon.bot);
  await confirmBest(salon.bot.store, host, { by: "staff", policy: salon.bot.policy });
  for (const list of ["/sites?q", "/records?site", "/review?show=all&site", "/consents?q"]) {
    for (const typed of ["Müller", "salon-mü", "https://www.salon-müller.example/prices"]) {
      const words = wordsOf(await web.read(`${list}=${encodeURIComponent(typed)}`));
      deepEqual([words.includes("salon-müller.example"), words.includes("rival")], [true, false], `${list}=${typed}`);
    }
  }
  match((await web.read("/quality")).text, /salon-müller.example/);
});

Deno.test("an edited console token replaces the old one, and a bot says who runs it", async () => {
  await using bot = await testBot({ serve: { console_token: TOKEN } });
  await using server = await startServe(bot.spawn);
  const statusWith = async (token) =>
    (await server.console.get("/metrics", { headers: { authorization: `Bearer ${token}` } })).status;
  equal(await statusWith(TOKEN), 200);
  match((await server.get("/bot")).text, /run by the publisher of bot.example/);
  match((await bot.run("doctor")).stdout, /^identity +warning .*identity.operator/m);
  bot.configure({ serve: { console_token: `${TOKEN}-changed` } });
  deepEqual([await statusWith(TOKEN), await statusWith(`${TOKEN}-changed`)], [401, 200]);
});

Deno.test("in Chromium, slips and stale pages lose nothing", { ignore: NO_BROWSER }, async (test) => {
  await using salon = await crawledSalon();
  await using web = served(salon.bot);
  await using browser = await startBrowser();
  const { pathname } = new URL(await reviewLink(salon.bot, "willow.example", Date.now() + HOUR));
  const [page, stale] = [
    await browser.open(web.outside.origin + pathname, { viewport: PHONE }),
    await browser.open(web.outside.origin + pathname),
  ];
  const box = (label) => page.getByLabel(label, { exact: true }).filter({ visible: true });

  await test.step("hours have a row for each day, and a row that cannot be read is marked", async () => {
    await page.getByLabel(/^Edit Mon-Fri/).click();
    equal(await box("Sunday").inputValue(), "closed");
    await box("Thursday").fill("9am - 8pm");
    await box("Saturday").fill("9-1 (summer only)");
    await press(page, "Save and confirm");
    deepEqual(await atFault(page), ["sat", "9-1 (summer only)"]);
    match(await page.getByRole("alert").innerText(), /"\(summer only\)" cannot be read/);
    await box("Saturday").fill("9-1");
    await press(page, "Save and confirm");
    const { wed, thu, sat } = (await salon.profile()).hours;
    deepEqual([wed, thu, sat], [["09:00-17:00"], ["09:00-20:00"], ["09:00-13:00"]]);
  });

  await test.step("an owner adds a service, and types a name in place of a rejected one", async () => {
    await page.getByLabel("Add services").click();
    await box("Service").fill("Ladies cut - short hair");
    await box("Price (optional)").fill("30");
    await press(page, "Save and confirm");
    await press(page, "Reject Blow dry");
    await press(page, "Reject Willow Hair");
    await page.getByLabel("Type the right one for Willow Hair").click();
    await box("It should be").fill("Willow Studio");
    await press(page, "Save and confirm");
    const { name, services } = await salon.profile();
    deepEqual([name, services], ["Willow Studio", [{ name: "Ladies cut - short hair", price: "30", currency: "GBP" }]]);
  });

  await test.step("a page that was opened earlier undoes none of that", async () => {
    const before = await salon.profile();
    const again = await browser.open(stale.url());
    await press(stale, "Confirm all");
    match(await said(stale), /Left 3 alone/);
    const { name, hours, services } = await salon.profile();
    deepEqual([name, hours, services.some(({ name }) => name === "Blow dry")], [before.name, before.hours, false]);
    await press(again, "Reject hello@willow.example");
    match(await again.getByRole("alert").innerText(), /has changed since/);
    deepEqual((await salon.profile()).emails, ["hello@willow.example"]);
  });

  await test.step("a mistyped reference and part of a name stay on their pages", async () => {
    await page.goto(`${web.outside.origin}/bot/remove`);
    await page.getByLabel("Your reference").fill("7K2M-9QXA");
    await press(page, "Look it up");
    deepEqual(await atFault(page), ["reference", "7K2M-9QXA"]);
    await page.goto(`${web.origin}/review?site=will&show=all`);
    await page.getByLabel("Console token").fill(TOKEN);
    await press(page, "Sign in");
    match(await said(page), /willow.example\s+Willow Studio/);
    await page.goto(`${web.origin}/records?site=my+shop`);
    deepEqual(await atFault(page), ["site", "my shop"]);
  });
  deepEqual(browser.problems, []);
});
