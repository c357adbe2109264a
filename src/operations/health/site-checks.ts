// What only the whole site shows to be wrong: that it cannot be read, or that its pages disagree.
import { sql } from "kysely";
import { LIMITS } from "../../core/limits.ts";
import { hostAndParents, siteOf, withoutWww } from "../../core/site.ts";
import { capitalised } from "../../core/text.ts";
import { DAY, formatDuration, HOUR, isoTime, type Milliseconds } from "../../core/time.ts";
import { isHomePage } from "../../extract/findings.ts";
import { hintOf } from "../../frontier/hints.ts";
import { KEY_PATTERN } from "../../frontier/queue/key-pages.ts";
import { hoursText } from "../../parse/values/hours/schedules.ts";
import { WEEK } from "../../parse/values/hours/vocabulary.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import { hostIsShown } from "../../records/holds/hidden.ts";
import { customersOn, folderWith } from "../../records/sheet-keys.ts";
import { parseRobots } from "../../robots/robots.ts";
import { isSurveyed, lastDigits, type Surveyed, surveyedPages, wasRead } from "../../site/health/survey.ts";
import { IS_SEED } from "../../store/conditions.ts";
import { WHY_BANNED } from "../../store/reasons.ts";
import type { Db, Row } from "../../store/schema.ts";
import type { HealthKind } from "./kinds.ts";
import { BROKEN, fateOf, type Place, targetOf } from "./visit-checks.ts";

/** Automatic renewal is usually due with 30 days left. */
const CERTIFICATE_NOTICE: Milliseconds = 28 * DAY;
/** A link with this hint leads to a page that is all about contact, hours, prices or the business itself. */
const MAIN_HINT = 40;
const SHEET_TYPES = [...RECORD_TYPES.keys()].filter((type) => isSurveyed([type]));
const PARKING_HOST =
  /(?:^|\.)(?:sedo|sedoparking|dan|afternic|hugedomains|bodis|parkingcrew)\.\w+$|^(?:expired|parked|forsale)\./;
/** Menus link to these too, and nobody searches for them. */
const UNSOUGHT = /privacy|terms|cookie|legal|polic|thank|search|sitemap|impressum|datenschutz|book|member|portal|\?/i;

/** All that the checks look at. */
export interface SiteFacts {
  now: number;
  host: string;
  /** Whether an address is in the part of the site that is asked about. */
  owns(url: string): boolean;
  site: Row<"sites">;
  /** Nothing that an origin gave may be shown while it is on hold. */
  origins: (Row<"origins"> & { robots: Uint8Array | null; isOnHold: number })[];
  /** Where each seed ends, after its redirects. */
  homes: Row<"urls">[];
  pages: Surveyed[];
}

/** `part` is a site, or a host with any folder. Undefined if it is not in the crawl. */
export async function factsAbout(db: Db, part: string, now: number): Promise<SiteFacts | undefined> {
  const [, host, folder] = /^([^/]*)(.*)/.exec(part)!;
  const name = siteOf(host);
  const owns = (url: string): boolean => {
    const { hostname, pathname } = new URL(url);
    return hostAndParents(hostname).includes(withoutWww(host)) && `${pathname.toLowerCase()}/`.startsWith(`${folder}/`);
  };
  const site = await db.selectFrom("sites").selectAll().where("site", "=", name).executeTakeFirst();
  const all = await db.selectFrom("origins").leftJoin("robots_copies", "robots_copies.id", "robots_id")
    .selectAll("origins").select("body as robots")
    .select(sql<number>`case when ${hostIsShown("origins.host")} then 0 else 1 end`.as("isOnHold"))
    .where("site", "=", name).orderBy("origins.origin").execute();
  const origins = all.filter(({ origin }) => owns(origin + folder));
  if (!site || origins.length === 0) return undefined;
  const seeds = await db.selectFrom("urls").selectAll().where("origin_id", "in", origins.map(({ id }) => id))
    .where(IS_SEED).where("kind", "=", "page").where("found_on", "is", null).orderBy("id").limit(1000).execute();
  const homes: Row<"urls">[] = [];
  for (let home of seeds.filter(({ url }) => owns(url)).slice(0, 20)) {
    for (let hops = 0; home.reason === "redirect" && hops <= LIMITS.redirects; hops++) {
      home = await targetOf(db, home) ?? { ...home, reason: null };
    }
    if (!homes.some(({ id }) => id === home.id)) homes.push(home);
  }
  const pages: Surveyed[] = [];
  for (const { id, origin } of origins.filter(({ isOnHold }) => !isOnHold)) {
    pages.push(...(await surveyedPages(db, id, origin + folder)).filter(({ url }) => owns(url)));
  }
  return { now, host, owns, site, origins, homes, pages };
}

