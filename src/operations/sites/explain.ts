// Why a URL was or was not fetched, and when it will be. It only reads the database.
import * as z from "zod";
import { siteOf } from "../../core/site.ts";
import { isoTime } from "../../core/time.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import type { Policy } from "../../policy/policy.ts";
import { holdsOn, holdWords } from "../../records/holds/describe.ts";
import { pageIsShown, RECORD_IS_SHOWN } from "../../records/holds/hidden.ts";
import { parseRobots } from "../../robots/robots.ts";
import { bytesOf, liveCopies } from "../../site/copies.ts";
import { beliefsBehind } from "../../site/profile/kinds.ts";
import { wordsFor } from "../../store/reasons.ts";
import type { Db, Row } from "../../store/schema.ts";
import type { Store } from "../../store/store.ts";
import { OBSTACLE, TIME, word } from "../fields.ts";
import { REQUEST, toLoggedRequest } from "../log/requests.ts";
import { isRobotsFile, isSeed, type Known, type Obstacle, obstaclesTo } from "./obstacles.ts";
import { SITE_STATUS, type SiteStatus, siteStatus } from "./site-status.ts";

const MOST_REQUESTS = 5;
const MOST_RECORDS = 20;

const ROBOTS_ANSWER = z.object({
  url: z.string(),
  allowed: z.boolean(),
  line: z.int().optional(),
  text: z.string().optional(),
  status: z.int().describe("The status that the copy came with."),
  readAt: TIME,
  ageMs: z.number(),
  crawlDelayMs: z.number().optional(),
});
export type RobotsAnswer = z.output<typeof ROBOTS_ANSWER>;

export const EXPLANATION = z.object({
  url: z.string(),
  tidied: z.string().optional().describe("The form in which the crawler keeps it, if that differs."),
  // `blocked` has obstacles, `unknown` has none but was never found, and `dropped` is never due again.
  state: word<"blocked" | "unknown" | Row<"urls">["state"]>("blocked", "unknown", "waiting", "dropped"),
  past: z.string(),
  future: z.string(),
  fetchedAt: TIME.optional(),
  nextAt: TIME.optional().describe("The earliest that it will be fetched."),
  obstacles: z.array(OBSTACLE),
  site: SITE_STATUS.optional(),
  robots: ROBOTS_ANSWER.optional(),
  found: z.object({
    at: TIME,
    depth: z.int(),
    how: word("seed", "link", "sitemap", "redirect", "robots.txt"),
    on: z.string().optional(),
  }).optional(),
  redirectsTo: z.string().optional(),
  requests: z.array(REQUEST).describe("Newest first."),
  records: z.array(z.object({ type: z.string(), key: z.string(), state: word("live", "expired"), lastSeen: TIME })),
  suggestions: z.int(),
  holds: SITE_STATUS.shape.holds,
  copyUntil: TIME.optional().describe("Until when a working copy of the page is kept."),
  beliefs: z.array(z.object({
    kind: z.string(),
    says: z.string(),
    state: z.string().describe("`held`, `doubted` after one contradiction, or `pinned` by the operator."),
    checkedAt: TIME.optional(),
  })).describe("What is believed of its site that has it skipped or left for later, or that chose one of its values."),
}).meta({ id: "Explanation" });
export type UrlExplanation = z.output<typeof EXPLANATION>;

export async function explainUrl(store: Store, policy: Policy, typed: URL): Promise<UrlExplanation> {
  const { db } = store;
  const now = await store.now();
  const { url, row } = await lookUp(db, typed);
  const siteName = siteOf(url.hostname);
  const origin = await db.selectFrom("origins").selectAll().where("origin", "=", url.origin).executeTakeFirst();
  const robots = await robotsAnswer(db, policy, { url, origin, now });
  const asked = row &&
    await db.selectFrom("refreshes").select("due_at").where("url_id", "=", row.id).executeTakeFirst();
  // A refresh brings a page forward without moving it in the queue.
  const known = { url, row: asked ? { ...row, state: "waiting" as const, ...asked } : row, origin, robots, now };
  const site = await siteStatus(store, siteName);
  const obstacles = await obstaclesTo(store, policy, known);
  const requests = await db.selectFrom("requests").selectAll().where("site", "=", siteName).where("url", "=", url.href)
    .orderBy("started_at", "desc").limit(MOST_REQUESTS).execute();
  const holds = await holdsOn(db, siteName, { host: url.hostname, urlId: row?.id ?? 0 });
  const fetchedAt = row?.fetched_at ?? requests[0]?.started_at;
  return {
    url: typed.href,
    tidied: url.href === typed.href ? undefined : url.href,
    state: obstacles.length > 0 ? "blocked" : row?.state ?? "unknown",
    past: [pastOf(row, requests[0]), ...holds.map((hold) => holdWords(hold, now))].join(" "),
    ...holds.length > 0 && { holds },
    ...futureOf(policy, known, obstacles, site),
    fetchedAt: fetchedAt === undefined ? undefined : isoTime(fetchedAt),
    obstacles,
    site,
    robots,
    found: row && await whereFound(db, row),
    redirectsTo: row?.redirect_to ?? undefined,
    requests: requests.map(toLoggedRequest),
    beliefs: origin ? await beliefsBehind(store, origin, row ?? url) : [],
    ...await gatheredFrom(db, row?.id ?? 0, now),
  };
}

/** The page's working copy, while its time lasts. */
export async function storedCopy(store: Store, policy: Policy, typed: URL): Promise<Uint8Array | undefined> {
  const now = await store.now();
  const { row } = await lookUp(store.db, typed);
  const copy = await liveCopies(store.db, policy, now).select("body").where("url_id", "=", row?.id ?? 0)
    .executeTakeFirst();
  return copy && bytesOf(copy);
}

