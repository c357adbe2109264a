// What matching knows beyond the records that it compares: makers' other names, and whose SKUs are part numbers.
import { sql } from "kysely";
import type { Known } from "../../record-types/matching.ts";
import { makerKey, makerOf } from "../../record-types/product/matching/makers.ts";
import type { Tx } from "../../store/engine.ts";
import { readMeta } from "../../store/meta.ts";
import { statement } from "../../store/statement.ts";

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
