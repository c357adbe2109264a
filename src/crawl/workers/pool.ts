import process from "node:process";
import { systemClock } from "../../core/clock.ts";
import { type Milliseconds, SECOND } from "../../core/time.ts";
import { detached } from "../../parse/html/address.ts";
import type { Share } from "../../politeness/memory-budget.ts";
import { type PageContext, type PageResult, readPage } from "../read-page.ts";
import { freePage, largeTreeBytes } from "./page-memory.ts";
import { PageWorker } from "./page-worker.ts";

/** This thread can spare this share of its time for reading. */
const SPARE_SHARE = 0.15;
/** A Worker costs memory and seconds of compiling, so one starts only when reading has taken this much more. */
const LASTING_LOAD: Milliseconds = 10 * SECOND;
/** A tree of this size would hold this thread up for too long, however light the load. */
const HUGE_TREE_BYTES = 32 * 1024 * 1024;
/** With this many pages waiting for every Worker, this thread reads the next one itself. */
const FULL_BACKLOG = 20;

/** Reads pages on this thread while that is cheap, and shares them with up to `most` Workers once it is not. */
export class WorkerPool {
  readonly #workers: PageWorker[] = [];
  #load = { at: 0, ms: 0 };
  #turn = Promise.resolve();

  constructor(private readonly most: number) {}

  /** Takes over the buffer of `bytes`. */
  async read(bytes: Uint8Array, context: PageContext, memory: Share): Promise<PageResult> {
    const largeTree = largeTreeBytes(bytes);
    if (largeTree === 0) return await this.#readAnywhere(bytes, context);
    await memory.take("tree", largeTree);
    try {
      return await (this.#forLargeTree(largeTree)?.read(bytes, context) ?? this.#readHere(bytes, context));
    } finally {
      memory.giveBack("tree");
    }
  }

  close(): void {
    for (const worker of this.#workers.splice(0)) worker.close();
  }

  async #readAnywhere(bytes: Uint8Array, context: PageContext): Promise<PageResult> {
    // When it is busy, this thread reads one page to a turn of the event loop, so that sockets and timers keep up.
    if (this.#workers.length > 0 && !this.#leastBusy()) {
      await (this.#turn = this.#turn.then(() => systemClock.sleep(0)));
    }
    return await (this.#leastBusy()?.read(bytes, context) ?? this.#readHere(bytes, context));
  }

  /** A heap that has held a large tree stays large, so only one Worker's ever does. */
  #forLargeTree(bytes: number): PageWorker | undefined {
    if (bytes >= HUGE_TREE_BYTES && this.#workers.length === 0 && this.most > 0) this.#workers.push(new PageWorker());
    return this.#workers.find((worker) => !worker.hasCrashed);
  }

  #leastBusy(): PageWorker | undefined {
    const [best] = this.#workers.filter((worker) => worker.isReady).sort((a, b) => a.backlog - b.backlog);
    return best?.backlog < FULL_BACKLOG ? best : undefined;
  }

  #readHere(bytes: Uint8Array, context: PageContext): PageResult {
    const [startedAt, usage] = [performance.now(), process.cpuUsage()];
    const result = readPage(bytes, context);
    result.outline = detached(result.outline);
    freePage(bytes);
    const [at, before] = [performance.now(), this.#load];
    // Time spent waiting for a core does not count, since a Worker would wait too.
    const tookMs = Math.min(at - startedAt, process.cpuUsage(usage).user / 1000);
    this.#load = { at, ms: Math.max(0, before.ms - (at - before.at) * SPARE_SHARE) + tookMs };
    const mayGrow = this.#workers.length < this.most && this.#workers.every((worker) => worker.isReady);
    if (mayGrow && this.#load.ms > LASTING_LOAD) {
      this.#workers.push(new PageWorker());
      this.#load.ms /= 2;
    }
    return result;
  }
}
