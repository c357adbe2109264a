// Each webhook's state, and the operator's one control over it.
import * as z from "zod";
import { NotFoundError, UsageError } from "../../core/errors.ts";
import { count } from "../../core/text.ts";
import { isoTime, MINUTE } from "../../core/time.ts";
import { EVENT_TYPES } from "../../policy/names.ts";
import type { Policy, Webhook } from "../../policy/policy.ts";
import { cursorRange, settleChanges } from "../../records/changes.ts";
import type { Store } from "../../store/store.ts";
import { TIME } from "../fields.ts";
import { shortDigest } from "./events.ts";
import { backlogOf, COUNTED_AT_MOST } from "./outbox.ts";

/** A receiver that takes every message is still behind if so many are waiting, or one has waited for so long. */
const BEHIND = { waiting: 1000, ms: 5 * MINUTE };

export const WEBHOOK_STATUS = z.object({
  id: z.string(),
  url: z.string().describe("Without its query, which may hold a secret."),
  events: z.array(z.enum(EVENT_TYPES)),
  state: z.enum(["ok", "behind", "failing", "disabled"]),
  cursor: z.int().describe("The last change that it is done with."),
  waiting: z.int().describe(`The messages that are still to be sent. From ${COUNTED_AT_MOST} on, there may be more.`),
  waitingSince: TIME.optional().describe("The time of the oldest."),
  deliveredAt: TIME.optional(),
  failures: z.int().describe("Attempts in a row that failed."),
  failingSince: TIME.optional(),
  why: z.string().optional(),
  retryAt: TIME.optional(),
}).meta({ id: "Webhook" });

export type WebhookStatus = z.output<typeof WEBHOOK_STATUS>;

export function webhookId({ url }: Webhook): string {
  return shortDigest(url).slice(0, 12);
}

export function shownUrl({ url }: Webhook): string {
  return url.replace(/[?#].*/, "");
}

/** Those of the policy, in its order. */
export async function listWebhooks(store: Store, { webhooks }: Policy): Promise<WebhookStatus[]> {
  const time = (at?: number | null): string | undefined => at ? isoTime(at) : undefined;
  return await Array.fromAsync(webhooks, async (webhook): Promise<WebhookStatus> => {
    const id = webhookId(webhook);
    const row = await store.db.selectFrom("webhooks").selectAll().where("id", "=", id).executeTakeFirst();
    const { waiting, since } = await backlogOf(store, webhook, row ?? { change_cursor: 0, event_cursor: 0 });
    const isBehind = waiting >= BEHIND.waiting || since !== null && since < await store.now() - BEHIND.ms;
    return {
      id,
      url: shownUrl(webhook),
      events: webhook.events,
      state: row?.disabled_at ? "disabled" : row?.failures ? "failing" : isBehind ? "behind" : "ok",
      cursor: row?.change_cursor ?? 0,
      waiting,
      waitingSince: time(since),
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

/** Those that are not ok, each with a sentence that says so. */
export async function failingWebhooks(store: Store, policy: Policy): Promise<(WebhookStatus & { words: string })[]> {
  return (await listWebhooks(store, policy)).filter(({ state }) => state !== "ok")
    .map((status) => ({ ...status, words: troubleWith(status) }));
}

function troubleWith({ id, url, state, cursor, waiting, waitingSince, ...failure }: WebhookStatus): string {
  const { failingSince, failures, why } = failure;
  const trouble = state === "disabled"
    ? `is disabled: ${why}. \`houseguest webhooks replay ${id} --after ${cursor}\` starts it again`
    : state === "failing"
    ? `has been failing since ${failingSince} (${count(failures, "attempt")}): ${why}`
    : "is behind: its receiver is slow, or neither `serve` nor a crawl is running";
  const total = `${count(waiting, "message")}${waiting >= COUNTED_AT_MOST ? " or more" : ""}`;
  return `The webhook ${url} ${trouble}.${waitingSince ? ` Waiting: ${total}, the oldest from ${waitingSince}.` : ""}`;
}

/**
 * Has a webhook go on from the change after `after`, with the events since then, and ends any back-off or
 * disabling. `webhook` is its URL or id, and can be left out where the policy has only one.
 */
export async function replayWebhook(
  store: Store,
  policy: Policy,
  { webhook: typed, after }: { webhook?: string; after: number },
): Promise<WebhookStatus> {
  const id = webhookId(chosen(policy.webhooks, typed));
  if (!Number.isSafeInteger(after) || after < 0) throw new UsageError("A cursor is a whole number, 0 or more.");
  await settleChanges(store);
  await cursorRange(store, after || undefined);
  await store.writeSynced(async ({ db }) => {
    const change = await db.selectFrom("changes").select("at").where("cursor", "<=", after).orderBy("cursor", "desc")
      .limit(1).executeTakeFirst();
    const { first, last } = await db.selectFrom("events")
      .select(({ fn }) => [fn.min("id").filterWhere("at", ">", change?.at ?? 0).as("first"), fn.max("id").as("last")])
      .executeTakeFirstOrThrow();
    const position = { change_cursor: after, event_cursor: first === null ? last ?? 0 : first - 1 };
    // Without its token a sender can store nothing, and stops. Its lease is left to run out.
    const reset = { ...position, lease_token: null, retry_at: null, disabled_at: null };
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
