// The parts `feeds`, `workbook` and `matching`.
import { Buffer } from "node:buffer";
import { closeSync, openSync, statSync, writeFileSync, writeSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as delay } from "node:timers/promises";
import { DAY } from "../../src/core/time.ts";
import { loadPolicy, openStore } from "../../src/mod.ts";
import { KEY_COLUMNS, keyColumns } from "../../src/records/matching/keys.ts";
import { addToken } from "../../src/registers/tokens.ts";
import { consoleApp } from "../../src/web/console/app.ts";
import { listen } from "../../src/web/listen.ts";
import { rss, xlsx, zip } from "../feeds/support.ts";
import { gtinOf, homesWorld, partsWorld, scoreGroups, storeListings } from "../matching/worlds.ts";
import { testBot } from "../support/bot.ts";
import { type Bot, newBot } from "./houseguest.ts";
import { scaled, serve, shops } from "./loads.ts";
import { watchLock } from "./lock-watch.ts";
import { measure } from "./measure.ts";
import { freePort } from "./nginx.ts";
import { figure, paragraph, progress, reportFaults, table } from "./report.ts";

const CAP_MB = 300;
const WORKBOOK_CAP_MB = 400;
const SHOPS_PER_PART = 5;

export async function importWhileCrawling(scale: number) {
  const rows = scaled(200_000, scale);
  await using sites = await serve(shops(20, 2000));
  using bot = await newBot(sites.seeds, { pace: { min_gap: "500ms", max_gap: "500ms" } });
  const file = bot.folder.file("feed.xml");
  writeMerchantFeed(file, rows);

  const [program, ...args] = bot.command("crawl").argv;
  await using crawl = new Deno.Command(program, { args, stdout: "null", stderr: "null" }).spawn();
  await delay(5000);
  using lock = watchLock(bot.folder.file("houseguest.db"));
  const results = [];
  for (const round of ["New", "Unchanged"]) {
    progress(`feeds: ${figure(rows)} rows, ${round.toLowerCase()}`);
    sites.takeHits();
    lock.longestMs = 0;
    const { seconds, cpuSeconds, peakMb } = await measure(bot.command("import", file, "--site", "shop.example"), {
      capMb: CAP_MB,
    });
    const crawled = sites.takeHits().length;
    results.push([
      round,
      ...[seconds, cpuSeconds, peakMb].map((n) => figure(n)),
      figure(lock.longestMs / 1000, 2),
      figure(crawled),
    ]);
    progress(`feeds: ${results.at(-1).join(", ")}`);
    reportFaults("The crawl", crawled > 0 ? [] : ["it sent no request during the import"]);
  }
  crawl.kill("SIGTERM");
  await crawl.status;
  paragraph(
    `## feeds: ${figure(rows)} rows of Merchant XML (${figure(statSync(file).size / 2 ** 20)} MB), during a crawl`,
  );
  table(
    ["Rows", "Seconds", "CPU s", "Peak memory, MB", "Longest wait for the write lock, s", "Crawl's requests"],
    results,
  );
  using database = new DatabaseSync(bot.folder.file("houseguest.db"));
  const { total } = database.prepare("select count(*) as total from records where site = 'shop.example'").get();
  reportFaults("Houseguest", total === rows ? [] : [`it stored ${total} records`]);
  const bomb = zip({ "feed.blm": Buffer.alloc(500 * 2 ** 20, "^") });
  table(["Refused", "Seconds", "Peak memory, MB"], [
    await refusal(bot, "A zip that unpacks to 500 MiB", bomb),
    await endlessUpload(bot),
  ]);
}

