// Times each console page on a large SQLite database, while a real crawl writes to it from another process.
//   deno run -A tests/bench/console.ts
import { writeFileSync } from "node:fs";
import { stringify } from "smol-toml";
import { HOUR } from "../../src/core/time.ts";
import { loadPolicy } from "../../src/operations/policy.ts";
import { openStore } from "../../src/records/record-store.ts";
import { updateIndex, WORDS } from "../../src/records/search/indexes.ts";
import { spawnCommand } from "../support/bot.ts";
import { startDnsServer } from "../support/dns-server.ts";
import { links, mockSite, pause, productPage } from "../support/mock-site.ts";
import { fillDatabase, LARGEST, pageUrl, siteName, TAKEDOWN } from "./console-data.ts";
import { figure, medianBy, paragraph, progress, reportFaults, table } from "./report.ts";
import { interrupted, unwindOnSignals, workFolder } from "./workspace.ts";

const SIZE = { requests: 1_000_000, records: 100_000 };
const LIMIT_MS = 300;
const ROUNDS = 9;
const TOKEN = "the-benchmark's-own-token";
const CRAWLED_SITES = 10;

const PAGES = {
  "Overview, day": "/",
  "Overview, hour": "/?range=hour",
  "Overview, week": "/?range=week",
  "Overview, month": "/?range=month",
  "Sites": "/sites",
  "Sites, searched": "/sites?q=shop-09&state=crawling",
  "The largest site": `/sites/${LARGEST}`,
  "Its earlier requests": `/sites/${LARGEST}?before=400001`,
  "Records": "/records",
  "Records, a common word": "/records?q=bearing",
  "Records, the oldest one sought": "/records?q=N2-2RS+valve",
  "Records of the largest site, sought": `/records?q=nowhere&site=${LARGEST}`,
  "One record": "/records/5000",
  "Review queue": "/review",
  "One site's review": `/review/${LARGEST}`,
  "Latest requests": "/requests",
  "Was this request ours?": () =>
    `/requests?${new URLSearchParams({ at: new Date(Date.now() - HOUR).toISOString(), url: pageUrl(2) })}`,
  "Opt-outs": "/opt-outs",
  "Consents": "/consents",
  "Takedowns": "/takedowns",
  "One takedown": `/takedowns/${TAKEDOWN}`,
  "A small site's health": `/sites/${siteName(7)}/health`,
  "The largest site's health": `/sites/${LARGEST}/health`,
  "Audit": "/audit",
  "Metrics": "/metrics",
};

unwindOnSignals();
await using stack = new AsyncDisposableStack();
const folder = stack.use(workFolder("console"));
const dns = stack.use(await startDnsServer());
writeFileSync(
  folder.file("houseguest.toml"),
  stringify({
    identity: { name: "BenchBot", version: "1.0", info_url: "https://bot.example/bot", contact: "bot@bot.example" },
    promises: { signed: false, takedown: true },
    pace: { min_gap: "100ms", max_gap: "100ms" },
    network: { allow_private: ["127.0.0.0/8"], dns_servers: [dns.address] },
    serve: { console_token: TOKEN },
  }),
);
progress("Building the database…");
await fillDatabase(loadPolicy(folder.file("houseguest.toml")), SIZE);
progress("Indexing it…");
const indexingStartedAt = performance.now();
{
  await using store = await openStore(loadPolicy(folder.file("houseguest.toml")));
  await updateIndex(store, WORDS);
}
const indexingSeconds = (performance.now() - indexingStartedAt) / 1000;

const shops = [];
for (let index = 1; index <= CRAWLED_SITES; index++) {
  shops.push(stack.use(await mockSite(endlessShop, { address: `127.0.7.${index}` })));
}
const fetched = () => shops.reduce((sum, shop) => sum + shop.log.length, 0);
const crawl = start(["crawl", ...shops.map((shop) => shop.url()), "--for", "30m"]);
crawl.stdout.pipeTo(new WritableStream());
const server = start(["serve", "--port", "0", "--console-port", "0", "--json"]);
const origins = JSON.parse(new TextDecoder().decode((await server.stdout.getReader().read()).value));
for (let waited = 0; fetched() < 5 * CRAWLED_SITES && waited < 600; waited++) await pause(100);

const body = new URLSearchParams({ token: TOKEN });
const signedIn = await fetch(`${origins.console}/sign-in`, { method: "POST", body, redirect: "manual" });
const [cookie] = signedIn.headers.get("set-cookie").split(";");

const times = new Map(Object.keys(PAGES).map((name) => [name, []]));
const [startedAt, fetchedBefore, faults] = [performance.now(), fetched(), []];
for (let round = 0; round < ROUNDS; round++) {
  progress(`Round ${round + 1} of ${ROUNDS}…`);
  const fetchedSoFar = fetched();
  for (const [name, path] of Object.entries(PAGES)) {
    // A person's pause, in which the audit and other long work get under way again.
    await pause(100);
    const askedAt = performance.now();
    const url = origins.console + (typeof path === "string" ? path : path());
    const response = await fetch(url, { headers: { cookie }, signal: interrupted });
    await response.text();
    times.get(name).push(performance.now() - askedAt);
    if (response.status !== 200) faults.push(`${name} answered ${response.status}`);
  }
  if (fetched() === fetchedSoFar) faults.push("the crawl was not running");
}
const rate = (fetched() - fetchedBefore) / (performance.now() - startedAt) * 1000;

paragraph(
  `**console**: ${figure(SIZE.requests)} requests in the last day and ${
    figure(SIZE.records)
  } records, half of each on ` +
    `one site. A crawl ran at ${
      figure(rate)
    } requests a second. ${ROUNDS} views of each page, once the crawl is under way; the ` +
    "audit, which the first round starts, runs behind the others. " +
    `The search index was filled beforehand, in ${figure(indexingSeconds)} s.`,
);
table(
  ["Page", "First view, ms", "Median, ms", "Worst, ms"],
  [...times].map((
    [name, took],
  ) => [name, ...[took[0], medianBy(took, (ms) => ms), Math.max(...took)].map((ms) => figure(ms))]),
);
reportFaults("console", faults);
// A takedown's page waits for a fresh preview, which reads the records.
const slow = [...times].filter(([name, took]) => name !== "One takedown" && Math.max(...took) >= LIMIT_MS).map((
  [name],
) => name);
if (slow.length > 0) paragraph(`**Over ${LIMIT_MS} ms:** ${slow.join("; ")}.`);
Deno.exitCode ||= Number(slow.length > 0);

function endlessShop({ path }) {
  const number = Number(/^\/p\/(\d+)$/.exec(path)?.[1] ?? (path === "/" ? 0 : NaN));
  if (Number.isNaN(number)) return undefined;
  return productPage(`P-${number}`, "4.20", links(...[1, 2, 3, 4].map((child) => `/p/${4 * number + child}`)));
}

function start(args) {
  const child = spawnCommand(args, { cwd: folder.path });
  const errors = new Response(child.stderr).text();
  let ended = false;
  child.status.then(async ({ code }) => {
    if (!ended && code !== 0) progress(await errors);
    ended = true;
  });
  stack.defer(async () => {
    if (!ended) child.kill("SIGKILL");
    ended = true;
    await child.status;
  });
  return child;
}
