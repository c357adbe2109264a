import assert from "node:assert/strict";
import { MATCH_KEYS } from "../../src/records/matching/keys.ts";
import { stepJobs } from "../../src/store/jobs.ts";
import { addOptOut, removeOptOut } from "../../src/registers/opt-outs.ts";
import { feed } from "../feeds/support.ts";
import { testBot } from "../support/bot.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { gtinOf, homesWorld, partsWorld, scoreGroups, storeListings } from "./worlds.ts";

/** The groups among these listings, each as its members' places in the list: `"0 2"`. */
async function groupsOf(listings) {
  await using bot = await testBot({ database: ":memory:" });
  await storeListings(bot, listings.map((listing, index) => ({ site: `site-${index}.example`, ...listing })));
  const records = (await bot.records()).map(({ group }, index) => ({ group, index }));
  return [...Map.groupBy(records.filter(({ group }) => group), ({ group }) => group).values()]
    .map((members) => members.map(({ index }) => index).join(" "));
}

const part = (brand, mpn, gtin) => ({ data: { brand, mpn, gtin } });
const home = (address, { site, key, feedBranch, ...data } = {} as never) => ({
  type: "property",
  ...site && { site, key, feedBranch },
  data: { transaction: "sale", propertyType: "house", bedrooms: 3, price: "250000", address, ...data },
});

Deno.test("parts match by brand and number in any spelling, or by GTIN, and by nothing less", async () => {
  const [one, other] = [gtinOf(1), gtinOf(2)];
  const cases = [
    [
      ["0 1 2 3"],
      part("SKF", "6205-2RS"),
      part("skf", "6205 2RS"),
      part("SKF Ltd", "62052rs"),
      part("SKF", "SKF 6205.2RS"),
    ],
    [[], part("SKF", "6205-2RS"), part("SKF", "6205-2RSH"), part("FAG", "6205-2RS"), part(undefined, "6205-2RS")],
    [[], part(undefined, "6205"), part(undefined, "6205"), part("Generic", "6205"), part("Generic", "6205")],
    [[], part("Acme", "R-1.5K"), part("Acme", "R-15K"), part("Acme", "V-1/2"), part("Acme", "V-12")],
    [["0 1 2"], part("Acme", "ACME-12"), part("Acme", "acme12"), part("Acme", "12"), part("Brix", "ACME-12")],
    [["0 1"], part("Bosch", "0.986.452.041"), part("Bosch", "0 986 452 041")],
    [["0 1"], part(undefined, undefined, "036000291452"), part("A shop", "OWN-7", "0036000291452")],
    [["0 1 2"], part("SKF", "6205"), part("SKF", "6205", one), part(undefined, undefined, one)],
    [["0 1 2"], part("SKF", "6205"), part("SKF", undefined, one), part(undefined, "6205", one), part("FAG", "6205")],
    [["0 1 2"], part("SKF", "6205", one), part("SKF", "6205", other), part(undefined, "6205", one)],
    [[], part("SKF", "6205"), part(undefined, "6205", one)],
    [["0 1"], part("FAG", "6205", one), part("Schaeffler", "6205", one)],
    [[], part("SKF", "6205-2RS", one), part("SKF", "6205-2RSH", one)],
    [[], part("SKF", "6205-2RS", one), part(undefined, "6205-2RSH", one)],
    [["1 2"], part("SKF", "6205", one), part("FAG", "7000", one), part("FAG", "7000", other)],
    [[], part(undefined, undefined, "2000000000015"), part(undefined, undefined, "2000000000015")],
  ];
  for (const [groups, ...parts] of cases) assert.deepEqual(await groupsOf(parts), groups, JSON.stringify(parts));
});

