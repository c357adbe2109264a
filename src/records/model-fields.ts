// What the model read from a page last time, so that a reading without the model erases nothing.
import type { Evidence, Finding } from "../core/records.ts";
import { collapseSpaces } from "../parse/html/lines.ts";
import { isFactSheet } from "../record-types/registry.ts";
import type { Db, Row } from "../store/schema.ts";
import { isList } from "./suggestions.ts";

interface ModelField {
  type: string;
  key: string;
  field: string;
  value: unknown;
  evidence: Evidence;
  confidence: number;
}

/**
 * Gives the findings back each field that the model filled before, if the words it quoted are still in the page's
 * `text`. Leave that out for a page that has not changed.
 */
export async function withEarlierModelFields(
  db: Db,
  urlId: number,
  findings: Finding[],
  text?: string,
): Promise<Finding[]> {
  const shown = text && collapseSpaces(text);
  const earlier = (await modelFieldsOf(db, urlId)).filter(({ evidence }) =>
    !shown || shown.includes(firstWords(evidence))
  );
  return findings.map((finding) => {
    const kept = structuredClone(finding);
    const own = earlier.filter(({ type, key }) => type === finding.type && (key === finding.key || isFactSheet(type)));
    for (const { field, value, evidence, confidence } of own.filter(({ field }) => !(field in finding.data))) {
      kept.data[field] = value;
      kept.evidence[field] = evidence;
      kept.confidence[field] = confidence;
    }
    return kept;
  });
}

/** Evidence may join several quotes, and be cut short. */
function firstWords({ text }: Evidence): string {
  return collapseSpaces(text.split(/; |\n|…/)[0]);
}

async function modelFieldsOf(db: Db, urlId: number): Promise<ModelField[]> {
  const suggestions = await db.selectFrom("suggestions").selectAll().where("url_id", "=", urlId)
    .orderBy("confidence", "desc").execute();
  const fields = suggestions.length > 0 ? suggestedFields(suggestions) : await recordedFields(db, urlId);
  return fields.filter(({ evidence }) => evidence?.source === "model");
}

/** A list has a row for each entry. */
function suggestedFields(rows: Row<"suggestions">[]): ModelField[] {
  return [...Map.groupBy(rows, ({ type, key, field }) => `${type} ${field} ${key}`).values()].map((entries) => {
    const { type, key, field, confidence } = entries[0];
    const values = entries.map(({ value }) => JSON.parse(value));
    const quotes: Evidence[] = entries.map(({ evidence }) => JSON.parse(evidence));
    const evidence = { ...quotes[0], text: quotes.map(({ text }) => text).join("; ") };
    return { type, key, field, value: isList(type, field) ? values : values[0], evidence, confidence };
  });
}

async function recordedFields(db: Db, urlId: number): Promise<ModelField[]> {
  const records = await db.selectFrom("records").innerJoin("record_sources", "record_id", "records.id")
    .select(["type", "key", "data", "evidence"]).where("url_id", "=", urlId).execute();
  return records.flatMap(({ type, key, data, evidence }) => {
    const sources: Finding["evidence"] = JSON.parse(evidence);
    return Object.entries(JSON.parse(data))
      .map(([field, value]) => ({ type, key, field, value, evidence: sources[field], confidence: 0.5 }));
  });
}
