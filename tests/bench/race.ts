// The parts `small` and `real`: each crawler in turn on one load.
import { breachesIn, countPages, shortfallsIn } from "./conduct.ts";
import { type Load, serve, type Served } from "./loads.ts";
import type { Usage } from "./measure.ts";
import { figure, medianBy, paragraph, progress, reportFaults, table } from "./report.ts";
import { interrupted } from "./workspace.ts";

export interface Crawler {
  name: string;
  signs?: boolean;
  /** Starts from nothing. `records` are counted afterwards, from what it stored. */
  crawl(seeds: string[]): Promise<{ usage: Usage; records?: number }>;
  /** For one that keeps what it has seen from one crawl to the next. `changes` counts records added or updated. */
  remembering?(seeds: string[]): Promise<Disposable & { crawl(): Promise<{ usage: Usage; changes: number }> }>;
}

type Lap = Awaited<ReturnType<typeof runLap>>;

export async function race(load: Load, crawlers: Crawler[], runs: number) {
  await using served = await serve(load);
  const laps = new Map(crawlers.map((crawler) => [crawler, [] as Lap[]]));
  const failures = new Map<Crawler, string>();
  // Taking turns spreads any drift in the machine's speed over them all.
  for (let run = 0; run < runs; run++) {
    for (const crawler of crawlers.filter((crawler) => !failures.has(crawler))) {
      try {
        laps.get(crawler)!.push(await runLap(served, crawler));
      } catch (error) {
        interrupted.throwIfAborted();
        failures.set(crawler, (error as Error).message);
        laps.delete(crawler);
      }
    }
  }

  paragraph(`## ${load.name}: ${figure(load.sites)} sites of ${load.pagesPerSite} pages`);
  printLaps(laps);
  for (const [{ name }, all] of laps) reportFaults(name, all.flatMap(({ faults }) => faults));
  for (const [{ name }, failure] of failures) reportFaults(name, [failure]);
}

export async function runLap({ load, seeds, takeHits }: Served, crawler: Crawler) {
  takeHits();
  const { usage, records } = await crawler.crawl(seeds);
  const hits = takeHits();
  const pages = countPages(hits);
  const rate = pages / usage.seconds;
  progress(`${load.name}, ${crawler.name}: ${figure(rate, 1)} pages a second for ${figure(usage.seconds, 1)} s`);
  const faults = [...breachesIn(hits, crawler), ...shortfallsIn(hits, records, load)];
  return { ...usage, pages, requests: hits.length, rate, records, faults };
}

function printLaps(laps: Map<Crawler, Lap[]>) {
  const middle = (all: Lap[]) => medianBy(all, ({ rate }) => rate);
  const ours = [...laps].find(([{ name }]) => name.startsWith("Houseguest"))?.[1];
  table(
    ["Crawler", "Pages a second", "Peak memory", "CPU time", "Pages", "Requests", "Records", "Houseguest's ratio"],
    [...laps].map(([{ name }, all]) => {
      const { rate, cpuSeconds, pages, requests, records } = middle(all);
      const rates = all.map(({ rate }) => rate);
      return [
        name,
        figure(rate, 1) + (all.length > 1 ? ` (${figure(Math.min(...rates))} to ${figure(Math.max(...rates))})` : ""),
        `${figure(Math.max(...all.map(({ peakMb }) => peakMb)))} MB`,
        `${figure(cpuSeconds, 1)} s`,
        figure(pages),
        figure(requests),
        records === undefined ? "none" : figure(records),
        ours && ours !== all ? `${figure(middle(ours).rate / rate, 2)}×` : "",
      ];
    }),
  );
}
