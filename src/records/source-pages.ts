// What a URL's row says about the records that came from it. Its state belongs to the frontier.
import { sql, type UpdateQueryBuilder, type UpdateResult } from "kysely";
import type { Tx } from "../store/engine.ts";
import type { Db, Row, Schema } from "../store/schema.ts";
import { chunks } from "../store/statement.ts";
import type { TripwireColumns } from "../store/tables/profile.ts";

export type PageChanges = Partial<
  & Pick<Row<"urls">, "etag" | "last_modified" | "hash" | "read_as" | "findings" | "problems" | "survey" | "reason">
  & Pick<Row<"urls">, "due_at" | "priority" | "is_check" | keyof TripwireColumns>
>;

/** With nothing kept of a page, a 304 would be of no use. */
export const NO_VALIDATORS = { etag: null, last_modified: null, hash: null } as const;

export const NOTHING_KEPT = { ...NO_VALIDATORS, findings: 0, card_digest: null, facts_digest: null } as const;

export const NO_PROBLEMS = { problems: null, survey: null } as const;

export function updatePages(
  db: Db,
  changes: PageChanges,
): UpdateQueryBuilder<Schema, "urls", "urls", UpdateResult> {
  return db.updateTable("urls").set(changes);
}

/** Those of these pages that are waiting fall due, and are then read in full. */
export async function readSoon({ db, now }: Tx, urlIds: number[]): Promise<void> {
  for (const some of chunks(urlIds)) {
    await updatePages(db, { ...NO_VALIDATORS, due_at: now }).where("id", "in", some).where("state", "=", "waiting")
      .execute();
  }
}

/** The pages that show these records. */
export async function pagesOf({ db }: Tx, recordIds: number[]): Promise<number[]> {
  const sources = await db.selectFrom("record_sources").select("url_id").where("record_id", "in", recordIds).execute();
  return sources.map((source) => source.url_id);
}

/** Gives each URL changes of its own, in one statement for many. The values are numbers, nulls and our own words. */
export async function updateEach({ db }: Tx, changes: readonly (readonly [number, PageChanges])[]): Promise<void> {
  for (const some of chunks(changes)) {
    const columns = new Set(some.flatMap(([, values]) => Object.keys(values) as (keyof PageChanges)[]));
    const cases = [...columns].map((column) => {
      const whens = some.filter(([, values]) => column in values)
        .map(([id, values]) => sql`when ${sql.lit(id)} then ${sql.lit(values[column])}`);
      return [column, sql`case id ${sql.join(whens, sql` `)} else ${sql.ref(column)} end`];
    });
    await db.updateTable("urls").set(Object.fromEntries(cases)).where("id", "in", some.map(([id]) => id)).execute();
  }
}

/** Pages that have lost a record from under them are read afresh at their next visit. */
export async function forgetPages({ db }: Tx, urlIds: readonly number[]): Promise<void> {
  for (const some of chunks([...new Set(urlIds)])) {
    await updatePages(db, NO_VALIDATORS).where("id", "in", some).execute();
    await updatePages(db, { findings: 0 }).where("id", "in", some)
      .where("id", "not in", db.selectFrom("record_sources").select("url_id").where("url_id", "in", some))
      .where("id", "not in", db.selectFrom("suggestions").select("url_id").where("url_id", "in", some)).execute();
  }
}
