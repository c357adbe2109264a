import { deepEqual, equal, match, rejects } from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { importPlaces } from "../../src/mod.ts";
import { findPlace } from "../../src/records/places/places.ts";
import { updateIndex, VALUES } from "../../src/records/search/indexes.ts";
import { addOptOut } from "../../src/registers/opt-outs.ts";
import { zip } from "../feeds/support.ts";
import { agentSite, saveAdverts } from "../support/adverts.ts";
import { testBot } from "../support/bot.ts";
import { testOnBothEngines } from "../support/postgres.ts";

// Made up, in the two files' layouts.
const GEONAMES = [
  ["CB7", "Ely", "Cambridgeshire", 52.401, 0.262],
  ["CB7", "Soham", "Cambridgeshire", 52.341, 0.342],
  ["CB6", "Witchford", "Cambridgeshire", 52.391, 0.211],
  ["CF5", "Ely", "Cardiff", 51.481, -3.232],
  ["PE27", "St. Ives", "Cambridgeshire", 52.331, -0.072],
  ["PH1", "Perth", "Perth and Kinross", 56.401, -3.432],
].map(([code, town, county, lat, lon]) => ["GB", code, town, "England", "ENG", county, "", "", "", lat, lon, 4]);
const DIRECTORY = [
  ["pcd", "pcds", "doterm", "lat", "long", "imd"],
  ["CB7 4AB", "CB7 4AB", "", "52.412345", "0.271234", "1"],
  ["CB7 5AB", "CB7 5AB", "", "52.332345", "0.331234", "1"],
  ["CB7 9ZZ", "CB7 9ZZ", "199606", "52.912345", "0.971234", "1"],
  ["GY1 1AA", "GY1 1AA", "", "99.999999", "0.000000", "1"],
];
const lines = (rows, separator, end = "\n") => rows.map((row) => row.join(separator) + end).join("");

function load(bot, content) {
  writeFileSync(bot.folder.file("places"), content);
  return importPlaces(bot.store, bot.policy, { file: bot.folder.file("places") });
}

const pointsOf = async (bot) =>
  Object.fromEntries((await bot.records()).map(({ key, data: { point } }) => [key, point && [point.lat, point.lon]]));

testOnBothEngines(
  "an advert without a pin gets its district's centre, before or after the import",
  async (database) => {
    const advert = (ref) => ({ ref, address: `${ref === "A1" ? "Mill" : "Fen"} Road, Ely CB7 4AB` });
    await using site = await agentSite({ "/property/1": advert("A1") });
    await using bot = await testBot({ database, preset: "property", seeds: [site.url()] });
    await bot.crawl();
    await saveAdverts(bot, [{ key: "PIN", district: "CB7", point: { lat: 52.3, lon: 0.3 } }]);
    deepEqual(await load(bot, lines(DIRECTORY, ",")), { postcodes: 3, districts: 1, towns: 0, skipped: 1 });
    site.show({ "/property/1": advert("A1"), "/property/2": advert("A2") });
    site.routes["/property/1"] += "<!-- again -->";
    await bot.store.db.updateTable("urls").set({ due_at: 1 }).where("state", "=", "waiting").execute();
    await bot.store.db.updateTable("sites").set({ due_at: 1 }).execute();
    await bot.crawl();
    // Neither the postcode's own point, nor moved by the one that is out of use.
    deepEqual(await pointsOf(bot), { A1: [52.37, 0.3], PIN: [52.3, 0.3], A2: [52.37, 0.3] });
    const changes = (await Array.fromAsync(bot.store.changes())).filter(({ key }) => key === "A1");
    deepEqual(changes.map(({ change, previous }) => [change, previous]), [["added", undefined], ["updated", {
      point: null,
    }]]);
    equal(changes[1].record.evidence.point.text, "centre of CB7");
    deepEqual([await findPlace(bot.store, "cb74ab"), await findPlace(bot.store, "CB7 1XX")], [
      { lat: 52.41, lon: 0.27 },
      { lat: 52.37, lon: 0.3 },
    ]);
    await addOptOut(bot.store, site.address, { by: "form" });
    deepEqual((await Array.fromAsync(bot.store.changes())).filter(({ key, record }) => key === "A1" && record), []);
  },
);