Deno.test("a number in a name or a SKU matches, unless it is another product's", async () => {
  const named = (name, data = {}) => ({ data: { name, ...data } });
  const drill = named("Makita DHP482Z combi drill", { brand: "Makita", mpn: "DHP482Z" });
  const bearing = named("Sealed bearing", { brand: "SKF", mpn: "6205-2RS" });
  const cases = [
    [["0 1 2"], drill, named("Makita DHP-482Z 18V drill"), named("Drill", { brand: "Makita Corp", sku: "DHP482Z" })],
    [["0 1 2"], bearing, named("SKF 6205 2RS bearing 25x52x15mm"), named("Bearing 6205-2RS by SKF")],
    [[], bearing, named("SKF 6205-2RS C3"), named("FAG 6205-2RS"), named("6205-2RS bearing"), named("SKF 6205 ZZ")],
    [
      [],
      named("Ball bearing 6205-2RS SKF"),
      named("Ball bearing 6205-2RS FAG"),
      named("Ball race NSK 6205-2RS, sealed"),
    ],
    [[], bearing, named("Ball bearing 6205-2RS SKF"), named("Ball bearing 6205-2RS by Timken")],
    [["0 1"], named("Acme 580EXII flash 1946B002"), named("Acme 580EX flash light 1946B002")],
    [[], named("Acme PRINTMASTER6515 toner 106R03477"), named("Acme PRINTMASTER6515 toner 106R03478")],
    [[], named("Acme case CS200BLK black"), named("Acme case CS200BLU black and blue")],
    [["0 1"], named("Black sleeve", { brand: "Acme", mpn: "LAPS110BLACK" }), named("Acme LAPS-110 sleeve black")],
    [[], ...["X651H11A", "12A7462"].map((code) => named(`Acme ${code} high yield laser toner`, { brand: "Acme" }))],
    [[], named("Replacement for SKF 6205-2RS"), named("Replacement 6205-2RS bearing")],
    [
      ["0 1", "2 3"],
      named("Mann W 712/75 filter"),
      part("Mann", "W712/75"),
      named("Acme LC1 D09BD"),
      part("Acme", "LC1D09BD"),
    ],
    [
      [],
      drill,
      ...["for", "fits", "replaces", "compatible with"].map((words) => named(`Makita chuck ${words} DHP482Z`)),
    ],
    [[], drill, named("Makita DHP482Z carry case"), named("Makita DHP482Z compatible drill", { brand: "Acme" })],
    [
      [],
      named("Sealed bearing", { brand: "SKF", mpn: "6205-2RS", price: "4.00", currency: "GBP" }),
      named("SKF 6205-2RS wheel kit", { brand: "SKF", mpn: "VKBA1234", price: "5.00", currency: "GBP" }),
    ],
    [[], named("Acme KT100B kettle black"), named("Acme KT100W kettle white"), named("Acme KT100 kettle")],
    [["0 1"], named("Acme KT100BK kettle in black"), named("Acme KT100 black kettle")],
    [[], named("Acme M8x40 bolt 500mm"), named("Acme M8x40 screw 500mm")],
    [[], ...["Hose", "Hose"].map((name) => named(name, { brand: "Acme", sku: "AB1001" }))],
    [["0 1"], ...["X1", undefined].map((mpn) => named("Oak garden bench with arms", { brand: "Acme", mpn }))],
    [[], ...["X1", "X2", undefined].map((mpn) => named("Oak garden bench with arms", { brand: "Acme", mpn }))],
    [["0 1"], part("Texas Instruments", "LM358N"), part("TI", "LM358N"), part("ST", "LM358N")],
    [[], part("General Electric", "A100"), part("General Motors", "A100"), part("General", "A100")],
  ];
  for (const [groups, ...parts] of cases) assert.deepEqual(await groupsOf(parts), groups, JSON.stringify(parts));
});

testOnBothEngines("the SQL views have the groups that an export has", async (database) => {
  await using bot = await testBot({ database });
  const send = (site, ...numbers) =>
    feed(bot, `id,brand,mpn\n${numbers.map((mpn, at) => `${at},SKF,${mpn}\n`).join("")}`, { site, force: true });
  async function check(sizes) {
    const rows = await bot.store.db.selectFrom("product_records").select(["site", "key", "group"]).execute();
    const lines = (all) => all.map(({ site, key, group }) => `${site} ${key} ${group ?? ""}`).sort();
    assert.deepEqual(lines(rows), lines(await bot.records()));
    const groups = Map.groupBy(rows.filter(({ group }) => group), ({ group }) => group);
    assert.deepEqual([...groups.values()].map(({ length }) => length).sort(), sizes);
  }
  for (const site of ["a.example", "b.example", "c.example"]) await send(site, "6205", "6206");
  await send("d.example", "6207");
  await check([3, 3]);
  await send("a.example", "6207", "6206");
  await check([2, 2, 3]);
  await addOptOut(bot.store, "a.example", { by: "form" });
  await check([2, 2]);
  await send("b.example", "6205");
  await check([2]);
});