/** Why the site's pages cannot be vouched for, if they cannot. */
export function whyUnread(facts: SiteFacts): string | undefined {
  const { site, origins, homes, pages } = facts;
  if (refused(facts).length > 0) return "it turns our visits away";
  if (isBanned(site) || site.state === "uncrawlable") return "we may not visit it at present";
  const reasons = homes.map((home) => {
    const seen = pages.find(({ id }) => id === home.id)?.seen;
    const origin = origins.find(({ id }) => id === home.origin_id);
    if (origin?.robots_failures) return "it cannot be reached";
    if (origin?.isOnHold) return "it has told us to stay away";
    if (parked({ ...facts, homes: [home] }).length > 0) return "something else is shown in its place";
    if (siteOf(new URL(home.url).hostname) !== site.site) return `it leads to another site, ${home.url}`;
    if (!wasRead(home) || home.reason === "noindex") return `its home page gave nothing to read (${fateOf(home)})`;
    if (seen?.has?.content === false) return "its home page is empty without scripts, which we do not run";
  });
  return reasons.every(Boolean) ? reasons[0] : undefined;
}

export function isBanned({ state }: Row<"sites">): boolean {
  return state in WHY_BANNED;
}

/** These quote no page, so they stand while a site is on hold. */
export const ACCESS_CHECKS: Partial<Record<HealthKind, (facts: SiteFacts) => Place[]>> = {
  unreachable,
  parked,
  refused,
  certificate: ({ origins, now }) => origins.flatMap((origin) => certificateTrouble(origin, now) || []),
  "blocked-by-robots": blockedByRobots,
  noindex: ({ homes, pages }) =>
    [...homes.filter(({ reason }) => reason === "noindex"), ...pages.filter(isUnlisted)]
      .filter((row, index, rows) => rows.findIndex(({ id }) => id === row.id) === index)
      .map(({ url }) => ({ url, detail: "It says “noindex”, which asks robots to leave it out." })),
};

interface Business {
  pages: Surveyed[];
  /** Those read since its details last changed. Any other may have changed with them. */
  current: Surveyed[];
  /** What no page has is known only once the main pages have been read. */
  isWhole: boolean;
}

/** A site is one business's, unless its hosts or folders are several customers'. */
export async function businessesOn(db: Db, facts: SiteFacts, isWhole: boolean): Promise<Business[]> {
  const pages = facts.pages.filter(({ seen }) => !seen.problems.some(({ kind }) => kind === "soft-404"));
  if (pages.length === 0) return [];
  const folders = await customersOn(db, facts.host);
  const changes = await db.selectFrom("suggestions").innerJoin("urls", "urls.id", "url_id")
    .select(["url_id", "first_seen"]).where("url_id", "in", pages.slice(0, 1000).map(({ id }) => id))
    .where("field", "in", ["hours", "postcode", "phones"]).where(sql<boolean>`first_seen > found_at + ${sql.lit(DAY)}`)
    .execute();
  const nameOf = (url: URL): string => withoutWww(url.hostname) + (folderWith(folders, url) ?? "");
  return [...Map.groupBy(pages, ({ url }) => nameOf(new URL(url))).values()].map((pages) => {
    const times = changes.filter(({ url_id }) => pages.some(({ id }) => id === url_id)).map((row) => row.first_seen);
    return { pages, current: pages.filter(({ fetched_at }) => fetched_at! + HOUR > Math.max(...times)), isWhole };
  });
}

