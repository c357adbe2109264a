// Invariant: a page only ever suggests. What its owner has decided is in `decisions`, which no page can change.
import type { Evidence, Finding, Signals } from "../core/records.ts";
import { RECORD_TYPES } from "../record-types/registry.ts";
import type { Tx } from "../store/engine.ts";
import type { Db, Row } from "../store/schema.ts";
import { chunks } from "../store/statement.ts";
import { pageIsShown } from "./holds/hidden.ts";
import type { SourcePage } from "./save-record.ts";
import { priceOf, suggestionId } from "./suggestion-id-v1.ts";

export type RecordName = Pick<Row<"records">, "type" | "site" | "key">;

/** One value of one field, with all the pages that give it. */
export interface Suggestion {
  id: string;
  field: string;
  value: unknown;
  evidence: Evidence;
  /** The surest first. */
  pages: (SourcePage & { url: string })[];
  /** From 0 to 1. Pages that agree raise it. */
  confidence: number;
}

/** Whether a field is a list whose items are confirmed or rejected one by one. */
export function isList(type: string, field: string): boolean {
  return RECORD_TYPES.get(type)?.fields[field]?.reviewedByEntry ?? false;
}

export function withoutPrice(value: unknown): unknown {
  return priceOf(value) === undefined ? value : { ...value as object, price: undefined };
}

/** Replaces a page's suggestions. Says whether any is new to the site, and whether the page's own have changed. */
export async function saveSuggestions(
  tx: Tx,
  findings: readonly Finding[],
  page: SourcePage,
): Promise<{ novel: boolean; changed: boolean }> {
  const old = await tx.db.deleteFrom("suggestions").where("url_id", "=", page.urlId).returning(["id", "first_seen"])
    .execute();
  const firstSeen = new Map(old.map((row) => [row.id, row.first_seen]));
  const rows = new Map<string, Row<"suggestions">>();
  for (const row of findings.flatMap((finding) => rowsOf(finding, page, page.seenAt ?? tx.now))) {
    if (!rows.has(row.id)) rows.set(row.id, { ...row, first_seen: firstSeen.get(row.id) ?? tx.now });
  }
  let novel = false;
  for (const some of chunks([...rows.values()])) {
    const known = await tx.db.selectFrom("suggestions").select("id").distinct()
      .where("id", "in", some.map((row) => row.id)).execute();
    novel ||= some.some(({ id }) => !firstSeen.has(id) && !known.some((row) => row.id === id));
    await tx.db.insertInto("suggestions").values(some).execute();
  }
  return { novel, changed: rows.size !== old.length || old.some(({ id }) => !rows.has(id)) };
}

function rowsOf(finding: Finding, page: SourcePage, now: number): Row<"suggestions">[] {
  const name = { type: finding.type, site: page.site, key: finding.key };
  return Object.entries(finding.data).flatMap(([field, whole]) => {
    const values = isList(finding.type, field) ? whole as unknown[] : [whole];
    const evidence = finding.evidence[field] ?? { source: "text", text: "" };
    return values.map((value, position) => ({
      ...name,
      id: suggestionId(name, field, value),
      url_id: page.urlId,
      host: page.host,
      field,
      value: JSON.stringify(value),
      evidence: JSON.stringify(values.length > 1 ? evidenceFor(value, evidence) : evidence),
      signals: JSON.stringify(page.signals),
      // A list's order is the page's own ranking, such as the main phone first.
      confidence: (finding.confidence[field] ?? 0.5) * 0.9 ** Math.min(position, 10) - position / 1e4,
      first_seen: now,
      last_seen: now,
      expires_at: page.expiresAt,
    }));
  });
}

/** One item's share of a list's evidence, so that a confirmed phone does not carry a rejected one into an export. */
function evidenceFor(item: unknown, { source, text }: Evidence): Evidence {
  const bare = (words: string): string => words.toLowerCase().replace(/[^\p{L}\d]/gu, "");
  const name = typeof item === "string" ? item : (item as { name: string }).name;
  // A phone is written with or without its country's code.
  const mark = name.startsWith("+") ? name.slice(-7) : bare(name);
  const [words = ""] = text.split("; ").filter((words) => bare(words).includes(mark))
    .sort((a, b) => a.length - b.length);
  return { source, text: words };
}

/** A record's unexpired suggestions, whatever has been decided about them. */
export async function suggestionsFor(db: Db, { type, site, key }: RecordName, now: number): Promise<Suggestion[]> {
  const rows = await db.selectFrom("suggestions").innerJoin("urls", "urls.id", "url_id")
    .selectAll("suggestions").select("urls.url")
    .where("site", "=", site).where("type", "=", type).where("key", "=", key).where("expires_at", ">", now)
    .where(pageIsShown("suggestions")).orderBy("confidence", "desc").orderBy("url_id").execute();
  return [...Map.groupBy(rows, (row) => row.id).values()].map((pages) => {
    const { id, field, value, evidence, confidence } = pages[0];
    return {
      id,
      field,
      value: JSON.parse(value),
      evidence: JSON.parse(evidence),
      pages: pages.map(({ url_id: urlId, url, host, signals, expires_at: expiresAt }) => (
        { urlId, url, site, host, signals: JSON.parse(signals) as Signals, expiresAt }
      )),
      confidence: confidence + (1 - confidence) * (1 - 1 / pages.length) * 0.8,
    };
  });
}
