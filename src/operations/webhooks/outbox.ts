// What a webhook is to be sent next. Each message is read just before it is sent, so nothing erased is.
import { isoTime } from "../../core/time.ts";
import type { Message } from "../../net/webhook.ts";
import type { EventType, Webhook } from "../../policy/policy.ts";
import { type Change, changesAfter } from "../../records/changes.ts";
import { isBeingErased } from "../../records/erasure/hidden.ts";
import type { Row } from "../../store/schema.ts";
import { statement } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { shortDigest } from "./events.ts";

const RECORD_EVENTS: readonly EventType[] = ["record.added", "record.updated", "record.withdrawn"];
const SKIPPED_AT_ONCE = 500;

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
  const [event] = await selectEvent(store, { after: from.event_cursor });
  const kinds = RECORD_EVENTS.filter((type) => events.includes(type)).length;
  const limit = kinds === RECORD_EVENTS.length ? 1 : SKIPPED_AT_ONCE;
  // A new webhook starts from the oldest change that is kept.
  const changes = kinds === 0 ? [] : await changesAfter(store, { after: from.change_cursor || undefined, limit });
  const isWanted = (change: Change): boolean => events.includes(`record.${change.change}`);
  const change = changes.find(isWanted) ?? changes.at(-1);

  if (event && event.at <= (change ? Date.parse(change.at) : caughtUpAt)) {
    const { id, name, at, type, site, data } = event;
    const isTold = events.includes(type as EventType) && !(site && await isBeingErased(store.db, site));
    const message = isTold ? messageOf(`${name} ${at}`, type, isoTime(at), JSON.parse(data)) : undefined;
    return { to: { ...from, event_cursor: id }, message };
  }
  if (!change) return undefined;
  const { cursor, at } = change;
  // With the time, because a database that was restored gives the same cursors to other changes.
  const message = isWanted(change) ? messageOf(`${cursor} ${at}`, `record.${change.change}`, at, change) : undefined;
  return { to: { ...from, change_cursor: cursor }, message };
}

function messageOf(name: string, type: string, timestamp: string, data: object): Message {
  return { id: `msg_${shortDigest(name)}`, body: JSON.stringify({ type, timestamp, data }) };
}
