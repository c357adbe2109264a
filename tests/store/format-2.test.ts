import assert from "node:assert/strict";
import { sql } from "kysely";
import { systemClock } from "../../src/core/clock.ts";
import { DAY } from "../../src/core/time.ts";
import { createCrawlerIn } from "../../src/crawl/crawler.ts";
import { definePolicy, listWebhooks, openStore, refresh, removeOptOut } from "../../src/mod.ts";
import { reviews } from "../../src/records/review.ts";
import { tokenHolder } from "../../src/registers/tokens.ts";
import { chanceFrom } from "../simulation/chance.ts";
import { transportTo } from "../simulation/web.ts";
import { testOnBareEngines } from "../support/postgres.ts";
import { assertCountsAreTrue, rowsOf } from "./fixtures.ts";
import { advert, AGENT, LARGE_SHOP, part, SALON, shops } from "./released/format-2-sites.ts";
import { format2, TOKENS, WEBHOOK_URL } from "./released/format-2.ts";

/** What a later format keeps in another form. The tests below follow those rows by what they do. */
const RESHAPED: string[] = [
  "sweeps",
  "sitemap_backlog",
  "sitemap_parts",
  "erasures",
  "page_erasures",
  "patterns",
  "aliases",
  "lists",
  "page_notes",
];

const MOVED_COLUMNS = ["rules_url_id", "memory", "price_digest"];

const STAFF_NAME = /oluwaseun|adeyemi/i;

const SHOWN = {
  "taught.example": 12,
  "twice.example": 4,
  "rival.example": 1,
  "fed.example": 2,
  "fenside.example": 3,
  "homes.example": 1,
  "willow.example": 1,
};

const policyFor = (preset, more = {}) =>
  definePolicy({
    preset,
    identity: { name: "TestBot", info_url: "https://bot.example/bot", contact: "bot@bot.example" },
    pace: { min_gap: "0s", max_gap: "0s" },
    promises: { signed: false },
    ...more,
  });

/** Asks for `paths` of one site again, and takes the steps that are due. Gives the URLs that were asked for. */
async function crawl(store, preset, site, pages = {}, paths = Object.keys(pages)) {
  const reply = ({ pathname }) => pathname in pages ? { body: `${pages[pathname]}<!-- -->` } : { status: 404 };
  const [server, chance, policy] = [{ name: site, log: [], reply }, chanceFrom(1), policyFor(preset)];
  const transport = transportTo([server], { ...systemClock, sleep: () => Promise.resolve() }, chance);
  if (paths.length > 0) await refresh(store, policy, { urls: paths.map((path) => `https://${site}${path}`) });
  await createCrawlerIn({ connect: () => transport, random: chance.next, workers: 0 }, { policy, store })
    .run({ site, maxPages: 15 });
  return server.log.map(({ url }) => url);
}

const recordsOf = (store, site?) => Array.fromAsync(store.records({ site }));
const rowsOn = async (store, table, site) => (await rowsOf(store, table)).filter((row) => row.site === site);

testOnBareEngines("format 2 opens whole, after a migration that was killed", async (database) => {
  using old = await format2(database);
  const program = new URL("released/die-migrating.ts", import.meta.url).href;
  const killed = await new Deno.Command(Deno.execPath(), { args: ["run", "-A", program, old.database] }).output();
  assert.equal(killed.signal, "SIGKILL", new TextDecoder().decode(killed.stderr));

  await using store = await openStore(old.database);
  for (const [table, rows] of old.written) {
    assert.ok(rows.length > 0, `${table} is empty in the fixture`);
    if (RESHAPED.includes(table)) continue;
    // A later format may add columns and rows.
    const text = (row) =>
      Object.keys(rows[0]).filter((name) => !MOVED_COLUMNS.includes(name)).map((name) =>
        row[name] instanceof Uint8Array ? row[name].toHex() : row[name]
      ).join(" | ");
    const opened = new Set((await rowsOf(store, table === "snapshots" ? "copies" : table)).map(text));
    const kept = rows.filter((row) => table !== "meta" || !["schema", "views"].includes(row.key))
      // A hold now says what this state did.
      .map((row) => table === "records" && row.state === "hidden" ? { ...row, state: "expired" } : row)
      .filter((row) => !STAFF_NAME.test(text(row)) && !(table === "urls" && row.url.endsWith("/staff-name")));
    assert.doesNotMatch([...opened].join(), STAFF_NAME, table);
    assert.deepEqual(kept.map(text).filter((row) => !opened.has(row)), [], table);
  }

  await assertCountsAreTrue(store);
  const bySite = Map.groupBy(await recordsOf(store), ({ site }) => site);
  for (const [site, total] of Object.entries(SHOWN)) assert.equal(bySite.get(site).length, total, site);
  const changes = await Array.fromAsync(store.changes({ after: 0 }));
  const { rows: viewed } = await sql`select site from product_records`.execute(store.db);
  const sites = [...bySite.keys(), ...[...changes.filter(({ record }) => record), ...viewed].map(({ site }) => site)];
  assert.deepEqual(
    sites.filter((site) => /^(leaving|unverified|verified|refusing|disallowing|partly)\./.test(site)),
    [],
  );

  const cursor = changes.find(({ site }) => site === "fed.example").cursor;
  const later = await Array.fromAsync(store.changes({ after: cursor }));
  assert.deepEqual(later, changes.filter((change) => change.cursor > cursor));
  assert.deepEqual(await tokenHolder(store, TOKENS["shop-app"]), { name: "shop-app", scope: "write" });
  assert.deepEqual(await tokenHolder(store, TOKENS.fed), { name: "fed", scope: "feed:fed.example" });
  const [webhook] = await listWebhooks(store, policyFor("parts", { webhooks: [{ url: WEBHOOK_URL }] }));
  assert.deepEqual([webhook.state, webhook.cursor], ["failing", 20]);
  const offers = await store.offers({ mpn: "AC-100" });
  assert.deepEqual(offers.map(({ record }) => record.site), ["rival.example", "fed.example", "twice.example"]);
});

