import { type Expression, type ExpressionBuilder, sql, type SqlBool } from "kysely";
import type { CrawlRecord } from "../core/records.ts";
import { isoTime } from "../core/time.ts";
import { IS_CONFIRMED } from "../store/conditions.ts";
import type { Row, Schema } from "../store/schema.ts";
import { RECORD_IS_SHOWN } from "./holds/hidden.ts";

export interface RecordQuery {
  type?: string;
  site?: string;
}

type Condition = (where: ExpressionBuilder<Schema, "records">) => Expression<SqlBool>;

/** The condition for a record to be shown. Expiry and erasure hold to the moment, with or without a crawl. */
export function isLive(now: number | Expression<number>): Condition {
  return (where) => where.and([isCurrent(now)(where), RECORD_IS_SHOWN]);
}

/** The same but for erasures, and much quicker to count by. */
export function isCurrent(now: number | Expression<number>): Condition {
  // As an expression, so that SQLite does not take the expiry index and read every site's records.
  return (where) => where.and([where(sql`state || ''`, "=", "live"), isUnexpired(now)(where)]);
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
  return {
    type: row.type,
    site: row.site,
    key: row.key,
    url: row.url,
    firstSeen: isoTime(row.first_seen),
    lastSeen: isoTime(row.last_seen),
    signals: JSON.parse(row.signals),
    data: JSON.parse(row.data),
    evidence: JSON.parse(row.evidence),
  };
}
