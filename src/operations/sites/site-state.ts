// Invariant: every list, count and page that shows a site's state takes it from `stateAt`, so they cannot disagree.
import { type RawBuilder, sql } from "kysely";
import { PLANNED_STATES } from "../../store/tables/sites.ts";
import type { UrlReason } from "../../store/tables/urls.ts";

/** The last two have nothing due, like one that is up to date, but all is not well. */
export const SITE_STATES = [...PLANNED_STATES, "failing", "needs-attention"] as const;
export type SiteState = typeof SITE_STATES[number];

/** How a visit ends when the site gives a page, and when it gives none but is not at fault. */
const ANSWERED: readonly UrlReason[] = ["read", "not-modified", "noindex", "duplicate"];
const NO_FAILURE: readonly UrlReason[] = ["redirect", "not-a-page", "login", "lease-lost"];

/** The state of a row of `sites`: the planner's last conclusion, unless a fact has overtaken it. */
export function stateAt(now: number): RawBuilder<SiteState> {
  return sql`case
    when sites.paused_at is not null then 'paused'
    when sites.state = 'opted-out' then 'opted-out'
    when sites.stopped_until > ${now} then 'stopped'
    when sites.state in ('stopped', 'paused') then case when ${IS_OPTED_OUT} then 'opted-out'
      when ${HAS_FAILED_ROBOTS} then 'robots-failed' else 'crawling' end
    when sites.state in ('crawling', 'up-to-date') and ${IS_DOWN} then 'failing'
    when sites.state != 'up-to-date' then sites.state
    when ${visitedPage("waiting", "in", ANSWERED)} is null and (
      ${visitedPage("waiting", "not in", NO_FAILURE)} is not null or ${FAILED_FOR_GOOD} is not null
    ) then 'failing'
    when sites.warning is not null or ${HAS_QUALITY_WARNING} or ${REFUSED_FEED_AT} is not null
      then 'needs-attention'
    else 'up-to-date' end`;
}

/** When the site's last feed came, if it was refused. */
export const REFUSED_FEED_AT: RawBuilder<number | null> = sql`(
  select received_at from feeds where feeds.site = sites.site and refusal is not null)`;

export const OWN_ORIGINS: RawBuilder<number> = sql`select id from origins where origins.site = sites.site`;

const IS_OPTED_OUT = sql`exists (
  select 1 from exclusions where kind = 'opt-out' and target = sites.site and removed_at is null)`;

const HAS_FAILED_ROBOTS = sql`(select min(robots_failures) from origins
  where origins.site = sites.site and (robots_id is not null or robots_failures > 0)) > 0`;

const IS_DOWN = sql`exists (select 1 from origins where origins.site = sites.site and down_since is not null)`;

const HAS_QUALITY_WARNING = sql`(select severity from site_quality where site_quality.site = sites.site) > 0`;

const FAILED_FOR_GOOD = visitedPage("dropped", "in", ["gone", "not-found", "redirect-loop", "too-many-redirects"]);

/** Any one such page. The state is a literal, so that its partial index is used. */
function visitedPage(state: string, test: "in" | "not in", reasons: readonly UrlReason[]): RawBuilder<number | null> {
  return sql`(select urls.id from urls where origin_id in (${OWN_ORIGINS}) and urls.state = ${sql.lit(state)}
    and kind = 'page' and reason ${sql.raw(test)} (${sql.join(reasons.map(sql.lit))}) limit 1)`;
}
