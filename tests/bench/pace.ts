// The part `pace`: does each of many sites get all the requests that the preset's gap allows, and none too soon?
import { PRESETS } from "../../src/policy/presets.ts";
import { breachesIn, bySite, gapsIn } from "./conduct.ts";
import { newBot } from "./houseguest.ts";
import { scaled, serve, shops } from "./loads.ts";
import { figure, medianBy, paragraph, progress, reportFaults, table } from "./report.ts";

const GAP_MS = PRESETS.parts.pace.min_gap;

export async function pace(scale: number, runs: number) {
  const sites = scaled(500, scale);
  const seconds = Math.max(10, scaled(60, Math.min(scale, 1)));
  await using served = await serve(shops(sites, 50));
  const rows: string[][] = [];
  const faults: string[] = [];
  for (let run = 1; run <= runs; run++) {
    progress(`pace: ${figure(sites)} sites for ${seconds} s`);
    using bot = await newBot(served.seeds, { pace: {} });
    const { peakMb, cpuSeconds } = await bot.run("crawl", "--for", `${seconds}s`);
    const hits = served.takeHits();
    // The same for every site, so one that starts late loses what it could have had.
    const allowed = Math.floor((hits.at(-1)!.startedAt - hits[0].startedAt) / GAP_MS) + 1;
    const counts = bySite(hits).map(({ length }) => length);
    while (counts.length < sites) counts.push(0);
    const share = (requests: number) => `${figure(100 * requests / allowed, 1)}% (${requests} of ${allowed})`;
    const gaps = gapsIn(hits).sort((a, b) => a - b);
    rows.push([
      String(run),
      figure(hits.length),
      share(Math.min(...counts)),
      share(medianBy(counts, Number)),
      ...[gaps[0], medianBy(gaps, Number), gaps.at(-1)!].map((gap) => `${figure(gap)} ms`),
      `${figure(peakMb)} MB`,
      `${figure(cpuSeconds, 1)} s`,
    ]);
    const short = gaps.filter((gap) => gap < GAP_MS).length;
    faults.push(...breachesIn(hits, { signs: true }), ...short > 0 ? [`${short} short gaps`] : []);
  }

  paragraph(`## pace: ${figure(sites)} sites for ${seconds} s, at a gap of ${GAP_MS / 1000} s`);
  const gapColumns = ["Shortest gap", "Median gap", "Longest gap"];
  table(["Run", "Requests", "Worst site", "Median site", ...gapColumns, "Peak memory", "CPU time"], rows);
  reportFaults("Houseguest", faults);
}
