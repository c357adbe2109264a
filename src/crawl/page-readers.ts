import { systemClock } from "../model/clock.ts";
import { type Milliseconds, SECOND } from "../model/time.ts";
import { detached } from "../parse/address.ts";
import { type PageJob, PageReading, type ParsedPage, type Piece, type Reader } from "./page-reading.ts";
import { PageWorker } from "./page-worker.ts";

/** A body that arrives in a burst is parsed in one go. Parsing many by turns would keep all their trees in memory. */
const BURST = { bytes: 2 * 1024 * 1024, time: 250 };
/** A Worker costs memory, so one is started only when reading takes this much of each second. */
const BUSY: Milliseconds = 150;

/** With this many bytes waiting for every Worker, this thread reads the next page itself. */
const FULL_BACKLOG = 16 * 1024 * 1024;

/** Reads pages on this thread while that is cheap, and shares them with up to `most` Workers once it is not. */
export class PageReaders {
  readonly #workers: PageWorker[] = [];
  #window = { startedAt: 0, busy: 0 };
  #turn = Promise.resolve();

  constructor(private readonly most: number) {}

  async read(body: AsyncIterable<Uint8Array>, job: PageJob): Promise<ParsedPage> {
    let reader: Reader | undefined;
    try {
      for await (const piece of inBursts(body)) {
        reader ??= this.#leastBusy()?.reader(job) ?? await this.#readerInTurn(job);
        const page = await reader.take(piece);
        if (page) return page;
      }
      throw new Error("A body ended without its last piece.");
    } catch (error) {
      reader?.drop();
      throw error;
    }
  }

  close(): void {
    for (const worker of this.#workers.splice(0)) worker.close();
  }

  #leastBusy(): PageWorker | undefined {
    const [best] = this.#workers.filter((worker) => worker.isReady).sort((a, b) => a.backlog - b.backlog);
    return best?.backlog < FULL_BACKLOG ? best : undefined;
  }

  #startWorker(): void {
    if (this.#workers.length < this.most && this.#workers.every((worker) => worker.isReady)) {
      this.#workers.push(new PageWorker());
    }
  }

  /** When it is busy, this thread reads one page to a turn of the event loop, so that sockets and timers keep up. */
  async #readerInTurn(job: PageJob): Promise<Reader> {
    if (this.#workers.length > 0) await (this.#turn = this.#turn.then(() => systemClock.sleep(0)));
    return this.#leastBusy()?.reader(job) ?? this.#readerHere(job);
  }

  #readerHere(job: PageJob): Reader {
    const reading = new PageReading(job);
    return {
      take: ({ bytes, last }) =>
        this.#timed(() => {
          reading.write(bytes);
          const page = last ? reading.end() : undefined;
          return page && { ...page, outline: detached(page.outline), extract: () => this.#timed(page.extract) };
        }),
      drop: () => {},
    };
  }

  #timed<Result>(work: () => Result): Result {
    const startedAt = performance.now();
    if (startedAt - this.#window.startedAt > SECOND) this.#window = { startedAt, busy: 0 };
    const result = work();
    if ((this.#window.busy += performance.now() - startedAt) > BUSY) this.#startWorker();
    return result;
  }
}

async function* inBursts(body: AsyncIterable<Uint8Array>): AsyncGenerator<Piece> {
  let burst = { chunks: [] as Uint8Array[], size: 0, startedAt: performance.now() };
  for await (const chunk of body) {
    if (burst.size >= BURST.bytes || (burst.size > 0 && performance.now() - burst.startedAt > BURST.time)) {
      yield { bytes: inOwnBuffer(burst), last: false };
      burst = { chunks: [], size: 0, startedAt: performance.now() };
    }
    burst.chunks.push(chunk);
    burst.size += chunk.length;
  }
  yield { bytes: inOwnBuffer(burst), last: true };
}

/** A chunk may be a view of a socket's or a pool's buffer. One larger than any of those was inflated into its own. */
function inOwnBuffer({ chunks, size }: { chunks: Uint8Array[]; size: number }): Uint8Array {
  if (chunks.length === 1 && size > 128 * 1024 && chunks[0].buffer.byteLength <= size + 1) return chunks[0];
  const bytes = new Uint8Array(size);
  chunks.reduce((offset, chunk) => (bytes.set(chunk, offset), offset + chunk.length), 0);
  return bytes;
}
