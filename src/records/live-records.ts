import { type Expression, type ExpressionBuilder, type RawBuilder, sql, type SqlBool } from "kysely";
import type { CrawlRecord } from "../core/records.ts";
import { isoTime } from "../core/time.ts";
import { IS_CONFIRMED } from "../store/conditions.ts";
import type { Row, Schema } from "../store/schema.ts";
import { COVERED_RECORDS, RECORD_IS_SHOWN } from "./holds/hidden.ts";

export interface RecordQuery {
  type?: string;
  site?: string;
}

type Condition = (where: ExpressionBuilder<Schema, "records">) => Expression<SqlBool>;

/** The condition for a record to be shown. Expiry and erasure hold to the moment, with or without a crawl. */
export function isLive(now: number | Expression<number>): Condition {
  // As an expression, so that SQLite does not take the expiry index and read every site's records.
  return (where) => where.and([where(sql`state || ''`, "=", "live"), isUnexpired(now)(where), RECORD_IS_SHOWN]);
}

/** For a row of `sites`, how many of its records are live: its kept count, less those that a job has yet to take out. */
export function liveCount(now: number): RawBuilder<number> {
  return sql`(sites.record_count
    - (select count(*) from records where records.site = sites.site and records.state = 'live' and expires_at <= ${now})
    - (select count(*) from records where id in (${COVERED_RECORDS})
      and records.state || '' = 'live' and expires_at + 0 > ${now} and not ${RECORD_IS_SHOWN}))`;
}

/** Live, or on hold and able to return. */
export function isUnexpired(now: number | Expression<number>): Condition {
  return (where) => where.or([IS_CONFIRMED, where("expires_at", ">", now)]);
}

/** The page that a record was last read from. Its own address may be a canonical one that was never fetched. */
export const SOURCE_PAGE = sql<string | null>`(select urls.url from record_sources join urls on urls.id = url_id
  where record_id = records.id order by confirmed_at desc limit 1)`;

type Exported = "type" | "site" | "key" | "url" | "first_seen" | "last_seen" | "signals" | "data" | "evidence";

export function toRecord(row: Pick<Row<"records">, Exported>): CrawlRecord {
  return { ...headOf(row), data: JSON.parse(row.data), evidence: JSON.parse(row.evidence) };
}

/** The same as JSON, without parsing its two long parts only to write them again. */
export function toRecordJson(row: Pick<Row<"records">, Exported>): string {
  return `${JSON.stringify(headOf(row)).slice(0, -1)},"data":${row.data},"evidence":${row.evidence}}`;
}

function headOf(row: Pick<Row<"records">, Exported>): Omit<CrawlRecord, "data" | "evidence"> {
  const { type, site, key, url, first_seen, last_seen, signals } = row;
  return {
    type,
    site,
    key,
    url,
    firstSeen: isoTime(first_seen),
    lastSeen: isoTime(last_seen),
    signals: JSON.parse(signals),
  };
}
