// The parts `refresh` and `lists`: how soon an app hears of a price that it asked about, and how quick its lists are.
import { DatabaseSync } from "node:sqlite";
import { loadPolicy } from "../../src/operations/policy.ts";
import { MATCH_KEYS } from "../../src/records/matching/keys.ts";
import { runJobs } from "../../src/store/jobs.ts";
import { openStore } from "../../src/records/record-store.ts";
import { finished, spawnCommand } from "../support/bot.ts";
import { pause, productPage } from "../support/mock-site.ts";
import { receiver } from "../webhooks/receiver.ts";
import { fillDatabase, LARGEST, siteName } from "./console-data.ts";
import { type Bot, newBot } from "./houseguest.ts";
import { scaled } from "./loads.ts";
import { treeCpuMs } from "./measure.ts";
import { figure, medianBy, paragraph, progress, reportFaults, table } from "./report.ts";
import { interrupted } from "./workspace.ts";

const GAP_MS = 2000;
const LIMITS = { refreshMs: 5000, listMs: 100 };

function start(stack: AsyncDisposableStack, bot: Bot, ...args: string[]) {
  const child = spawnCommand(args, { cwd: bot.folder.path });
  child.stderr.pipeTo(new WritableStream());
  stack.defer(async () => void await (child.kill("SIGTERM"), child.status));
  return child;
}

/** A process's first `fetch` spends several milliseconds on loading itself, which are not the server's. */
async function loadFetch() {
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => Response.json({}));
  await (await fetch(`http://127.0.0.1:${server.addr.port}`)).json();
}

export async function startApi(stack: AsyncDisposableStack, bot: Bot) {
  await loadFetch();
  const adding = spawnCommand(["tokens", "add", `bench-${Date.now()}`, "--scope", "write"], { cwd: bot.folder.path });
  const headers = { authorization: `Bearer ${(await finished(adding)).stdout.trim()}` };
  const server = start(stack, bot, "serve", "--port", "0", "--console-port", "0", "--json");
  const origins = JSON.parse(new TextDecoder().decode((await server.stdout.getReader().read()).value));
  return async (path: string, sent?: object) => {
    const request = { headers, signal: interrupted, ...sent && { method: "POST", body: JSON.stringify(sent) } };
    const response = await fetch(`${origins.console}/api/v1${path}`, request);
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return await response.json();
  };
}

/** Shops whose every page is a new product, so that each request makes a webhook too. `prices` are by URL. */
function endlessShops(count: number) {
  const shops = { prices: new Map(), requests: 0, shortestGapMs: Infinity };
  const answeredAt = new Map();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    const { hostname, pathname } = new URL(url);
    shops.requests++;
    shops.shortestGapMs = Math.min(shops.shortestGapMs, performance.now() - (answeredAt.get(hostname) ?? -Infinity));
    answeredAt.set(hostname, performance.now());
    const number = Number(/^\/p\/(\d+)$/.exec(pathname)?.[1]);
    if (Number.isNaN(number)) return new Response(null, { status: 404 });
    const links = [1, 2, 3, 4].map((child) => `<a href="/p/${4 * number + child}">Part</a>`).join("");
    const headers = { "content-type": "text/html; charset=utf-8" };
    return new Response(productPage(`P-${number}`, shops.prices.get(url), links), { headers });
  });
  const hosts = Array.from({ length: count }, (_, index) => siteName(index));
  return Object.assign(shops, {
    seeds: hosts.map((host) => `http://${host}:${server.addr.port}/p/0`),
    resolve: Object.fromEntries(hosts.map((host) => [host, "127.0.0.1"])),
    [Symbol.asyncDispose]: () => server.shutdown(),
  });
}

