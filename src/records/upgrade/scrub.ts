// Takes out what an earlier release stored against a promise, from the records, their history and the search index.
import type { CrawlRecord } from "../../core/records.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import type { Tx } from "../../store/engine.ts";
import type { Job } from "../../store/jobs.ts";
import { lockedRecords } from "../../store/sites.ts";
import { toRecord } from "../live-records.ts";
import { editRecord } from "../save-record.ts";
import { indexedForm, termsOf } from "../search/terms.ts";
import { forgetPages, pagesOf } from "../source-pages.ts";

const AT_ONCE = 250;
/** The history goes first, since the records' step adds to it. Each gives the last id that it looked at. */
const STAGES = [scrubChanges, scrubRecords, scrubSuggestions];
const TYPES = [...RECORD_TYPES.values()].filter((type) => type.unfitFields).map(({ name }) => name);

export const SCRUB: Job<{ stage: number; after: number } | null> = {
  name: "scrub",
  async step(tx, { state }) {
    const { stage = 0, after = 0 } = state ?? {};
    const last = await STAGES[stage](tx, after);
    if (last !== undefined) return { state: { stage, after: last } };
    return stage + 1 < STAGES.length && { state: { stage: stage + 1, after: 0 } };
  },
};

/** Edits the record, and says whether it had to. */
function scrubbed(record: Pick<CrawlRecord, "type" | "url" | "data" | "evidence">): boolean {
  const fields = RECORD_TYPES.get(record.type)!.unfitFields!(record);
  for (const field of fields) {
    delete record.data[field];
    delete record.evidence[field];
  }
  return fields.length > 0;
}

async function scrubChanges({ db }: Tx, after: number): Promise<number | undefined> {
  const rows = await db.selectFrom("changes").select(["id", "record"]).where("id", ">", after)
    .where("type", "in", TYPES).where("record", "is not", null).orderBy("id").limit(AT_ONCE).execute();
  for (const row of rows) {
    const record: CrawlRecord = JSON.parse(row.record!);
    if (!scrubbed(record)) continue;
    await db.updateTable("changes").set({ record: JSON.stringify(record) }).where("id", "=", row.id).execute();
    const terms = termsOf(record).map(indexedForm);
    await db.deleteFrom("search_changes").where("source_id", "=", row.id).where("term", "not in", terms).execute();
  }
  return rows.at(-1)?.id;
}

async function scrubRecords(tx: Tx, after: number): Promise<number | undefined> {
  const { db } = tx;
  const rows = await lockedRecords(tx, after, TYPES);
  for (const row of rows) {
    const record = toRecord(row);
    // One with no expiry is a fact that its owner confirmed.
    if (row.expires_at === null || !scrubbed(record)) continue;
    await editRecord(tx, row, record);
    const terms = termsOf(record).map(indexedForm);
    await db.deleteFrom("search_records").where("source_id", "=", row.id).where("term", "not in", terms).execute();
    // The page may give a sign that the record lacks, so it is read afresh.
    await forgetPages(tx, await pagesOf(tx, [row.id]));
  }
  return rows.at(-1)?.id;
}

async function scrubSuggestions({ db }: Tx, after: number): Promise<number | undefined> {
  const pages = db.selectFrom("suggestions").select("url_id").distinct().where("url_id", ">", after)
    .where("type", "in", TYPES).orderBy("url_id").limit(AT_ONCE / 10);
  const rows = await db.selectFrom("suggestions").selectAll().where("url_id", "in", pages).where("type", "in", TYPES)
    .orderBy("url_id").execute();
  for (const { id, url_id, type, host, field, value, evidence } of rows) {
    const one = { data: { [field]: JSON.parse(value) }, evidence: { [field]: JSON.parse(evidence) } };
    if (!scrubbed({ type, url: `https://${host}`, ...one })) continue;
    await db.deleteFrom("suggestions").where("id", "=", id).where("url_id", "=", url_id).execute();
  }
  return rows.at(-1)?.url_id;
}