testOnBothEngines("the SQL views part two records when the one that joined them goes", async (database) => {
  await using bot = await testBot({ database });
  const send = (site, row) => feed(bot, `id,brand,mpn,gtin\n${row}\n`, { site, force: true });
  async function grouped() {
    await bot.changes();
    await send("other.example", "1,FAG,22210,");
    const rows = await bot.store.db.selectFrom("product_records").select("site").where("group", "is not", null)
      .execute();
    return rows.map(({ site }) => site[0]).sort().join("");
  }
  await send("a.example", "1,SKF,6205,");
  await send("b.example", "1,SKF,6205,4006381333931");
  await send("c.example", "1,,,4006381333931");
  assert.equal(await grouped(), "abc");
  await addOptOut(bot.store, "b.example", { by: "form" });
  assert.equal(await grouped(), "");
  await removeOptOut(bot.store, "b.example", "A stranger sent it");
  assert.equal(await grouped(), "abc");
  await send("b.example", "2,NSK,7000,");
  assert.equal(await grouped(), "");
});

Deno.test("homes match on strong evidence, and neighbours, flats and plots stay apart", async () => {
  const flat = { propertyType: "flat" };
  const page = (key) => ({ site: "agent.example", key });
  const fed = (key) => ({ ...page(key), feedBranch: "77" });
  const imageUrls = ["https://cdn.example/1.jpg", "https://cdn.example/2.jpg"];
  const cases = [
    [["0 1"], home("12 Mill Road, Ely"), home("12, Mill Rd, Ely, Cambs CB7 4AA", { price: "245000" })],
    [["0 1"], home("Rose Cottage, Mill Road, Ely"), home("Rose Cottage, Mill Rd, Ely CB7")],
    [[], home("12 Mill Road, Ely"), home("14 Mill Road, Ely"), home("12a Mill Road, Ely"), home("12 Mill Road, Soham")],
    [[], home("12 Mill Road, Ely"), home("12 Mill Road, Ely", { transaction: "let" }), home("12 Mill Road")],
    [[], home("Mill Road, Ely CB7 4AA"), home("Mill Road, Ely CB7 4AA"), home("12 Mill Road, Ely CB7 4AA")],
    [[], home("1 High Street, Sutton"), home("1 High Street, Sutton CB6"), home("1 High Street, Sutton SM1")],
    [[], home("12 Mill Road, Ely", flat), home("12 Mill Road, Ely", flat), home("Flat 1, 12 Mill Road, Ely", flat)],
    [["0 1"], ...["Flat 1", "Apartment 1", "Flat 2"].map((unit) => home(`${unit}, 12 Mill Road, Ely`, flat))],
    [[], ...["Plot 1,", "Plot 2,", "1"].map((plot) => home(`${plot} Mill Road, Ely`, { imageUrls }))],
    [[], home("The Willows, Mill Road, Ely"), home("The Willows, Mill Road, Ely")],
    [["0 1"], home("Mill Road, Ely", { imageUrls }), home("Mill Road, Ely", { imageUrls })],
    [[], ...["", "", "Plot 2, "].map((plot) => home(`${plot}Mill Road, Ely`, { imageUrls }))],
    // Two agents, with photographs of their own.
    [["0 1"], ...[98, 99].map((floorAreaSqM) => home("Mill Road, Ely", { floorAreaSqM }))],
    [[], ...[98, 120].map((floorAreaSqM) => home("Mill Road, Ely", { floorAreaSqM }))],
    [[], ...["C", "D"].map((epcRating) => home("Mill Road, Ely", { floorAreaSqM: 98, epcRating }))],
    [[], ...["Ely", "Soham"].map((town) => home(`Mill Road, ${town}`, { floorAreaSqM: 98 }))],
    [[], ...[{}, {}].map(() => home("Mill Road, Ely", { floorAreaSqM: 98, newBuild: true }))],
    [[], ...[{}, page("a"), page("b")].map((source) => home("Mill Road, Ely", { ...source, floorAreaSqM: 98 }))],
    [
      [],
      home("Mill Road, Ely", { floorAreaSqM: 98 }),
      home("Mill Road, Ely", { ...page("a"), floorAreaSqM: 98 }),
      home("Mill Road, Ely", page("b")),
    ],
    [["0 1"], home("Mill Road, Ely", page("a")), home("Mill Road, Ely", fed("b"))],
    [
      ["0 1", "2 3"],
      ...[page("a"), fed("b")].map((source) => home("Mill Road, Ely", source)),
      ...[page("c"), fed("d")].map((source) => home("12 Mill Road, Ely", source)),
    ],
    [[], home("Mill Road, Ely", page("a")), home("Mill Road, Ely", fed("b")), home("Mill Road, Ely", fed("c"))],
    [[], home("Mill Road, Ely", { ...flat, ...page("a") }), home("Mill Road, Ely", { ...flat, ...fed("b") })],
    [
      ["0 1"],
      home("Mill Road, Ely", { ...flat, ...page("https://agent.example/homes/FE101"), price: "240000" }),
      home("Mill Road, Ely", { ...flat, ...fed("77_FE101") }),
      home("Mill Road, Ely", { ...flat, ...fed("77_FE102") }),
    ],
  ];
  for (const [groups, ...homes] of cases) assert.deepEqual(await groupsOf(homes), groups, JSON.stringify(homes));
});

