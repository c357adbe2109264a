import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { sql } from "kysely";
import { RECORD_TYPES } from "../../src/record-types/registry.ts";
import { columnName, viewName } from "../../src/records/views.ts";
import { addOptOut } from "../../src/registers/opt-outs.ts";
import { ROOT, testBot } from "../support/bot.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";

const manual = readFileSync(`${ROOT}docs/sql.md`, "utf8");
const rowsOf = async (bot, query) => (await sql.raw(query).execute(bot.store.db)).rows;

testOnBothEngines("a view has a typed column for each field, and only live records", async (database) => {
  const pages = { "/": links("/1", "/2", "/3"), "/1": productPage("A", "9.50"), "/2": productPage("B", "10.25") };
  await using shop = await mockSite({ ...pages, "/3": productPage("C", "1.00") });
  await using hidden = await mockSite(pages, { address: "127.0.0.2" });
  await using bot = await testBot({ database, seeds: [shop.url(), hidden.url()] });
  await bot.crawl();
  await addOptOut(bot.store, hidden.address, { by: "form" });
  await bot.store.write(async ({ db, now }) => {
    await db.updateTable("records").set({ expires_at: now - 1000 }).where("key", "=", "C").execute();
    const data = { sku: "B", name: "a\0b", price: "10.25", priceIncludesTax: true, delivery: { text: "Soon" } };
    await db.updateTable("records").set({ data: JSON.stringify(data) }).where("key", "=", "B").execute();
  });

  const rows = await rowsOf(bot, "select * from product_records order by price desc");
  assert.deepEqual(rows.map(({ site, sku, price }) => [site, sku, Number(price)]), [
    [shop.address, "B", 10.25],
    [shop.address, "A", 9.5],
  ]);
  const record = (await bot.records()).find(({ key }) => key === "A");
  assert.equal(new Date(rows[1].last_seen).toISOString(), record.lastSeen);
  const query =
    "select sku, delivery ->> 'text' as said from product_records where price_includes_tax and price > 9.99";
  assert.deepEqual((await rowsOf(bot, query)).map((row) => ({ ...row })), [{ sku: "B", said: "Soon" }]);
  for (const [, example] of manual.matchAll(/^```sql\n(.*?);\n```/gms)) await rowsOf(bot, example);
});

Deno.test("the manual names each view's columns, and none that it names has gone", async () => {
  await using bot = await testBot();
  const namesIn = (text) => [...text.matchAll(/`(\w+)`/g)].map(([, name]) => name);
  const listed = (heading) => namesIn(new RegExp(`^- \\*\\*${heading}:\\*\\*(.*(?:\n  .*)*)`, "m").exec(manual)[1]);
  for (const [type, { fields }] of RECORD_TYPES) {
    const columns = (await rowsOf(bot, `select name from pragma_table_info('${viewName(type)}')`)).map(({ name }) =>
      name
    );
    assert.deepEqual([...listed("Every view"), ...listed(viewName(type))].sort(), columns.toSorted());
    assert.deepEqual(Object.keys(fields).map(columnName).filter((name) => !columns.includes(name)), []);
  }
});

Deno.test("a view is read by key alone through an index", async () => {
  await using bot = await testBot();
  const plan = await sql`explain query plan select * from product_records where key = 'A'`.execute(bot.store.db);
  assert.match(plan.rows[0].detail, /SEARCH records USING INDEX records_key/);
});
