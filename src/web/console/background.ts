// Work that can take seconds. A page shows its latest result, and never waits long for a new one.
import type { MiddlewareHandler } from "hono";
import { LRUCache } from "lru-cache";
import type { AuditReport } from "../../audit/audit.ts";
import { type Milliseconds, SECOND } from "../../core/time.ts";
import { Store } from "../../store/store.ts";
import type { WebDeps } from "../deps.ts";

/** How long a page waits for its answer before it says that it is still working. */
const PAGE_WAIT_MS: Milliseconds = 80;
const TURN_MS: Milliseconds = 10;
/** Yielding alone is not enough: Deno can leave a new connection unread for as long as there is other work to do. */
const REST_MS: Milliseconds = 3;
/** However busy the console is, the work gets a turn this often. */
const LONGEST_PAUSE_MS: Milliseconds = SECOND;

export interface Latest<Result> {
  done?: { result: Result; at: number };
  working: boolean;
}

/** One kind of work, with a job for each key. */
export interface Jobs<Result> {
  /** Starts the job if its result is missing or older than `maxAge`, unless it is running already. */
  latest(key: string, maxAge: Milliseconds): Promise<Latest<Result>>;
  peek(key: string): Latest<Result>;
}

interface Job<Result> extends Latest<Result> {
  /** Kept for the next asker, since whoever started the job may have gone. */
  failure?: { error: unknown };
}

/** SQLite's queries share one thread, so jobs take short turns, and none while a page is being answered. */
export class Background {
  #pages = 0;
  #quiet = new AbortController();
  #turns: Promise<void> = Promise.resolve();

  constructor(private readonly store: Store) {}

  readonly givingWay: MiddlewareHandler = async (_, next): Promise<void> => {
    if (this.#pages++ === 0) this.#quiet = new AbortController();
    try {
      await next();
    } finally {
      if (--this.#pages === 0) this.#quiet.abort();
    }
  };

  /** `work` must read through the store that it is given. */
  jobs<Result>(work: (store: Store, key: string) => Promise<Result>): Jobs<Result> {
    const { clock } = this.store;
    const jobs = new LRUCache<string, Job<Result>>({ max: 20, memoMethod: () => ({ working: false }) });
    const peek = (key: string): Latest<Result> => ({ ...jobs.memo(key) });
    const latest = async (key: string, maxAge: Milliseconds): Promise<Latest<Result>> => {
      const job = jobs.memo(key);
      if (!job.working && !job.failure && (!job.done || job.done.at + maxAge <= clock.now())) {
        const finished = new AbortController();
        job.working = true;
        work(this.#deferringStore(), key)
          .then((result) => job.done = { result, at: clock.now() }, (error) => job.failure = { error })
          .finally(() => {
            job.working = false;
            finished.abort();
          });
        await clock.sleep(PAGE_WAIT_MS, finished.signal);
      }
      const { failure, ...state } = job;
      delete job.failure;
      if (failure) throw failure.error;
      return state;
    };
    return { latest, peek };
  }

  #deferringStore(): Store {
    const { clock } = this.store;
    // The page that started the job is waiting for it, so its first turn is long.
    let turnEndsAt = clock.monotonic() + PAGE_WAIT_MS;
    return this.store.pausing(async () => {
      if (clock.monotonic() < turnEndsAt) return;
      await this.#nextTurn();
      turnEndsAt = clock.monotonic() + TURN_MS;
    });
  }

  /** One job at a time, so that the process is really idle between turns. */
  #nextTurn(): Promise<void> {
    const { clock } = this.store;
    const turn = this.#turns.then(async () => {
      await clock.sleep(REST_MS);
      if (this.#pages > 0) await clock.sleep(LONGEST_PAUSE_MS, this.#quiet.signal);
    });
    this.#turns = turn.then(() => clock.sleep(TURN_MS));
    return turn;
  }
}

export interface ConsoleDeps extends WebDeps {
  /** For work that nobody has asked for yet. It pauses while the console or the API is being used. */
  whenQuiet?: Store;
  background: Background;
  /** The overview, the metrics and the audit's own page share one. */
  audits: Jobs<AuditReport>;
  qualityChecks: Jobs<void>;
}
