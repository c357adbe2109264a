import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Argument, Command, InvalidArgumentError } from "commander";
import { withoutSharedData } from "../support/shared-data.ts";
import { apiLists, refreshLatency } from "./api.ts";
import { largeErasure } from "./erasure.ts";
import { importWhileCrawling, importWorkbook, matchMany } from "./feeds.ts";
import { freshness } from "./freshness.ts";
import { hold } from "./hold.ts";
import { houseguest } from "./houseguest.ts";
import { type Load, realLoad, smallLoad } from "./loads.ts";
import { ownersPages } from "./owners.ts";
import { pace } from "./pace.ts";
import { installedPeer, PEERS } from "./peers.ts";
import { onPostgres, postgresAtADistance } from "./postgres.ts";
import { manyRecords } from "./quality.ts";
import { type Crawler, race } from "./race.ts";
import { recordedSites } from "./recorded.ts";
import { describeMachine, paragraph, progress } from "./report.ts";
import { revisit } from "./revisit.ts";
import { scaleUp } from "./scale.ts";
import { importPostcodes, searchAdverts } from "./search.ts";
import { shortcutOnAndOff } from "./shortcut.ts";
import { crowdedPages, knownSeeds, largeSitemaps } from "./size.ts";
import { interrupted, unwindOnSignals } from "./workspace.ts";

const CRAWLERS = ["houseguest", ...Object.keys(PEERS)];

const PARTS: Record<string, () => Promise<void> | void> = {
  small: () => compete(smallLoad(scale)),
  real: () => withoutSharedData ? skip("real") : compete(realLoad(scale)),
  revisit: async () => withoutSharedData ? skip("revisit") : revisit(scale, await chosenCrawlers(), runs),
  shortcut: () => withoutSharedData ? skip("shortcut") : shortcutOnAndOff(),
  freshness: () => freshness(scale),
  pace: () => pace(scale, runs),
  scale: () => scaleUp(scale, runs),
  postgres: () => onPostgres(scale, runs),
  distance: () => postgresAtADistance(scale, runs),
  erasure: () => largeErasure(scale),
  sitemaps: () => largeSitemaps(scale),
  memory: () => crowdedPages(scale),
  seeds: () => knownSeeds(scale),
  recorded: recordedSites,
  feeds: () => importWhileCrawling(scale),
  workbook: () => importWorkbook(scale),
  matching: () => matchMany(scale),
  console: timeConsole,
  owners: () => ownersPages(scale),
  quality: () => manyRecords(scale),
  refresh: () => refreshLatency(scale),
  lists: () => apiLists(scale),
  search: () => searchAdverts(scale),
  places: () => importPostcodes(scale),
};

const program = new Command("deno task bench")
  .description("Measures crawls of sites that nginx serves on loopback. Needs Linux.")
  .addArgument(new Argument("[parts...]", "small and real, unless others are named").choices(Object.keys(PARTS)))
  .option("--only <crawlers>", "which to run on small, real and revisit, with commas between", crawlerNames, CRAWLERS)
  .option("--against <checkout>", "also runs the Houseguest in that folder on those, such as an earlier release")
  .option("--scale <factor>", "multiplies the number of sites", between(0.001, 10), 1)
  .option("--runs <n>", "repeats each crawl and reports the median", (typed) => Math.floor(between(1, 25)(typed)), 1)
  .option("--serve", "only serves small or real, and prints Houseguest's command for profiling")
  .exitOverride(({ exitCode }) => Deno.exit(exitCode && 2))
  .parse();
const { only, scale, runs, serve } = program.opts<{ only: string[]; scale: number; runs: number; serve?: true }>();
const { against } = program.opts<{ against?: string }>();
const parts = program.args.length > 0 ? program.args : ["small", "real"];
if (serve && !["small", "real"].includes(parts.join())) program.error("error: --serve takes one part, small or real");

let crawlers: Crawler[] | undefined;
unwindOnSignals();
try {
  if (!serve) paragraph(describeMachine());
  for (const part of parts) await PARTS[part]();
} catch (error) {
  progress(((interrupted.reason ?? error) as Error).message);
  Deno.exitCode = interrupted.aborted ? 130 : 1;
}

async function compete(load: Load) {
  if (serve) return await hold(load);
  await race(load, await chosenCrawlers(), runs);
}

async function chosenCrawlers() {
  if (crawlers) return crawlers;
  crawlers = [];
  for (const name of only) {
    const crawler = name === "houseguest" ? houseguest() : await installedPeer(name);
    if (crawler) crawlers.push(crawler);
  }
  if (against) crawlers.push(houseguest(resolve(against)));
  return crawlers;
}

function skip(part: string) {
  paragraph(`**Skipped.** \`${part}\` needs the saved pages in ../shared/data/product.`);
}

async function timeConsole() {
  const script = fileURLToPath(new URL("console.ts", import.meta.url));
  const child = new Deno.Command(Deno.execPath(), { args: ["run", "-A", script], signal: interrupted }).spawn();
  if (!(await child.status).success) throw new Error("The console's benchmark failed.");
}

function crawlerNames(typed: string) {
  const names = new Set(typed.toLowerCase().split(","));
  if (!names.isSubsetOf(new Set(CRAWLERS))) throw new InvalidArgumentError(`Choose from ${CRAWLERS.join(", ")}.`);
  return [...names];
}

function between(least: number, most: number) {
  return (typed: string) => {
    if (Number(typed) >= least && Number(typed) <= most) return Number(typed);
    throw new InvalidArgumentError(`Give a number from ${least} to ${most}.`);
  };
}
