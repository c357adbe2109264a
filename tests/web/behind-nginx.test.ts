// Chromium, through the documented nginx set-up with TLS, on PostgreSQL.
import { deepEqual, equal, match } from "node:assert/strict";
import https from "node:https";
import { addToken } from "../../src/registers/tokens.ts";
import { HOUR } from "../../src/core/time.ts";
import { dueTakedowns } from "../../src/registers/takedowns/register.ts";
import { NO_BROWSER, PHONE, startBrowser } from "../support/browser.ts";
import { startDnsServer } from "../support/dns-server.ts";
import { freshDatabase, postgresMissing } from "../support/postgres.ts";
import { crawledSalon } from "../support/salon.ts";
import { testBot } from "../support/bot.ts";
import { NO_NGINX, startTlsProxy } from "../support/tls-proxy.ts";
import { served, TOKEN } from "./console/support.ts";
import { atFault, press, said } from "./support.ts";

const ignore = NO_BROWSER || NO_NGINX || postgresMissing;

Deno.test("the public forms, an owner's link and the console's sign-in work behind nginx", { ignore }, async (test) => {
  await using dns = await startDnsServer();
  await using salon = await crawledSalon({ database: await freshDatabase() });
  const { bot } = salon;
  bot.configure({ network: { dns_servers: [dns.address] } });
  await using web = served(bot);
  await using proxy = await startTlsProxy({ pages: web.outside.origin, operator: web.origin });
  await using browser = await startBrowser();
  // The certificate is the test's own.
  const open = (url, viewport?) => browser.open(url, { ignoreHTTPSErrors: true, ...viewport && { viewport } });
  const [staff, visitor] = [
    await open(`${proxy.operator}/review/willow.example`),
    await open(`${proxy.pages}/bot`, PHONE),
  ];
  async function signIn() {
    await staff.getByLabel("Console token").fill(TOKEN);
    await press(staff, "Sign in");
  }

  await test.step("signing in sets a secure cookie, and leads to the page that was asked for", async () => {
    await signIn();
    equal(staff.url(), `${proxy.operator}/review/willow.example`);
    deepEqual((await staff.context().cookies()).map(({ secure, httpOnly }) => [secure, httpOnly]), [[true, true]]);
  });

  await test.step("an owner's link works until it is revoked", async () => {
    const link = async () => proxy.pages + new URL(await staff.getByLabel("The owner's link").inputValue()).pathname;
    const first = await link();
    await visitor.goto(first);
    await press(visitor, "Confirm Willow Hair");
    equal(visitor.url().split("?")[0], first);
    await press(staff, "Revoke all its links");
    await visitor.getByLabel("Withdraw Willow Hair", { exact: true }).click();
    await press(visitor, "Yes, withdraw Willow Hair");
    match(await said(visitor), /link has been withdrawn/);
    deepEqual(await salon.profile(), { name: "Willow Hair" });
    equal((await visitor.goto(await link())).status(), 200);
  });

  await test.step("a takedown is refused in its box, and then taken", async () => {
    await visitor.goto(`${proxy.pages}/bot/remove`);
    await visitor.getByLabel("Web address of the advert").fill("n/a");
    await visitor.locator("[name=address]").fill("Ty Gwyn, Llanddona, LL58 8TS");
    await press(visitor, "Send the request");
    deepEqual(await atFault(visitor), ["url", "n/a"]);
    await visitor.getByLabel("Web address of the advert").clear();
    await press(visitor, "Send the request");
    const [{ reference, address }] = await dueTakedowns(bot.store.db, Date.now());
    deepEqual([visitor.url(), address], [
      `${proxy.pages}/bot/remove?reference=${reference}`,
      "Ty Gwyn, Llanddona, LL58 8TS",
    ]);
  });

  await test.step("an opt-out says what becomes of the data, and whether its check failed", async () => {
    await visitor.goto(`${proxy.pages}/bot/opt-out`);
    await visitor.getByLabel("Your site").fill("Bücher.example");
    await press(visitor, "Opt out");
    match(await said(visitor), /^bücher.example .* has opted out[^]*suggestions are hidden now.* confirmed stay/);
    await press(visitor, "Check the record");
    match(await visitor.getByRole("status").innerText(), /^Not verified\. The record is not there/);
    equal(await visitor.locator(".notice.good").count(), 0);
    dns.records[await visitor.innerText("#txt-name")] = { TXT: [await visitor.innerText("#txt-value")] };
    await press(visitor, "Check the record");
    match(await visitor.getByRole("status").innerText(), /^Verified\..* suggestions are erased/);
  });

  await test.step("a form that is sent after the sign-in has ended is carried out after the next", async () => {
    await staff.goto(`${proxy.operator}/consents`);
    await staff.getByLabel("Host that has agreed").fill("cafe.example");
    bot.skip(12 * HOUR);
    await press(staff, "Record consent");
    match(await said(staff), /sign-in had ended/);
    const recorded = () =>
      bot.store.db.selectFrom("consents").select("id").where("host", "=", "cafe.example").execute();
    equal((await recorded()).length, 0);
    await signIn();
    match(await said(staff), /^Recorded the consent of cafe.example/);
    equal((await recorded()).length, 1);
  });
  deepEqual(browser.problems, []);
});

Deno.test(
  "behind nginx a large feed arrives, and each visitor has a limit of their own",
  { ignore: NO_NGINX },
  async () => {
    await using bot = await testBot();
    await using web = served(bot);
    await using proxy = await startTlsProxy({ pages: web.outside.origin, operator: web.origin });
    const post = (url, localAddress, headers, body) =>
      new Promise((resolve, reject) =>
        https.request(url, { method: "POST", headers, localAddress, agent: false, rejectUnauthorized: false })
          .on("response", (response) => resolve(response.resume().statusCode)).on("error", reject).end(body)
      );

    const feedToken = `Bearer ${(await addToken(bot.store, "shop", "feed:shop.example")).token}`;
    const rows = Array.from(
      { length: 30 },
      (_, n) => `P${n},Bolt,https://shop.example/${n},1.00 GBP,${"x".repeat(40_000)}`,
    );
    const feed = `id,title,link,price,notes\n${rows.join("\n")}\n`;
    equal(await post(`${proxy.pages}/bot/feeds/shop.example`, "127.0.0.2", { authorization: feedToken }, feed), 200);

    const form = { "content-type": "application/x-www-form-urlencoded" };
    const optOut = (from, claimed) =>
      post(`${proxy.pages}/bot/opt-out`, from, { ...form, "x-forwarded-for": claimed }, "host=");
    let status;
    for (let tries = 0; tries < 250 && status !== 429; tries++) {
      status = await optOut(
        "127.0.0.2",
        `203.0.113.${tries}`,
      );
    }
    deepEqual([status, await optOut("127.0.0.3", "127.0.0.2")], [429, 400]);
  },
);