for (const [name, listings] of [["parts", partsWorld(1, 15)], ["homes", homesWorld(1)]]) {
  Deno.test(`groups of generated ${name} have a precision of 0.99 and a recall of 0.90`, async () => {
    await using bot = await testBot();
    await storeListings(bot, listings);
    const records = await bot.records();
    const { precision } = scoreGroups(listings, records);
    // An advert that hides its door is as like its neighbours, which must stay apart. It counts against precision only.
    const { recall } = scoreGroups(listings, records.filter((_, index) => !listings[index].isVague));
    assert.ok(precision >= 0.99 && recall >= 0.9, `precision ${precision}, recall ${recall}`);
  });
}

testOnBothEngines("a group follows its live records, and `distinct` gives one of each", async (database) => {
  await using bot = await testBot({ database });
  const at = (site, key, mpn) => ({ site: `${site}.example`, key, ...part("SKF", mpn) });
  await storeListings(bot, [at("a", "1", "6205"), at("b", "2", "6205"), at("b", "3", "6205"), at("b", "4", "6206")]);
  const keys = async (query) => (await bot.records(query)).map(({ key, group }) => group ? `${key}*` : key).join(" ");
  assert.equal(await keys(), "1* 2* 3* 4");
  assert.equal(await keys({ distinct: true }), "1* 4");
  assert.equal(await keys({ distinct: true, site: "b.example" }), "2* 4");
  await storeListings(bot, [at("b", "3", "6206")]);
  assert.equal(await keys({ distinct: true }), "1* 3*");
  await bot.store.write(({ db }) => db.updateTable("records").set({ expires_at: 1 }).where("key", "=", "1").execute());
  assert.equal(await keys(), "2 3* 4*");
});

Deno.test("a hidden site leaves no trace in others' groups", async () => {
  await using bot = await testBot();
  await storeListings(bot, [{ site: "a.example", ...part("SKF", "6205") }]);
  await feed(bot, "sku,brand,mpn\nA,SKF,6205\n");
  assert.equal((await bot.records({ distinct: true })).length, 1);
  await addOptOut(bot.store, "site.example", { by: "form" });
  assert.deepEqual((await bot.records()).map(({ site, group }) => [site, group]), [["a.example", undefined]]);
});

testOnBothEngines("records from before matching get their keys in small transactions", async (database) => {
  await using bot = await testBot({ database });
  await storeListings(bot, partsWorld(2, 7));
  const before = await bot.records();
  const forget = () =>
    bot.store.write(({ db }) => db.updateTable("records").set({ match_1: null, match_2: null }).execute());
  await forget();
  assert.deepEqual(await bot.records(), before);
  await forget();
  let writes = 0;
  while (await stepJobs(bot.store, [MATCH_KEYS])) writes++;
  assert.ok(before.length > 500 && writes >= before.length / 250);
});

Deno.test("a number that over a thousand records share makes no group", async () => {
  const many = Array.from({ length: 1001 }, () => part("Acme", "TBC1"));
  assert.deepEqual(await groupsOf([part("SKF", "6205"), part("SKF", "6205"), ...many]), ["0 1"]);
});
