// Usage: crawlee.cjs SEEDS RECORDS. Follows each site's own links, and stores an item for each page.
const { createWriteStream, readFileSync } = require("node:fs");
const { argv } = require("node:process");
const { CheerioCrawler, Configuration, log, LogLevel } = require("@crawlee/cheerio");

const seeds = JSON.parse(readFileSync(argv[2], "utf8"));
const records = createWriteStream(argv[3]);
/** Crawlee has no limit for each site, so a request waits for the one before it. */
const lastTurns = new Map();
const turns = new Map();

async function takeTurn({ request }, options) {
  options.useHeaderGenerator = false;
  const { host } = new URL(request.url);
  const before = lastTurns.get(host);
  lastTurns.set(host, new Promise((end) => turns.set(request.url, end)));
  await before;
}

function endTurn({ request }) {
  turns.get(request.url)?.();
  turns.delete(request.url);
}

function productIn($) {
  for (const block of $('script[type="application/ld+json"]')) {
    try {
      const item = JSON.parse($(block).text());
      if (item["@type"] === "Product") return item;
    } catch {
      continue;
    }
  }
  return {};
}

async function requestHandler({ request, $, enqueueLinks }) {
  endTurn({ request });
  const { name = $("h1").first().text(), sku, offers = $('[itemprop="price"]').attr("content") } = productIn($);
  records.write(`${JSON.stringify({ url: request.url, name, sku, offers })}\n`);
  await enqueueLinks({ strategy: "same-origin" });
}

log.setLevel(LogLevel.WARNING);
new CheerioCrawler({
  requestHandler,
  preNavigationHooks: [takeTurn],
  failedRequestHandler: endTurn,
  respectRobotsTxtFile: true,
  // A fixed number, since the autoscaler starts slowly and backs off from a busy event loop.
  minConcurrency: 64,
  maxConcurrency: 64,
  maxRequestRetries: 0,
  useSessionPool: false,
  persistCookiesPerSession: false,
}, new Configuration({ persistStorage: false, availableMemoryRatio: 1 })).run(seeds).then(() => records.end());
