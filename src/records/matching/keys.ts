// A record's match keys are columns of its own row, so they cost the crawl no statement, and are erased with it.
import { sql } from "kysely";
import type { Fields } from "../../core/records.ts";
import type { Known, Matchable } from "../../record-types/matching.ts";
import { makerKey, makerOf } from "../../record-types/product/matching/makers.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import type { Tx } from "../../store/engine.ts";
import type { Job } from "../../store/jobs.ts";
import { readMeta } from "../../store/meta.ts";
import type { Row } from "../../store/schema.ts";
import { lockSites } from "../../store/sites.ts";
import { statement } from "../../store/statement.ts";

/** A key is looked for in all the columns of its place. */
export const PLACES = [["match_1"], ["match_2"], ["match_3", "match_4", "match_5", "match_6"], ["match_weak"]] as const;
export const KEY_COLUMNS = PLACES.flat();

export type KeyColumn = typeof KEY_COLUMNS[number];
/** For a record that has left, come back or lost a fellow member, since it may be what joins two others. */
export const TO_REGROUP = { regroup: sql<number>`coalesce(regroup, 2)` };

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

// What matching knows beyond the records that it compares: makers' other names, and whose SKUs are part numbers.

/** The name of that belief in a site's profile. */
export const PART_NUMBER_SKUS = "part-number-skus";

const selectLearnt = statement((db, _: object) =>
  db.selectFrom("maker_names").select(["name", "other"]).where("first_gtin", "is", null)
);
const selectNumbered = statement((db, _: object) =>
  db.selectFrom("beliefs").innerJoin("origins", "origins.id", "origin_id").select("site")
    .where("kind", "=", sql.lit(PART_NUMBER_SKUS)).where("beliefs.state", "in", ["held", "doubted"])
);

export async function readKnown(store: Pick<Tx, "db" | "engine">): Promise<Known> {
  const brands: Record<string, string[]> = JSON.parse(await readMeta(store.db, "brands") ?? "{}");
  const families = [
    ...Object.entries(brands).map((names) => names.flat().map((name) => makerOf(name)).filter(Boolean)),
    ...(await selectLearnt(store, {})).map(({ name, other }) => [name, other]),
  ];
  const makerNames = new Map<string, string[]>();
  for (const names of families) {
    for (const key of names.map(makerKey)) makerNames.set(key, [...makerNames.get(key) ?? [], ...names]);
  }
  return { makerNames, numberedSites: new Set((await selectNumbered(store, {})).map(({ site }) => site)) };
}

/** Two names are one maker's once both have been given to two GTINs. Says whether this has just shown it. */
export async function noteMakerNames({ db }: Tx, makers: [string, string], gtin: string): Promise<boolean> {
  const [name, other] = makers.toSorted();
  const noted = await db.insertInto("maker_names").values({ name, other, first_gtin: gtin }).onConflict((row) =>
    row.columns(["name", "other"]).doUpdateSet({ first_gtin: null }).where("maker_names.first_gtin", "!=", gtin)
  ).returning("first_gtin").executeTakeFirst();
  return noted?.first_gtin === null;
}
