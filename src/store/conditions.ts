// The conditions of the stored states. They are literals, since a bound value hides a partial index from the planner.
import { type Expression, sql, type SqlBool } from "kysely";
import { TERMS } from "../core/promises.ts";

export const QUEUED: Expression<SqlBool> = sql`urls.state = 'queued'`;
export const WAITING: Expression<SqlBool> = sql`urls.state = 'waiting'`;
export const DROPPED: Expression<SqlBool> = sql`urls.state = 'dropped'`;
export const DISALLOWED: Expression<SqlBool> = sql`urls.reason = 'disallowed'`;
export const IS_SEED: Expression<SqlBool> = sql`urls.depth = 0`;
export const HAS_FINDINGS: Expression<SqlBool> = sql`urls.findings > 0`;

/** A record of facts that their owner has confirmed. It is stored with no expiry, and no hold hides or erases it. */
export const IS_CONFIRMED: Expression<SqlBool> = sql`records.expires_at is null`;
/** Any other record. The sum keeps the planner off the index of expiries. */
export const IS_GATHERED: Expression<SqlBool> = sql`records.expires_at + 0 is not null`;

export function isConfirmed(record: { expires_at: number | null }): boolean {
  return record.expires_at === null;
}

/** A version that a page or a feed gave, which erasure takes. Withdrawals and confirmed facts are not. */
export const CHANGE_IS_GATHERED: Expression<SqlBool> = sql`changes.url_id is not null`;

/** The condition that a column of host names holds what was typed into a search box. */
export function containing(column: string, typed: string): Expression<SqlBool> {
  return sql`${sql.ref(column)} like ${`%${typed.toLowerCase().replace(/[!%_]/g, "!$&")}%`} escape '!'`;
}

/** A copy that lasts no longer than one for teaching is not cut short by `keep.copies`. */
export const IS_BRIEF = sql<boolean>`(copies.expires_at <= copies.taken_at + ${sql.lit(TERMS.teachingCopies)})`;