export async function importWorkbook(scale: number) {
  const rows = scaled(200_000, scale);
  using bot = await newBot([]);
  const file = bot.folder.file("prices.xlsx");
  const items = Array.from({ length: rows }, (_, row) => {
    const prices = [1.5, 1.25, 1.1].map((pence) => [row % 90 + pence, '"£"0.00']);
    return [
      [row, "0000000"],
      `Ball bearing ${row} 2RS, sealed`,
      "SKF",
      `${row}-2RS`,
      gtinOf(row),
      ...prices,
      row % 500,
    ];
  });
  const headings = ["Code", "Description", "Brand", "MPN", "EAN", "Price", "10+", "100+", "Stock"];
  writeFileSync(file, xlsx({ Prices: [["Trade prices"], headings, ...items] }));
  const { seconds, cpuSeconds, peakMb } = await measure(bot.command("import", file, "--site", "shop.example"), {
    capMb: WORKBOOK_CAP_MB,
  });
  using database = new DatabaseSync(bot.folder.file("houseguest.db"));
  const { total } = database.prepare("select count(*) as total from records where data like '%priceBreaks%'").get();
  reportFaults("Houseguest", total === rows ? [] : [`it stored ${total} records`]);
  paragraph(`## workbook: ${figure(rows)} rows of 9 columns (${figure(statSync(file).size / 2 ** 20)} MB)`);
  table(["Seconds", "CPU s", "Peak memory, MB"], [[seconds, cpuSeconds, peakMb].map((n) => figure(n))]);
  const bomb = xlsx({ Prices: [headings] }, {
    edit: (xml) => xml.startsWith("<sst") ? xml : xml.padEnd(400 * 2 ** 20),
  });
  table(["Refused", "Seconds", "Peak memory, MB"], [await refusal(bot, "A workbook that unpacks to 400 MiB", bomb)]);
}

function writeMerchantFeed(file: string, rows: number) {
  const [start, end] = rss("").split("<item></item>");
  const handle = openSync(file, "w");
  writeSync(handle, start);
  for (let row = 0; row < rows; row++) {
    writeSync(
      handle,
      `<item><g:id>B-${row}</g:id><title>Ball bearing ${row} 2RS</title><link>https://shop.example/p/${row}</link>
      <description>${"Sealed on both sides, and greased for life. ".repeat(6)}</description><g:brand>SKF</g:brand>
      <g:mpn>${row}-2RS</g:mpn><g:gtin>${gtinOf(row)}</g:gtin><g:price>${row % 90 + 1}.50 GBP</g:price>
      <g:availability>in stock</g:availability><g:shipping><g:price>3.95 GBP</g:price></g:shipping></item>\n`,
    );
  }
  writeSync(handle, end);
  closeSync(handle);
}

async function refusal(bot: Bot, what: string, bytes: Uint8Array) {
  const file = bot.folder.file("bomb");
  writeFileSync(file, bytes);
  const { argv } = bot.command("import", file, "--site", "shop.example");
  const { seconds, peakMb } = await measure({ argv: ["sh", "-c", '"$@" 2>&1 | grep "too large"', "sh", ...argv] }, {
    capMb: CAP_MB,
  });
  return [what, figure(seconds, 1), figure(peakMb)];
}

async function endlessUpload(bot: Bot) {
  await using store = await openStore(bot.folder.file("houseguest.db"));
  const { token } = await addToken(store, "shop", "feed:shop.example");
  const port = freePort();
  const command = bot.command("serve", "--port", `${port}`, "--console-port", "0");
  const server = measure(command, { capMb: CAP_MB, sigtermAfterMs: 45_000 });
  while (!await fetch(`http://127.0.0.1:${port}/bot`).then((page) => page.text(), () => delay(200)));
  const startedAt = performance.now();
  const { stdout } = await new Deno.Command("sh", {
    args: [
      "-c",
      `yes | curl -s -X POST -T - -H "Authorization: Bearer ${token}" http://127.0.0.1:${port}/bot/feeds/shop.example`,
    ],
    env: { NO_PROXY: "*", no_proxy: "*" },
  }).output();
  const seconds = (performance.now() - startedAt) / 1000;
  const answer = new TextDecoder().decode(stdout);
  reportFaults("Houseguest", /too large/.test(answer) ? [] : [`an endless upload got "${answer}"`]);
  return ["An endless upload to `serve`", figure(seconds, 1), figure((await server).peakMb)];
}

