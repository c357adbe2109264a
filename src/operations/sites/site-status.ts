// Each site's state and counts, with the reasons in words.
import { type InferResult, sql, type SqlBool } from "kysely";
import * as z from "zod";
import { NotFoundError } from "../../core/errors.ts";
import { TERMS } from "../../core/promises.ts";
import { parseHost, siteOf } from "../../core/site.ts";
import { count } from "../../core/text.ts";
import { formatDuration, isoTime } from "../../core/time.ts";
import { patternText } from "../../parse/urls/patterns.ts";
import { holdsOn, holdWords } from "../../records/holds/describe.ts";
import { BARREN } from "../../site/profile/patterns.ts";
import { countedSites, outagesOf, whyBehind } from "../../site/quality/capacity.ts";
import { containing } from "../../store/conditions.ts";
import { NOT_FOLLOWED, WHY_BANNED, wordsFor } from "../../store/reasons.ts";
import type { RunTerms } from "../../store/runs.ts";
import type { Db, Row } from "../../store/schema.ts";
import { rowsOf } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { type Page, pageOf, type Paging, siteNamed, TIME, word } from "../fields.ts";
import { spendingOf } from "./site-detail.ts";
import { OWN_ORIGINS, REFUSED_FEED_AT, type SiteState, stateAt } from "./site-state.ts";

export const SITE_STATUS = z.object({
  site: z.string(),
  state: word<SiteState>("crawling", "up-to-date", "stopped", "paused", "opted-out", "no-consent"),
  why: z.string().optional().describe("The state's cause in words, if it needs any."),
  nextRequestAt: TIME.optional().describe("Missing when nothing is planned."),
  queued: z.int(),
  requests: z.int(),
  records: z.int(),
  hitRate: z.number().optional().describe("Of revisits that brought a whole page, the share that needed no parsing."),
  whyNothing: z.string().optional().describe("Why there are no records or suggestions, when there are none."),
  warnings: z.array(z.string()),
  holds: z.array(z.object({
    host: z.string(),
    cause: word("noindex", "disallowed", "blocked", "opt-out", "consent-withdrawn", "removed"),
    pages: z.int().optional().describe("Missing when it covers the whole host."),
    eraseAt: TIME,
  })).optional().describe("What is hidden, and is erased unless its cause goes first."),
}).meta({ id: "Site" });
export type SiteStatus = z.output<typeof SITE_STATUS>;

/** `text` is part of a name, or any address on the site. */
export type SiteQuery = Partial<Paging<string>> & { site?: string; text?: string; state?: string };

const SITES_AT_ONCE = 200;
const IS_CAP = sql<boolean>`kind = ${BARREN.name} and beliefs.state = 'held'`;
const GIVING_NO_PAGE: readonly SiteState[] = ["failing", "stopped", "robots-failed"];

/** All that most sites need, in one query. */
const sitesAt = (db: Db, now: number) =>
  countedSites(db, now).select([
    stateAt(now).as("current"),
    sql<string | null>`(select warnings from site_quality where site_quality.site = sites.site)`.as("quality"),
    sql<SqlBool>`exists (select 1 from holds where holds.site = sites.site)`.as("hasHolds"),
    sql<SqlBool>`exists (select 1 from beliefs where origin_id in (${OWN_ORIGINS}) and ${IS_CAP})`.as("hasCaps"),
    REFUSED_FEED_AT.as("refusedFeedAt"),
  ]);
type Site = InferResult<ReturnType<typeof sitesAt>>[number];

/** In name order, and in bounded memory. `limit` is how many are likely to be read. */
export async function* siteStatuses(store: Store, query: SiteQuery = {}): AsyncGenerator<SiteStatus> {
  const { site, text, state, after = "", limit = Infinity } = query;
  const [db, now] = [store.db, await store.now()];
  let sites = sitesAt(db, now);
  if (site !== undefined) sites = sites.where("site", "=", site);
  if (text) sites = sites.where(sql<boolean>`(${containing("site", text)} or site = ${siteOf(parseHost(text) ?? "")})`);
  if (state) sites = sites.where(stateAt(now), "=", state as SiteState);
  const terms = await latestTerms(db);
  const batches = { size: Math.min(limit + 1, SITES_AT_ONCE), after: [after], clock: store.clock };
  for await (const one of rowsOf(sites, ["site"], batches)) yield await statusOf(db, one, now, terms);
}

