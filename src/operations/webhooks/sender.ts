// Invariant: one process at a time sends to a webhook, under a lease, and its cursors pass only what was taken.
import type { Updateable } from "kysely";
import { UsageError } from "../../core/errors.ts";
import { HOUR, type Milliseconds, MINUTE, SECOND } from "../../core/time.ts";
import type { Receiver, Undelivered } from "../../net/webhook.ts";
import type { Webhook } from "../../policy/policy.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row, Schema } from "../../store/schema.ts";
import { statement } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { nextStep, type Position, type Step } from "./outbox.ts";
import { webhookId } from "./status.ts";

const LEASE_MS: Milliseconds = 5 * SECOND;
const RENEW_MS: Milliseconds = SECOND;
const BACK_OFF = { firstMs: SECOND, longestMs: 5 * MINUTE, longestAskedMs: HOUR };
/**
 * The cursors are stored before the next message goes, so a crash repeats only one. On a busy database that would put
 * deliveries behind, so a round stops waiting for its writes once they have cost this much.
 */
const WAIT_FOR_WRITES_MS: Milliseconds = 300;

const HEALTHY = { failures: 0, failing_since: null, failure: null, retry_at: null };

type Changes = Updateable<Schema["webhooks"]>;

/** `held`: another process is sending. `resting`: it is too soon after a failure, or it is disabled. */
export type Round = { kind: "sent" | "idle" | "held" | "resting" } | { kind: "failed"; failures: number } & Undelivered;

const selectWebhook = statement((db, { id }: { id: string }) =>
  db.selectFrom("webhooks").selectAll().where("id", "=", id)
);

/** `chance` takes up to a quarter off, so that senders who failed together do not all come back together. */
export function backOff(failures: number, askedMs: Milliseconds = 0, chance: number = Math.random()): Milliseconds {
  const { firstMs, longestMs, longestAskedMs } = BACK_OFF;
  const ownMs = Math.round(Math.min(longestMs, firstMs * 2 ** (failures - 1)) * (1 - chance / 4));
  return Math.max(ownMs, Math.min(askedMs, longestAskedMs));
}

export class Sender {
  readonly #id: string;

  /** `catchUp` brings the feeds up to date, and gives the time up to which they are. */
  constructor(
    private readonly store: Store,
    private readonly webhook: Webhook,
    private readonly receiver: Receiver,
    private readonly catchUp: () => Promise<number>,
  ) {
    this.#id = webhookId(webhook);
  }