export const PAGE_CHECKS: Partial<Record<HealthKind, (business: Business) => Place[]>> = {
  "phone-link": ({ pages, current, isWhole }) => {
    const shown = new Set(pages.flatMap(({ seen }) => seen.shows ?? []));
    return (isWhole && shown.size > 0 ? current : []).flatMap(({ url, seen }) =>
      [...new Set(seen.dials)].filter((number) => !shown.has(lastDigits(number)))
        .map((number) => ({ url, detail: `A button dials ${number}, but the site shows only other numbers.` }))
    );
  },
  "missing-details": ({ pages, isWhole }) =>
    isWhole && pages.every(({ seen }) => seen.has?.contact === false)
      ? [{ url: pages[0].url, detail: "No page that we read has a phone number, an email address or a contact form." }]
      : [],
  "conflicting-details": conflicts,
  "unreadable-file": ({ pages, isWhole }) =>
    [...Map.groupBy(isWhole && !pages.some(({ seen }) => seen.has?.prices) ? pages : [], ({ seen }) => seen.priceFile)]
      .flatMap(([url, [page]]) =>
        url ? { url, detail: "No page that we read gives the prices.", linkedFrom: page.url } : []
      ),
  "duplicate-title": ({ pages }) => {
    const distinct = new Map(
      pages.filter(({ seen }) => seen.title && !seen.canonical).reverse().map((page) => [pathOf(page), page]),
    );
    return [...Map.groupBy([...distinct.values()].sort((a, b) => a.id - b.id), ({ seen }) => seen.title).values()]
      .flatMap(([first, ...others]) => others.map(({ url }) => ({ url, detail: `It has the title of ${first.url}` })));
  },
};

/** One page is often served at several addresses, and a list's later pages share its title. */
function pathOf({ url }: Surveyed): string {
  const address = new URL(url.replace(/\?.*/, ""));
  const path = isHomePage(address) ? "" : address.pathname.replace(/(?:\/page\/\d+|\/index)?(?:\.\w+|\/)?$/, "");
  return withoutWww(address.host) + path.toLowerCase();
}

function isMain({ url, depth }: Row<"urls">): boolean {
  return depth === 0 || hintOf({ url }, new URL(url), SHEET_TYPES) >= MAIN_HINT;
}

function isSought(page: Row<"urls">): boolean {
  return isMain(page) || (page.pattern === KEY_PATTERN && !UNSOUGHT.test(page.url.replace(/^.*?\/\/[^/]*/, "")));
}

function isUnlisted(page: Surveyed): boolean {
  return isSought(page) && (page.reason === "noindex" || page.seen.problems.some(({ kind }) => kind === "noindex"));
}

/** A private address is our own refusal, and no fault of the site's. */
function unreachable({ origins, homes }: SiteFacts): Place[] {
  const silent = origins.filter(({ robots_failure: why }) => why && why !== "tls-failure" && why !== "private-address")
    .map(({ origin, robots_detail }) => ({
      url: `${origin}/robots.txt`,
      detail: `It could not be read: ${robots_detail}.`,
    }));
  const isDown = homes.every(({ reason }) => BROKEN.includes(reason) || reason === "timeout" || reason === "throttled");
  return silent.length > 0 || !isDown
    ? silent
    : homes.map((home) => ({ url: home.url, detail: `${capitalised(fateOf(home))}.` }));
}

