// A record's match keys are columns of its own row, so they cost the crawl no statement, and are erased with it.
import type { Fields } from "../../core/records.ts";
import type { Matchable } from "../../record-types/matching.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import type { Row } from "../../store/schema.ts";
import { lockSites } from "../../store/sites.ts";
import { statement } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";

export const KEY_COLUMNS = ["match_1", "match_2", "match_3"] as const;

export type KeyColumns = Pick<Row<"records">, typeof KEY_COLUMNS[number]>;
type Named = Pick<Row<"records">, "type" | "site" | "key" | "url" | "feed_branch">;

const RECORDS_AT_ONCE = 250;
const MAX_KEY = 400;

export function matchable({ site, key, url, feed_branch }: Named, data: Fields): Matchable<Fields> {
  return { site, key, url, data, isFed: feed_branch !== null };
}

/** The first is never null, which marks a record that has yet to get its keys. */
export function keyColumns(record: Named, data: Fields): KeyColumns {
  const keys = RECORD_TYPES.get(record.type)?.matcher?.keys(matchable(record, data)) ?? [];
  const [first, second, third] = keys.map((key) => key && key.length <= MAX_KEY ? key : undefined);
  return { match_1: first ?? "", match_2: second ?? null, match_3: third ?? null };
}

const setKeys = statement((db, { id, ...keys }: KeyColumns & { id: number }) =>
  db.updateTable("records").set(keys).where("id", "=", id).where("match_1", "is", null)
);

/** Gives keys to the records that were stored before there were any, a few to a transaction. */
export async function fillKeys(store: Store, mustEnd?: () => boolean): Promise<void> {
  const lacking = store.db.selectFrom("records").select(["id", "type", "site", "key", "url", "feed_branch", "data"])
    .where("match_1", "is", null).limit(RECORDS_AT_ONCE);
  for (let rows; !mustEnd?.() && (rows = await lacking.execute()).length > 0;) {
    const keyed = rows.map((row) => ({ id: row.id, ...keyColumns(row, JSON.parse(row.data)) }));
    const sites = rows.map((row) => row.site);
    await store.write(async (tx) => {
      await lockSites(tx, sites);
      await Promise.all(keyed.map((keys) => setKeys(tx, keys)));
    });
  }
}
