// The part `erasure`: a large site is hidden, given back and erased, while `serve` and a crawl of other sites carry on.
import { setTimeout } from "node:timers/promises";
import { openStore } from "../../src/records/record-store.ts";
import { countRows, fillSite } from "../support/large-site.ts";
import { type Bot, newBot } from "./houseguest.ts";
import { scaled, serve, shops } from "./loads.ts";
import { watchLock } from "./lock-watch.ts";
import { measure } from "./measure.ts";
import { figure, paragraph, progress, reportFaults, table } from "./report.ts";

const VERSIONS = 30;
/** With it, a change takes about 0.9 KB, as a real product's does. */
const PADDING = 750;
const GAP_MS = 2000;

export async function largeErasure(scale: number) {
  await using served = await serve(shops(65, 1000));
  using bot = await newBot(served.seeds, { pace: { min_gap: `${GAP_MS}ms` } });
  await bot.run("crawl", "--max-pages", "1");
  const [file, leaver] = [bot.folder.file("houseguest.db"), new URL(served.seeds[0]).hostname];
  const products = scaled(50_000, scale);
  progress(`erasure: storing ${figure(products)} records of ${VERSIONS} versions`);
  await using store = await openStore(file);
  await fillSite(store, served.seeds[0], { products, versions: VERSIONS, padding: PADDING });
  await Array.fromAsync(store.changes({ site: "none.example" }));

  await using server = start(bot, "serve", "--json", "--port", "0", "--console-port", "0");
  const { value } = await server.child.stdout.pipeThrough(new TextDecoderStream()).getReader().read();
  const origin = JSON.parse(value!).public;
  served.takeHits();
  await using crawl = start(bot, "crawl");
  while (served.takeHits().length === 0) await setTimeout(200);

  progress("erasure: hiding and giving back");
  const hiding = await underWatch(file, async () => {
    await (await fetch(`${origin}/bot/opt-out`, { method: "POST", body: new URLSearchParams({ host: leaver }) }))
      .text();
    while (await countRows(store, "holds where stage = 'hiding'") > 0) await setTimeout(100);
  });
  const live = () => countRows(store, `records where host = '${leaver}' and state = 'live'`);
  const liveWhileHeld = await live();
  const givingBack = await underWatch(
    file,
    () => measure(bot.command("optout", "remove", leaver, "--reason", "a prank")),
  );
  const returned = await live();
  served.takeHits();

  progress("erasure: opting out");
  using lock = watchLock(file);
  let isErasing = true;
  const erasing = measure(bot.command("optout", "add", leaver)).finally(() => isErasing = false);
  const slowest = { page: 0, optOut: 0 };
  const faults: string[] = [];
  let [sent, shownAfter] = [0, 0];
  async function time(kind: keyof typeof slowest, path: string, request?: RequestInit) {
    const startedAt = performance.now();
    const response = await fetch(origin + path, request);
    await response.text();
    slowest[kind] = Math.max(slowest[kind], performance.now() - startedAt);
    if (!response.ok) faults.push(`${path} answered ${response.status}`);
  }
  while (isErasing && await countRows(store, "exclusions") === 1) await setTimeout(20);
  for await (const _ of store.records({ site: leaver })) shownAfter++;
  do {
    await time("page", "/bot");
    // An address has no TXT record, so DNS is not asked.
    await time("optOut", "/bot/opt-out", { method: "POST", body: new URLSearchParams({ host: `127.9.9.${++sent}` }) });
    await setTimeout(2000);
  } while (isErasing && sent < 140);
  const { seconds, peakMb } = await erasing;
  const longestMs = lock.longestMs;
  const requests = served.takeHits().length;
  const left = await countRows(store, `changes where host = '${leaver}' and record is not null`) +
    await countRows(store, `records where host = '${leaver}'`);

  paragraph(`## erasure: ${figure(products)} records with ${VERSIONS} versions each, beside a crawl of 64 sites`);
  table(["", "Measured"], [
    ["Hiding, s; its longest wait for the write lock, s", hiding],
    ["Giving back, likewise", givingBack],
    ["Erasing: longest wait for the write lock, s", figure(longestMs / 1000, 2)],
    ["Slowest `/bot`, s", figure(slowest.page / 1000, 2)],
    [`Slowest of ${sent} other opt-outs, s`, figure(slowest.optOut / 1000, 2)],
    ["The crawl's requests a second, of 32 that the gap allows", figure(requests / seconds, 1)],
    ["`optout add`, s", figure(seconds)],
    ["Its peak memory, MB", figure(peakMb)],
  ]);
  reportFaults("Houseguest", [
    ...faults,
    ...liveWhileHeld === 0 && returned >= products
      ? []
      : [`${liveWhileHeld} were not hidden, and ${returned} returned`],
    ...shownAfter === 0 ? [] : [`${shownAfter} records were exported after the opt-out`],
    ...left === 0 ? [] : [`${left} rows were not erased`],
    ...await countRows(store, "exclusions") === sent + 2 ? [] : ["an opt-out was lost"],
    ...await crawl.end() === 0 ? [] : ["the crawl failed"],
  ]);
}

async function underWatch(file: string, work: () => Promise<unknown>) {
  using lock = watchLock(file);
  const startedAt = performance.now();
  await work();
  return `${figure((performance.now() - startedAt) / 1000, 1)}; ${figure(lock.longestMs / 1000, 2)}`;
}

function start(bot: Bot, ...command: string[]) {
  const [program, ...args] = bot.command(...command).argv;
  const env = {
    HOME: Deno.env.get("HOME") ?? "",
    ...Deno.env.has("DENO_DIR") && { DENO_DIR: Deno.env.get("DENO_DIR")! },
  };
  const child = new Deno.Command(program, { args, clearEnv: true, env, stdout: "piped", stderr: "null" }).spawn();
  let isRunning = true;
  const status = child.status.finally(() => isRunning = false);
  async function end() {
    if (isRunning) child.kill("SIGTERM");
    return (await status).code;
  }
  return { child, end, [Symbol.asyncDispose]: async () => void await end() };
}