function parked({ homes, pages, site }: SiteFacts): Place[] {
  return homes.flatMap(({ id, url }) => {
    const { hostname } = new URL(url);
    const isParking = siteOf(hostname) !== site.site && PARKING_HOST.test(hostname);
    const problem = pages.find((page) => page.id === id)?.seen.problems.find(({ kind }) => kind === "parked");
    const detail = isParking ? "The site's address leads to this parking service." : problem?.detail;
    return detail ? { url, detail } : [];
  });
}

/** A refusal stands until the site has given a page again. */
function refused({ site: { site, stopped_at: at, stop_reason: reason }, homes, pages }: SiteFacts): Place[] {
  if (at === null || [...homes, ...pages].some(({ public_at }) => (public_at ?? 0) > at)) return [];
  // On a shared host, the page that refused may be a neighbour's.
  const [how, url] = reason!.split(/ at (http[^\s,]+)/);
  const isOwn = homes.some((home) => url?.startsWith(home.url));
  const detail = `On ${isoTime(at).slice(0, 10)} we were met with ${how}.`;
  return [{ url: isOwn ? url : homes[0]?.url ?? site, detail }];
}

function blockedByRobots({ origins, homes, pages }: SiteFacts): Place[] {
  const wanted = new Map([...homes, ...pages.filter(isSought)].map((page) => [page.url, page]));
  return origins.flatMap(({ id, robots }) => {
    const engines = robots ? ["Googlebot", "Bingbot"].map((name) => ({ name, rules: parseRobots(robots, name) })) : [];
    const blocked = [...wanted.values()].filter(({ origin_id }) => origin_id === id).flatMap(({ url, reason }) => {
      const engine = engines.find(({ rules }) => !rules.allows(url));
      if (engine) {
        return { url, detail: `The line “${engine.rules.decide(url).text?.slice(0, 200)}” keeps ${engine.name} out.` };
      }
      return reason === "disallowed" ? { url, detail: "It keeps our check out, though not Google or Bing." } : [];
    });
    return engines.some(({ rules }) => rules.blocksEverything) ? blocked.slice(0, 1) : blocked;
  });
}

function certificateTrouble(origin: Row<"origins">, now: number): Place | false {
  const { certificate_expires_at: expiresAt, robots_at: seenAt } = origin;
  const url = `${origin.origin}/`;
  if (origin.robots_failure === "tls-failure") return { url, detail: `HTTPS fails: ${origin.robots_detail}.` };
  if (expiresAt === null || expiresAt - now > CERTIFICATE_NOTICE) return false;
  const when = expiresAt > now ? `expires in ${formatDuration(expiresAt - now)}` : "has since expired";
  const seen = seenAt === null ? "last seen" : `seen at ${isoTime(seenAt)}`;
  return { url, detail: `The certificate ${seen} ${when}, at ${isoTime(expiresAt)}.` };
}

/** Only main pages are compared, since a branch's, a room's or a holiday's page has details of its own. */
function conflicts({ pages: all, current }: Business): Place[] {
  const pages = all.some(({ seen }) => seen.has?.branches) ? [] : current.filter(isMain);
  const [placed, timed] = [pages.find(({ seen }) => seen.postcode), pages.find(({ seen }) => seen.hours)];
  return pages.flatMap(({ url, seen: { postcode, hours } }) => {
    const [code, usual] = [placed?.seen.postcode, timed?.seen.hours];
    if (postcode && postcode.slice(0, code!.length) !== code!.slice(0, postcode.length)) {
      return { url, detail: `It gives the postcode ${postcode}, but ${placed!.url} gives ${code}.` };
    }
    const days = WEEK.filter((day) => hours?.[day] && usual![day] && String(hours[day]) !== String(usual![day]));
    const [here, there] = [hours, usual].map((week) =>
      hoursText(Object.fromEntries(days.map((day) => [day, week![day]])))
    );
    return days.length > 0 ? { url, detail: `It gives the hours ${here}, but ${timed!.url} gives ${there}.` } : [];
  });
}
