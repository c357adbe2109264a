// The warnings that the crawl of a site gives.
import { sql } from "kysely";
import type { PageProblem } from "../../core/records.ts";
import { siteOf } from "../../core/site.ts";
import { count } from "../../core/text.ts";
import { DAY } from "../../core/time.ts";
import { stoppedFeed } from "../../records/feeds/report.ts";
import { wordsFor } from "../../store/reasons.ts";
import type { Row } from "../../store/schema.ts";
import { statement } from "../../store/statement.ts";
import type { RequestOutcome } from "../../store/tables/log.ts";
import { whyBehind } from "./capacity.ts";
import { type Facts, type Fault, largestGroup, type Reader } from "./figures.ts";

const RECENT_REQUESTS = 200;
/** A first crawl gets this many pages, and this long, to reach an item. */
const FIRST_PAGES = 50;
const FIRST_CRAWL_MS = 3 * DAY;
/** Every site has some dead links, so those count only when they are most of it. */
const FAILING = { share: 0.25, deadLinkShare: 0.5, pages: 3 };
const FOUND_SHARE = 0.9;
const SOUND: readonly RequestOutcome[] = ["read", "not-modified", "not-a-page", "login", "lease-lost"];

type Fetched = Pick<Row<"requests">, "url" | "purpose" | "status" | "location"> & {
  outcome: RequestOutcome;
  problems: string | null;
};

export type CrawlFacts = Facts & { pages: Fetched[] };

const selectRecent = statement((db, { site }: { site: string }) =>
  db.selectFrom("requests").select(["url", "purpose", "status", "location", "outcome"])
    .select((request) =>
      request.selectFrom("urls").select("problems").whereRef("urls.url", "=", "requests.url").as("problems")
    )
    .where("site", "=", site).orderBy("started_at", "desc").limit(sql.lit(RECENT_REQUESTS))
);

/** The latest answer for each of the pages that were fetched last. */
export async function recentPages(reader: Reader, site: string): Promise<Fetched[]> {
  const requests = await selectRecent(reader, { site });
  const pages = requests.filter((request): request is Fetched =>
    request.outcome !== null && (request.purpose === "discovery" || request.purpose === "revisit")
  );
  return [...Map.groupBy(pages, ({ url }) => url).values()].map(([latest]) => latest);
}

/** It is too early to say so of some sites, and others are not meant to have any. */
export async function noRecords({ db, now, site, sample, pages }: CrawlFacts): Promise<Fault[]> {
  // A site that is not listed only serves another's robots.txt or sitemap.
  if (sample.length > 0 || !site.isListed) return [];
  const isUnderWay = site.state === "crawling" || site.state === "paused";
  const isEarly = isUnderWay && site.request_count < FIRST_PAGES && site.failures === 0;
  if (isEarly && (site.firstAt ?? now) >= now - FIRST_CRAWL_MS) return [];
  const hasMoved = pages.length > 0 &&
    pages.every(({ location }) => siteOf(URL.parse(location ?? "")?.hostname ?? site.site) !== site.site);
  const hosts = db.selectFrom("hosts").select("host");
  if (hasMoved && await hosts.where("host", "=", new URL(pages[0].location!).hostname).executeTakeFirst()) return [];
  const read = pages.filter(({ outcome }) => outcome === "read" || outcome === "not-modified").map(({ url }) => url);
  if (read.length === 0) return [{ detail: "none of its pages could be read", fix: "`status` says why" }];
  return [{ detail: `no record came from its last ${count(read.length, "page")}`, pages: read }];
}

export function failingPages({ site, pages, now }: CrawlFacts): Fault[] {
  if (site.state === "stopped" && site.stopped_until! > now) {
    return [{ detail: "it has refused the bot, and is left alone" }];
  }
  if (site.state === "robots-failed") return [{ detail: "its robots.txt cannot be read, so nothing is crawled" }];
  const isMissing = ({ outcome }: Fetched): boolean => outcome === "not-found" || outcome === "gone";
  const missing = pages.filter(isMissing);
  const failed = [
    ...pages.filter((page) => !SOUND.includes(page.outcome) && !isMissing(page) && page.outcome !== "redirect"),
    ...missing.length >= pages.length * FAILING.deadLinkShare ? missing : [],
    ...sentToOnePlace(pages),
  ];
  const share = failed.length / pages.length;
  if (!(share >= FAILING.share && (failed.length >= FAILING.pages || share > 0.5))) return [];
  const commonest = largestGroup(failed.map(({ outcome, status }) => wordsFor({ reason: outcome, status })), String)[0];
  const detail = pages.length === 1
    ? `its only page failed (${commonest})`
    : `${failed.length} of its last ${count(pages.length, "page")} failed (mostly: ${commonest})`;
  return [{ detail, pages: failed.map(({ url }) => url) }];
}

