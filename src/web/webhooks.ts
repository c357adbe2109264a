// Runs the policy's webhooks beside `serve` or a crawl. They only read what those store, and never hold them up.
import process from "node:process";
import { audit } from "../audit/audit.ts";
import { messageOf, UsageError } from "../core/errors.ts";
import { HOUR, type Milliseconds, MINUTE, SECOND } from "../core/time.ts";
import { Receiver } from "../net/webhook.ts";
import {
  announceBreaches,
  isWanted,
  lastAuditedAt,
  noteAudit,
  pruneEvents,
  RegisterWatch,
} from "../operations/webhooks/events.ts";
import { Sender } from "../operations/webhooks/sender.ts";
import { lookAtHealth, lookAtSites } from "../operations/webhooks/site-events.ts";
import { sharedEventCursor, shownUrl } from "../operations/webhooks/status.ts";
import type { Policy, Webhook } from "../policy/policy.ts";
import { keysOf, webhookSecret } from "../policy/webhooks.ts";
import { settleChanges } from "../records/changes.ts";
import { isSurveyed } from "../site/health/survey.ts";
import type { Store } from "../store/store.ts";

const POLL_MS: Milliseconds = 500;
const AFTER_A_FAULT_MS: Milliseconds = 5 * SECOND;
const AUDIT_EVERY_MS: Milliseconds = 6 * HOUR;
/** Work in the background rests this many times as long as it has run. */
const REST_FACTOR = { sites: 50, audit: 9 };
export const SHUTDOWN_GRACE_MS: Milliseconds = 2 * SECOND;

export interface DeliveryOptions {
  /** Told when a webhook begins to fail, and of faults of our own. Delivery goes on trying. */
  onWarning?(message: string): void;
  /** Whether to audit now and then, for `audit.breach`. */
  audits?: boolean;
}

/** Throws `UsageError` if there is no secret, or a bad one. */
export function signingKeysOf(webhook: Webhook): Uint8Array[] {
  const typed = webhook.secret ?? process.env.HOUSEGUEST_WEBHOOK_SECRET;
  if (!typed) {
    throw new UsageError(
      `The webhook ${shownUrl(webhook)} has no secret. Set HOUSEGUEST_WEBHOOK_SECRET, or its \`secret\` in the ` +
        "policy. `houseguest webhooks secret` makes one.",
    );
  }
  const { data, error } = webhookSecret.safeParse(typed);
  if (error) throw new UsageError(`HOUSEGUEST_WEBHOOK_SECRET ${error.issues[0].message}.`);
  return keysOf(data);
}

/** Delivers the policy's webhooks until `signal` aborts. Any number of processes can do so at once. */
export async function deliverWebhooks(
  store: Store,
  policy: Policy,
  { signal, onWarning }: Pick<DeliveryOptions, "onWarning"> & { signal: AbortSignal },
): Promise<void> {
  const delivery = new Delivery(store, policy, { onWarning, audits: true });
  while (!signal.aborted) await store.clock.sleep(HOUR, signal);
  await delivery.finish(SHUTDOWN_GRACE_MS);
}

/** It starts when it is made. */
export class Delivery {
  readonly #windingUp = new AbortController();
  readonly #lastCall = new AbortController();
  readonly #cutOff = new AbortController();
  readonly #watching: Promise<void>[] = [];
  readonly #sending: Promise<void>[];
  readonly #watchesSites: boolean;
  readonly #watchesHealth: boolean;