export function listSites(store: Store, query: SiteQuery & Paging<string>): Promise<Page<SiteStatus, string>> {
  return pageOf(siteStatuses(store, query), query.limit, ({ site }) => site);
}

export async function siteStatus(store: Store, site: string): Promise<SiteStatus | undefined> {
  for await (const status of siteStatuses(store, { site })) return status;
}

async function latestTerms(db: Db): Promise<RunTerms | undefined> {
  const run = await db.selectFrom("runs").select("terms").orderBy("id", "desc").limit(1).executeTakeFirst();
  return run && JSON.parse(run.terms);
}

async function statusOf(db: Db, site: Site, now: number, terms?: RunTerms): Promise<SiteStatus> {
  const { current: state, records } = site;
  const quality: { code: string; detail: string }[] = JSON.parse(site.quality ?? "[]");
  const caps = !site.hasCaps ? [] : await db.selectFrom("beliefs").innerJoin("origins", "origins.id", "origin_id")
    .select(["origin", "subject as pattern"]).where("site", "=", site.site).where(IS_CAP).limit(20).execute();
  const skipped = caps.map(({ origin, pattern }) => patternText(origin, pattern)).join(", ");

  const outages = site.downSince === null ? [] : await outagesOf(db, site.site);
  const behind = terms && await whyBehind(db, terms, site, now);
  const why = state === "failing" && outages.length > 0
    ? "it seems to be down, so it is only probed now and then"
    : await whyInState(db, site, now, terms);
  const holds = site.hasHolds ? await holdsOn(db, site.site) : [];
  const alreadySaid = ["behind", ...GIVING_NO_PAGE.includes(state) ? ["no-records", "failing"] : []];
  const nextAt = state === "stopped" ? site.stopped_until : site.lease_token ? now : site.due_at;
  const isPlanned = nextAt !== null && state !== "paused" && !(state in WHY_BANNED);
  return {
    site: site.site,
    state,
    why,
    nextRequestAt: isPlanned ? isoTime(Math.max(nextAt, site.lease_token ? 0 : site.next_at)) : undefined,
    queued: site.queued_count,
    requests: site.request_count,
    records,
    ...site.revisit_count > 0 && { hitRate: site.unchanged_count / site.revisit_count },
    whyNothing: records || (site.giving_count && holds.length === 0) ? undefined : why ?? await whyNoFindings(db, site),
    ...holds.length > 0 && { holds },
    warnings: [
      ...holds.map((hold) => holdWords(hold, now)),
      ...site.warning ? [site.warning] : [],
      ...outages,
      ...behind ? [behind] : [],
      ...site.refusedFeedAt ? [`its last feed, at ${isoTime(site.refusedFeedAt)}, was refused`] : [],
      ...quality.filter(({ code }) => !alreadySaid.includes(code)).map(({ detail }) => detail)
        .filter((detail) => detail !== site.warning && !outages.includes(detail)),
      ...skipped ? [`These kinds of page kept giving nothing new, so they are now skipped: ${skipped}`] : [],
    ],
  };
}

