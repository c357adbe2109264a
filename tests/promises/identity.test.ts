import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage, redirect } from "../support/mock-site.ts";
import { verifiesIndependently } from "../support/verify-signature.ts";

const shop = () =>
  mockSite({ "/": links("/a", "/old"), "/a": productPage("A"), "/old": redirect("/b"), "/b": productPage("B") });

for (
  const [preset, agent] of [
    ["parts", "Mozilla/5.0 (compatible; TestBot/1.0; +https://bot.example/bot)"],
    ["property", "TestBot/1.0 (+https://bot.example/bot)"],
  ]
) {
  Deno.test(`identity: every request of the ${preset} preset carries the bot's own user agent`, async () => {
    await using site = await shop();
    await using bot = await testBot({ preset });
    await bot.crawl([site.url()]);
    assert.deepEqual(site.paths().sort(), ["/", "/a", "/b", "/old", "/robots.txt", "/sitemap.xml"]);
    assert.deepEqual([...new Set(site.log.map((hit) => hit.headers["user-agent"]))], [agent]);
  });
}

Deno.test("identity: a proxy in the environment is not used", async () => {
  await using site = await shop();
  await using proxy = await mockSite({}, { address: "127.0.0.2" });
  await using bot = await testBot();
  const env = { HTTP_PROXY: proxy.origin, http_proxy: proxy.origin, ALL_PROXY: proxy.origin, NODE_USE_ENV_PROXY: "1" };
  assert.equal((await bot.spawn(["crawl", site.url()], { env }).output()).code, 0);
  assert.equal(site.pages().length, 4);
  assert.deepEqual(proxy.log, []);
});

Deno.test("public-only: GET alone, with no cookie or credential, and no link that acts", async () => {
  const acting = [
    "/?add-to-cart=7",
    "/cart/add/7",
    "/checkout",
    "/login",
    "/account/logout",
    "/wp-login.php",
    "/photo.jpg",
  ];
  await using site = await mockSite({});
  site.routes = {
    "/": {
      headers: { "set-cookie": "session=1" },
      body: links(
        ...acting,
        "/products/shopping-cart",
        "/moved",
        "mailto:a@b.example",
        `http://ann:secret@${site.address}:${site.port}/private`,
      ) +
        `<form action="/search"><input name="q"></form><a href="/x?id=3">Add to basket</a><img src="/a.png">`,
    },
    "/moved": redirect("/cart/add/8"),
    "/products/shopping-cart": productPage("CART"),
  };
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  assert.deepEqual(site.pages().sort(), ["/", "/moved", "/products/shopping-cart"]);
  for (const { method, headers } of site.log) {
    assert.deepEqual([method, headers.cookie, headers.authorization], ["GET", undefined, undefined]);
  }
});

for (const agent_format of ["string", "dictionary"]) {
  Deno.test(`signed: every request verifies with an independent library (${agent_format})`, async () => {
    await using site = await shop();
    await using bot = await testBot({ signing: { agent_format } });
    await bot.crawl([site.url()]);
    assert.equal(site.log.length, 6);
    for (const hit of site.log) assert.ok(await verifiesIndependently(hit, bot.policy.signing.keys), hit.path);
    assert.equal(new Set(site.log.map((hit) => hit.headers.signature)).size, 6);
    const moved = {
      ...site.log[0],
      url: "http://elsewhere.example/robots.txt",
      headers: { ...site.log[0].headers, host: "elsewhere.example" },
    };
    assert.equal(await verifiesIndependently(moved, bot.policy.signing.keys), false);
  });
}

Deno.test("signed: with no key the crawl does not start", async () => {
  await using site = await shop();
  await using bot = await testBot();
  rmSync(bot.policy.signing.keys);
  const { code, stderr } = await bot.run("crawl", site.url());
  assert.equal(code, 2);
  assert.match(stderr, /keys generate/);
  assert.deepEqual(site.log, []);
});

Deno.test("no-private: a private address is not reached by literal, DNS answer or redirect", async () => {
  await using hidden = await mockSite({ "/": productPage("SECRET") }, { address: "127.0.0.9" });
  await using byPage = await mockSite({ "/": redirect(hidden.url()) }, { address: "127.0.0.2" });
  await using byRobots = await mockSite({ "/robots.txt": redirect(hidden.url("/robots.txt")) }, {
    address: "127.0.0.3",
  });
  await using bot = await testBot({
    network: { allow_private: ["127.0.0.2", "127.0.0.3"], resolve: { "shop.test": "127.0.0.9" } },
  });
  const spellings = ["shop.test", "127.0.0.9", "2130706441", "[::ffff:127.0.0.9]"];
  await bot.crawl([byPage.url(), byRobots.url(), ...spellings.map((host) => `http://${host}:${hidden.port}/`)]);
  assert.deepEqual(hidden.log, []);
  assert.deepEqual([byPage.pages(), byRobots.paths()], [["/"], ["/robots.txt"]]);
  const logged = await bot.store.db.selectFrom("requests").select("site").distinct().orderBy("site").execute();
  assert.deepEqual(logged.map((row) => row.site), ["127.0.0.2", "127.0.0.3"]);

  bot.configure({ network: { allow_private: ["127.0.0.0/8"] } });
  await bot.crawl();
  assert.ok(hidden.pages().includes("/"), "once the operator lists the range");
});
