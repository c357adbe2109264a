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
/** The load is weighed this often, since asking for the CPU time costs as much as a query. */
const SPELL: Milliseconds = 250;
/** A tree of this size would hold this thread up for too long, however light the load. */
const HUGE_TREE_BYTES = 32 * 1024 * 1024;
/** With this many pages waiting for every Worker, this thread reads the next one itself. */
const FULL_BACKLOG = 20;

/** Reads pages on this thread while that is cheap, and shares them with up to `most` Workers once it is not. */
export class WorkerPool {
  readonly #workers: PageWorker[] = [];
  #loadMs = 0;
  #spell = newSpell();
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
    const startedAt = performance.now();
    const result = readPage(bytes, context);
    result.outline = detached(result.outline);
    freePage(bytes);
    const now = performance.now();
    this.#spell.readingMs += now - startedAt;
    if (now - this.#spell.startedAt >= SPELL) this.#weighSpell(now);
    return result;
  }

  #weighSpell(now: number): void {
    const { startedAt, usage, readingMs } = this.#spell;
    // Time spent waiting for a core does not count, since a Worker would wait too.
    const tookMs = Math.min(readingMs, process.cpuUsage(usage).user / 1000);
    this.#spell = newSpell();
    this.#loadMs = Math.max(0, this.#loadMs + tookMs - (now - startedAt) * SPARE_SHARE);
    const mayGrow = this.#workers.length < this.most && this.#workers.every((worker) => worker.isReady);
    if (mayGrow && this.#loadMs > LASTING_LOAD) {
      this.#workers.push(new PageWorker());
      this.#loadMs /= 2;
    }
  }
}

function newSpell(): { startedAt: number; usage: NodeJS.CpuUsage; readingMs: Milliseconds } {
  return { startedAt: performance.now(), usage: process.cpuUsage(), readingMs: 0 };
}