async function whyInState(db: Db, site: Site, now: number, terms?: RunTerms): Promise<string | undefined> {
  const origins = db.selectFrom("origins").selectAll().where("site", "=", site.site);
  switch (site.current) {
    case "stopped":
      return `it refused us with ${site.stop_reason}, so it is left alone until ${isoTime(site.stopped_until!)}`;
    case "paused":
      return "paused by the operator; `houseguest resume` lifts that";
    case "robots-failed": {
      const origin = await origins.where("robots_failures", ">", 0).executeTakeFirst();
      return `${origin?.origin ?? ""}/robots.txt could not be read (${origin?.robots_detail}), so nothing is crawled`;
    }
    case "uncrawlable": {
      const slowest = await origins.orderBy("crawl_delay_ms", "desc").executeTakeFirst();
      const delay = formatDuration(Math.max(TERMS.uncrawlableDelay, slowest?.crawl_delay_ms ?? 0));
      return `not crawlable: its Crawl-delay of ${delay} leaves no room for pages`;
    }
    case "budget-spent":
      return await whySpent(db, site.site, now, terms);
    case "failing":
      return `no page could be read (${await whyNoFindings(db, site)})`;
    case "crawling":
      return whySlow(site);
    case "up-to-date":
    case "needs-attention":
      return undefined;
    default:
      return WHY_BANNED[site.current];
  }
}

/** Names the limit that was reached, under the terms of the latest run. */
async function whySpent(db: Db, site: string, now: number, terms?: RunTerms): Promise<string> {
  const [whole, discovery] = terms ? await spendingOf(db, terms, site, now) : [];
  if (!whole) return "its budget has no room for its next page";
  const used = `${whole.spent} of its ${count(whole.allowed, "request")} for these 31 days`;
  return discovery && whole.spent < whole.allowed
    ? `it has had ${used}. New pages may take only ${discovery.allowed}, so the rest are kept for pages that gave facts`
    : `its budget is spent: it has had ${used}`;
}

function whySlow({ back_off_ms, next_at, last_end_at, failures }: Row<"sites">): string | undefined {
  if (failures >= 2) return `it has not answered ${count(failures, "request")} in a row`;
  if (back_off_ms === 0) return undefined;
  return `it asked us to slow down (429, 430 or 503), so the gap is now ${formatDuration(next_at - last_end_at!)}`;
}

async function whyNoFindings(db: Db, { site, current: state }: Site): Promise<string> {
  const origins = db.selectFrom("origins").select("id").where("site", "=", site);
  // Only a sample: a site that gives nothing may still have a long queue.
  const sample = (state: "waiting" | "dropped") =>
    db.selectFrom("urls").select(["reason", "detail", "status", "redirect_to"]).where("origin_id", "in", origins)
      .where(sql<boolean>`urls.state = ${sql.lit(state)}`).where("kind", "=", "page").limit(1000).execute();
  const pages = [...await sample("waiting"), ...await sample("dropped")];
  if (pages.length === 0) {
    return state === "crawling" ? "no page has been read yet" : "none of its pages is in the crawl";
  }
  const fates = Map.groupBy(
    pages,
    (page) => wordsFor(page.reason === "not-modified" ? { ...page, reason: "read" } : page),
  );
  return [...fates].sort(([, a], [, b]) => b.length - a.length).slice(0, 3).map(([words, [first, ...rest]]) => {
    if (first.reason === "read" || first.reason === "not-modified") {
      const closed = [first, ...rest].filter(({ detail }) => detail === NOT_FOLLOWED).length;
      const nofollow = `, and the links on ${count(closed, "page")} were not followed, because of nofollow`;
      return `no record was found on ${count(rest.length + 1, "page")}${closed > 0 ? nofollow : ""}`;
    }
    const detail = first.redirect_to ?? first.detail;
    return `${count(rest.length + 1, "page")}: ${words}${detail && rest.length === 0 ? ` (${detail})` : ""}`;
  }).join("; ");
}

export async function getSite(store: Store, typed: string): Promise<SiteStatus> {
  const site = siteNamed(typed);
  return ofKnownSite(site, await siteStatus(store, site));
}

/** A report is undefined for a site that is not in the crawl. */
export function ofKnownSite<Report>(site: string, report: Report | undefined): Report {
  if (report !== undefined) return report;
  throw new NotFoundError(`${site} is not in this crawl. \`houseguest status\` lists the sites that are.`);
}