/** Most of a site redirecting to one page is an outage or a closed shop. */
function sentToOnePlace(pages: readonly Fetched[]): Fetched[] {
  const targets = Map.groupBy(pages.filter(({ outcome }) => outcome === "redirect"), ({ location }) => location);
  const least = Math.max(FAILING.pages, pages.length * FAILING.deadLinkShare);
  return targets.values().find(({ length }) => length >= least) ?? [];
}

/** Pages that showed an item and now show none, while their records are held. */
export async function emptiedPages(
  { db, site: { site, hasEmptied }, figures: { records } }: CrawlFacts,
): Promise<Fault[]> {
  if (!hasEmptied || records === 0) return [];
  const held = await db.selectFrom("record_sources").select(["url_id", "record_id as id"]).where("site", "=", site)
    .where("missing_at", "is not", null).limit(RECENT_REQUESTS).execute();
  const pages = new Set(held.map(({ url_id }) => url_id)).size;
  const isMany = pages >= FAILING.pages && held.length >= Math.min(records * FAILING.share, RECENT_REQUESTS);
  const detail = `at least ${count(pages, "page")} that showed an item now show none`;
  return isMany ? [{ detail, field: "price", records: held }] : [];
}

function having(kind: PageProblem["kind"], pages: readonly Fetched[]): string[] {
  return pages.filter(({ problems }) => problems?.includes(`"kind":"${kind}"`)).map(({ url }) => url);
}

export function unreadableText({ pages }: CrawlFacts): Fault[] {
  const garbled = having("unreadable-text", pages);
  if (garbled.length === 0) return [];
  const detail =
    `text did not decode on ${garbled.length} of its last ${count(pages.length, "page")}, since the site ` +
    "names no charset or the wrong one, so values with accents or a £ sign are left out";
  return [{ detail, pages: garbled }];
}

/** One such page is no matter where the others give records. */
export function scriptedPages({ pages, sample }: CrawlFacts): Fault[] {
  const shells = having("needs-script", pages);
  if (shells.length < Math.max(sample.length > 0 ? FAILING.pages : 1, pages.length * FAILING.share)) return [];
  const detail = `${shells.length} of its last ${count(pages.length, "page")} showed next to nothing without scripts`;
  return [{ detail, pages: shells }];
}

/** A few of a list's items may be of a kind that gives no record. */
export async function unreachedItems({ db, site, figures: { records } }: CrawlFacts): Promise<Fault[]> {
  if (!site.hasCounts || site.state !== "up-to-date" || records === 0) return [];
  const lists = await db.selectFrom("urls").select(["url", "stated", "stranded"])
    .where("origin_id", "in", db.selectFrom("origins").select("id").where("site", "=", site.site))
    .where("stated", "is not", null).where("state", "!=", "dropped").where("reason", "in", ["read", "not-modified"])
    .orderBy("stated", "desc").limit(RECENT_REQUESTS).execute();
  if (lists.length === 0) return [];
  const [longest] = lists;
  // Lists that lead no further hide the rest of their items, unless more have been found than they show.
  const stranded = lists.filter((list) => list.stranded! > 0);
  const shown = stranded.reduce((sum, list) => sum + list.stranded!, 0);
  const isShort = records < longest.stated! * FOUND_SHARE;
  if (!isShort && (records !== shown || records === longest.stated)) return [];
  const { url, stated } = isShort ? longest : stranded[0];
  const [said, found] = [count(stated!, "item"), count(records, "record")];
  return [{ detail: `${url} says that it lists ${said}, and the whole site has given ${found}`, pages: [url] }];
}

export async function fallenBehind({ db, policy, site, now }: CrawlFacts): Promise<Fault[]> {
  const detail = await whyBehind(db, policy, site, now);
  const feeds = site.isFed ? await stoppedFeed(db, policy, site.site, now) : [];
  return [
    ...detail ? [{ detail }] : [],
    ...feeds.map((detail) => ({ detail, fix: "Ask the site to send its feed again" })),
  ];
}