export async function matchMany(scale: number) {
  const parts = scaled(1_000_000 / SHOPS_PER_PART, scale);
  using bot = await newBot([], {});
  const { folder } = bot;
  await using store = await openStore(folder.file("houseguest.db"));
  progress(`matching: storing ${figure(parts * SHOPS_PER_PART)} records`);
  writeParts(folder.file("houseguest.db"), parts);

  const times = [];
  for (let round = 0; round < 200; round++) {
    const part = round * 7919 % parts;
    const startedAt = performance.now();
    const offers = await store.offers(
      round % 2 ? { mpn: `${100_000 + part} 2rs`, quantity: 25 } : { gtin: gtinOf(part) },
    );
    times.push(performance.now() - startedAt);
    reportFaults("Houseguest", offers.length === SHOPS_PER_PART ? [] : [`part ${part} has ${offers.length} offers`]);
  }
  times.sort((a, b) => a - b);
  let [read, startedAt] = [0, performance.now()];
  for await (const _ of store.records()) if (++read === 20_000) break;
  const perSecond = read / (performance.now() - startedAt) * 1000;
  paragraph(`## matching: ${figure(parts * SHOPS_PER_PART)} records, each part in ${SHOPS_PER_PART} shops`);
  table(["`offers`, median ms", "Slowest of 200, ms", "Records exported with groups, a second"], [
    [figure(times[100], 1), figure(times.at(-1), 1), figure(perSecond)],
  ]);

  await priceBill(bot, store, parts);

  const worlds = { Parts: (seed) => partsWorld(seed, 40), Homes: homesWorld };
  const rows = [];
  for (const [name, world] of Object.entries(worlds)) {
    const scores = [];
    for (const seed of [11, 12, 13, 14, 15]) {
      await using bot = await testBot();
      const listings = world(seed);
      await storeListings(bot, listings);
      scores.push({ ...scoreGroups(listings, await bot.records()), records: listings.length });
    }
    const least = (figures) => Math.min(...scores.map((score) => score[figures]));
    rows.push([name, figure(least("records")), figure(least("precision"), 3), figure(least("recall"), 3)]);
  }
  table(["Generated set, lowest of 5", "Records", "Precision", "Recall"], rows);
}

/** One line in ten has no offer, and so has its near numbers looked up. */
async function priceBill(bot: Bot, store, parts: number) {
  const lines = Array.from(
    { length: 500 },
    (_, line) => `${100_000 + line * 7919 % parts}-2${line % 10 ? "RS" : "Z"},SKF,25`,
  );
  const bill = `MPN,Brand,Qty\n${lines.join("\n")}\n`;
  writeFileSync(bot.folder.file("bom.csv"), bill);
  const command = await measure(bot.command("quote", bot.folder.file("bom.csv"), "--json"));
  const token = "a-token-for-the-benchmark";
  const policy = loadPolicy(bot.folder.file("houseguest.toml"));
  await using server = listen(consoleApp({ store, policy, token }), { host: "127.0.0.1", port: 0 });
  const times = [];
  for (let round = 0; round < 3; round++) {
    const startedAt = performance.now();
    const request = { method: "POST", body: bill, headers: { authorization: `Bearer ${token}` } };
    const { totals } = await (await fetch(`${server.origin}/api/v1/quotes`, request)).json();
    times.push(figure((performance.now() - startedAt) / 1000, 2));
    reportFaults("Houseguest", totals[0].lines === 450 ? [] : [`it priced ${totals[0].lines} lines`]);
  }
  table(["A bill of 500 lines: the command, s", "Its CPU, s", "The API three times, s"], [
    [figure(command.seconds, 2), figure(command.cpuSeconds, 2), times.join(", ")],
  ]);
}

/** Shop by shop, so that one part's records lie far apart, as they do after a crawl. */
function writeParts(file: string, parts: number) {
  using database = new DatabaseSync(file);
  database.exec("pragma cache_size = -400000; pragma synchronous = off; begin");
  const insert = database.prepare(`insert into records (type, site, key, host, url, state, first_seen, last_seen,
    expires_at, data, evidence, signals, match_1, match_2, match_3, match_4, match_5, match_6, match_weak, regroup)
    values ('product', ?1, ?2, ?1, ?3, 'live', 0, 0, ?4, ?5, '{}', '{}', ?6, ?7, ?8, ?9, ?10, ?11, ?12, null)`);
  for (let shop = 0; shop < SHOPS_PER_PART; shop++) {
    for (let part = 0; part < parts; part++) {
      const [site, key] = [`shop-${shop}.example`, `B-${part}`];
      const number = `${100_000 + part}-2RS`;
      const data = {
        name: `Deep groove ball bearing${shop === 4 ? ` ${number}` : ""}, sealed`,
        brand: "SKF",
        ...shop < 3 ? { mpn: number } : { sku: shop === 3 ? number : key },
        price: `${shop + 4}.50`,
        currency: "GBP",
        gtin: shop % 2 ? gtinOf(part) : undefined,
      };
      const keys = keyColumns({ type: "product", site, key, url: "", feed_branch: null }, data);
      insert.run(
        site,
        key,
        `https://${site}/p/${part}`,
        Date.now() + DAY,
        JSON.stringify(data),
        ...KEY_COLUMNS.map((column) => keys[column]),
      );
    }
  }
  database.exec("commit");
}
