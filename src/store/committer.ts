// Invariant: a job's promise settles only after its transaction has committed or failed, and one bad job fails alone.
import type { Clock } from "../core/clock.ts";
import type { Milliseconds } from "../core/time.ts";
import type { Engine, Tx } from "./engine.ts";
import { checkFormat } from "./migrations/migrate.ts";
import { allEnded, type Lane, type Place, runSideBySide } from "./side-by-side.ts";

const MAX_BATCH = 64;
/** A batch that has run for this long starts no more jobs, so it holds its locks for little more than one job takes. */
const BATCH_TIME_MS: Milliseconds = 100;
/** A commit costs as much as several jobs. So once batches show that many are writing, each waits a moment to fill. */
const LINGER = { time: 3, fromBatchSize: 2.5 };

interface Job {
  work(tx: Tx): Promise<unknown>;
  synced: boolean;
  /** Without one, it runs while nothing else of this process does, and in the order that it came. */
  place?: Place;
  result: PromiseWithResolvers<unknown>;
}

interface Batch {
  jobs: Job[];
  /** The sites whose rows it may lock. No other batch is given a job for them meanwhile. */
  sites: Set<string>;
}

interface Done {
  job: Job;
  value: unknown;
  effects: (() => void)[];
}

/** Groups the writes that arrive together into one transaction. */
export class Committer {
  #jobs: Job[] = [];
  /** One batch to a lane. `undefined` is the lane of the jobs that run alone. */
  readonly #running = new Map<Lane | undefined, Batch>();
  #isStarting = false;
  #idle?: PromiseWithResolvers<void>;
  #usualBatchSize = 0;

  constructor(private readonly engine: Engine, private readonly clock: Clock) {}

  write<T>(
    work: (tx: Tx) => Promise<T>,
    { synced = false, place }: Partial<Pick<Job, "synced" | "place">>,
  ): Promise<T> {
    const result = Promise.withResolvers<unknown>();
    // SQLite has one writer, and no round trips to overlap.
    this.#jobs.push({ work, synced, place: this.engine.name === "sqlite" ? undefined : place, result });
    if (synced) this.#queue(this.#jobs);
    this.#idle ??= Promise.withResolvers();
    void this.#startSoon();
    return result.promise as Promise<T>;
  }

  async idle(): Promise<void> {
    await this.#idle?.promise;
  }

  /** An opt-out or a takedown does not wait behind a crawl's backlog. */
  #queue(jobs: Job[]): void {
    this.#jobs = jobs.sort((a, b) => Number(b.synced) - Number(a.synced));
  }

  async #startSoon(): Promise<void> {
    if (this.#isStarting || this.#running.has(undefined)) return;
    this.#isStarting = true;
    // Awaited SQLite queries never yield. This lets timers and sockets run, and more jobs arrive.
    const lingers = this.#usualBatchSize >= LINGER.fromBatchSize && this.#jobs.length < MAX_BATCH / 4;
    await this.clock.sleep(lingers ? LINGER.time : 0);
    this.#isStarting = false;
    for (const [lane, batch] of this.#takeBatches()) void this.#run(lane, batch);
  }

  /** No job passes one that runs alone, which in turn waits for all before it. */
  #takeBatches(): Map<Lane | undefined, Batch> {
    const batches = new Map<Lane | undefined, Batch>();
    const busy = new Set([...this.#running.values()].flatMap(({ sites }) => [...sites]));
    const isAlone = !this.#jobs[0]?.place;
    if (isAlone && this.#running.size > 0) return batches;
    const end = this.#jobs.findIndex((job) => !job.place !== isAlone);
    const passed = this.#jobs.splice(0, end < 0 ? Infinity : end).filter((job) => {
      const { lane, site } = job.place ?? {};
      const batch = batches.get(lane) ?? { jobs: [], sites: new Set() };
      if (this.#running.has(lane) || batch.jobs.length === MAX_BATCH || busy.has(site!)) return true;
      batches.set(lane, batch);
      batch.jobs.push(job);
      if (site !== undefined) { for (const sites of [busy, batch.sites]) sites.add(site); }
      return false;
    });
    this.#jobs = [...passed, ...this.#jobs];
    return batches;
  }

  async #run(lane: Lane | undefined, batch: Batch): Promise<void> {
    this.#running.set(lane, batch);
    this.#usualBatchSize += (batch.jobs.length - this.#usualBatchSize) / 8;
    await this.#commit(batch);
    this.#running.delete(lane);
    if (this.#jobs.length > 0) await this.#startSoon();
    else if (this.#running.size === 0) this.#idle = void this.#idle?.resolve();
  }

  async #commit({ jobs, sites }: Batch): Promise<void> {
    try {
      const done = await this.#transact({ jobs, sites });
      this.#queue([...jobs.slice(done.length), ...this.#jobs]);
      done.forEach(settle);
    } catch (error) {
      const fault = this.engine.faultOf(error);
      const half = Math.ceil(jobs.length / 2);
      if (fault) [...jobs, ...this.#jobs.splice(0)].forEach((job) => job.result.reject(fault));
      else if (jobs.length === 1) jobs[0].result.reject(error);
      else for (const some of [jobs.slice(0, half), jobs.slice(half)]) await this.#commit({ jobs: some, sites });
    }
  }

  #transact({ jobs, sites }: Batch): Promise<Done[]> {
    const { engine, clock } = this;
    const synced = jobs.some((job) => job.synced);
    return engine.transaction(async (db) => {
      const startedAt = clock.monotonic();
      const [now] = await allEnded([engine.now(db), checkFormat({ db, engine })]);
      const perform = async (job: Job, claimSites?: Tx["claimSites"]): Promise<Done> => {
        const effects: Done["effects"] = [];
        const afterCommit = (effect: () => void): void => void effects.push(effect);
        return { job, effects, value: await job.work({ db, engine, startedAt, now, afterCommit, claimSites }) };
      };
      if (jobs[0].place) return await runSideBySide(jobs, sites, perform);
      const done: Done[] = [];
      for (const job of jobs) {
        done.push(await perform(job));
        if (clock.monotonic() - startedAt >= BATCH_TIME_MS) break;
      }
      return done;
    }, { synced, isUrgent: () => synced || this.#jobs[0]?.synced });
  }
}

/** It never throws, or work that has committed would be run again. */
function settle({ job, value, effects }: Done): void {
  try {
    for (const effect of effects) effect();
    job.result.resolve(value);
  } catch (error) {
    job.result.reject(error);
  }
}
