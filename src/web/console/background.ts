import { LRUCache } from "lru-cache";
import type { Clock } from "../../model/clock.ts";
import type { Milliseconds } from "../../model/time.ts";

/** How long a page waits for its answer before it says that it is still working. */
const PATIENCE: Milliseconds = 80;

export interface Latest<Result> {
  done?: { result: Result; at: number };
  working: boolean;
}

interface Job<Result> extends Pick<Latest<Result>, "done"> {
  running?: Promise<void>;
  /** Kept for the next asker, since whoever started the job may have gone. */
  failure?: { error: unknown };
}

/** Work that can take seconds. A page shows its latest result, and never waits long for a new one. */
export class Background<Result> {
  readonly #jobs = new LRUCache<string, Job<Result>>({ max: 20 });

  constructor(private readonly clock: Clock, private readonly work: (key: string) => Promise<Result>) {}

  /** Starts the work if its result is missing or older than `maxAge`, unless it is running already. */
  async latest(key: string, maxAge: Milliseconds): Promise<Latest<Result>> {
    const job = this.#jobs.get(key) ?? {};
    this.#jobs.set(key, job);
    if (!job.running && !job.failure && (!job.done || job.done.at + maxAge <= this.clock.now())) {
      const finished = new AbortController();
      job.running = this.#run(key, job).finally(() => finished.abort());
      await this.clock.sleep(PATIENCE, finished.signal);
    }
    const { failure } = job;
    delete job.failure;
    if (failure) throw failure.error;
    return this.peek(key);
  }

  peek(key: string): Latest<Result> {
    const job = this.#jobs.get(key);
    return { done: job?.done, working: job?.running !== undefined };
  }

  async #run(key: string, job: Job<Result>): Promise<void> {
    await this.work(key).then(
      (result) => job.done = { result, at: this.clock.now() },
      (error) => job.failure = { error },
    );
    delete job.running;
  }
}
