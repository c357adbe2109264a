// The part `revisit`: the pages of `real`, with tokens that differ on every view, crawled three times.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { sharedData } from "../support/shared-data.ts";
import { countPages } from "./conduct.ts";
import { type Load, realLoad, serve, type Served } from "./loads.ts";
import type { Usage } from "./measure.ts";
import type { Crawler } from "./race.ts";
import { figure, medianBy, paragraph, progress, reportFaults, table } from "./report.ts";

const VISITS = ["First visit", "Only tokens changed", "One price in five changed"];
const REPRICED = VISITS.length - 1;

interface Lap {
  crawler: string;
  visit: string;
  usage: Usage;
  pages: number;
  changes?: number;
}

export async function revisit(scale: number, crawlers: Crawler[], runs: number) {
  await using served = await serve(revisitLoad(scale));
  const { sites, pagesPerSite } = served.load;
  const all: Lap[] = [];
  for (let run = 0; run < runs; run++) for (const crawler of crawlers) all.push(...await lapsOf(served, crawler));
  const laps = [...Map.groupBy(all, ({ crawler, visit }) => crawler + visit).values()]
    .map((same) => medianBy(same, ({ usage }) => usage.cpuSeconds));

  paragraph(`## revisit: ${figure(sites)} sites of ${pagesPerSite} pages`);
  table(
    ["Crawler", "Visit", "CPU time", "Of a first visit", "Pages for each CPU-second", "Peak memory", "Records changed"],
    laps.map(({ crawler, visit, usage: { cpuSeconds, peakMb }, pages, changes }) => [
      crawler,
      visit,
      `${figure(cpuSeconds, 2)} s`,
      figure(cpuSeconds / laps.find((lap) => lap.crawler === crawler)!.usage.cpuSeconds, 2),
      figure(pages / cpuSeconds),
      `${figure(peakMb)} MB`,
      changes === undefined ? "" : figure(changes),
    ]),
  );
  for (const { crawler, visit, pages, changes } of all) {
    if (pages < sites * pagesPerSite) reportFaults(crawler, [`${sites * pagesPerSite - pages} pages missed`]);
    if (visit === VISITS[REPRICED] && changes === 0) reportFaults(crawler, ["no new price was seen"]);
  }
}

async function lapsOf({ seeds, takeHits, showVersion }: Served, crawler: Crawler): Promise<Lap[]> {
  using memory = await crawler.remembering?.(seeds);
  const laps: Lap[] = [];
  // To a crawler that keeps nothing, every visit is the first.
  for (const [version, visit] of memory ? VISITS.entries() : [[REPRICED, "Any visit"] as const]) {
    showVersion(version);
    takeHits();
    const crawled = await (memory ? memory.crawl() : crawler.crawl(seeds));
    progress(`revisit, ${crawler.name}: ${visit}, ${figure(crawled.usage.cpuSeconds, 1)} s of CPU time`);
    laps.push({ crawler: crawler.name, visit, pages: countPages(takeHits()), ...crawled });
  }
  return laps;
}

function revisitLoad(scale: number): Load {
  const real = realLoad(scale);
  const labels = JSON.parse(readFileSync(sharedData("product/labels.json"), "utf8"));
  const priceAt = (path: string) =>
    labels.find(({ file }) => path === `/product/${file.replace(".html.gz", "")}`).expected.price?.[0];
  function pagesOf(site: number, origin: string, version: number) {
    const pages = real.pagesOf(site, origin, 0);
    const priced = pages.filter(({ path }) => priceAt(path));
    const repriced = version === REPRICED ? priced.slice(-pages.length / 5) : [];
    return pages.map((page) => ({
      path: page.path,
      html: withTokens(repriced.includes(page) ? withNewPrice(page.html, priceAt(page.path)) : page.html),
    }));
  }
  return { ...real, name: "revisit", versions: VISITS.length, pagesOf };
}

/** What shop software adds to each view: a form's token, a script's nonce, a request's id and its timings. */
function withTokens(html: string) {
  const token = () => randomUUID().replaceAll("-", "");
  const head = `<meta name="csrf-token" content="${token()}">
    <script nonce="${token()}">window.trace = {requestId: "${token()}", took: ${
    Math.floor(Math.random() * 900)
  }};</script>`;
  const foot = `<input type="hidden" name="form_key" value="${token()}"><!-- Made at ${performance.now()} -->`;
  return html.replace(/<\/head>/i, `${head}$&`) + foot;
}

/** Changes the last digit of the whole units, however the page groups them. */
function withNewPrice(html: string, price: string) {
  const [units, cents] = price.split(".");
  const start = [...units.slice(0, -1)].map((digit) => `${digit}[,. ]?`).join("");
  const written = new RegExp(`(?<![\\w.,-])(${start})${units.at(-1)}(?=${cents ? `[.,]${cents[0]}` : "[^\\w%]"})`, "g");
  return html.replace(written, (_, before) => before + (Number(units.at(-1)) % 9 + 1));
}