export async function refreshLatency(scale: number) {
  await using stack = new AsyncDisposableStack();
  const shops = stack.use(endlessShops(scaled(500, scale)));
  const app = stack.use(receiver());
  const bot = stack.use(
    await newBot(shops.seeds, {
      pace: { per_address: 64 },
      network: { allow_private: ["127.0.0.1"], resolve: shops.resolve },
      revisit: { on_request: "0s" },
      webhooks: [app.hook],
    }),
  );
  const api = await startApi(stack, bot);
  const crawl = start(stack, bot, "crawl", "--keep-running");
  crawl.stdout.pipeTo(new WritableStream());
  progress("refresh: waiting for each site's first record");
  const sitesHeardOf = () => new Set(app.ofType("record.added").map(({ site }) => site)).size;
  while (sitesHeardOf() < shops.seeds.length) await pause(500).then(() => interrupted.throwIfAborted());

  const [startedAt, requestsBefore, takenBefore] = [performance.now(), shops.requests, app.taken.length];
  const askedAt = new Map();
  for (let index = 0; index < 200; index++) {
    const [url, price] = [shops.seeds[index * 7 % shops.seeds.length], `${100 + index}.00`];
    shops.prices.set(url, price);
    askedAt.set(price, performance.now());
    await Promise.all([api("/refresh", { urls: [url] }), pause(150)]);
  }
  await pause(2 * LIMITS.refreshMs);
  const seconds = (performance.now() - startedAt) / 1000;
  const rates = [shops.requests - requestsBefore, app.taken.length - takenBefore].map((total) => total / seconds);
  const arrivals = new Map(app.taken.toReversed().map(({ data, receivedAt }) => [data.record?.data.price, receivedAt]));
  const took = [...askedAt].map(([price, at]) => (arrivals.get(price) ?? Infinity) - at).sort((a, b) => a - b);
  const slow = took[Math.ceil(0.95 * took.length) - 1];

  progress("refresh: pausing the sites, to measure an idle crawl");
  for (const host of Object.keys(shops.resolve)) await api(`/sites/${host}/pause`, {});
  await pause(10_000);
  const cpuBefore = treeCpuMs(crawl.pid);
  await pause(20_000);
  const idleShare = (treeCpuMs(crawl.pid) - cpuBefore) / 20_000;

  paragraph(`## refresh: ${took.length} refreshes while ${figure(shops.seeds.length)} sites are crawled at a 2 s gap`);
  table(["Requests a second", "Webhooks a second", "Median", "95%", "Worst", "Shortest gap", "CPU when idle"], [[
    ...rates.map((rate) => figure(rate)),
    ...[medianBy(took, Number), slow, took.at(-1), shops.shortestGapMs].map((ms) => `${figure(ms)} ms`),
    `${figure(100 * idleShare, 1)}%`,
  ]]);
  reportFaults(
    "Houseguest",
    [
      slow > LIMITS.refreshMs && `95% took over ${LIMITS.refreshMs} ms`,
      shops.shortestGapMs < GAP_MS && "a gap was short",
      app.unverified.length > 0 && "a signature was wrong",
    ].filter(Boolean),
  );
}

const COPIES = 20;

/** Each record and its latest change, `COPIES` times over. No change has been read, so none has a cursor yet. */
function multiply(database: string) {
  using db = new DatabaseSync(database);
  db.exec("pragma cache_size = -400000; pragma journal_mode = off; delete from changes where change = 'updated'");
  for (const name of ["records", "changes"]) {
    const columns = db.prepare(`select name from pragma_table_info('${name}') where name != 'id'`).all()
      .map((column) => `"${column.name}"`).join();
    const { last } = db.prepare(`select max(id) as last from ${name}`).get();
    for (let copy = 1; copy < COPIES; copy++) {
      const values = columns.replace('"key"', `key || '-${copy}'`);
      db.exec(`insert into ${name} (${columns}) select ${values} from ${name} where id <= ${last}`);
    }
  }
}

export async function apiLists(scale: number) {
  const records = scaled(1_000_000, scale);
  await using stack = new AsyncDisposableStack();
  const bot = stack.use(await newBot([]));
  const policy = loadPolicy(bot.folder.file("houseguest.toml"));
  progress("lists: building the database");
  await fillDatabase(policy, { requests: records / 5, records: records / COPIES });
  // A crawl stores each record with its keys.
  {
    await using store = await openStore(policy);
    await runJobs(store, [MATCH_KEYS]);
  }
  multiply(policy.database);
  const api = await startApi(stack, bot);

  const small = siteName(7);
  // deno-fmt-ignore
  const paths = ["/records?", "/records?type=product", "/records?type=property", `/records?site=${LARGEST}`,
    `/records?site=${small}`, `/records?site=${LARGEST}&type=product`, `/records?site=${LARGEST}&type=property`,
    "/changes?", `/changes?site=${small}`, "/sites?", "/sites?state=stopped", "/quality?", "/suggestions?",
    `/sites/${small}/suggestions?`, "/requests?", `/requests?site=${LARGEST}`, "/opt-outs?", "/consents?", "/takedowns?"];
  const rows = [];
  for (const path of paths) {
    const took = [];
    for (let page = 0, next = null; page < 20; page++) {
      const askedAt = performance.now();
      ({ next } = await api(`${path}&after=${next ?? ""}`));
      took.push(performance.now() - askedAt);
    }
    rows.push([path.replace(/\?$/, ""), took[0], medianBy(took, Number), Math.max(...took)]);
  }
  paragraph(
    `## lists: 20 pages of each, with ${figure(records)} records and as many changes, half of them on one site`,
  );
  table(
    ["List", "First, ms", "Median, ms", "Worst, ms"],
    rows.map(([path, ...ms]) => [path, ...ms.map((ms) => figure(ms))]),
  );
  reportFaults(
    "Houseguest",
    rows.filter((row) => row[3] >= LIMITS.listMs).map(([path]) => `${path} took 100 ms or more`),
  );
}