testOnBareEngines("format 2 carries on: its steps, holds, lessons and decisions", async (database) => {
  using old = await format2(database);
  await using store = await openStore(old.database);

  const taught = { ...shops()["taught.example"], "/goods/g12": part("T-12", "99.00", { hasMarkup: false }) };
  await crawl(store, "parts", "taught.example", taught, ["/goods/g12"]);
  assert.equal((await recordsOf(store, "taught.example")).find(({ key }) => key === "T-12").data.price, "99.00");

  // Erasures that had begun are finished, and an opt-out that was removed gives all back.
  assert.deepEqual(await rowsOn(store, "records", "leaving.example"), []);
  assert.deepEqual((await rowsOn(store, "changes", "leaving.example")).filter(({ record }) => record), []);
  assert.deepEqual(await recordsOf(store, "partly.example"), []);
  assert.equal((await recordsOf(store, "returning.example")).length, 5);

  assert.deepEqual(await crawl(store, "parts", "unverified.example"), []);
  assert.deepEqual(await crawl(store, "parts", "refusing.example"), []);
  await removeOptOut(store, "unverified.example", "A stranger sent it");
  await crawl(store, "parts", "unverified.example", shops()["unverified.example"], []);
  const returned = await recordsOf(store, "unverified.example");
  assert.deepEqual(returned.map(({ firstSeen }) => Date.now() - Date.parse(firstSeen) > 6 * DAY), [true, true]);
  const history = await Array.fromAsync(store.changes({ site: "unverified.example" }));
  assert.equal(history[0].record.data.price, "4.00");

  await crawl(store, "parts", "large.example", LARGE_SHOP, []);
  assert.equal((await rowsOf(store, "urls")).filter(({ url }) => url.includes("large.example/p/")).length, 1010);

  const relisted = { ...AGENT, "/property/removed": advert("FE201", "12 Mill Road, Ely CB7 4AA", "£305,000") };
  assert.ok((await crawl(store, "property", "fenside.example", relisted)).some((url) => url.endsWith("/removed")));
  const adverts = (await recordsOf(store, "fenside.example")).map(({ key, data }) => `${key} ${data.bedrooms}`);
  assert.deepEqual(adverts.sort(), ["FE102 4", "FE103 3", "FE104 3"]);

  assert.ok((await crawl(store, "business", "willow.example", SALON)).some((url) => url.endsWith("/prices")));
  const [{ entries }] = await Array.fromAsync(reviews(store.db, await store.now()));
  const fields = (wanted) => entries.filter(({ state }) => state === wanted).map(({ field }) => field);
  assert.deepEqual([fields("rejected"), fields("suggested")], [["phones", "services"], ["emails"]]);
  const [{ data }] = await recordsOf(store, "willow.example");
  assert.deepEqual([data.phones, data.postcode, data.services.length], [["+441134960123"], "LS1 4AP", 1]);
});

testOnBareEngines("format 2's unverified opt-out is erased on its sixth day", async (database) => {
  using old = await format2(database, 6 * DAY + 60_000);
  await using store = await openStore(old.database);
  await crawl(store, "parts", "unverified.example");
  assert.deepEqual(await rowsOn(store, "records", "unverified.example"), []);
  assert.deepEqual((await rowsOn(store, "changes", "unverified.example")).filter(({ record }) => record), []);
});

testOnBareEngines("the steps that format 2 had left become tasks", async (database) => {
  using old = await format2(database);
  await using store = await openStore(old.database);
  const tasks = async (name) => (await rowsOf(store, "jobs")).filter((task) => task.name === name);
  const [{ origin_id, kind, pattern, amount, done_to, ends_at }] = old.written.get("sweeps");
  const [sweep] = await tasks("sweep");
  assert.equal(sweep.subject, String(origin_id));
  assert.deepEqual(JSON.parse(sweep.state), { kind, pattern, amount, from: done_to, to: ends_at });
  const [{ url_id, queued }] = old.written.get("sitemap_backlog");
  assert.deepEqual((await tasks("sitemap")).map(({ subject, state }) => [subject, JSON.parse(state).queued]), [
    [String(url_id), queued],
  ]);
  assert.deepEqual(
    (await tasks("new-rules")).map(({ subject, state }) => [Number(subject), Number(state)]),
    old.written.get("origins").filter((row) => row.rules_url_id !== null).map((row) => [row.id, row.rules_url_id]),
  );
  await crawl(store, "parts", "large.example", LARGE_SHOP, []);
  for (const name of ["sweep", "sitemap", "new-rules"]) assert.deepEqual(await tasks(name), [], name);
});

testOnBareEngines(
  "duplicates that format 2 stored merge into the oldest, without waiting for their turn",
  async (database) => {
    using old = await format2(database);
    await using store = await openStore(old.database);
    const washers = async () =>
      (await recordsOf(store, "twice.example")).filter(({ data }) => /Washer/.test(data.name));
    const [oldest, ...younger] = await washers();
    assert.equal(younger.length, 1);
    const page = part(undefined, oldest.data.price).replaceAll("undefined", "Washer");
    await crawl(store, "parts", "twice.example", { "/tools/washer": page, "/sale/washer": page }, []);
    assert.deepEqual((await washers()).map(({ key, firstSeen }) => [key, firstSeen]), [[oldest.key, oldest.firstSeen]]);
  },
);
