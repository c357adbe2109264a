// The conditions that keep what is on hold out of every export, page and webhook.
import { type Expression, sql, type SqlBool } from "kysely";
import { CHANGE_IS_GATHERED, IS_CONFIRMED } from "../../store/conditions.ts";
import type { Db } from "../../store/schema.ts";
import { WHOLE_HOST } from "../../store/tables/records.ts";

const HIDING_HOLDS = sql`select 1 from holds where holds.stage != 'restoring'`;
const WHOLE = sql.lit(WHOLE_HOST);

/** `host` names a column, with its table: `hostIsShown("suggestions.host")`. */
export function hostIsShown(host: string): Expression<SqlBool> {
  return sql`not exists (${HIDING_HOLDS} and holds.url_id = ${WHOLE} and holds.host = ${sql.ref(host)})`;
}

/** Whether a page has a hold of its own. `urlId` names a column, with its table. */
export function pageIsHeld(urlId: string): Expression<SqlBool> {
  return sql`exists (${HIDING_HOLDS} and holds.url_id = ${sql.ref(urlId)} and holds.url_id != ${WHOLE})`;
}

/** For a table whose rows each come from one page, and have its `host` and `url_id`. */
export function pageIsShown(table: string): Expression<SqlBool> {
  return sql`(${hostIsShown(`${table}.host`)} and not ${pageIsHeld(`${table}.url_id`)})`;
}

const SOURCES = sql`select 1 from record_sources as source where source.record_id = records.id`;

/** For a row of `records`: a feed, its owner or a page that is not on hold still vouches for it. */
export const HAS_OPEN_SOURCE: Expression<SqlBool> = sql`(
  ${IS_CONFIRMED} or records.feed_branch is not null
  or exists (${SOURCES} and not ${pageIsHeld("source.url_id")}) or not exists (${SOURCES})
)`;

/** The site is asked first, since few have any hold. */
export const RECORD_IS_SHOWN: Expression<SqlBool> = sql`(
  ${IS_CONFIRMED} or not exists (select 1 from holds where holds.site = records.site)
  or ${hostIsShown("records.host")} and ${HAS_OPEN_SOURCE}
)`;

const SITES_HOLDS = sql`from holds where holds.site = sites.site`;

/** For a row of `sites`, ids among which are all of its records that are hidden but not yet withdrawn. */
export const COVERED_RECORDS: Expression<number> = sql`
  select id from records where records.state = 'live' and host in (select host ${SITES_HOLDS} and url_id = ${WHOLE})
  union all select record_id from record_sources where url_id in (select url_id ${SITES_HOLDS})`;

/** A hidden item's versions are all hidden, also those from a page that it had before. */
export const CHANGE_IS_SHOWN: Expression<SqlBool> = sql`(
  not (${CHANGE_IS_GATHERED}) or not exists (select 1 from holds where holds.site = changes.site)
  or ${pageIsShown("changes")} and not exists (
    select 1 from records where records.site = changes.site and records.type = changes.type
    and records.key = changes.key and not ${RECORD_IS_SHOWN}
  )
)`;

/** Whether a whole host of the site is on hold, so that what was learnt from the site must not be shown. */
export async function isBeingErased(db: Db, site: string): Promise<boolean> {
  return !!await db.selectFrom("holds").select("host").where("url_id", "=", WHOLE_HOST).where("site", "=", site)
    .where("stage", "!=", "restoring").limit(1).executeTakeFirst();
}

export async function isAnyHidden(db: Db): Promise<boolean> {
  return !!await db.selectFrom("holds").select("site").limit(1).executeTakeFirst();
}
