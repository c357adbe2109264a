// Each webhook's state, and the operator's one control over it.
import { NotFoundError, UsageError } from "../../core/errors.ts";
import { count } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";
import type { EventType, Policy, Webhook } from "../../policy/policy.ts";
import { changesAfter, settleChanges } from "../../records/changes.ts";
import type { Store } from "../../store/store.ts";
import { shortDigest } from "./events.ts";

export interface WebhookStatus {
  id: string;
  /** Without its query, which may hold a secret. */
  url: string;
  events: EventType[];
  state: "ok" | "failing";
  /** The last change that it is done with. */
  cursor: number;
  deliveredAt?: string;
  /** While it is failing: the attempts in a row, since when, why the last failed, and when the next is due. */
  failures: number;
  failingSince?: string;
  why?: string;
  retryAt?: string;
}

export function webhookId({ url }: Webhook): string {
  return shortDigest(url).slice(0, 12);
}

export function shownUrl({ url }: Webhook): string {
  return url.replace(/[?#].*/, "");
}

/** Those of the policy, in its order. */
export async function listWebhooks({ db }: Store, { webhooks }: Policy): Promise<WebhookStatus[]> {
  const rows = webhooks.length === 0 ? [] : await db.selectFrom("webhooks").selectAll().execute();
  const time = (at?: number | null): string | undefined => at ? isoTime(at) : undefined;
  return webhooks.map((webhook) => {
    const row = rows.find(({ id }) => id === webhookId(webhook));
    return {
      id: webhookId(webhook),
      url: shownUrl(webhook),
      events: webhook.events,
      state: row?.failures ? "failing" : "ok",
      cursor: row?.change_cursor ?? 0,
      deliveredAt: time(row?.delivered_at),
      failures: row?.failures ?? 0,
      failingSince: time(row?.failing_since),
      why: row?.failure ?? undefined,
      retryAt: time(row?.retry_at),
    };
  });
}

/** The last event that all of the policy's webhooks are done with. */
export async function sharedEventCursor({ db }: Store, { webhooks }: Policy): Promise<number> {
  const rows = await db.selectFrom("webhooks").select(["id", "event_cursor"]).execute();
  const cursors = webhooks.map((webhook) => rows.find(({ id }) => id === webhookId(webhook))?.event_cursor ?? 0);
  return Math.min(Number.MAX_SAFE_INTEGER, ...cursors);
}

/** Those that are failing, each with a sentence that says so. */
export async function failingWebhooks(store: Store, policy: Policy): Promise<(WebhookStatus & { words: string })[]> {
  return (await listWebhooks(store, policy)).filter(({ state }) => state === "failing").map((status) => ({
    ...status,
    words: `The webhook ${status.url} has been failing since ${status.failingSince} ` +
      `(${count(status.failures, "attempt")}): ${status.why}. What follows cursor ${status.cursor} is waiting.`,
  }));
}

/**
 * Has a webhook go on from the change after `after`, with the events since then, and ends any back-off. `webhook` is
 * its URL or id, and can be left out where the policy has only one.
 */
export async function replayWebhook(
  store: Store,
  policy: Policy,
  { webhook: typed, after }: { webhook?: string; after: number },
): Promise<WebhookStatus> {
  const id = webhookId(chosen(policy.webhooks, typed));
  if (!Number.isSafeInteger(after) || after < 0) throw new UsageError("A cursor is a whole number, 0 or more.");
  await settleChanges(store);
  // It refuses a cursor that is too old or too new.
  await changesAfter(store, { after: after || undefined, limit: 1 });
  await store.writeSynced(async ({ db }) => {
    const change = await db.selectFrom("changes").select("at").where("cursor", "<=", after).orderBy("cursor", "desc")
      .limit(1).executeTakeFirst();
    const { first, last } = await db.selectFrom("events")
      .select(({ fn }) => [fn.min("id").filterWhere("at", ">", change?.at ?? 0).as("first"), fn.max("id").as("last")])
      .executeTakeFirstOrThrow();
    const position = { change_cursor: after, event_cursor: first === null ? last ?? 0 : first - 1 };
    // Without its token a sender can store nothing, and stops. Its lease is left to run out.
    const reset = { ...position, lease_token: null, retry_at: null };
    await db.insertInto("webhooks").values({ id, ...reset }).onConflict((row) => row.column("id").doUpdateSet(reset))
      .execute();
  });
  return (await listWebhooks(store, policy)).find((status) => status.id === id)!;
}

function chosen(webhooks: readonly Webhook[], typed: string | undefined): Webhook {
  if (webhooks.length === 0) throw new NotFoundError("The policy has no [[webhooks]].");
  const href = typed && URL.parse(typed)?.href;
  const exact = webhooks.find((webhook) => webhook.url === href || webhookId(webhook) === typed);
  const fitting = exact ? [exact] : webhooks.filter((webhook) => typed === undefined || shownUrl(webhook) === href);
  if (fitting.length === 1) return fitting[0];
  const known = webhooks.map((webhook) => `${webhookId(webhook)} (${shownUrl(webhook)})`).join(", ");
  throw new NotFoundError(`Name one of the policy's webhooks by its id or URL: ${known}.`);
}
