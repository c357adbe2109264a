import { NotFoundError } from "../core/errors.ts";
import type { Transport } from "../core/http.ts";
import { HOUR, MINUTE } from "../core/time.ts";
import type { CustomExtractor } from "../extract/define.ts";
import { Frontiers } from "../frontier/frontiers.ts";
import { Discovery } from "../frontier/queue/discovery.ts";
import { seedFrontier } from "../frontier/queue/seeding.ts";
import { SitemapBacklog } from "../frontier/queue/sitemaps.ts";
import { createSigner, type Signer } from "../net/signing.ts";
import { createTransport } from "../net/transport.ts";
import type { Policy } from "../policy/policy.ts";
import { Gate } from "../politeness/gate.ts";
import { MemoryBudget } from "../politeness/memory-budget.ts";
import { AddressSlots } from "../politeness/wait.ts";
import { markClock } from "../store/clock-guard.ts";
import { JobRunner, runJobs } from "../store/jobs.ts";
import { endRun, markCaughtUp, startRun } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { runChain } from "./chain.ts";
import { ExtractionPlan } from "./extraction-plan.ts";
import { standingJobs, tidyUp } from "./housekeeping.ts";
import { RunControl, type RunOptions, type RunSummary } from "./run-control.ts";
import type { Run } from "./run.ts";
import { modelFor } from "./stages/ask-model.ts";
import { WorkerPool } from "./workers/pool.ts";

const MOST_WORKERS = 4;
/** The memory budget, for each of `pace.sites_at_once` and for no fewer than 64. */
const IN_FLIGHT_BYTES = 384 * 1024;

export interface CrawlerOptions {
  policy: Policy;
  store: Store;
  /** Record types of your own, from `defineExtractor`. */
  extractors?: readonly CustomExtractor[];
}

export interface Crawler {
  /** Fetches what is due, and resolves when nothing more is. It rejects only for a fault of our own. */
  run(options?: RunOptions): Promise<RunSummary>;
}

/** What a simulation replaces, beside the store's clock. */
export interface Surroundings {
  connect(network: Policy["network"]): Transport;
  random(): number;
  workers: number;
}

/** Throws `UsageError` if the policy promises signatures and there is no key. */
export function createCrawler(options: CrawlerOptions): Crawler {
  const cores = navigator.hardwareConcurrency;
  // A function cannot be sent to a Worker.
  const workers = options.extractors?.length ? 0 : Math.min(cores - 1, MOST_WORKERS);
  return createCrawlerIn({ connect: createTransport, random: Math.random, workers }, options);
}

export function createCrawlerIn(
  surroundings: Surroundings,
  { policy, store, extractors = [] }: CrawlerOptions,
): Crawler {
  const extraction = new ExtractionPlan(policy, extractors);
  const signerNow = (): Signer | undefined => policy.promises.signed ? createSigner(policy) : undefined;
  // A missing key is refused now, before anything is stored.
  signerNow();

  async function run(options: RunOptions = {}): Promise<RunSummary> {
    const control = new RunControl(store.clock, options);
    // Made for each run, so that a long-lived program picks up a rotated key.
    const signer = signerNow();
    await store.write(markClock);
    await seedFrontier(store, policy, control.seeds);
    if (control.site !== undefined) await checkIsKnown(store, control.site);
    const { runId, startedAt } = await store.write(async (tx) => ({
      runId: await startRun(tx, policy),
      startedAt: tx.now,
    }));
    const discovery = new Discovery(policy);
    const run: Run = {
      policy,
      store,
      extraction,
      model: modelFor(policy, store),
      clock: store.clock,
      random: surroundings.random,
      transport: surroundings.connect(policy.network),
      pool: new WorkerPool(surroundings.workers),
      slots: new AddressSlots(policy.pace.per_address),
      discovery,
      sitemaps: new SitemapBacklog(policy, discovery, (message) => control.report({ kind: "warning", message })),
      memory: new MemoryBudget(Math.max(64, policy.pace.sites_at_once) * IN_FLIGHT_BYTES),
      gate: new Gate({
        policy,
        runId,
        signer,
        readAs: (signals) => extraction.versionFor(signals),
        takeTurn: (visit) => control.takeTurn(visit),
      }),
      report: (event) => control.report(event),
    };
    try {
      await crawl(run, control, { runId, startedAt });
    } finally {
      run.pool.close();
      await run.transport.close();
    }
    const summary = control.summary(runId, startedAt);
    await store.write((tx) => endRun(tx, runId, control.loggedEnding));
    return summary;
  }
  return { run };
}

/** A mistyped site would otherwise look like one with nothing due. */
async function checkIsKnown({ db }: Store, site: string): Promise<void> {
  if (await db.selectFrom("sites").select("site").where("site", "=", site).executeTakeFirst()) return;
  throw new NotFoundError(`${site} is not in this crawl. Give its URL as well, or list it in the policy's seeds.`);
}

async function crawl(
  run: Run,
  control: RunControl,
  { runId, startedAt }: Pick<RunSummary, "runId" | "startedAt">,
): Promise<void> {
  const { store, policy, clock } = run;
  const jobs = [...standingJobs(policy), run.sitemaps];
  const runner = new JobRunner(store, () => jobs);
  using frontiers = new Frontiers(store, policy, () => runner.isBusy);
  const chains = Array.from({ length: policy.pace.sites_at_once }, () => frontiers.feed((due) => runChain(due, run)));
  let since = startedAt;

  let caughtUp = new AbortController();
  control.stopped.addEventListener("abort", () => caughtUp.abort("stopped"));

  /** Hourly, and whenever a run that keeps running has come to where another would end. */
  async function keepTidy(): Promise<void> {
    while (!control.stopped.aborted) {
      await clock.sleep(HOUR, caughtUp.signal);
      if (control.stopped.aborted) return;
      caughtUp = new AbortController();
      // The audit judges the daily reads at such a moment, as it does at another run's end.
      if (control.isIdle && control.site === undefined) await store.write((tx) => markCaughtUp(tx, runId));
      const now = await store.now();
      await tidyUp(run, since, () => control.stopped.aborted, control.stopped);
      since = now;
    }
  }

  function onIdle(isIdle: boolean): void {
    if (isIdle && !control.isIdle) caughtUp.abort("idle");
    control.isIdle = isIdle;
  }

  const { stopped, deadline, site, keepsRunning } = control;
  const dispatching = frontiers.dispatch(stopped, deadline, { site, onIdle: keepsRunning ? onIdle : undefined })
    .then(() => control.stop("done"));
  await control.untilAllEnd([
    dispatching,
    control.watchDeadline(),
    keepTidy(),
    runner.keepRunning({ signal: control.stopped, pollMs: 10 * MINUTE }),
    ...chains,
  ]);
  // A limit on pages is no limit on time, so that run leaves its queues whole.
  await runJobs(store, jobs, { mustEnd: () => control.mustEnd });
  await tidyUp(run, since, () => control.mustEnd, control.interruption);
}
