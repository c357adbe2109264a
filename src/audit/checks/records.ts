// Walks one site's records and suggestions. They are judged as they stand now.
import { type Expression, sql, type SqlBool } from "kysely";
import type { Fault } from "../../core/promises.ts";
import type { CrawlRecord, Evidence, Signals } from "../../core/records.ts";
import { HOUR, isoTime } from "../../core/time.ts";
import { isFactSheet, RECORD_TYPES } from "../../record-types/registry.ts";
import { pageIsHeld, pageIsShown } from "../../records/holds/hidden.ts";
import { isLive, toRecord } from "../../records/live-records.ts";
import { isList, reviewingOf } from "../../records/suggestions.ts";
import { withHeaderSignals } from "../../robots/signals.ts";
import type { Row } from "../../store/schema.ts";
import { batchesOf, rowsOf } from "../../store/statement.ts";
import type { AuditContext, Copy } from "../context.ts";
import type { Subject } from "../ledger.ts";
import type { SiteReplay } from "../replay.ts";

const RECORDS_AT_ONCE = 100;
const PAGE = ["urls.url", "urls.fetched_at", "urls.signal_headers", "origins.origin"] as const;
const LATEST_COPY = sql<number | null>`(select max(id) from robots_copies where origin = origins.origin)`.as("copy_id");
/** New signals reach a large site's pages in steps. Those still to come have an hour's grace. */
const hasItsRules = (now: number): Expression<SqlBool> =>
  sql`(origins.robots_at < ${now - HOUR} or urls.id <= coalesce((select cast(jobs.state as bigint) from jobs
    where jobs.name = 'new-rules' and jobs.subject = cast(origins.id as text)), urls.id))`;

export async function checkRecords(context: AuditContext, replay: SiteReplay): Promise<void> {
  const { db, ledger, now, policy } = context;
  const live = db.selectFrom("records").selectAll().where("site", "=", replay.site).where(isLive(now));
  for await (const rows of batchesOf(live, ["type", "key"], { size: RECORDS_AT_ONCE })) {
    const allSources = await db.selectFrom("record_sources").innerJoin("records", "records.id", "record_id")
      .innerJoin("urls", "urls.id", "url_id").innerJoin("origins", "origins.id", "origin_id")
      .select([...PAGE, LATEST_COPY, "confirmed_at", "record_id", "records.signals"])
      .where("record_id", "in", rows.map((row) => row.id)).where(hasItsRules(now))
      // Another page keeps the record on show.
      .where(({ not }) => not(pageIsHeld("urls.id"))).execute();
    for (const row of rows) {
      const record = toRecord(row);
      const subject = { site: row.site, url: row.url, at: row.last_seen };
      const evidence = isFactSheet(row.type) ? [] : Object.values(record.evidence);
      // A record that a crawl has rewritten since the first query gets no sources, and waits for the next audit.
      const sources = allSources.filter(({ record_id, signals }) => record_id === row.id && signals === row.signals);
      const gathered = { ...subject, firstSeen: row.first_seen, signals: record.signals, evidence };
      // robots.txt and a page's directives do not bind what a site sends itself.
      if (row.feed_branch === null) await checkSources(context, replay, gathered, sources);
      for (const [promise, faultIn] of RECORD_TYPES.get(row.type)?.checks ?? []) {
        if (replay.binds(promise, row.last_seen)) ledger.check(promise, subject, faultIn(record));
      }
      if (
        (row.expires_at === null && policy.promises["owner-confirms"]) || replay.binds("owner-confirms", row.last_seen)
      ) {
        ledger.check("owner-confirms", subject, await unconfirmedIn(context, record));
      }
    }
  }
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
    .select(["suggestions.site", "first_seen as firstSeen", "last_seen as at", "last_seen as confirmed_at"])
    .where("suggestions.site", "=", replay.site).where("expires_at", ">", now)
    .where(hasItsRules(now)).where(pageIsShown("suggestions"));
  for await (const row of rowsOf(rows, ["type", "key", "suggestions.id", "url_id"])) {
    const gathered = { ...row, signals: JSON.parse(row.signals), evidence: [JSON.parse(row.evidence)] };
    await checkSources(context, replay, gathered, [row]);
  }
}

