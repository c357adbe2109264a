// Rows that have not changed are confirmed without being read. One bot does so, and its twin reads every row.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { DAY } from "../../src/core/time.ts";
import { PRODUCT_FEED } from "../../src/record-types/product/feed/mapping.ts";
import { addOptOut } from "../../src/registers/opt-outs.ts";
import { confirmTakedown } from "../../src/registers/takedowns/action.ts";
import { correctionsInForce } from "../../src/registers/takedowns/corrections.ts";
import { knownTakedown, receiveTakedown } from "../../src/registers/takedowns/register.ts";
import { readTakedownRequest } from "../../src/registers/takedowns/request.ts";
import { undoTakedown } from "../../src/registers/takedowns/undo.ts";
import { testBot } from "../support/bot.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { AGENT, counts, feed } from "./support.ts";

const day = (days) => new Date(Date.now() + days * DAY).toISOString();

/** For each column, its headings and then its values. The first of each is the usual. */
const PRODUCTS = {
  id: [["id"], ["a", "b", "c", "d", "e", ""]],
  name: [["name", "notes"], ["Nut", "Bolt x10"]],
  price: [["price", "price ex VAT", "cost"], ["1,250", "4.50", "4,50", "0", "soon"]],
  sale: [["sale price"], ["1", ""]],
  from: [["sale starts"], ["", day(1), day(-9)]],
  until: [["sale ends"], ["", day(3), day(12), day(-1)]],
  expiry: [["expiration date"], ["", day(5)]],
  link: [["link"], ["", "/p/1", "https://sub.site.example/p"]],
  stock: [["stock"], ["3", "0", "perhaps"]],
  published: [["published"], ["yes", "no"]],
};
const VARIANTS = {
  id: [["variant sku"], PRODUCTS.id[1]],
  handle: [["handle"], ["nut", "bolt"]],
  name: [["title"], ["", "Nut", "Bolt"]],
  brand: [["vendor"], ["", "Acme"]],
  price: [["variant price"], ["2.00", "3.00"]],
  status: [["status"], ["active", "draft"]],
};
const ADVERTS = {
  id: [["ref"], PRODUCTS.id[1]],
  branch: [["branch"], ["Ely", "Soham", ""]],
  channel: [["transaction"], ["sale", "let"]],
  door: [["house number"], ["1", "2", "3"]],
  address: [["address", "display address"], ["Mill Road, Ely CB7", "Ash Road, Ely CB7", "Ask John Smith, director"]],
  price: [["price"], ["250000", "240000", "0"]],
  beds: [["beds"], ["3", "4"]],
  listed: [["date listed"], ["3/4/2026", "13/4/2026", "4/13/2026"]],
  agent: [["notes", "agent"], ["", "Fenland Estates"]],
};

function stepsFor(columns) {
  const [at, names] = [fc.nat(4), fc.constantFrom(...Object.keys(columns))];
  const cell = fc.record({ is: fc.constant("cell"), at, column: names, to: fc.nat(5) });
  const other = fc.record({
    is: fc.constantFrom(...Object.keys(STEPS)),
    at,
    column: names,
    to: fc.nat(5),
  });
  return fc.array(fc.oneof(cell, other), { minLength: 12, maxLength: 12 });
}

async function takeDown(bot, target, decision) {
  const request = readTakedownRequest({ kind: "remove", role: "occupier", contact: "a@b.example", ...target });
  const { reference } = await receiveTakedown(bot.store, bot.policy, request);
  bot.takedown = await confirmTakedown(bot.store, bot.policy, reference, decision).then(() => reference, () => {});
}

const pick = (list, to) => list[to % list.length];

const STEPS = {
  cell: ({ rows, columns }, { at, column, to }) => pick(rows, at)[column] = pick(columns[column][1], to),
  heading: ({ headings, columns }, { column, to }) => headings[column] = pick(columns[column][0], to),
  turn: ({ rows }) => rows.push(rows.shift()),
  drop: ({ rows }, { at }) => rows.length > 2 && rows.splice(at, 1),
  title: (file, { to }) => file.title = pick(["", "All prices include VAT\n", "Prices are per 100\n"], to),
  link: (file, { to }) => file.link = pick(["", "/item/{id}", "/p/{id}"], to),
  wait: ({ bots }, { to }) => bots.forEach((bot) => bot.skip((2 * to + 0.1) * DAY)),
  promises: ({ bots }, { to }) => bots.forEach((bot) => bot.configure({ promises: { "facts-only": to < 3 } })),
  optOut: ({ bots }) => Promise.all(bots.map((bot) => addOptOut(bot.store, "sub.site.example", { by: "staff" }))),
  remove: ({ bots }, { to }) =>
    Promise.all(bots.map((bot) => takeDown(bot, { address: `${to % 3 + 1} Mill Road, Ely CB7 4ZZ` }))),
  correct: ({ bots, columns }, { at }) =>
    Promise.all(bots.map((bot) => {
      const correction = columns === ADVERTS ? { bedrooms: "9" } : { name: "Washer" };
      return takeDown(bot, { url: "https://site.example/" }, { key: "abcde"[at], correction });
    })),
  /** The site's page changes the value that was corrected, which ends the correction for its feed too. */
  reword: ({ bots }) =>
    Promise.all(bots.map((bot) =>
      bot.takedown && bot.store.write(async (tx) => {
        const correction = JSON.parse((await knownTakedown(tx.db, bot.takedown)).correction ?? "{}");
        for (const value of [1, 2]) {
          const data = { name: `Nut ${value}`, bedrooms: value };
          await correctionsInForce(tx, bot.takedown, correction, { source: "page", data });
        }
      })
    )),
  undo: ({ bots }) =>
    Promise.all(bots.map(async (bot) => {
      if (bot.takedown) await undoTakedown(bot.store, bot.takedown, { reason: "A mistake" });
      bot.takedown = undefined;
    })),
};

