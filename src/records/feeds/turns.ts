// A site's feeds are applied one at a time, in the order in which they began to arrive, so the newer has the last word.
// Each holds a row as its place in the queue, which lapses if its process dies or its upload stalls.
import { randomUUID } from "node:crypto";
import { SECOND } from "../../core/time.ts";
import type { Tx } from "../../store/engine.ts";
import type { Store } from "../../store/store.ts";
import { FeedOvertaken } from "../../parse/feeds/feed.ts";

const LEASE = 10 * SECOND;

export class Turn {
  #isStalled = false;
  #isUploading = false;
  readonly #token = randomUUID();
  readonly #ended = new AbortController();
  #renewing?: Promise<void>;

  constructor(private readonly store: Store, private readonly site: string) {}

  async join({ db, engine, now }: Tx): Promise<void> {
    // So that places are committed in the order of their numbers.
    await engine.lock(db, "feed turns");
    await db.insertInto("feed_turns").values({ site: this.site, token: this.#token, expires_at: now + LEASE })
      .execute();
    this.#renewing ??= this.#renew();
  }

  /** While these arrive, the place is renewed only if more have come. */
  async *receive(bytes: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    this.#isUploading = true;
    for await (const chunk of bytes) {
      this.#isStalled = false;
      yield chunk;
    }
    this.#isUploading = this.#isStalled = false;
  }

  async wait(): Promise<void> {
    const { db, clock } = this.store;
    for (const startedAt = clock.monotonic();;) {
      const queue = await db.selectFrom("feed_turns").selectAll().where("site", "=", this.site).orderBy("id").execute();
      const ahead = queue.findIndex(({ token }) => token === this.#token);
      if (ahead <= 0) return;
      if (queue[0].expires_at < await this.store.now()) {
        await this.store.write(({ db, now }) =>
          db.deleteFrom("feed_turns").where("token", "=", queue[0].token).where("expires_at", "<", now).execute()
        );
      }
      // Single messages follow each other closely, and a long import is asked about less often.
      await clock.sleep(Math.min(SECOND / 4, 2 * ahead + (clock.monotonic() - startedAt) / 50));
    }
  }

  /** Each of the feed's transactions begins with this, so one that has lost its place writes no more. */
  async keep({ db, now }: Tx): Promise<void> {
    const kept = await db.updateTable("feed_turns").set({ expires_at: now + LEASE }).where("token", "=", this.#token)
      .returning("id").executeTakeFirst();
    if (!kept) throw new FeedOvertaken("This feed stalled, and a newer one from the site was applied in its place.");
  }

  async #renew(): Promise<void> {
    const { signal } = this.#ended;
    while (await this.store.clock.sleep(LEASE / 5, signal), !signal.aborted) {
      // The import's own next write meets the same error, and reports it.
      if (!this.#isStalled) await this.store.write((tx) => this.keep(tx)).catch(() => {});
      this.#isStalled = this.#isUploading;
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#ended.abort();
    if (!this.#renewing) return;
    await this.#renewing;
    // If this fails, the place lapses.
    await this.store.write(({ db }) => db.deleteFrom("feed_turns").where("token", "=", this.#token).execute())
      .catch(() => {});
  }
}