/** A sitemap, or a redirect that insists on a session id, is stored untidied. */
async function lookUp(db: Db, typed: URL): Promise<Pick<Known, "url" | "row">> {
  const exact = Object.assign(new URL(typed), { hash: "" }).href;
  const tidy = tidyUrl(exact);
  const rows = await db.selectFrom("urls").selectAll().where("url", "in", [exact, tidy]).execute();
  const row = rows.find(({ url }) => url === exact) ?? rows[0];
  return { url: new URL(row?.url ?? tidy), row };
}

async function robotsAnswer(
  db: Db,
  { identity }: Policy,
  { url, origin, now }: Known,
): Promise<RobotsAnswer | undefined> {
  const copy = await db.selectFrom("robots_copies").selectAll().where("id", "=", origin?.robots_id ?? 0)
    .executeTakeFirst();
  if (!copy) return undefined;
  const rules = parseRobots(copy.body, identity.name);
  return {
    url: `${url.origin}/robots.txt`,
    ...rules.decide(url.href),
    status: copy.status,
    readAt: isoTime(copy.last_read_at),
    ageMs: now - copy.last_read_at,
    crawlDelayMs: rules.crawlDelay,
  };
}

function pastOf(row: Row<"urls"> | undefined, last: Row<"requests"> | undefined): string {
  const at = last?.started_at ?? row?.fetched_at ?? undefined;
  if (at === undefined) return row ? "Found, but never fetched." : "Never found, and never fetched.";
  if (last?.ended_at === null) return `Requested at ${isoTime(at)}, with no answer logged.`;
  // The URL's own reason says more (noindex, a duplicate), unless it has been refused since.
  const isRefused = row?.reason && ["disallowed", "excluded", "past-max-depth", "capped"].includes(row.reason);
  const fate = row?.reason && !(isRefused && last) ? row : last && { ...last, reason: last.outcome };
  return `Fetched at ${isoTime(at)}: ${inFull(fate ?? { reason: "read", detail: null })}.`;
}

function inFull(fate: Parameters<typeof wordsFor>[0] & { detail: string | null }): string {
  return `${wordsFor(fate)}${fate.detail ? ` (${fate.detail})` : ""}`;
}

function futureOf(
  policy: Policy,
  { url, row, now }: Known,
  obstacles: readonly Obstacle[],
  site: SiteStatus | undefined,
): Pick<UrlExplanation, "future" | "nextAt"> {
  const lasting = obstacles.find(({ until }) => until === undefined);
  if (lasting) return { future: `It will not be fetched: ${lasting.why}.` };
  if (isRobotsFile(url)) return { future: "It is read before any page, and daily while the site has live records." };
  if (row?.state === "dropped") return { future: `It will not be fetched: ${inFull(row)}.` };
  if (!row) {
    return {
      future: isSeed(policy, url) ? "It is a seed, so the next crawl takes it up." : "It can be fetched once a link " +
        "or sitemap leads to it. Links marked nofollow, or whose text says that they log in or buy, do not count.",
    };
  }
  const waits = [site?.nextRequestAt, ...obstacles.map(({ until }) => until)].map((at) => at ? Date.parse(at) : 0);
  const at = Math.max(now, row.due_at ?? 0, ...waits);
  if (row.state === "waiting" && (row.reason === "alias" || row.reason === "capped") && obstacles.length === 0) {
    const why = `${wordsFor(row)}${row.detail ? ` ${row.detail}` : ""}`;
    return { future: `It is skipped (${why}). That is reconsidered after ${isoTime(at)}.`, nextAt: isoTime(at) };
  }
  const cause = obstacles.length > 0 ? `: ${obstacles[0].why}` : "";
  const future = at === now
    ? `It is due now, and is fetched in its turn${cause}.`
    : `It will be fetched by the first crawl after ${isoTime(at)}${cause}.`;
  return { future, nextAt: isoTime(at) };
}

async function whereFound(db: Db, row: Row<"urls">): Promise<UrlExplanation["found"]> {
  const from = await db.selectFrom("urls").select(["url", "kind", "redirect_to"]).where("id", "=", row.found_on ?? 0)
    .executeTakeFirst();
  const found = { at: isoTime(row.found_at), depth: row.depth };
  if (!from) return { ...found, how: row.kind === "sitemap" ? "robots.txt" : "seed" };
  const how = from.redirect_to === row.url ? "redirect" : from.kind === "sitemap" ? "sitemap" : "link";
  return { ...found, how, on: from.url };
}

async function gatheredFrom(
  db: Db,
  urlId: number,
  now: number,
): Promise<Pick<UrlExplanation, "records" | "suggestions" | "copyUntil">> {
  const records = await db.selectFrom("record_sources").innerJoin("records", "records.id", "record_id")
    .select(["type", "key", "state", "last_seen", "expires_at"]).where("url_id", "=", urlId).where(RECORD_IS_SHOWN)
    .orderBy("record_id")
    .limit(MOST_RECORDS).execute();
  const suggestions = await db.selectFrom("suggestions").select("id").where("url_id", "=", urlId)
    .where("expires_at", ">", now).where(pageIsShown("suggestions")).execute();
  const copy = await db.selectFrom("copies").select("expires_at").where("url_id", "=", urlId)
    .where("expires_at", ">", now).where(pageIsShown("copies")).executeTakeFirst();
  return {
    records: records.map(({ type, key, state, last_seen, expires_at }) => ({
      type,
      key,
      state: (expires_at ?? Infinity) <= now || state !== "live" ? "expired" : state,
      lastSeen: isoTime(last_seen),
    })),
    suggestions: suggestions.length,
    copyUntil: copy && isoTime(copy.expires_at),
  };
}