  /** Sends what is waiting. With `atOnce`, it does not wait out a back-off. */
  async round(signal: AbortSignal, { atOnce }: { atOnce: boolean }): Promise<Round> {
    const { store } = this;
    const [row] = await selectWebhook(store, { id: this.#id });
    const now = await store.now();
    if ((row?.lease_until ?? 0) > now) return { kind: "held" };
    if (row?.disabled_at || (row?.retry_at ?? 0) > now && !atOnce) return { kind: "resting" };
    const caughtUpAt = await this.catchUp();
    // What a failing webhook was stuck on may have been erased since, and then it is failing no more.
    if (row && row.failures === 0 && !await this.#next(row, caughtUpAt)) return { kind: "idle" };

    const lease = await store.write((tx) => Lease.take(store, tx, this.#id, row?.failures ?? 0));
    if (!lease) return { kind: "held" };
    let failure: Undelivered | undefined;
    try {
      failure = await this.#sendAll(lease, caughtUpAt, AbortSignal.any([signal, lease.lost]));
    } finally {
      await lease.release(failure, signal.aborted);
    }
    return failure ? { kind: "failed", ...failure, failures: lease.failures + 1 } : { kind: "sent" };
  }

  async #sendAll(lease: Lease, caughtUpAt: number, signal: AbortSignal): Promise<Undelivered | undefined> {
    const { clock } = this.store;
    for (let waitedMs = 0; lease.isValid && !signal.aborted;) {
      const step = await this.#next(lease.position, caughtUpAt);
      if (!step || "why" in step) return step;
      const failure = step.message && await this.receiver.send(step.message, signal);
      if (failure) return signal.aborted ? undefined : failure;
      const [stored, startedAt] = [lease.advance(step), clock.monotonic()];
      if (waitedMs < WAIT_FOR_WRITES_MS || !step.message) await stored;
      waitedMs += clock.monotonic() - startedAt;
    }
  }

  /** A cursor that the feed refuses stops the webhook as a receiver's refusal does, so that no gap goes unseen. */
  #next({ change_cursor, event_cursor }: Position, caughtUpAt: number): Promise<Step | Undelivered | undefined> {
    return nextStep(this.store, this.webhook, { change_cursor, event_cursor }, caughtUpAt).catch((error) => {
      if (!(error instanceof UsageError)) throw error;
      return { why: `${error.message} \`houseguest webhooks replay\` moves its cursor` };
    });
  }
}

class Lease {
  position: Position;
  failures: number;
  readonly #lost = new AbortController();
  readonly #row: Row<"webhooks">;
  #validUntil: number;
  #news: Changes = {};
  #storing?: Promise<void>;

  private constructor(private readonly store: Store, tx: Tx, row: Row<"webhooks">) {
    this.#row = row;
    this.position = { change_cursor: row.change_cursor, event_cursor: row.event_cursor };
    this.failures = row.failures;
    this.#validUntil = validUntil(tx);
    tx.afterCommit(() => void this.#keep());
  }

  /** `failures` is what the caller saw, so that two processes do not both try when a back-off ends. */
  static async take(store: Store, tx: Tx, id: string, failures: number): Promise<Lease | undefined> {
    await tx.db.insertInto("webhooks").values({ id }).onConflict((row) => row.doNothing()).execute();
    const row = await tx.db.updateTable("webhooks")
      .set({ lease_token: crypto.randomUUID(), lease_until: tx.now + LEASE_MS })
      .where("id", "=", id).where("failures", "=", failures)
      .where((where) => where.or([where("lease_until", "is", null), where("lease_until", "<=", tx.now)]))
      .returningAll().executeTakeFirst();
    return row && new Lease(store, tx, row);
  }

  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  get isValid(): boolean {
    return this.store.clock.monotonic() < this.#validUntil;
  }

  advance({ to, message }: Step): Promise<void> {
    this.position = to;
    if (message) [this.failures, this.#news] = [0, { ...HEALTHY, delivered_at: this.store.clock.now() }];
    return this.#renew();
  }

  async release(failure: Undelivered | undefined, wasCutShort: boolean): Promise<void> {
    const isWhole = this.isValid && !wasCutShort;
    this.#lost.abort("released");
    await this.#storing;
    await this.store.write((tx) => {
      const failed = failure && {
        failures: this.failures + 1,
        failing_since: this.failures > 0 ? this.#row.failing_since : tx.now,
        failure: failure.why,
        retry_at: failure.isGone ? null : tx.now + backOff(this.failures + 1, failure.retryAfterMs),
        disabled_at: failure.isGone ? tx.now : null,
      };
      return this.#update(tx, { ...failed ?? (isWhole && HEALTHY), lease_token: null, lease_until: null });
    });
  }

  async #keep(): Promise<void> {
    while (await this.store.clock.sleep(RENEW_MS, this.lost), !this.lost.aborted) {
      if (this.isValid) void this.#renew();
      else this.#lost.abort("ran out");
    }
  }

  /** If the store has failed, the lease just runs out, and its release reports the fault. */
  #renew(): Promise<void> {
    return this.#storing ??= this.store.write(async (tx) => {
      const isHeld = await this.#update(tx, { lease_until: tx.now + LEASE_MS });
      tx.afterCommit(() => this.#validUntil = isHeld ? validUntil(tx) : 0);
    }).catch(() => {}).finally(() => this.#storing = undefined);
  }

  async #update({ db }: Tx, changes: Changes): Promise<boolean> {
    const updated = await db.updateTable("webhooks").set({ ...this.position, ...this.#news, ...changes })
      .where("id", "=", this.#row.id).where("lease_token", "=", this.#row.lease_token).returning("id").execute();
    return updated.length > 0;
  }
}

/** Early, so that a request has been ended before anyone else can have the webhook. */
function validUntil(tx: Tx): number {
  return tx.startedAt + LEASE_MS - RENEW_MS;
}
