import assert from "node:assert/strict";
import { finished } from "../support/bot.ts";
import { gapsIn, links, mockSite, pause, productPage } from "../support/mock-site.ts";

/** The limit is only there to end a test that has failed, so it is generous. */
export async function until(what: string, happened: () => unknown) {
  for (const deadline = performance.now() + 180_000; !await happened(); await pause(20)) {
    assert.ok(performance.now() < deadline, `It never happened that ${what}.`);
  }
}

/** A process that cannot outlive its test. */
export function watched(child: Deno.ChildProcess) {
  let running = true;
  const ended = finished(child).finally(() => running = false);
  return {
    pid: child.pid,
    ended,
    signal: (signal: Deno.Signal) => child.kill(signal),
    /** Fails at once, with what it printed, if the process ends first. */
    until: (what: string, happened: () => unknown) =>
      until(what, async () => await happened() || (!running && assert.fail(`It ended: ${(await ended).stderr}`))),
    async [Symbol.asyncDispose]() {
      if (running) child.kill("SIGKILL");
      await ended;
    },
  };
}

/** For `testBot`: a chain of pages is deep, and a guess at a sitemap would only add noise. */
export const CHAIN_SCOPE = { max_depth: 1000, sitemaps: false };

/**
 * Shops in which each product links to the next, so that there is work left however fast or slow the machine is, and
 * one lost page loses all after it. `finish` gives each chain an end. `onHit` may answer in a page's place.
 */
export async function endlessShops(count: number, { robots = "", delayMs = 0 } = {}) {
  const stack = new AsyncDisposableStack();
  const numberOf = (path: string) => Number(path.slice("/p/".length)) || 0;
  const lastPage = new Map<string, number>();
  const page = ({ host, path }) => {
    if (path === "/robots.txt") return `User-agent: *\n${robots}`;
    const number = numberOf(path);
    const next = number < (lastPage.get(host) ?? Infinity) ? links(`/p/${number + 1}`) : "";
    return number === 0 ? next : productPage(`SKU-${number}`, "4.20", next);
  };
  const sites = [];
  const shops = {
    sites,
    seeds: [] as string[],
    onHit: (_hit, _response, _body) => {},
    hits: () => sites.flatMap((site) => site.log),
    /** Gives the records that a whole crawl then has. */
    finish: () =>
      sites.flatMap((site) => {
        const last = Math.max(0, ...site.pages().map(numberOf)) + 1;
        lastPage.set(new URL(site.origin).host, last);
        return Array.from({ length: last }, (_, index) => `${site.address} SKU-${index + 1}`);
      }).sort(),
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
  const reply = async (hit, response) => {
    const body = page(hit);
    await shops.onHit(hit, response, body);
    return { body, delayMs };
  };
  for (let index = 1; index <= count; index++) {
    sites.push(stack.use(await mockSite(reply, { address: `127.0.5.${index}` })));
    shops.seeds.push(sites.at(-1).url());
  }
  return shops;
}

export const namesOf = (records) => records.map(({ site, key }) => `${site} ${key}`).sort();

/** An overlap shows as a negative gap. */
export function assertGaps(sites, gap: number) {
  for (const site of sites) {
    const shortest = Math.min(...gapsIn(site.log));
    assert.ok(shortest >= gap, `${site.address} had a gap of ${shortest} ms, where ${gap} ms was due.`);
  }
}

/** The log may hold a request that a crash kept from being sent, but never the other way round. */
export async function assertAllLogged(store, hits) {
  const logged = Map.groupBy(await store.db.selectFrom("requests").select("url").execute(), (row) => row.url);
  const unlogged = [...Map.groupBy(hits, (hit) => hit.url)]
    .filter(([url, seen]) => seen.length > (logged.get(url)?.length ?? 0)).map(([url]) => url);
  assert.deepEqual(unlogged, []);
}

/** The environment of a process whose clock is off by `offset`, such as "-2h". Undefined without libfaketime. */
export function withClockOff(offset: string) {
  try {
    const { stdout } = new Deno.Command("faketime", { args: ["-f", "+0", "printenv", "LD_PRELOAD"] }).outputSync();
    const library = new TextDecoder().decode(stdout).trim();
    // The library is loaded directly because `faketime` forks, and a signal would then miss the crawler.
    return { LD_PRELOAD: library, FAKETIME: offset, FAKETIME_DONT_FAKE_MONOTONIC: "1", FAKETIME_DISABLE_SHM: "1" };
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}
