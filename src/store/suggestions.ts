// Invariant: a page only ever suggests. What its owner has decided is in `decisions`, which no page can change.
import { createHash } from "node:crypto";
import type { Evidence, Finding, Signals } from "../model/records.ts";
import type { Tx } from "./engine.ts";
import type { SourcePage } from "./records.ts";
import type { Db, Row } from "./schema.ts";
import { chunks } from "./statement.ts";

/** Fields whose items are confirmed or rejected one by one. */
export const LIST_FIELDS: readonly string[] = ["phones", "emails", "services"];

export type RecordName = Pick<Row<"records">, "type" | "site" | "key">;

/** One value of one field, with all the pages that give it. */
export interface Suggestion extends RecordName {
  id: string;
  field: string;
  value: unknown;
  evidence: Evidence;
  signals: Signals;
  /** The surest page first. */
  urls: string[];
  /** From 0 to 1. Pages that agree raise it. */
  confidence: number;
  state: "suggested" | "confirmed" | "rejected";
}

export function suggestionId({ type, site, key }: RecordName, field: string, value: unknown): string {
  const spelling = JSON.stringify([type, site, key, field, value]).toLowerCase().replace(/\s+/g, "");
  return createHash("sha256").update(spelling).digest("hex").slice(0, 12);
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
  for (const row of findings.flatMap((finding) => rowsOf(finding, page, tx.now))) {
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
  return Object.entries(finding.data).flatMap(([field, whole]) =>
    (LIST_FIELDS.includes(field) && Array.isArray(whole) ? whole : [whole]).map((value, position) => ({
      ...name,
      id: suggestionId(name, field, value),
      url_id: page.urlId,
      host: page.host,
      field,
      value: JSON.stringify(value),
      evidence: JSON.stringify(finding.evidence[field] ?? { source: "text", text: "" }),
      signals: JSON.stringify(page.signals),
      // A list's order is the page's own ranking, such as the main phone first.
      confidence: (finding.confidence[field] ?? 0.5) * 0.9 ** Math.min(position, 10) - position / 1e4,
      first_seen: now,
      last_seen: now,
      expires_at: page.expiresAt,
    }))
  );
}

/** A site's unexpired suggestions, by record and field, the surest first. */
export async function suggestionsFor(db: Db, site: string, now: number, key?: string): Promise<Suggestion[]> {
  const rows = await db.selectFrom("suggestions").innerJoin("urls", "urls.id", "url_id")
    .leftJoin("decisions", "decisions.id", "suggestions.id")
    .selectAll("suggestions").select(["urls.url", "decisions.verdict"])
    .where("suggestions.site", "=", site).where("expires_at", ">", now)
    .$if(key !== undefined, (query) => query.where("suggestions.key", "=", key!))
    .orderBy("confidence", "desc").orderBy("url_id").execute();
  const suggestions = [...Map.groupBy(rows, (row) => row.id).values()].map((pages): Suggestion => {
    const { id, type, key, field, value, evidence, signals, confidence, verdict } = pages[0];
    return {
      id,
      type,
      site,
      key,
      field,
      value: JSON.parse(value),
      evidence: JSON.parse(evidence),
      signals: JSON.parse(signals),
      urls: pages.map((page) => page.url),
      confidence: confidence + (1 - confidence) * (1 - 1 / pages.length) * 0.8,
      state: verdict ?? "suggested",
    };
  });
  return suggestions.sort((a, b) =>
    a.key.localeCompare(b.key) || a.field.localeCompare(b.field) || b.confidence - a.confidence
  );
}
