// Invariant: a page only ever suggests. What its owner has decided is in `decisions`, which no page can change.
import { sql } from "kysely";
import type { Evidence, Finding, Signals } from "../core/records.ts";
import { reaches } from "../extract/candidates.ts";
import { digestOf } from "../extract/findings.ts";
import type { Reviewing, Suggested } from "../record-types/record-type.ts";
import { RECORD_TYPES } from "../record-types/registry.ts";
import type { Tx } from "../store/engine.ts";
import type { Db, Row } from "../store/schema.ts";
import { chunks } from "../store/statement.ts";
import { pageIsShown } from "./holds/hidden.ts";
import type { SourcePage } from "./save-record.ts";
import { suggestionId } from "./suggestion-id-v1.ts";

const NO_EVIDENCE: Evidence = { source: "text", text: "" };

export type RecordName = Pick<Row<"records">, "type" | "site" | "key">;

export interface Suggestion extends Suggested {
  id: string;
  evidence: Evidence;
  /** The surest first. */
  pages: (SourcePage & { url: string })[];
}

/** Whether a field is a list whose items are confirmed or rejected one by one. */
export function isList(type: string, field: string): boolean {
  return RECORD_TYPES.get(type)?.fields[field]?.reviewedByEntry ?? false;
}

export function reviewingOf(type: string, field: string): Reviewing {
  return RECORD_TYPES.get(type)?.review?.[field] ?? {};
}

/** Stored with each decision. A value without further terms has the id that it has always had. */
export function idOf(name: RecordName, field: string, value: unknown): string {
  const terms = reviewingOf(name.type, field).terms?.(value as never) ?? [];
  const id = suggestionId(name, field, value);
  return terms.some((term) => term !== undefined) ? digestOf(JSON.stringify([id, terms])) : id;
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
  const row = (field: string, value: unknown, evidence: Evidence, position = 0): Row<"suggestions"> => ({
    ...name,
    id: idOf(name, field, value),
    url_id: page.urlId,
    host: page.host,
    field,
    value: JSON.stringify(value),
    evidence: JSON.stringify(evidence),
    signals: JSON.stringify(page.signals),
    // A list's order is the page's own ranking, such as the main phone first.
    confidence: (finding.confidence[field] ?? 0.5) * 0.9 ** Math.min(position, 10) - position / 1e4,
    first_seen: now,
    last_seen: now,
    expires_at: page.expiresAt,
    turns: null,
  });
  const seasons = Map.groupBy(finding.seasons ?? [], ({ field }) => field);
  return [...new Set([...Object.keys(finding.data), ...seasons.keys()])].flatMap((field) => {
    const [value, evidence = NO_EVIDENCE] = [finding.data[field], finding.evidence[field]];
    if (isList(finding.type, field)) {
      return (value as unknown[]).map((entry, position, { length }) =>
        row(field, entry, length > 1 ? evidenceFor(entry, evidence) : evidence, position)
      );
    }
    if (!seasons.has(field)) return row(field, value, evidence);
    const periods = [{ from: 0, value, evidence }, ...seasons.get(field)!];
    const ids = periods.map(({ value }) => value && idOf(name, field, value));
    return periods.flatMap(({ value, evidence = NO_EVIDENCE }, at) => {
      const turns = periods.filter((_, index) => (ids[index] === ids[at]) !== (ids[index - 1] === ids[at]));
      return value ? { ...row(field, value, evidence), turns: JSON.stringify(turns.map(({ from }) => from)) } : [];
    });
  });
}

/** One item's share of a list's evidence, so that a confirmed phone does not carry a rejected one into an export. */
function evidenceFor(item: unknown, { source, text }: Evidence): Evidence {
  const bare = (words: string): string => words.toLowerCase().replace(/[^\p{L}\d]/gu, "");
  const name = typeof item === "string" ? item : (item as { name?: string }).name ?? "";
  // A phone is written with or without its country's code.
  const mark = name.startsWith("+") ? name.slice(-7) : bare(name);
  const [words = ""] = text.split("; ").filter((words) => bare(words).includes(mark))
    .sort((a, b) => a.length - b.length);
  return { source, text: words };
}

/**
 * What a record's pages suggest now, whatever has been decided, and the ids of what has expired or is on hold. One 404
 * on a site that is up is enough to ask the owner, but not for a record that is `merged` without them.
 */
export async function suggestionsFor(
  db: Db,
  { type, site, key }: RecordName,
  now: number,
  merged: boolean,
): Promise<{ shown: Suggestion[]; unseen: Set<string> }> {
  const rows = await db.selectFrom("suggestions").innerJoin("urls", "urls.id", "url_id")
    .innerJoin("origins", "origins.id", "origin_id").selectAll("suggestions").select("urls.url")
    .select(
      sql<number>`case when expires_at > ${now} and ${pageIsShown("suggestions")} then 1 else 0 end`.as("isShown"),
    )
    .where("suggestions.site", "=", site).where("type", "=", type).where("key", "=", key)
    .$if(!merged, (query) => query.where(sql<boolean>`(coalesce(reason, '') != 'not-found' or down_since is not null)`))
    .orderBy("confidence", "desc").orderBy("url_id").execute();
  const current = rows.flatMap((row) => {
    const turns = row.turns ? (JSON.parse(row.turns) as number[]).filter((at) => at <= now) : [0];
    return row.isShown && turns.length % 2 === 1 ? { ...row, first_seen: Math.max(row.first_seen, turns.at(-1)!) } : [];
  });
  const shown = [...Map.groupBy(current, (row) => row.id).values()].map((pages) => {
    const { id, field, value, evidence, confidence } = pages[0];
    // A registered office is no likelier to be the shop for being in every footer.
    const agreement = (1 - 1 / pages.length) * (reaches(confidence, "stated") ? 0.8 : 0.1);
    return {
      id,
      field,
      value: JSON.parse(value),
      evidence: JSON.parse(evidence),
      pages: pages.map(({ url_id: urlId, url, host, signals, expires_at: expiresAt }) => (
        { urlId, url, site, host, signals: JSON.parse(signals) as Signals, expiresAt }
      )),
      confidence: confidence + (1 - confidence) * agreement,
      firstSeen: pages.reduce((first, page) => Math.min(first, page.first_seen), Infinity),
    };
  });
  return { shown, unseen: new Set(rows.filter((row) => !row.isShown).map(({ id }) => id)) };
}
