// What a webhook is to be sent next. Each message is read just before it is sent, so nothing erased is.
import { sql } from "kysely";
import { isoTime } from "../../core/time.ts";
import type { Message } from "../../net/webhook.ts";
import type { EventType, Webhook } from "../../policy/policy.ts";
import { type Change, changesAfter, cursorRange } from "../../records/changes.ts";
import { CHANGE_IS_SHOWN, isBeingErased } from "../../records/holds/hidden.ts";
import type { Row } from "../../store/schema.ts";
import { statement } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { shortDigest } from "./events.ts";

export const COUNTED_AT_MOST = 10_000;

interface Backlog {
  waiting: number;
  since: number | null;
}

export type Position = Pick<Row<"webhooks">, "change_cursor" | "event_cursor">;

/** One step along the two feeds. It has no message where the webhook is not to be told. */
export interface Step {
  to: Position;
  message?: Message;
}

const selectEvent = statement((db, { after }: { after: number }) =>
  db.selectFrom("events").selectAll().where("id", ">", after).orderBy("id").limit(1)
);

/** Changes and events go in the order of their times. Changes are known to be in the feed up to `caughtUpAt`. */
export async function nextStep(
  store: Store,
  { events }: Webhook,
  from: Position,
  caughtUpAt: number,
): Promise<Step | undefined> {
  const kinds = kindsWanted({ events });
  // A new webhook starts from the oldest change that is kept.
  const after = from.change_cursor || undefined;
  const [event] = await selectEvent(store, { after: from.event_cursor });
  const { latest } = await cursorRange(store);
  const [change] = kinds.length === 0 ? [] : await changesAfter(store, { after, kinds, limit: 1 });
  if (!change && kinds.length > 0 && from.change_cursor < latest) return { to: { ...from, change_cursor: latest } };

  if (event && event.at <= (change ? Date.parse(change.at) : caughtUpAt)) {
    const { id, name, at, type, site, data } = event;
    const isTold = events.includes(type as EventType) && !(site && await isBeingErased(store.db, site));
    const message = isTold ? messageOf(`${name} ${at}`, type, isoTime(at), JSON.parse(data)) : undefined;
    return { to: { ...from, event_cursor: id }, message };
  }
  if (!change) return undefined;
  const { cursor, at } = change;
  const message = messageOf(`${cursor} ${at}`, `record.${change.change}`, at, change);
  return { to: { ...from, change_cursor: cursor }, message };
}

function kindsWanted({ events }: Pick<Webhook, "events">): Change["change"][] {
  return (["added", "updated", "withdrawn"] as const).filter((kind) => events.includes(`record.${kind}`));
}

/** How many messages are waiting, among the next `COUNTED_AT_MOST` of each feed, and the time of the oldest. */
export async function backlogOf({ db }: Store, webhook: Webhook, from: Position): Promise<Backlog> {
  const changes = db.selectFrom("changes").select(["at", sql<string>`'record.' || change`.as("type")])
    .where(CHANGE_IS_SHOWN).limit(COUNTED_AT_MOST);
  const feeds = [
    changes.where("cursor", ">", from.change_cursor).orderBy("cursor"),
    changes.where("cursor", "is", null),
    db.selectFrom("events").select(["at", "type"]).where("id", ">", from.event_cursor).orderBy("id")
      .limit(COUNTED_AT_MOST),
  ];
  const { rows: [backlog] } = await sql<Backlog>`
    select count(*) as waiting, min(at) as since
    from (${sql.join(feeds.map((feed) => sql`select * from ${feed} as feed`), sql` union all `)}) as feeds
    where type in (${sql.join(webhook.events)})`.execute(db);
  return backlog;
}

function messageOf(name: string, type: string, timestamp: string, data: object): Message {
  return { id: `msg_${shortDigest(name)}`, body: JSON.stringify({ type, timestamp, data }) };
}