Deno.test("a town gives its centre only where something tells it from its namesakes", async () => {
  await using bot = await testBot({ preset: "property" });
  const ely = (key, address, more) => ({ key, address, town: "Ely", currency: "GBP", ...more });
  const alone = [
    ely("bare", "Mill Road, Ely"),
    ely("county", "Mill Road, Ely, Cardiff"),
    ely("village", "Main Street, Witchford, Ely"),
    ely("area", "Mill Road, Ely CB99", { district: "CB99" }),
    { key: "saint", town: "Saint Ives" },
    { key: "dollars", town: "Perth", currency: "AUD" },
    { key: "abroad", town: "Perth", postcode: "6000" },
  ];
  for (const advert of alone) await saveAdverts(bot, [advert], `${advert.key}.example`);
  await saveAdverts(bot, [ely("stock", "Ely"), ...["1", "2", "3"].map((key) => ({ key, town: "Soham" }))]);
  await load(bot, lines(GEONAMES, "\t"));
  const [inFens, soham] = [[52.4, 0.26], [52.34, 0.34]];
  deepEqual(await pointsOf(bot), {
    ...{ bare: undefined, county: [51.48, -3.23], village: inFens, area: inFens, saint: [52.33, -0.07] },
    ...{ dollars: undefined, abroad: undefined, stock: inFens, 1: soham, 2: soham, 3: soham },
  });
});

testOnBothEngines("a shared name is refused with choices that work, with a file or without", async (database) => {
  await using bot = await testBot({ database, preset: "property" });
  const [fens, wales] = [{ lat: 52.4, lon: 0.26 }, { lat: 51.48, lon: -3.23 }];
  await saveAdverts(bot, [
    { key: "A", address: "Mill Road, Ely, Cambridgeshire CB7", town: "Ely", district: "CB7", point: fens },
    { key: "B", town: "Ely", district: "CF5", point: wales },
  ]);
  await updateIndex(bot.store, VALUES);
  for (const second of ["Ely, CF5", "Ely, Cardiff"]) {
    const { code, stderr } = await bot.run("export", "--near", "Ely");
    equal(code, 2);
    match(stderr, new RegExp(`Give one of "Ely, Cambridgeshire", "${second}"`));
    for (const name of ["Ely, Cambridgeshire", "ely cb7", "Ely,CB7", "Ely CB6, UK", "Ely, Cambridgeshire, CB7 4AB"]) {
      deepEqual(await findPlace(bot.store, name), fens, name);
    }
    deepEqual([await findPlace(bot.store, second), await findPlace(bot.store, "cf5 4aa")], [wales, wales]);
    await rejects(findPlace(bot.store, "Ely, Kent"), /No place is known as "Ely, Kent". Give one of/);
    await load(bot, lines(GEONAMES, "\t"));
  }
});

Deno.test("a file of places is read however it was saved, and another file is refused", async () => {
  const stored = async (content) => {
    await using bot = await testBot();
    await load(bot, content);
    return await bot.store.db.selectFrom("places").selectAll().execute();
  };
  const [geonames, directory] = [lines(GEONAMES, "\t"), lines(DIRECTORY, ",")];
  const quoted = lines(DIRECTORY.map((row) => row.map((cell) => `"${cell}"`)), ",", "\r\n");
  const forms = new Map([
    [geonames, [gzipSync(geonames), zip({ "readme.txt": "Notes", "GB.txt": geonames }), lines(GEONAMES, ",")]],
    [directory, [
      `\ufeff${quoted}\r\n`,
      `Postcodes\n\n${directory.toUpperCase()}`,
      lines(DIRECTORY, ";").replaceAll(".", ","),
      `${directory}CB7 6AB,CB7 6AB,,52.4,0`,
      zip({ "Data/multi_csv/ONSPD_MAY_UK_AB.csv": "x", "Data/ONSPD_MAY_UK.csv": quoted, "Notes.txt": "x" }),
    ]],
  ]);
  for (const [clean, others] of forms) for (const other of others) deepEqual(await stored(other), await stored(clean));
  for (const wrong of ["", "sku,price\nA,1\n", "x".repeat(20_000), zip({ "a.csv": "", "b.csv": "" })]) {
    await rejects(stored(wrong), /Give GeoNames' postal codes/);
  }
  await rejects(stored(geonames.replaceAll("GB\t", "FR\t")), /no row with a British postcode/);
});
