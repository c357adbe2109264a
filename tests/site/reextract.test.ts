import assert from "node:assert/strict";
import { audit } from "../../src/audit/audit.ts";
import { DAY, HOUR } from "../../src/core/time.ts";
import { defineExtractor, reextract } from "../../src/mod.ts";
import { addOptOut } from "../../src/registers/opt-outs.ts";
import { confirmTakedown } from "../../src/registers/takedowns/action.ts";
import { receiveTakedown } from "../../src/registers/takedowns/register.ts";
import { readTakedownRequest } from "../../src/registers/takedowns/request.ts";
import { testBot } from "../support/bot.ts";
import { framed, withValidators } from "../support/generated-sites.ts";
import { links, mockSite } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { served, wordsOf } from "../web/console/support.ts";

const bare = (n) => framed("Osa", `<div class="o"><h2 class="a">Café ${n}</h2><b class="x">${n}4,50 €</b></div>`);
const known = (n) =>
  framed(
    `Part ${n}`,
    `<h1>Part ${n}</h1><p>SKU: AB-${n}</p><p class="price">£4.20</p><button>Add to basket</button><i class="by">Maker ${
      "ABC"[n]
    }</i>`,
  );
const RULES = [
  { url: "/product/", type: "product", fields: { name: "h2.a", price: "b.x" } },
  { url: "/p/", type: "product", fields: { brand: "i.by" } },
];

