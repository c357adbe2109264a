// The parts `search` and `places`: radius searches among half a million adverts, and a national file of postcodes.
import { appendFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { DAY } from "../../src/core/time.ts";
import { importPlaces } from "../../src/operations/places.ts";
import { loadPolicy } from "../../src/operations/policy.ts";
import { keyColumns } from "../../src/records/matching/keys.ts";
import { openStore } from "../../src/records/record-store.ts";
import { updateIndex, VALUES } from "../../src/records/search/indexes.ts";
import { startPostgres } from "../support/postgres.ts";
import { startApi } from "./api.ts";
import { newBot } from "./houseguest.ts";
import { scaled } from "./loads.ts";
import { figure, medianBy, paragraph, progress, reportFaults, table } from "./report.ts";

const LIMITS = { medianMs: 50, worstMs: 200, importMb: 300 };

let seed = 1;
const random = () => (seed = seed * 48271 % 2147483647) / 2147483647;
const bell = () => (random() + random() + random() - 1.5) * 2;
const oneOf = (...choices) => choices[Math.floor(random() * choices.length)];
const lettered = (number) => [...number.toString(26)].map((digit) => (10 + parseInt(digit, 26)).toString(36)).join("");

/** The first is the capital, with 15% of the adverts. */
const TOWNS = Array.from({ length: 400 }, (_, index) => ({
  name: `Market ${lettered(index)}ton`,
  district: `${["CB", "LS", "NG", "PE", "YO"][index % 5]}${1 + Math.floor(index / 5)}`,
  lat: index === 0 ? 51.5 : 50.6 + 5 * random(),
  lon: index === 0 ? -0.12 : -4 + 5 * random(),
  spread: index === 0 ? 0.08 : 0.04,
}));
const someTown = () => TOWNS[random() < 0.15 ? 0 : 1 + Math.floor(random() ** 2 * (TOWNS.length - 1))];

function someAdvert(index) {
  const { name: town, district, lat, lon, spread } = someTown();
  const bedrooms = oneOf(1, 2, 2, 3, 3, 3, 4, 4, 5);
  return {
    ...{ transaction: "sale", price: String(5000 * Math.round(12 * bedrooms + 70 * random())), currency: "GBP" },
    ...{ propertyType: oneOf("house", "flat"), bedrooms, bathrooms: oneOf(1, 2), tenure: "freehold" },
    ...{ address: `Old${lettered(index % 5003)} Road, ${town} ${district}`, postcode: district, town, district },
    ...{ advertiser: "Fenside Estates", councilTaxBand: oneOf(..."BCDE"), epcRating: oneOf(..."BCDE") },
    imageUrls: [1, 2, 3].map((photo) => `https://media.example/${index}/${photo}.jpg`),
    point: { lat: +(lat + spread * bell()).toFixed(2), lon: +(lon + 1.6 * spread * bell()).toFixed(2) },
    newOn: new Date(Date.now() - 200 * DAY * random()).toISOString().slice(0, 10),
  };
}

function addAdverts(database, total) {
  using db = new DatabaseSync(database);
  db.exec("pragma cache_size = -300000; pragma journal_mode = off; begin");
  let insert;
  for (let index = 0, now = Date.now(); index < total; index++) {
    const [data, site] = [someAdvert(index), `agent-${index % 2000}.example`];
    const name = { type: "property", site, key: `R${index}`, url: `https://${site}/${index}`, feed_branch: null };
    const evidence = Object.fromEntries(Object.keys(data).map((field) => [field, { source: "text", text: field }]));
    const row = {
      ...{ ...name, ...keyColumns(name, data), host: site, state: "live", signals: "{}" },
      ...{ first_seen: now - total + index, last_seen: now, expires_at: now + DAY },
      ...{ data: JSON.stringify(data), evidence: JSON.stringify(evidence) },
    };
    insert ??= db.prepare(`insert into records (${Object.keys(row)}) values (${Object.keys(row).map(() => "?")})`);
    insert.run(...Object.values(row));
  }
  db.exec("commit");
}

const NEAR = (town) => `near=${town.name}&km=8&where=bedrooms=3&where=price<400000`;
/** The first three are held to the limits. */
const SEARCHES = {
  "8 km, two filters, newest first": (town) => `${NEAR(town)}&sort=-newOn`,
  "The same, cheapest first and distinct": (town) => `${NEAR(town)}&sort=price&distinct=true`,
  "The same, nearest first": NEAR,
  "One district, cheapest first": (town) => `where=district=${town.district}&sort=price`,
  "Everywhere, cheapest first": () => "sort=price",
  "Everywhere, two filters, newest first": () => "where=bedrooms=3&where=price<400000&sort=-newOn",
  "Everywhere, two filters, most bathrooms first": () => "where=bedrooms=3&where=price<400000&sort=-bathrooms",
};

async function timeSearches(engine, bot) {
  await using stack = new AsyncDisposableStack();
  const api = await startApi(stack, bot);
  const rows = [];
  for (const [name, queryFor] of Object.entries(SEARCHES)) {
    const took = [];
    for (let turn = 0; turn < (queryFor.length > 0 ? 60 : 5); turn++) {
      const askedAt = performance.now();
      const { items } = await api(`/records?${queryFor(turn === 1 ? TOWNS[0] : someTown())}`);
      took.push(performance.now() - askedAt);
      if (turn === 1 && items.length === 0) throw new Error(`${name} found nothing in the capital.`);
    }
    rows.push([name, engine, medianBy(took, Number), Math.max(...took)]);
  }
  return rows;
}

export async function searchAdverts(scale: number) {
  const total = scaled(500_000, scale);
  using bot = await newBot([], { preset: "property" });
  const policy = loadPolicy(bot.folder.file("houseguest.toml"));
  progress("search: building the database");
  const places = bot.folder.file("GB.txt");
  for (const { name, district, lat, lon } of TOWNS) {
    appendFileSync(places, `GB\t${district}\t${name}\t\t\t\t\t\t\t${lat}\t${lon}\t4\n`);
  }
  await openStore(policy).then((store) => importPlaces(store, policy, { file: places }).finally(() => store.close()));
  addAdverts(policy.database, total);
  const startedAt = performance.now();
  await openStore(policy).then((store) => updateIndex(store, VALUES).finally(() => store.close()));
  paragraph(`## search: pages of 100 through the API, among ${figure(total)} adverts`);
  paragraph(`Indexing them took ${figure((performance.now() - startedAt) / 1000)} s on SQLite.`);
  const results = [await timeSearches("SQLite", bot)];

  progress("search: copying to PostgreSQL");
  await using server = await startPostgres("-c shared_buffers=128MB");
  const database = await server.createDatabase();
  await bot.run("copy", database);
  using shared = await newBot([], { preset: "property", database });
  results.push(await timeSearches("PostgreSQL", shared));
  table(
    ["Search", "Engine", "Median, ms", "Worst, ms"],
    results.flat().map(([name, engine, ...ms]) => [name, engine, ...ms.map((ms) => figure(ms))]),
  );
  const slow = results.flatMap((rows) => rows.slice(0, 3))
    .filter(([, , median, worst]) => median >= LIMITS.medianMs || worst >= LIMITS.worstMs);
  reportFaults("Houseguest", slow.map(([name, engine]) => `"${name}" was slow on ${engine}`));
}

/** Rows as wide as the ONS Postcode Directory's. */
export async function importPostcodes(scale: number) {
  const total = scaled(2_700_000, scale);
  using bot = await newBot([], { preset: "property" });
  const [file, units] = [bot.folder.file("postcodes.csv"), "ABDEFGHJLNPQRSTUWXYZ"];
  const areas = "AB B BS CB CF E G L LS M N NG PE S SE SW TN YO".split(" ");
  const others = Array(49).fill('"S999999"').join();
  appendFileSync(file, `pcds,doterm,${Array.from({ length: 49 }, (_, index) => `code${index}`)},lat,long\n`);
  for (let district = 0; district * 2000 < total; district++) {
    const outward = `${areas[Math.floor(district / 99) % areas.length]}${1 + district % 99}`;
    const rows = Array.from({ length: 2000 }, (_, at) => {
      const inward = `${Math.floor(at / 400)}${units[Math.floor(at / 20) % 20]}${units[at % 20]}`;
      return `"${outward} ${inward}","",${others},${(51 + random()).toFixed(6)},${(-random()).toFixed(6)}\n`;
    });
    appendFileSync(file, rows.join(""));
  }
  const { seconds, cpuSeconds, peakMb } = await bot.run("places", "import", file);
  paragraph(`## places: ${figure(total)} postcodes`);
  table(["Seconds", "CPU seconds", "Peak MB"], [[seconds, cpuSeconds, peakMb].map((amount) => figure(amount))]);
  reportFaults("Houseguest", peakMb < LIMITS.importMb ? [] : [`it took ${LIMITS.importMb} MB or more`]);
}