  constructor(private readonly store: Store, policy: Policy, private readonly options: DeliveryOptions) {
    const keys = policy.webhooks.map(signingKeysOf);
    const registers = new RegisterWatch(store);
    // In this order, so that an event is never missing from among the changes that it caused.
    const catchUp = async (): Promise<number> => {
      const now = await store.now();
      await settleChanges(store);
      await registers.look();
      return now;
    };
    this.#sending = policy.webhooks.map((webhook, index) => this.#keepSending(webhook, keys[index], catchUp));
    this.#watching.push(this.#repeat(async () => pruneEvents(store, await sharedEventCursor(store, policy)), HOUR));
    this.#watchesSites = isWanted(policy, "suggestions.ready") || isWanted(policy, "site.warning");
    if (this.#watchesSites) this.#watching.push(this.#repeat(() => lookAtSites(store), SECOND));
    this.#watchesHealth = isWanted(policy, "site.health") && isSurveyed(policy.collect);
    if (this.#watchesHealth) this.#watching.push(this.#repeat(() => lookAtHealth(store), 5 * SECOND));
    if (options.audits && isWanted(policy, "audit.breach")) {
      this.#watching.push(this.#repeat(() => this.#auditIfDue(policy), MINUTE));
    }
  }

  /** Sends what is still waiting, for up to `graceMs`. The rest is left for the next process. */
  async finish(graceMs: Milliseconds, { runHasEnded = false } = {}): Promise<void> {
    const timeUp = this.store.clock.sleep(graceMs, this.#cutOff.signal).then(() => this.#cutOff.abort("time up"));
    this.#windingUp.abort("winding up");
    await Promise.all(this.#watching);
    if (this.#watchesSites) await lookAtSites(this.store, { runHasEnded }).catch((error) => this.#report(error));
    if (this.#watchesHealth) await lookAtHealth(this.store).catch((error) => this.#report(error));
    this.#lastCall.abort("last call");
    await Promise.all(this.#sending);
    this.#cutOff.abort("done");
    await timeUp;
  }

  async #keepSending(webhook: Webhook, keys: Uint8Array[], catchUp: () => Promise<number>): Promise<void> {
    const { clock } = this.store;
    const [lastCall, cutOff] = [this.#lastCall.signal, this.#cutOff.signal];
    using receiver = new Receiver(webhook.url, keys);
    const sender = new Sender(this.store, webhook, receiver, catchUp);
    // A process tries at its start, since an operator restarts once they have mended something.
    for (let isFirst = true; !cutOff.aborted; isFirst = false) {
      const isLast = lastCall.aborted;
      const round = await sender.round(cutOff, { atOnce: isFirst }).catch((error) => this.#report(error));
      if (round?.kind === "failed" && (round.failures === 1 || isFirst || round.isGone)) {
        const fate = round.isGone ? "is disabled" : "failed, and will be tried again";
        this.options.onWarning?.(`The webhook ${shownUrl(webhook)} ${fate}: ${round.why}.`);
      }
      if (round?.kind === "sent") continue;
      if (isLast && round?.kind !== "held") return;
      await clock.sleep(round ? POLL_MS : AFTER_A_FAULT_MS, isLast ? cutOff : lastCall);
    }
  }

  async #repeat(work: () => Promise<void>, everyMs: Milliseconds): Promise<void> {
    const { clock } = this.store;
    const { signal } = this.#windingUp;
    while (!signal.aborted) {
      const startedAt = clock.monotonic();
      await work().catch((error) => signal.aborted || this.#report(error));
      const restMs = Math.min(10 * everyMs, REST_FACTOR.sites * (clock.monotonic() - startedAt));
      await clock.sleep(Math.max(everyMs, restMs), signal);
    }
  }

  async #auditIfDue(policy: Policy): Promise<void> {
    const { store } = this;
    const { clock } = store;
    const { signal } = this.#windingUp;
    if (await lastAuditedAt(store) + AUDIT_EVERY_MS > await store.now()) return;
    let turnStartedAt = clock.monotonic();
    const unhurried = store.pausing(async () => {
      signal.throwIfAborted();
      const ranMs = clock.monotonic() - turnStartedAt;
      if (ranMs < 10) return;
      await clock.sleep(Math.min(SECOND, REST_FACTOR.audit * ranMs), signal);
      turnStartedAt = clock.monotonic();
    });
    await announceBreaches(store, policy, await audit(unhurried, policy));
    await noteAudit(store);
  }

  #report(error: unknown): undefined {
    this.options.onWarning?.(`Webhooks are held up: ${messageOf(this.store.engine.faultOf(error) ?? error)}`);
  }
}
