// Mending a site: from a page's right value to a saved rule, through the console, the command and the library.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { DAY, HOUR, MINUTE } from "../../src/core/time.ts";
import { operations } from "../../src/mod.ts";
import { testBot } from "../support/bot.ts";
import { fillSite } from "../support/large-site.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { served, wordsOf } from "../web/console/support.ts";

const NUMBERS = [1, 2, 3, 4, 5, 6, 7, 8];
const withTag = (body) => ({ headers }) => {
  const etag = `"${body.length}"`;
  return headers["if-none-match"] === etag ? { status: 304 } : { headers: { etag }, body };
};
const routesOf = (page, folder = "p") => ({
  "/": links(...NUMBERS.map((n) => `/${folder}/${n}`)),
  ...Object.fromEntries(NUMBERS.map((n) => [`/${folder}/${n}`, withTag(page(n))])),
});
const branded = (n) => productPage(`AB-${n}`, `${n}.20`, `<p class="who">Acme ${n}</p><p class="line">Line ${n}</p>`);

async function crawled(routes, settings = {}) {
  const stack = new AsyncDisposableStack();
  const site = stack.use(await mockSite(routes));
  const bot = stack.use(await testBot({ seeds: [site.url()], ...settings }));
  if (settings.preset === "business") await bot.run("consent", "add", site.address);
  await bot.crawl();
  bot.skip(10 * MINUTE);
  site.log.length = 0;
  const call = (name, input) => operations[name](bot.store, bot.policy, input);
  return {
    site,
    bot,
    call,
    /** Fetches the pages first, if there are no copies. */
    async teach(path, input) {
      const taught = await call("teach", { url: site.url(path), ...input });
      return taught.fetchAt ? await bot.crawl().then(() => call("teach", { url: site.url(path), ...input })) : taught;
    },
    valuesOf: async (field) =>
      (await bot.records()).sort((a, b) => a.url.localeCompare(b.url)).map(({ data }) => data[field]),
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}

testOnBothEngines("a rule reaches its pages in steps, however many other sites' lie between", async (database) => {
  await using shop = await crawled(routesOf(branded), { database, revisit: { on_request: "1ms" } });
  await using other = await mockSite({ "/": links() });
  const { site, bot } = shop;
  await bot.crawl([other.url()]);
  await fillSite(bot.store, other.url(), { products: 10_100, versions: 0 });
  await bot.store.db.deleteFrom("record_sources").where("site", "=", other.address).execute();
  await bot.store.db.deleteFrom("records").where("site", "=", other.address).execute();
  site.routes["/p/9"] = withTag(branded(9));
  await bot.crawl([site.url("/p/9")]);
  await shop.teach("/p/1", { set: { brand: "Acme 1" }, save: true });
  await bot.crawl();
  const { items } = await shop.call("listRecords", { site: site.address });
  assert.deepEqual(items.map(({ data }) => data.brand).sort(), [...NUMBERS, 9].map((n) => `Acme ${n}`));
  assert.deepEqual(other.pages(), ["/"]);
});

testOnBothEngines("with no copies kept, the console fetches a few pages, previews and saves", async (database) => {
  await using shop = await crawled(routesOf(branded), { preset: "parts", database, revisit: { on_request: "1ms" } });
  const { site, bot } = shop;
  await using web = served(bot);
  const page = `url=${encodeURIComponent(site.url("/p/1"))}`;
  assert.match(wordsOf(await web.read(`/teach?${page}`)), /Fetch the pages/);
  assert.match(wordsOf(await web.send(`/teach/fetch?${page}`)), /No crawl is running/);
  assert.deepEqual(site.log, []);
  await bot.crawl();
  assert.deepEqual(site.log.map(({ status }) => status), Array(6).fill(200));

  const preview = wordsOf(await web.read(`/teach?${page}&field=brand&value=Acme+1`));
  assert.match(preview, /changes 6 of the 6 .* Brand: nothing → Acme 2/);
  assert.deepEqual(await shop.valuesOf("brand"), Array(8).fill(undefined));
  assert.match((await web.send(`/teach/save?${page}`, { field: "brand", value: "Acme 1" })).said, /saved/);
  assert.equal((await shop.valuesOf("brand")).filter(Boolean).length, 6);
  await bot.crawl();
  assert.deepEqual(await shop.valuesOf("brand"), NUMBERS.map((n) => `Acme ${n}`));
  assert.equal(site.log.length, 8);
  assert.match(JSON.stringify(await shop.call("explainUrl", { url: site.url("/p/8") })), /brand is read by .*pinned/);

  assert.match(wordsOf(await web.outside.get("/bot")), /staff correct how it reads your site.*for 1 hour|for an hour/);
  assert.deepEqual((await shop.call("audit")).breaches, []);
  // PostgreSQL keeps its own time.
  if (bot.store.engine.name === "postgres") return;
  bot.skip(2 * DAY);
  assert.match((await shop.call("audit")).breaches[0].owed, /deletion of the page's copy/);
  await bot.crawl();
  assert.deepEqual(await bot.store.db.selectFrom("copies").select("url_id").execute(), []);
});

Deno.test("a page that robots.txt now forbids is not fetched for teaching", async () => {
  await using shop = await crawled(routesOf(branded));
  shop.site.routes["/robots.txt"] = "User-agent: *\nDisallow: /p/";
  shop.bot.skip(DAY + HOUR);
  await assert.rejects(shop.teach("/p/1", { set: { brand: "Acme 1" } }), /cannot be fetched/);
  assert.deepEqual(shop.site.log.filter(({ path }) => path.startsWith("/p/")), []);
});

Deno.test("the console says why a page that it asked for cannot be taught from", async () => {
  await using shop = await crawled(routesOf(branded));
  await using web = served(shop.bot);
  const page = `url=${encodeURIComponent(shop.site.url("/p/99"))}`;
  await web.send(`/teach/fetch?${page}`);
  await shop.bot.crawl();
  assert.match(wordsOf(await web.read(`/teach?${page}`)), /nothing to teach from: .*(404|not found)/i);
  assert.equal((await web.read("/teach?url=nonsense")).status, 404);
});

Deno.test("the newer of two rules for a field wins, and removing it undoes it", async () => {
  await using shop = await crawled(routesOf(branded));
  const { bot, site } = shop;
  writeFileSync(bot.folder.file("page.html"), branded(1));
  for (const word of ["Acme", "Line"]) {
    const { code, stderr } = await bot.run(
      "teach",
      "page.html",
      "--url",
      site.url("/p/1"),
      "--set",
      `brand=${word} 1`,
      "--save",
    );
    assert.equal(code, 0, stderr);
    await bot.crawl();
    assert.deepEqual(await shop.valuesOf("brand"), NUMBERS.map((n) => `${word} ${n}`));
  }
  const [rule, ...others] = (await bot.run("rules", "list", "--json")).json();
  assert.deepEqual([rule.site, others], [site.address, []]);
  assert.match((await bot.run("rules", "remove", "7-abc")).stderr, /no rule 7-abc/);
  assert.equal((await bot.run("rules", "remove", rule.id)).code, 0);
  await bot.crawl();
  assert.deepEqual(await shop.valuesOf("brand"), Array(8).fill(undefined));

  const written = (selector) => ({ url: "/p/*", type: "product", fields: { brand: selector } });
  bot.configure({ rules: [written("p.who"), written("p.line")] });
  bot.skip(7 * DAY);
  await bot.crawl();
  assert.equal((await shop.valuesOf("brand"))[0], "Line 1");
});

for (const [name, neighbours] of Object.entries({ "cards": [91, 92, 93], "one item under a heading": [91] })) {
  Deno.test(`a taught rule never reads a neighbour's brand: ${name}`, async () => {
    const card = (n) => `<div><a href="/x/${n}">Other ${n}</a><p class="who">Rival</p><p>£${n}.00</p></div>`;
    const page = (n) =>
      productPage(
        `AB-${n}`,
        `${n}.20`,
        `${n % 2 ? `<p class="who">Acme ${n}</p>` : ""}
        <section><h2>Similar Products</h2>${neighbours.map(card).join("")}</section>`,
      );
    await using shop = await crawled(routesOf(page), { keep: { copies: "1d" } });
    const { toml } = await shop.teach("/p/1", { set: { brand: "Acme 1" }, save: true });
    assert.deepEqual(await shop.valuesOf("brand"), NUMBERS.map((n) => n % 2 ? `Acme ${n}` : undefined), toml);
  });
}

Deno.test("after a redesign, the preview shows all that would change, and no record is made poorer", async () => {
  await using shop = await crawled(routesOf(branded));
  const redesigned = (n) =>
    `<title>Part AB-${n}</title><h1>Part AB-${n}</h1><i class="c">AB-${n}</i><p class="v">${n}.50</p>`;
  shop.site.routes = routesOf(redesigned);
  shop.bot.skip(2 * DAY);
  await shop.bot.crawl();
  const dataOf = async () =>
    (await shop.bot.records()).map(({ data }) => data).sort((a, b) => a.sku.localeCompare(b.sku));
  const before = await dataOf();
  shop.bot.skip(10 * MINUTE);

  const { previews } = await shop.teach("/p/1", { set: { price: "1.50" }, save: true });
  assert.deepEqual([previews[0].lacks, previews[0].then], [["currency", "sku"], before[0]]);
  await shop.bot.crawl();
  assert.deepEqual(await dataOf(), before);

  const [{ then }] = (await shop.teach("/p/1", { set: { sku: "AB-1", currency: "GBP" }, save: true })).previews;
  await shop.bot.crawl();
  assert.deepEqual((await dataOf())[0], then);
  assert.deepEqual(await shop.valuesOf("price"), NUMBERS.map((n) => `${n}.50`));
  assert.deepEqual(await shop.valuesOf("name"), NUMBERS.map((n) => `Part AB-${n}`));
});

Deno.test("a kind of page that is no item loses its records, though items share its pattern of URLs", async () => {
  const page = (n) =>
    n > 4 ? productPage(`LIST-${n}`).replace(/<h1>.*<\/h1>/, '<div class="range">$&</div>') : branded(n);
  await using shop = await crawled(routesOf(page));
  const { previews, saved } = await shop.teach("/p/5", { noItem: true, save: true });
  assert.deepEqual(previews.filter(({ then }) => !then).map(({ now }) => now.sku), ["LIST-5", "LIST-6"]);
  await shop.bot.crawl();
  assert.deepEqual(await shop.valuesOf("sku"), ["AB-1", "AB-2", "AB-3", "AB-4"]);
  await shop.call("removeRule", { id: saved[0] });
  await shop.bot.crawl();
  assert.equal((await shop.bot.records()).length, 8);
});

Deno.test("an advert's reference is taught, and a period taught on a rent is not given to a sale", async () => {
  const advert = (n) =>
    `<html lang="en-GB"><title>${n} bedroom house</title><h1>${n} bedroom house ${n > 4 ? "for sale" : "to let"}</h1>
    <p>Mill Road, Ely, CB7</p><p>£${
      n > 4 ? `${n}00,000` : `${n},100`
    }</p><p>${n} bedrooms</p><p class="tag">EE21${n}</p>`;
  await using agent = await crawled(routesOf(advert, "property"), { preset: "property" });
  await agent.teach("/property/1", { set: { reference: "EE211", rentPeriod: "month" }, save: true });
  assert.deepEqual(await agent.valuesOf("reference"), NUMBERS.map((n) => `EE21${n}`));
  assert.deepEqual(await agent.valuesOf("rentPeriod"), NUMBERS.map((n) => n > 4 ? undefined : "month"));
  agent.site.routes["/property/EE219"] = advert(9);
  await agent.bot.crawl([agent.site.url("/property/EE219")]);
  const keys = (await agent.bot.records()).map(({ key }) => key).sort();
  assert.deepEqual(keys, ["EE219", ...NUMBERS.map((n) => agent.site.url(`/property/${n}`))]);
});

Deno.test("a business is taught from its page, and the value is then suggested", async () => {
  const home =
    `<html lang="en-GB"><title>Home</title><h1>Welcome</h1><p class="who">Fen Cuts</p><p>Tel: 01353 665544</p>`;
  await using salon = await crawled({ "/": withTag(home) }, { preset: "business" });
  await salon.teach("/", { set: { name: "Fen Cuts" }, save: true });
  assert.match((await salon.bot.run("review", "list", salon.site.address, "--json")).stdout, /Fen Cuts.*"rule"/);
});

testOnBothEngines(
  "a removed site loses its records and rules, and is not fetched until it is added",
  async (database) => {
    await using shop = await crawled(routesOf(branded), { database, keep: { copies: "1d" } });
    const { bot, site } = shop;
    await shop.teach("/p/1", { set: { brand: "Acme 1" }, save: true });
    assert.deepEqual(await shop.call("removeSite", { site: site.address }), {
      site: site.address,
      records: 8,
      paused: true,
    });
    assert.deepEqual([await bot.records(), (await shop.call("listRules")).items], [[], []]);
    assert.deepEqual(
      (await bot.changes()).map(({ change, reason }) => `${change} ${reason}`),
      Array(8).fill("withdrawn removed"),
    );
    bot.skip(7 * DAY);
    await bot.crawl();
    bot.configure({ seeds: [] });
    await shop.call("resumeSite", { site: site.address });
    await bot.crawl();
    assert.deepEqual(site.log, []);
    await bot.crawl([site.url()]);
    assert.equal((await bot.records()).length, 8);
    assert.deepEqual((await shop.call("audit")).breaches, []);
    await assert.rejects(shop.call("removeSite", { site: "other.example" }), /not in this crawl/);
  },
);

Deno.test("a site that has been mended has no warning, until it changes again", async () => {
  const page = (factor) => (n) => productPage(`AB-${n}`, "6.95", `<p class="trade">£${factor * n}.00</p>`);
  await using shop = await crawled(routesOf(page(50)));
  const codes = async () =>
    (await shop.call("getQuality", { site: shop.site.address })).warnings.map(({ code }) => code);
  assert.deepEqual(await codes(), ["implausible"]);
  await shop.teach("/p/1", { set: { price: "50" }, save: true });
  await shop.bot.crawl();
  assert.deepEqual(await codes(), []);
  shop.site.routes = routesOf(page(7500));
  shop.bot.skip(7 * DAY);
  await shop.bot.crawl();
  assert.ok((await codes()).includes("sudden-change"));
});
