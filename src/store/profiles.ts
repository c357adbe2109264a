// A profile is one record merged from many pages: from what its owner confirmed or, without that promise, from the
// surest suggestions.
import { type Evidence, FIELDS, type Fields, type Finding } from "../model/records.ts";
import { twinOf } from "../model/site.ts";
import type { Tx } from "./engine.ts";
import { type Provenance, type RecordChange, saveRecord, type SourcePage } from "./records.ts";
import { LIST_FIELDS, type RecordName, suggestionsFor } from "./suggestions.ts";
import { withdrawRecords } from "./withdrawals.ts";

const MAX_LIST_ITEMS = 40;

interface Fact {
  field: string;
  value: unknown;
  evidence: Evidence;
}

/** A business keeps one key, whichever of its www and apex names a page was read under. */
export async function withSettledKey(tx: Tx, site: string, finding: Finding): Promise<Finding> {
  const twin = finding.type === "business" ? twinOf(finding.key) : undefined;
  if (!twin) return finding;
  for (const table of ["records", "suggestions"] as const) {
    const known = await tx.db.selectFrom(table).select("key").where("site", "=", site)
      .where("type", "=", finding.type).where("key", "=", twin).limit(1).executeTakeFirst();
    if (known) return { ...finding, key: twin };
  }
  return finding;
}

/** Merges a profile from its pages' suggestions. Where the owner has decided, that comes first. */
export async function publishMerged(
  tx: Tx,
  finding: Finding,
  page: SourcePage,
): Promise<{ id: number; change: RecordChange } | undefined> {
  const name = { type: finding.type, site: page.site, key: finding.key };
  const suggested = (await suggestionsFor(tx.db, page.site, tx.now, finding.key))
    .filter(({ type, state }) => type === name.type && state === "suggested");
  const facts = [...await confirmedFacts(tx, name), ...suggested];
  if (facts.length === 0) return undefined;
  return await saveRecord(tx, { ...name, url: new URL("/", finding.url).href, ...merge(name.type, facts) }, page);
}

/** Makes the record say exactly what its owner has confirmed. Such a record does not expire. */
export async function publishConfirmed(
  tx: Tx,
  name: RecordName,
  from: Pick<Provenance, "signals"> & { url: string },
): Promise<void> {
  const facts = await confirmedFacts(tx, name);
  if (facts.length > 0) {
    const url = name.type === "business" ? new URL("/", from.url) : new URL(from.url);
    const provenance = { site: name.site, host: url.hostname, signals: from.signals, urlId: null, expiresAt: null };
    await saveRecord(tx, { ...name, url: url.href, ...merge(name.type, facts) }, provenance);
    return;
  }
  const records = await tx.db.selectFrom("records").select("id").where("site", "=", name.site)
    .where("type", "=", name.type).where("key", "=", name.key).where("expires_at", "is", null).execute();
  await withdrawRecords(tx, records.map((record) => record.id), "rejected");
}

async function confirmedFacts(tx: Tx, { type, site, key }: RecordName): Promise<Fact[]> {
  const rows = await tx.db.selectFrom("decisions").selectAll().where("site", "=", site).where("type", "=", type)
    .where("key", "=", key).where("verdict", "=", "confirmed").orderBy("decided_at").orderBy("id").execute();
  return rows.map((row) => ({ field: row.field, value: JSON.parse(row.value!), evidence: JSON.parse(row.evidence!) }));
}

/** For each field, the first fact wins. A list takes them all. */
function merge(type: string, facts: readonly Fact[]): Pick<Finding, "data" | "evidence"> {
  const order: readonly string[] = FIELDS[type as keyof typeof FIELDS] ?? [];
  const byField = [...Map.groupBy(facts, (fact) => fact.field)].sort(([a], [b]) => order.indexOf(a) - order.indexOf(b));
  const data: Fields = {};
  const evidence: Finding["evidence"] = {};
  for (const [field, offered] of byField) {
    data[field] = LIST_FIELDS.includes(field)
      ? offered.slice(0, MAX_LIST_ITEMS).map((fact) => fact.value)
      : offered[0].value;
    evidence[field] = offered[0].evidence;
  }
  return { data, evidence };
}
