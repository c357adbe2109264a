// Walks one site's records and suggestions. They are judged as they stand now.
import { type Expression, sql, type SqlBool } from "kysely";
import type { Fault } from "../../core/promises.ts";
import type { CrawlRecord } from "../../core/records.ts";
import { HOUR } from "../../core/time.ts";
import { isFactSheet, RECORD_TYPES } from "../../record-types/registry.ts";
import { pageIsHeld, pageIsShown } from "../../records/holds/hidden.ts";
import { isLive, toRecord } from "../../records/live-records.ts";
import { isList, reviewingOf } from "../../records/suggestions.ts";
import type { Row } from "../../store/schema.ts";
import type { AuditContext } from "../context.ts";
import { BATCH, politely } from "../log.ts";
import type { SiteReplay } from "../replay.ts";
import { checkSources, type SourceRow } from "./sources.ts";

const PAGE = ["urls.url", "urls.fetched_at", "urls.signal_headers", "origins.origin"] as const;
const LATEST_COPY = sql<number | null>`(select max(id) from robots_copies where origin = origins.origin)`.as("copy_id");
/** New signals reach a large site's pages in steps. Those still to come have an hour's grace. */
const hasItsRules = (now: number): Expression<SqlBool> =>
  sql`(origins.robots_at < ${now - HOUR} or urls.id <= coalesce((select cast(jobs.state as bigint) from jobs
    where jobs.name = 'new-rules' and jobs.subject = cast(origins.id as text)), urls.id))`;

export async function checkRecords(context: AuditContext, replay: SiteReplay): Promise<void> {
  for await (const { row, sources } of recordsOf(context, replay.site)) {
    const record = toRecord(row);
    const subject = { site: row.site, url: row.url, at: row.last_seen };
    const evidence = isFactSheet(row.type) ? [] : Object.values(record.evidence);
    // robots.txt and a page's directives do not bind what a site sends itself.
    if (row.feed_branch === null) {
      await checkSources(context, replay, {
        ...subject,
        firstSeen: row.first_seen,
        signals: record.signals,
        evidence,
        sources,
      });
    }
    for (const [promise, faultIn] of RECORD_TYPES.get(row.type)?.checks ?? []) {
      if (replay.binds(promise, row.last_seen)) context.ledger.check(promise, subject, faultIn(record));
    }
    const isOwners = row.expires_at === null && context.policy.promises["owner-confirms"];
    if (isOwners || replay.binds("owner-confirms", row.last_seen)) {
      context.ledger.check("owner-confirms", subject, await unconfirmedIn(context, record));
    }
  }
}

type SourcedRecord = { row: Row<"records">; sources: SourceRow[] };

function recordsOf({ db, now }: AuditContext, site: string): AsyncGenerator<SourcedRecord> {
  return politely<SourcedRecord>(async (last) => {
    const rows = await db.selectFrom("records").selectAll().where("site", "=", site).where(isLive(now))
      .where(sql<boolean>`(type, key) > (${last?.row.type ?? ""}, ${last?.row.key ?? ""})`)
      .orderBy("type").orderBy("key").limit(BATCH / 5).execute();
    if (rows.length === 0) return [];
    // A record that a crawl has rewritten since the first query gets no sources, and waits for the next audit.
    const sources = await db.selectFrom("record_sources").innerJoin("records", "records.id", "record_id")
      .innerJoin("urls", "urls.id", "url_id").innerJoin("origins", "origins.id", "origin_id")
      .select([...PAGE, LATEST_COPY, "confirmed_at", "record_id", "records.signals"])
      .where("record_id", "in", rows.map((row) => row.id)).where(hasItsRules(now))
      // Another page keeps the record on show.
      .where(({ not }) => not(pageIsHeld("urls.id"))).execute();
    const byRecord = Map.groupBy(sources, (source) => source.record_id);
    return rows.map((row) => ({ row, sources: byRecord.get(row.id)?.filter((s) => s.signals === row.signals) ?? [] }));
  });
}

async function unconfirmedIn({ db }: AuditContext, { site, type, key, data }: CrawlRecord): Promise<Fault | false> {
  const confirmed = await db.selectFrom("decisions").select(["field", "value"]).where("site", "=", site)
    .where("type", "=", type).where("key", "=", key).where("verdict", "=", "confirmed").execute();
  const parts = confirmed.map(({ field, value }) => reviewingOf(type, field).parts?.(JSON.parse(value!) as never));
  const unconfirmed = Object.entries(data).find(([field, whole]) =>
    !parts.some((some) => some?.[field] === whole) &&
    (isList(type, field) && Array.isArray(whole) ? whole : [whole]).some((value) =>
      !confirmed.some((fact) => fact.field === field && fact.value === JSON.stringify(value))
    )
  );
  return !!unconfirmed &&
    { owed: "only facts that the owner has confirmed", happened: `${unconfirmed[0]} is exported unconfirmed` };
}

export async function checkSuggestions(context: AuditContext, replay: SiteReplay): Promise<void> {
  const { db, now } = context;
  const rows = db.selectFrom("suggestions").innerJoin("urls", "urls.id", "url_id")
    .innerJoin("origins", "origins.id", "origin_id")
    .select([...PAGE, LATEST_COPY, "suggestions.id", "url_id", "type", "key", "evidence", "signals"])
    .select(["first_seen", "last_seen", "last_seen as confirmed_at"])
    .where("suggestions.site", "=", replay.site).where("expires_at", ">", now)
    .where(hasItsRules(now)).where(pageIsShown("suggestions"))
    .orderBy("type").orderBy("key").orderBy("suggestions.id").orderBy("url_id").limit(BATCH);
  const suggestions = politely<Awaited<ReturnType<typeof rows.execute>>[number]>((last) => {
    const after = last ? [last.type, last.key, last.id, last.url_id] : ["", "", "", 0];
    return rows.where(sql<boolean>`(type, key, suggestions.id, url_id) > (${sql.join(after)})`).execute();
  });
  for await (const row of suggestions) {
    await checkSources(context, replay, {
      site: replay.site,
      url: row.url,
      at: row.last_seen,
      firstSeen: row.first_seen,
      signals: JSON.parse(row.signals),
      evidence: [JSON.parse(row.evidence)],
      sources: [row],
    });
  }
}
