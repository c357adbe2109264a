import assert from "node:assert/strict";
import { DAY, HOUR, SECOND } from "../../src/core/time.ts";
import { links, productPage } from "../support/mock-site.ts";
import { breachesIn, type Entry } from "./checker.ts";
import { Shop } from "./shop.ts";
import { BOT, Simulation } from "./simulation.ts";

const SENT = { "user-agent": "Bot/1", signature: "…", "signature-input": "…" };

/** A request so many seconds in, which takes a tenth of a second. */
function get(seconds: number, path: string, answer: Partial<Entry> = {}): Entry {
  const [at, url] = [seconds * SECOND, new URL(path, "https://shop.example").href];
  return { at, endedAt: at + 100, url, sent: SENT, status: 200, headers: {}, body: "", ...answer };
}

const robots = (seconds, rules = "") => get(seconds, "/robots.txt", { body: `User-agent: *\n${rules}` });
const [hours, days] = [HOUR / SECOND, DAY / SECOND];
const OPENING = [robots(0), get(10, "/", { body: `${links("/a", "/logout")}<a rel="nofollow" href="/ad">` })];
const after = (...entries: Entry[]) => [...OPENING, ...entries];
const tagged = { headers: { etag: '"1"' }, body: "Same" };

const PLANTED: [promise: string, log: Entry[], terms?: object][] = [
  ["identity", after(get(20, "/a", { sent: { ...SENT, "user-agent": "Mozilla/5.0" } }))],
  ["signed", after(get(20, "/a", { sent: { "user-agent": "Bot/1" } }))],
  ["public-only", after(get(20, "/logout"))],
  ["public-only", after(get(20, "/a", { sent: { ...SENT, cookie: "a=1" } }))],
  ["robots-first", [get(0, "/")]],
  ["robots-first", after(robots(20, "Disallow: /a"), get(30, "/a"))],
  ["robots-first", after(robots(20, "Allow: /\n\nUser-agent: Bot\nDisallow: /"), get(30, "/a"))],
  ["robots-fresh", after(get(25 * hours, "/a"))],
  ["robots-daily", after(get(20, "/a", { body: productPage("A") }), robots(25 * hours))],
  ["robots-daily", after(get(20, "/a", { body: productPage("A") })), { until: 2 * DAY }],
  ["robots-failure", after(get(20, "/robots.txt", { status: 500 }), get(30, "/a"))],
  ["robots-failure", after(get(20, "/robots.txt", { status: undefined }), get(30, "/a"))],
  [
    "robots-redirect",
    after(
      get(20, "/a", { status: 301, headers: { location: "//www.shop.example/a" } }),
      get(30, "//www.shop.example/a"),
    ),
  ],
  ["one-at-a-time", after(get(10.05, "/a"))],
  ["gap", after(get(12.099, "/a"))],
  ["gap", after(robots(20, "Crawl-delay: 10"), get(30, "/a"))],
  ["gap", after(robots(20, "Crawl-delay: 43200"), get(13 * hours, "/a"))],
  ["back-off", after(get(20, "/a", { status: 429 }), get(25, "/a", { status: 503 }), get(33, "/a"))],
  ["back-off", after(get(20, "/a", { status: 429, headers: { "retry-after": "60" } }), get(80, "/a"))],
  ["stop-on-refusal", after(get(20, "/", { status: 403 }), robots(30 * days))],
  ["stop-on-refusal", after(get(20, "/a", { body: "anubis_challenge" }), robots(30))],
  ["stop-on-refusal", after(get(20, "/", { status: 302, headers: { location: "/login" } }), robots(30))],
  ["directives", after(get(20, "/ad"))],
  ["conditional", after(get(20, "/a", tagged), get(30, "/a", tagged))],
  ["opt-out", after({ at: 15 * SECOND, note: "opted out" }, robots(20))],
  ["consent", OPENING, { business: true }],
  [
    "budget",
    [{ at: 0, note: "consented" }, robots(0), ...Array.from({ length: 101 }, (_, index) => get(10 + 10 * index, "/"))],
    { business: true },
  ],
];

function promisesBroken(log: Entry[], terms = {}) {
  const usual = { name: "Bot", userAgent: "Bot/1", gap: 2 * SECOND, signed: true, until: log.at(-1).at };
  return [...new Set(breachesIn(log, { ...usual, ...terms }).map((breach) => breach.split(":")[0]))];
}

Deno.test("the checker passes a polite log, and names each planted breach", () => {
  assert.deepEqual(promisesBroken(after(get(12.1, "/a"))), []);
  for (const [promise, log, terms] of PLANTED) {
    // Requests that overlap have broken every wait as well.
    const expected = promise === "one-at-a-time" ? [promise, "gap", "back-off"] : [promise];
    assert.deepEqual(promisesBroken(log, terms), expected, JSON.stringify(log.at(-1)));
  }
});

Deno.test("the checker catches a real crawl that keeps a shorter gap than its bot page says", async () => {
  await using simulation = new Simulation();
  const shop = new Shop("shop.example");
  shop.change(0, simulation.start, {});
  await simulation.run(0.1, [shop], { pace: { min_gap: "1.9s", max_gap: "1.9s" } });
  const terms = { name: BOT, userAgent: shop.log[0].sent["user-agent"] };
  assert.deepEqual(promisesBroken(shop.log, terms), ["gap"]);
  assert.deepEqual(promisesBroken(shop.log, { ...terms, gap: 1900 }), []);
});