async function crawled(settings = {}) {
  const stack = new AsyncDisposableStack();
  const pages = { "/product/1": bare(1), "/product/2": bare(2), "/p/1": known(1), "/p/2": known(2) };
  const home = links(...Object.keys(pages), "/about");
  const site = stack.use(
    await mockSite(withValidators({ "/": home, "/about": framed("About", "<h1>Us</h1>"), ...pages })),
  );
  const bot = stack.use(await testBot({ seeds: [site.url()], keep: { copies: "3d" }, ...settings }));
  await bot.crawl();
  site.log.length = 0;
  const copies = async () =>
    (await bot.store.db.selectFrom("copies").innerJoin("urls", "urls.id", "url_id").select("url").execute())
      .map(({ url }) => new URL(url).pathname).sort();
  const again = (options?) => reextract(bot.store, bot.policy, options);
  return { site, bot, copies, again, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

testOnBothEngines(
  "new rules reach the working copies with no request, and nothing counts as seen",
  async (database) => {
    await using shop = await crawled({ database });
    const { site, bot, copies, again } = shop;
    assert.deepEqual(await copies(), ["/p/1", "/p/2", "/product/1", "/product/2"]);
    const times = () =>
      bot.store.db.selectFrom("records").select(["key", "last_seen", "expires_at"]).where("key", "like", "AB-%")
        .orderBy("key").execute();
    const deadlines = () => bot.store.db.selectFrom("copies").select("expires_at").orderBy("url_id").execute();
    const before = [await times(), await deadlines()];
    bot.skip(5 * HOUR);
    assert.deepEqual(await again(), { pages: 4, added: 0, updated: 0, skipped: 0, warnings: [] });

    bot.configure({ rules: RULES });
    assert.deepEqual(await again({ site: site.address }), { pages: 4, added: 2, updated: 2, skipped: 0, warnings: [] });
    const records = await bot.records();
    assert.deepEqual(records.map(({ data }) => data.brand ?? data.price).sort(), [
      "14.50",
      "24.50",
      "Maker B",
      "Maker C",
    ]);
    assert.deepEqual([await times(), await deadlines()], before);
    assert.ok(records.every(({ lastSeen }) => Date.parse(lastSeen) < Date.now() + HOUR));
    assert.deepEqual(site.log, []);

    bot.configure({ rules: [] });
    await again();
    assert.deepEqual((await bot.records()).map(({ key }) => key).sort(), ["AB-1", "AB-2"]);
    await assert.rejects(again({ site: "other.example" }), /not in this crawl/);
  },
);

Deno.test("a page whose copy has been read under new rules is still asked for conditionally", async () => {
  await using shop = await crawled();
  const { site, bot } = shop;
  bot.configure({ rules: RULES });
  await shop.again();
  bot.skip(DAY + HOUR);
  await bot.crawl();
  assert.deepEqual(site.log.filter(({ path }) => path.startsWith("/p")).map(({ status }) => status), [
    304,
    304,
    304,
    304,
  ]);
  assert.equal((await audit(bot.store, bot.policy)).breachCount, 0);
});

Deno.test("a record of the user's own type is left alone without its extractor", async () => {
  await using site = await mockSite({ "/p/1": known(1) });
  await using bot = await testBot({ seeds: [site.url("/p/1")], keep: { copies: "3d" } });
  await bot.crawl([], { extractors: [defineExtractor({ type: "note", extract: () => ({ data: { seen: true } }) })] });
  assert.equal((await reextract(bot.store, bot.policy)).skipped, 1);
  assert.deepEqual((await bot.records()).map(({ type }) => type), ["product", "note"]);
});

Deno.test("a copy is read in the charset that its page came with", async () => {
  const body = Uint8Array.from(bare(1).replace("€", "EUR"), (character) => character.charCodeAt(0));
  await using site = await mockSite({
    "/product/1": { body, headers: { "content-type": "text/html; charset=latin1" } },
  });
  await using bot = await testBot({ seeds: [site.url("/product/1")], keep: { copies: "3d" } });
  await bot.crawl();
  bot.configure({ rules: RULES });
  await reextract(bot.store, bot.policy);
  assert.deepEqual((await bot.records()).map(({ data }) => data.name), ["Café 1"]);
});

const BARS = {
  "its time is up": ({ bot }) => bot.skip(3 * DAY + 1),
  "its site has opted out": ({ bot, site }) => addOptOut(bot.store, site.address, { by: "form" }),
  "its page has gone": ({ bot, site }) => (delete site.routes["/product/1"], bot.skip(DAY + HOUR), bot.crawl()),
  "its page says noindex": ({ bot, site }) => {
    site.routes["/product/1"] = { body: bare(1), headers: { "x-robots-tag": "noindex" } };
    bot.skip(DAY + HOUR);
    return bot.crawl();
  },
  "robots.txt now forbids it": ({ bot, site }) => {
    site.routes["/robots.txt"] = "User-agent: *\nDisallow: /product/1";
    bot.skip(DAY + HOUR);
    return bot.crawl();
  },
  "it has been taken down": async ({ bot, site, copies }) => {
    const request = { url: site.url("/product/1") };
    await confirmTakedown(
      bot.store,
      bot.policy,
      (await receiveTakedown(bot.store, bot.policy, readTakedownRequest(request))).reference,
    );
    assert.ok(!(await copies()).includes("/product/1"));
    site.routes["/product/1"] = bare(7);
    bot.skip(DAY + HOUR);
    await bot.crawl();
    assert.ok(!(await copies()).includes("/product/1"));
  },
};

for (const [name, happen] of Object.entries(BARS)) {
  Deno.test(`a copy gives no record once ${name}`, async () => {
    await using shop = await crawled();
    await happen(shop);
    shop.bot.configure({ rules: RULES });
    await shop.again();
    const stored = await shop.bot.store.db.selectFrom("records").select("url").execute();
    assert.deepEqual(stored.filter(({ url }) => url.endsWith("/product/1")), []);
  });
}

Deno.test("the console teaches from a record, and previews the rule on the working copies", async () => {
  await using shop = await crawled();
  await using web = served(shop.bot);
  const { id } = await shop.bot.store.db.selectFrom("records").select("id").where("key", "=", "AB-1")
    .executeTakeFirst();
  assert.match((await web.read(`/records/${id}`)).text, new RegExp(`href="/records/${id}/teach"`));
  const words = wordsOf(await web.read(`/records/${id}/teach?field=brand&value=Maker+B`));
  assert.match(words, /\/p\/2 Brand: nothing → Maker C/);
  const refused = await web.read(`/records/${id}/teach?field=brand&value=<b>Nobody`);
  assert.equal(refused.status, 400);
  assert.doesNotMatch(refused.text, /<b>Nobody/);
  assert.deepEqual(shop.site.log, []);
  shop.bot.skip(3 * DAY + 1);
  assert.match(wordsOf(await web.read(`/records/${id}/teach`)), /no working copy of it.*Fetch the pages/);
});
