import { deepEqual, equal, match, ok, rejects } from "node:assert/strict";
import * as fc from "fast-check";
import { DAY } from "../../src/core/time.ts";
import { operations } from "../../src/mod.ts";
import { kmBetween } from "../../src/parse/values/points.ts";
import { SEARCHABLE, sortable } from "../../src/records/search/values.ts";
import { addOptOut } from "../../src/registers/opt-outs.ts";
import { servedApi } from "../api/support.ts";
import { agentSite, saveAdverts } from "../support/adverts.ts";
import { testBot } from "../support/bot.ts";
import { testOnBothEngines } from "../support/postgres.ts";

const ELY = { lat: 52.4, lon: 0.26 };

/** The keys on every page. */
async function keysFor(bot, query, limit = 1000) {
  const keys = [];
  let after;
  do {
    const page = await operations.listRecords(bot.store, bot.policy, { ...query, limit, after });
    keys.push(...page.items.map(({ key }) => key));
    after = page.next;
  } while (after);
  return keys;
}

function greatCircleKm(a, b) {
  const [sin, cos] = [Math.sin, Math.cos].map((of) => (degrees) => of(degrees * Math.PI / 180));
  const half = sin((b.lat - a.lat) / 2) ** 2 + cos(a.lat) * cos(b.lat) * sin((b.lon - a.lon) / 2) ** 2;
  return 2 * 6371 * Math.asin(Math.sqrt(half));
}

Deno.test("numbers keep their order as text, distances are right, and every field has a column", () => {
  const number = fc.double({ noNaN: true }).map((amount) => amount + 0);
  const isInOrder = (a, b) => a < b === sortable("number", a) < sortable("number", b);
  fc.assert(fc.property(number, number, isInOrder), { seed: 1 });
  const between = (min, max) => fc.double({ min, max, noNaN: true });
  const point = fc.record({ lat: between(52, 56), lon: between(-4, 0.5) });
  fc.assert(fc.property(point, point, (a, b) => Math.abs(kmBetween(a, b) - greatCircleKm(a, b)) < 1), { seed: 1 });
  ok(SEARCHABLE.length <= 64, "search_values needs more columns");
});

testOnBothEngines("any search gives what filtering and sorting by hand would, page by page", async (database) => {
  await using bot = await testBot({ database, preset: "property" });
  const maybe = (values) => fc.constantFrom(undefined, ...values);
  const advert = fc.record({
    price: maybe(["950", "99999.50", "100000", "250000", "400000", "1200000"]),
    bedrooms: maybe([0, 2, 3, 10]),
    town: maybe(["Ely", "ELY", "Soham", "St Ives"]),
    point: maybe(
      [-0.12, -0.03, 0, 0.05].flatMap((north) => [0.2, 0.26, 0.37].map((lon) => ({ lat: 52.4 + north, lon }))),
    ),
  });
  const all = (await fc.sample(advert, { numRuns: 60, seed: 2 })).map((data, index) => ({ ...data, key: `A${index}` }));
  await saveAdverts(bot, all.slice(0, 40), "one.example");
  await saveAdverts(bot, all.slice(40), "two.example");
  const conditions = {
    "price<400,000": ({ price }) => price < 400000,
    "price >= 100000.00": ({ price }) => price >= 100000,
    "price=950,250000": ({ price }) => price === "950" || price === "250000",
    "price=1,200,000": ({ price }) => price === "1200000",
    "bedrooms>2": ({ bedrooms }) => bedrooms > 2,
    "Bedrooms<=2": ({ bedrooms }) => bedrooms <= 2,
    "bedrooms!=3, 10": ({ bedrooms }) => bedrooms !== 3 && bedrooms !== 10,
    "town=ely,St Ives": ({ town }) => /^(ely|st ives)$/i.test(town),
    "first_seen>2020-01-01": () => true,
    [`firstSeen=${new Date(Date.now() - 2 * DAY).toISOString().slice(0, 10)}`]: () => false,
  };
  const query = fc.record({
    where: fc.subarray(Object.keys(conditions), { maxLength: 2 }),
    sort: maybe(["price", "-price", "bedrooms", "-town"]),
    km: maybe([1, 5, 9]),
    site: maybe(["two.example"]),
    limit: fc.constantFrom(3, 7, 100),
  });
  const check = async ({ where, sort, km, site, limit }) => {
    const valueOf = (data) =>
      !sort
        ? km && kmBetween(ELY, data.point).toFixed(3) * 1
        : /town/.test(sort)
        ? data.town?.toLowerCase()
        : data[sort.replace("-", "")] * 1;
    const matching = all.slice(site ? 40 : 0).filter((data) =>
      where.every((typed) => conditions[typed](data)) && (!km || data.point && greatCircleKm(ELY, data.point) <= km)
    );
    const hasValue = (data) => valueOf(data) !== undefined && !Number.isNaN(valueOf(data));
    const sorted = matching.filter(hasValue).sort((a, b) => (valueOf(a) > valueOf(b)) - (valueOf(a) < valueOf(b)));
    const expected = [...sort?.[0] === "-" ? sorted.reverse() : sorted, ...matching.filter((data) => !hasValue(data))];
    const found = await keysFor(bot, { where, sort, km, near: km && "52.4, 0.26", site }, limit);
    deepEqual(found, expected.map(({ key }) => key));
  };
  await fc.assert(fc.asyncProperty(query, check), { seed: 3, numRuns: 60 });
});

