// Reads the request log, with the terms of the run that sent each request.
import { setImmediate } from "node:timers/promises";
import { type Expression, sql, type SqlBool } from "kysely";
import { DAY, type Milliseconds, MINUTE } from "../core/time.ts";
import type { RunTerms } from "../store/runs.ts";
import type { Db, Row } from "../store/schema.ts";
import { rowsOf } from "../store/statement.ts";

/** No policy keeps the log for less, so anything that is missing from this span was not pruned. */
export const LOG_KEPT: Milliseconds = 35 * DAY;
/** How long an answer may take to be committed, and so to reach the requests of another site or process. */
export const SETTLING: Milliseconds = MINUTE;
const IDS_AT_ONCE = 5000;

// The gate's own figures, `gap_ms` among them, are left unread.
// deno-fmt-ignore
const COLUMNS = ["id", "run_id", "site", "url", "purpose", "robots_for", "robots_id", "user_agent", "key_id",
  "conditional", "refetch", "started_at", "ended_at", "status", "outcome", "remote_address", "has_validator",
  "retry_after_ms", "location", "noindex", "nofollow", "requested", "is_check", "bytes"] as const;

export interface LogRow extends Pick<Row<"requests">, typeof COLUMNS[number]> {
  /** When its URL was first seen, how far from a seed, the URL that led there, and where that one redirects. */
  found_at: number | null;
  depth: number | null;
  referrer: string | null;
  referrer_target: string | null;
}

/** A request as the checks see it. One with no `ended_at` has no answer, since no process acted on one. */
export interface Sent extends LogRow {
  at: number;
  /** Null if the logged text is no URL. */
  address: URL | null;
  terms: RunTerms;
}

/** Cuts a search that no index serves into pieces, with a turn for other work after each. */
export async function* idRanges(db: Db, table: "requests" | "urls"): AsyncGenerator<Expression<SqlBool>> {
  for (let from = 0;; await setImmediate()) {
    const first = await db.selectFrom(table).select("id").where("id", ">=", from).orderBy("id").limit(1)
      .executeTakeFirst();
    if (!first) return;
    from = first.id + IDS_AT_ONCE;
    yield sql`${sql.ref(`${table}.id`)} between ${first.id} and ${from - 1}`;
  }
}

/** Each run's terms. Runs under one policy share one object. */
export async function termsByRun(db: Db): Promise<Map<number, RunTerms>> {
  const distinct = new Map<string, RunTerms>();
  const byRun = new Map<number, RunTerms>();
  for await (const { id, terms } of rowsOf(db.selectFrom("runs").select(["id", "terms"]), ["id"])) {
    byRun.set(id, distinct.getOrInsertComputed(terms, JSON.parse));
  }
  return byRun;
}

/** Every site that the log or the gathered data names, whether or not `sites` lists it. */
export async function* auditedSites(db: Db): AsyncGenerator<string> {
  for (let site: string | null = "";;) {
    const firsts = ["requests", "records", "suggestions"].map((table) =>
      sql`select min(site) as site from ${sql.table(table)} where site > ${site}`
    );
    const next = sql<{ site: string | null }>`select min(site) as site from (${sql.join(firsts, sql` union all `)}) f`;
    [{ site }] = (await next.execute(db)).rows;
    if (site === null) return;
    yield site;
  }
}

/** One site's requests in the order that they were sent, up to the row `lastId`. */
export function siteLog(db: Db, site: string, lastId: number): AsyncGenerator<LogRow> {
  const rows = db.selectFrom("requests").leftJoin("urls", "urls.url", "requests.url")
    .leftJoin("urls as referrers", "referrers.id", "urls.found_on")
    .select(COLUMNS.map((column) => `requests.${column}` as const))
    .select(["urls.found_at", "urls.depth", "referrers.url as referrer", "referrers.redirect_to as referrer_target"])
    .where("site", "=", site).where("requests.id", "<=", lastId);
  return rowsOf(rows, ["started_at", "requests.id"]);
}

export function asSent(row: LogRow, terms: RunTerms): Sent {
  if (row.ended_at === null) row.status = row.outcome = row.retry_after_ms = null;
  return Object.assign(row, { at: row.started_at, address: URL.parse(row.url), terms });
}

/** The row's `purpose` alone does not exempt a request from the rules for pages. */
export function isForRobots({ purpose, robots_for }: LogRow): boolean {
  return purpose === "robots" && robots_for !== null;
}