// Holds a record or suggestion to what its pages, and their robots.txt, last said.

/** A page that a finding rests on, with the last copy of its robots.txt. */
interface SourcePage extends Pick<Row<"urls">, "url" | "fetched_at" | "signal_headers"> {
  origin: string;
  copy_id: number | null;
  confirmed_at: number;
}

interface Gathered extends Subject {
  firstSeen: number;
  signals: Signals;
  /** Empty for a fact sheet, whose pages are judged by their own suggestions. */
  evidence: Evidence[];
}

type Page = SourcePage & { copy?: Copy; fromRobots: Signals; fromHeaders: Signals };

async function checkSources(
  context: AuditContext,
  replay: SiteReplay,
  gathered: Gathered,
  sources: SourcePage[],
): Promise<void> {
  const pages: Page[] = [];
  for (const source of sources) {
    const botName = replay.robots.of(source.origin)?.botName ?? context.policy.identity.name;
    const copy = source.copy_id === null ? undefined : await context.copies.get(source.copy_id, botName);
    const fromHeaders = withHeaderSignals({}, JSON.parse(source.signal_headers ?? "{}"));
    pages.push({ ...source, copy, fromRobots: copy?.rules.signals(source.url) ?? {}, fromHeaders });
  }
  if (pages.length === 0) return;
  for (const page of pages) checkStillWelcome(context, replay, { ...gathered, url: page.url }, page);
  checkSignals(context, replay, gathered, pages);
}

function checkStillWelcome({ ledger, now }: AuditContext, replay: SiteReplay, gathered: Gathered, page: Page): void {
  const said = replay.pages.of(page.url);
  // A later request, made while the audit was reading, may have had another answer.
  if (said?.noindex && said.readAt === page.fetched_at) {
    const promise = page.confirmed_at < said.readAt ? "withdraw" : "directives";
    const owed = "nothing on show from a page that says noindex";
    return ledger.breach(promise, { ...gathered, at: said.readAt }, owed, "what it gave is exported");
  }
  const { copy } = page;
  const since = said?.deniedAt === page.fetched_at
    ? `it refused the bot at ${isoTime(said.deniedAt)}`
    : copy && copy.first_read_at + HOUR < now && !copy.rules.allows(page.url) &&
      `the robots.txt of ${isoTime(copy.first_read_at)} disallows it`;
  if (!since) ledger.pass("withdraw");
  else ledger.breach("withdraw", gathered, `nothing on show from the page, since ${since}`, "what it gave is exported");
}

function checkSignals({ ledger }: AuditContext, replay: SiteReplay, gathered: Gathered, pages: Page[]): void {
  const refusals = pages.map(({ fromRobots, fromHeaders }) =>
    [...Object.entries(fromRobots), ...Object.entries(fromHeaders)].filter(([, answer]) => answer === "no")
      .map(([signal]) => signal)
  );
  if (refusals.some((signals) => signals.length === 0)) return;
  // A record from several pages carries the signals of the one that last confirmed it.
  const lacking = refusals.map((signals) => signals.find((signal) => gathered.signals[signal] !== "no"));
  // What was read before the site refused is no breach.
  const wasRefused = pages.every((page) =>
    (page.fromRobots["ai-input"] === "no" && page.copy!.first_read_at <= gathered.firstSeen) ||
    (page.fromHeaders["ai-input"] === "no" && (page.fetched_at ?? Infinity) <= gathered.firstSeen)
  );
  if (wasRefused && gathered.evidence.some(({ source }) => source === "model")) {
    const owed = "no text to a model, under ai-input=no";
    return ledger.breach("content-signal", gathered, owed, "a model gave one of its values");
  }
  if (!lacking.every(Boolean)) ledger.pass("content-signal");
  else ledger.breach("content-signal", gathered, `the site's signal ${lacking[0]}=no`, "the record lacks it");
  if (!wasRefused || !replay.binds("structured-only", gathered.firstSeen)) return;
  const isFromText = gathered.evidence.some(({ source }) => source === "text" || source === "embedded");
  const fault = { owed: "only structured data, under ai-input=no", happened: "a value was read from the page's text" };
  ledger.check("structured-only", gathered, isFromText && fault);
}