testOnBothEngines("a search follows changes, holds, takedowns and groups at once", async (database) => {
  const first = { ref: "A1", address: "12 Mill Road, Ely CB7", price: "£250,000" };
  await using one = await agentSite({
    "/property/1": first,
    "/property/2": { ref: "A2", address: "Fen Lane, Soham CB7", price: "£300,000" },
  });
  await using two = await agentSite({ "/property/1": { ...first, ref: "B1", price: "£245,000" } }, "127.0.0.2");
  await using bot = await testBot({ database, preset: "property", seeds: [one.url()] });
  await bot.crawl();
  await bot.run("crawl", two.url());
  deepEqual(await keysFor(bot, { sort: "price" }), ["B1", "A1", "A2"]);
  deepEqual(await keysFor(bot, { sort: "price", distinct: true }, 1), ["A1", "A2"]);
  deepEqual(await keysFor(bot, { where: ["price<250000"], distinct: true }), ["B1"]);

  const act = async (kind, decision) => {
    const request = { kind, role: "advertiser", url: one.url("/property/2"), message: "Please see to it." };
    const { reference } = await operations.addTakedown(bot.store, bot.policy, request);
    await operations.confirmTakedown(bot.store, bot.policy, { reference, ...decision });
  };
  await act("correct", { set: { price: "200000" } });
  deepEqual(await keysFor(bot, { where: ["price<250000"], sort: "price" }), ["A2", "B1"]);
  await act("remove");
  ok(!JSON.stringify(await bot.store.db.selectFrom("search_values").selectAll().execute()).includes("soham"));
  await addOptOut(bot.store, one.address, { by: "form" });
  deepEqual(await keysFor(bot, { where: ["district=cb7"], distinct: true }), ["B1"]);
});

Deno.test("the command, the API and the library search alike, and name what is wrong", async () => {
  await using bot = await testBot({ preset: "property" });
  await saveAdverts(bot, [
    { key: "A", price: "300000", bedrooms: 3, town: "Ely", point: ELY, newBuild: true },
    { key: "B", price: "350000", bedrooms: 3, town: "Witchford", point: { lat: 52.39, lon: 0.21 } },
    { key: "C", price: "450000", bedrooms: 3, town: "Ely", point: ELY },
    { key: "D", price: "200000", bedrooms: 3, town: "Cambridge", point: { lat: 52.21, lon: 0.12 } },
  ]);
  await using api = await servedApi(bot);
  const query = { near: "ely", km: 8, where: ["bedrooms=3", "price<400000"], sort: "-firstSeen" };
  const flags = [
    "--near",
    "ely",
    "--km",
    "8",
    "--where",
    "bedrooms=3",
    "--where",
    "price<400000",
    "--sort",
    "-firstSeen",
  ];
  const records = await Array.fromAsync(bot.store.records(query));
  deepEqual(records.map(({ key, km }) => [key, km]), [["B", 3.6], ["A", 0]]);
  deepEqual((await bot.run("export", ...flags)).json(), records);
  match((await bot.run("export", ...flags, "--format", "csv")).stdout, /,km\r\n.*,3\.6\r\n.*,0\r\n$/);
  const path = "/records?near=ely&where=bedrooms=3&where=price<400000&sort=-firstSeen&limit=1";
  const { items, next } = (await api.call("GET", path)).body;
  deepEqual([...items, ...(await api.call("GET", `${path}&after=${next}`)).body.items], records);
  match((await api.call("GET", `/records?sort=price&after=${next}`)).body.detail, /another sort/);
  deepEqual(await keysFor(bot, { where: ["newBuild=false"] }), ["B", "C", "D"]);

  for (
    const [wrong, message] of [
      [{ where: ["bedroom=3"] }, /no field "bedroom".* bedrooms\./],
      [{ where: ["bedrooms=3,many"] }, /bedrooms must be a whole number/],
      [{ where: ["price"] }, /not a condition/],
      [{ where: ["price=>3"] }, /not a condition/],
      [{ where: ["firstSeen>2026-02-30"] }, /must be a date/],
      [{ where: ["mpn=X"], type: "property" }, /A property record has no field/],
      [{ sort: "point" }, /cannot be compared/],
      [{ sort: "km" }, /near/],
      [{ km: 3 }, /near/],
      [{ near: "Atlantis" }, /No place is known/],
      [{ near: "152.4,0.26" }, /latitude first/],
    ]
  ) await rejects(keysFor(bot, wrong), { name: "UsageError", message });
  match((await bot.run("export", "--changes", "--sort", "price")).stderr, /--sort goes with the live records/);
});

Deno.test("a search for a district finds that whole district, and no other", async () => {
  await using bot = await testBot({ preset: "property" });
  await saveAdverts(bot, [
    { key: "A", address: "Mill Road, Cambridge CB2 4AB", postcode: "CB2 4AB", district: "CB2" },
    { key: "B", address: "Mill Road, Histon CB24", postcode: "CB24", district: "CB24" },
    { key: "C", address: "The Mall, London", postcode: "SW1A 1AA", district: "SW1A" },
    { key: "D", address: "Hill Road, London SW19", postcode: "SW19", district: "SW19" },
  ]);
  const expected = { "CB2": "A", "mill cb2": "A", "CB24": "B", "CB2 4": "A", "cb24ab": "A", "SW1": "C", "CB": "BA" };
  for (const [text, keys] of Object.entries(expected)) {
    const { items } = await operations.findRecords(bot.store, bot.policy, { text });
    equal(items.map(({ key }) => key).join(""), keys, text);
  }
  deepEqual(await keysFor(bot, { where: ["district=CB2"] }), ["A"]);
});
