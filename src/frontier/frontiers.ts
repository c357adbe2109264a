// Invariant: each site is with at most one chain, and a chain gets its next frontier only when its last has settled.
import { type Milliseconds, MINUTE, SECOND } from "../core/time.ts";
import type { Policy } from "../policy/policy.ts";
import { markClock } from "../store/clock-guard.ts";
import type { Tx } from "../store/engine.ts";
import { mapSideBySide } from "../store/side-by-side.ts";
import { statement } from "../store/statement.ts";
import type { Store } from "../store/store.ts";
import type { HostFrontier } from "./host-frontier.ts";
import { type Among, isFor, LEAD_MS, LeaseKeeper } from "./lease.ts";
import { planSite, releaseSite } from "./plan.ts";
import { visitFor } from "./queue/next-visit.ts";

/** Without a deadline, a run waits this long for more work. */
const IDLE_TIMEOUT_MS: Milliseconds = MINUTE;
/** How often a waiting run looks for what other processes have made due. */
const POLL_MS: Milliseconds = SECOND;
/** The same for a run that keeps running, since an app may be waiting for it. */
const EAGER_POLL_MS: Milliseconds = 400;
/** An idle run still marks the clock this often, which shows that it is alive. */
const SIGN_OF_LIFE_MS: Milliseconds = 15 * SECOND;

/** Aborting without a reason would build an exception each time. */
const WOKEN = "woken";

const selectNextDue = statement((db, { site }: Among) =>
  db.selectFrom("sites").select((row) => row.fn.min("due_at").as("at"))
    .$if(site !== undefined, (query) => query.where(isFor(site!)))
);

export interface Dispatch extends Among {
  /** Given by a run that keeps running. It is told when the run has caught up, and when it has work again. */
  onIdle?(isIdle: boolean): void;
}

/** The frontiers that are due, shared out among any number of iterators. The database says when there are no more. */
export class Frontiers {
  readonly #leases: LeaseKeeper;
  readonly #idle: PromiseWithResolvers<HostFrontier | undefined>[] = [];
  #wake = new AbortController();
  #ended = false;
  #clockMarkedAt = 0;

  /** `isFilling` says that URLs are still on their way into the queues. */
  constructor(
    private readonly store: Store,
    private readonly policy: Policy,
    private readonly isFilling: () => boolean,
  ) {
    this.#leases = new LeaseKeeper(store, policy.network.lease);
  }

  /** Gives one chain its iterator. Most runs need few of their chains, so it is built only for its first frontier. */
  async feed(runChain: (frontiers: AsyncIterable<HostFrontier>) => Promise<void>): Promise<void> {
    const first = await this.#next();
    if (first) await runChain(this.#from(first));
  }

  async *#from(frontier: HostFrontier | undefined): AsyncGenerator<HostFrontier> {
    for (; frontier; frontier = await this.#next()) {
      yield frontier;
      await frontier.settled.promise;
    }
  }

  #next(): Promise<HostFrontier | undefined> | undefined {
    if (this.#ended) return undefined;
    const turn = Promise.withResolvers<HostFrontier | undefined>();
    this.#idle.push(turn);
    this.#wake.abort(WOKEN);
    return turn.promise;
  }

  /** Hands out frontiers until `stop`, or until nothing more is due before the monotonic `deadline`. */
  async dispatch(stop: AbortSignal, deadline?: number, { site, onIdle }: Dispatch = {}): Promise<void> {
    const { clock } = this.store;
    const among = site === undefined ? {} : { site };
    stop.addEventListener("abort", () => this.#wake.abort(WOKEN), { once: true });
    try {
      while (!stop.aborted) {
        this.#wake = new AbortController();
        const wasBusy = this.#leases.count > 0 || this.isFilling();
        const { frontiers, nextDueAt } = await this.store.write((tx) => this.#lease(tx, this.#idle.length, among), {
          lane: "leases",
        });
        for (const frontier of frontiers) this.#handOut(frontier);
        if (frontiers.length > 0) onIdle?.(false);
        const now = clock.monotonic();
        const horizon = deadline === undefined || onIdle ? now + IDLE_TIMEOUT_MS : deadline;
        if (!wasBusy && frontiers.length === 0 && nextDueAt > horizon) {
          if (!onIdle) return;
          onIdle(true);
          await this.#untilDue(stop, among);
          continue;
        }
        const poll = onIdle ? EAGER_POLL_MS : this.#leases.count > 0 || wasBusy ? POLL_MS : 5 * POLL_MS;
        const rest = this.#idle.length === 0 ? POLL_MS : Math.min(nextDueAt - LEAD_MS - now, poll);
        // Sites that fall due within a moment of each other share a transaction.
        if (!this.#wake.signal.aborted) {
          await clock.sleep(rest > 0 ? Math.max(rest, LEAD_MS / 5) : 0, this.#wake.signal);
        }
      }
    } finally {
      this.#ended = true;
      for (const turn of this.#idle.splice(0)) turn.resolve(undefined);
    }
  }

  /** Stops renewing what a chain that failed may have left unsettled. */
  [Symbol.dispose](): void {
    this.#leases.forgetAll();
  }

  /** One read of an index to a turn, and no write. */
  async #untilDue(stop: AbortSignal, among: Among): Promise<void> {
    const { store } = this;
    for (let waitedMs = 0; waitedMs < SIGN_OF_LIFE_MS && !stop.aborted; waitedMs += EAGER_POLL_MS) {
      await store.clock.sleep(EAGER_POLL_MS, stop);
      const [{ at }] = await selectNextDue(store, among);
      if (at !== null && at <= await store.now() + EAGER_POLL_MS) return;
    }
  }

  #handOut(frontier: HostFrontier): void {
    this.#leases.keep(frontier.lease);
    void frontier.settled.promise.then(() => this.#leases.forget(frontier.lease));
    this.#idle.pop()!.resolve(frontier);
  }

  async #lease(tx: Tx, most: number, among: Among): Promise<{ frontiers: HostFrontier[]; nextDueAt: number }> {
    if (Math.abs(tx.now - this.#clockMarkedAt) >= SECOND) {
      await markClock(tx);
      tx.afterCommit(() => this.#clockMarkedAt = tx.now);
    }
    const toMonotonic = (at: number): number => tx.startedAt + at - tx.now;
    const taken = most > 0 ? await this.#leases.take(tx, most, among) : [];
    const planned = await mapSideBySide(tx, taken, async ({ site, lease }): Promise<HostFrontier | undefined> => {
      const plan = await planSite(tx, this.policy, site);
      const visit = plan.step && plan.step.at <= tx.now + LEAD_MS
        ? await visitFor(tx, this.policy, plan.step)
        : undefined;
      if (!visit) return void await releaseSite(tx, site, plan);
      const readyAt = toMonotonic(plan.step!.at + 1);
      return { visit, lease, crawlDelay: plan.crawlDelay, readyAt, settled: Promise.withResolvers() };
    });
    const frontiers = planned.filter((frontier) => frontier !== undefined);
    // If there was a site for every idle chain, more may be due already.
    if (most > 0 && taken.length === most) return { frontiers, nextDueAt: toMonotonic(tx.now) };
    const [{ at }] = await selectNextDue(tx, among);
    return { frontiers, nextDueAt: at === null ? Infinity : toMonotonic(at) };
  }
}