async function outcome(bot, { title, headings, rows, link }) {
  const line = (row) => `${Object.keys(headings).map((column) => `"${row[column]}"`).join()}\n`;
  const report = await feed(bot, title + [headings, ...rows].map(line).join(""), { link }).catch(String);
  const changes = (await bot.changes()).map(({ change, key, record }) => [change, key, record?.data]);
  const now = await bot.store.now();
  const records = (await bot.store.db.selectFrom("records").selectAll().orderBy("key").execute()).map((row) => [
    [row.key, row.url, row.state, row.feed_branch, row.data, row.private_address?.length],
    [row.last_seen, row.expires_at].map((at) => Math.round((at - now) / DAY * 10) + 0),
  ]);
  return { report, changes, records };
}

const step = (is, to = 1, column = "price") => ({ is, at: 0, column, to });
/** What chance would seldom put in the right order. */
const USUAL_STORY = [step("title", 0), step("link"), step("correct"), step("remove"), step("undo"), step("title")];
const CORRECTION_STORY = [step("title", 0), step("correct"), step("reword"), step("correct"), step("undo")];
const SALE_STORY = [step("cell"), step("cell", 1, "from"), step("cell", 2, "until"), ...Array(3).fill(step("wait", 2))];

for (const [name, columns] of Object.entries({ PRODUCTS, VARIANTS, ADVERTS })) {
  Deno.test(`${name.toLowerCase()}: passing over unchanged rows gives what reading them all would`, async () => {
    const property = fc.asyncProperty(stepsFor(columns), async (steps) => {
      await using quick = await testBot(columns === ADVERTS ? AGENT : {});
      await using full = await testBot(columns === ADVERTS ? AGENT : {});
      const usual = (part) => Object.fromEntries(Object.entries(columns).map(([name, all]) => [name, all[part][0]]));
      const rows = [..."abcde"].map((id, at) => ({ ...usual(1), id, door: `${at + 1}` }));
      rows[4].price = columns.price[1][1];
      const file = { bots: [quick, full], columns, title: "", headings: usual(0), rows };
      for (const step of steps) {
        await STEPS[step.is](file, step);
        await full.store.write(({ db }) => db.updateTable("records").set({ feed_stamp: null }).execute());
        assert.deepEqual(await outcome(quick, file), await outcome(full, file));
      }
    });
    const examples = [[USUAL_STORY], [CORRECTION_STORY], ...columns === PRODUCTS ? [[SALE_STORY]] : []];
    await fc.assert(property, { seed: 27, numRuns: 5, examples });
  });
}

Deno.test("the end of a sale does not undo a correction", async () => {
  await using bot = await testBot();
  const list = `id,name,price,sale price,sale ends\na,Nut,5.00,4.00,${day(1)}\n`;
  await feed(bot, list);
  await takeDown(bot, { url: "https://site.example/" }, { key: "a", correction: { name: "Washer" } });
  await feed(bot, list);
  const names = async () => (await bot.records()).map(({ data }) => data.name);
  assert.deepEqual(await names(), ["Washer"]);
  bot.skip(2 * DAY);
  assert.ok(!(await names()).includes("Nut"));
});

testOnBothEngines("only the rows that have changed, or have a warning, are read", async (database) => {
  await using bot = await testBot({ database });
  const list = (price) => `sku,price,stock\nA,1.00,3\nB,${price},3\nC,3.00,perhaps\nD,4.00,3\n`;
  await feed(bot, list("2.00"));
  const [{ read }, seen] = [PRODUCT_FEED, []];
  using undo = new DisposableStack();
  undo.defer(() => PRODUCT_FEED.read = read);
  PRODUCT_FEED.read = (row) => (seen.push(row.peek("sku")), read(row));
  const report = await feed(bot, list("2.50"));
  assert.deepEqual([seen, counts(report), report.warnings.length], [["B", "C"], [0, 1, 0, 3, 0], 1]);
});
