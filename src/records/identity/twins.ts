// Twins are records, or findings, that have different keys and are one item.
import type { Finding } from "../../core/records.ts";
import { storefrontOf } from "../../parse/values/markets.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import type { Tx } from "../../store/engine.ts";
import type { Job } from "../../store/jobs.ts";
import type { Row } from "../../store/schema.ts";
import { lockedRecords, wakeSites } from "../../store/sites.ts";
import { statement } from "../../store/statement.ts";
import { pagesOf, readSoon } from "../source-pages.ts";
import { withdrawRecords } from "../withdrawals.ts";
import { agreementOf, isCoded, isViewOf, type Item, type SignColumns, signColumns } from "./signs.ts";

export const COLUMNS = [
  "records.id",
  "type",
  "key",
  "records.url",
  "records.state",
  "data",
  "signs",
  "feed_branch",
] as const;

export type Stored = Item & Pick<Row<"records">, "id" | "state" | "feed_branch">;

/**
 * Tells the site's profile whether an id has turned up on no other item, and asks whether its ids are steady.
 * `decides` says that the page's record rests on the answer.
 */
export type IdBelief = (seen: { type: string; id: string; agrees: boolean; decides: boolean }) => Promise<boolean>;

/** More that share one id or name are found at later visits, as the first are merged. */
const MOST_ALIKE = 20;

const findAlike = statement((db, { by_id, by_name }: Omit<SignColumns, "signs">) => {
  const records = db.selectFrom("records").select(COLUMNS).where("feed_branch", "is", null).limit(MOST_ALIKE);
  return db.selectFrom(records.where("by_id", "=", by_id).as("ids")).selectAll()
    .union(db.selectFrom(records.where("by_name", "=", by_name).as("names")).selectAll());
});

export function storedOf(row: Pick<Row<"records">, keyof Stored>): Stored {
  return { ...row, data: JSON.parse(row.data), signs: row.signs ? JSON.parse(row.signs) : undefined };
}

/** The records besides those `known` that the signs show to be the finding's item. */
export async function findTwins(
  tx: Tx,
  finding: Finding,
  { by_id, by_name }: SignColumns,
  known: readonly Stored[],
  believesIds?: IdBelief,
): Promise<Stored[]> {
  const others = (await findAlike(tx, { by_id, by_name })).map(storedOf)
    .filter((record) => !known.some(({ id }) => id === record.id))
    .map((record) => ({ record, ...agreementOf(record, finding) }));
  // Where both have a code, the code has decided.
  const open = others.filter(({ record, code, told }) =>
    code !== false && told !== "distinct" && !(isCoded(record) && isCoded(finding))
  );
  const sure = open.filter(({ record, id, name, picture, price, words }) =>
    name && picture !== false && (id ?? (price && (words || isViewOf(record.url, finding.url))))
  );
  // A translation has another name, and a store view may have its own picture. Where both differ, the price must hold.
  const looksAlike = ({ record: { url, data }, name, picture }: typeof others[number]): boolean =>
    name || !!picture || storefrontOf(url) !== storefrontOf(finding.url) && data.price !== undefined &&
      data.price === finding.data.price;
  const likely = open.filter((one) => !sure.includes(one) && one.id && one.price && looksAlike(one));
  const { type, signs } = finding;
  const agrees = !others.some((one) => one.id && !looksAlike(one) && one.record.state === "live");
  const isAsked = signs?.id !== undefined && (!isCoded(finding) || likely.length > 0);
  const isSteady = isAsked && await believesIds?.({ type, id: signs.id!, agrees, decides: likely.length > 0 });
  return [...sure, ...isSteady ? likely : []].map(({ record }) => record);
}

/** The oldest keeps its key and its history, and takes the others' pages. They are withdrawn. */
export async function mergeRecords(tx: Tx, records: readonly Stored[]): Promise<Stored | undefined> {
  // A fed record comes first, since its next feed would bring it back.
  const [oldest, ...rest] = records.toSorted((a, b) =>
    +(a.feed_branch === null) - +(b.feed_branch === null) || a.id - b.id
  );
  for (const { id, type, key, data } of rest.filter(({ id }) => id !== oldest.id)) {
    const site = tx.db.selectFrom("records").select("site").where("id", "=", id);
    for (const column of ["key", "merged_into"] as const) {
      await tx.db.updateTable("changes").set({ merged_into: oldest.key }).where("site", "=", site)
        .where("type", "=", type).where(column, "=", key).execute();
    }
    const sources = await tx.db.deleteFrom("record_sources").where("record_id", "=", id).returningAll().execute();
    await withdrawRecords(tx, [id], "removed");
    if (sources.length === 0) continue;
    await tx.db.insertInto("record_sources").values(sources.map((source) => ({ ...source, record_id: oldest.id })))
      .onConflict((row) => row.doNothing()).execute();
    // Their 304s would confirm what they never said.
    if (JSON.stringify(data) !== JSON.stringify(oldest.data)) await readSoon(tx, await pagesOf(tx, [oldest.id]));
  }
  return oldest;
}

/**
 * Records from before signs were kept have only their names. Where two have one name, their pages are read again
 * ahead of time, and that merges those that are twins.
 */
export const DUPLICATES: Job<number | null> = {
  name: "duplicates",
  async step(tx, { state: after }) {
    const rows = await lockedRecords(tx, after ?? 0);
    for (const row of rows.filter(({ type, by_name }) => RECORD_TYPES.get(type)?.extractor.likeness && !by_name)) {
      const { by_name } = signColumns(row.site, storedOf(row));
      const alike = (await findAlike(tx, { by_id: null, by_name })).filter((one) => !isCoded(one) || !isCoded(row));
      await tx.db.updateTable("records").set({ by_name }).where("id", "=", row.id).execute();
      if (alike.length === 0) continue;
      await readSoon(tx, await pagesOf(tx, [row.id, ...alike.map(({ id }) => id)]));
      await wakeSites(tx, [row.site]);
    }
    return rows.length > 0 && { state: rows.at(-1)!.id };
  },
};
