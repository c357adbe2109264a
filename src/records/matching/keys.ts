// A record's match keys are columns of its own row, so they cost the crawl no statement, and are erased with it.
import type { Fields } from "../../core/records.ts";
import type { Matchable } from "../../record-types/matching.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import type { Job } from "../../store/jobs.ts";
import type { Row } from "../../store/schema.ts";
import { lockSites } from "../../store/sites.ts";
import { statement } from "../../store/statement.ts";

/** A key is looked for in all the columns of its place. */
export const PLACES = [["match_1"], ["match_2"], ["match_3", "match_4", "match_5", "match_6"], ["match_weak"]] as const;
export const KEY_COLUMNS = PLACES.flat();

export type KeyColumn = typeof KEY_COLUMNS[number];
export type KeyColumns = Pick<Row<"records">, KeyColumn | "regroup">;
type Named = Pick<Row<"records">, "type" | "site" | "key" | "url" | "feed_branch">;

const RECORDS_AT_ONCE = 250;
const MAX_KEY = 400;

export function matchable({ site, key, url, feed_branch }: Named, data: Fields): Matchable<Fields> {
  return { site, key, url, data, isFed: feed_branch !== null };
}

/** The first is never null, which marks a record that has yet to get its keys. */
export function keyColumns(record: Named, data: Fields): KeyColumns {
  const matcher = RECORD_TYPES.get(record.type)?.matcher;
  const keys = matcher?.keys(matchable(record, data)) ?? [];
  const columns = Object.fromEntries(
    KEY_COLUMNS.map((column, at) => [column, keys[at] && keys[at].length <= MAX_KEY ? keys[at] : null]),
  ) as Record<KeyColumn, string | null>;
  return { ...columns, match_1: columns.match_1 ?? "", regroup: matcher ? 1 : null };
}

const COLUMNS = ["id", "type", "site", "key", "url", "feed_branch", "data"] as const;

/** A record that has been saved again since it was read has the right keys already. */
const setKeys = statement((db, { id, data, ...keys }: KeyColumns & { id: number; data: string }) =>
  db.updateTable("records").set(keys).where("id", "=", id).where("data", "=", data)
);

const selectLacking = statement((db, { most }: { most: number }) =>
  db.selectFrom("records").select(COLUMNS).where("match_1", "is", null).limit(most)
);

/** Gives keys to the records that have none. A task whose state is an id works them out afresh for all after it. */
export const MATCH_KEYS: Job<number | null> = {
  name: "match-keys",
  isNeeded: async (store) => (await selectLacking(store, { most: 1 })).length > 0,
  async step(tx, { state: after }) {
    const rows = after === null ? await selectLacking(tx, { most: RECORDS_AT_ONCE }) : await tx.db.selectFrom("records")
      .select(COLUMNS).where("id", ">", after).orderBy("id").limit(RECORDS_AT_ONCE).execute();
    await lockSites(tx, rows.map((row) => row.site));
    await Promise.all(
      rows.map(({ id, data, ...row }) => setKeys(tx, { id, data, ...keyColumns(row, JSON.parse(data)) })),
    );
    return rows.length === RECORDS_AT_ONCE && { state: after === null ? null : rows.at(-1)!.id };
  },
};
