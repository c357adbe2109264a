// What the last visit to one address shows to be wrong.
import { sql } from "kysely";
import * as z from "zod";
import { LIMITS } from "../../core/limits.ts";
import { capitalised } from "../../core/text.ts";
import { formatDuration, type Milliseconds, SECOND } from "../../core/time.ts";
import { parseRobots } from "../../robots/robots.ts";
import { linkDigest, type Surveyed, wasRead } from "../../site/health/survey.ts";
import { DROPPED, QUEUED, WAITING } from "../../store/conditions.ts";
import { wordsFor } from "../../store/reasons.ts";
import type { Db, Row } from "../../store/schema.ts";
import { batchesOf } from "../../store/statement.ts";
import type { UrlReason } from "../../store/tables/urls.ts";
import { type HealthKind, KINDS } from "./kinds.ts";

const SLOW: Milliseconds = 3 * SECOND;

// deno-fmt-ignore
export const BROKEN: readonly (UrlReason | null)[] = ["not-found", "gone", "http-error", "redirect-loop", "too-many-redirects",
  "dns-failure", "connection-failure", "tls-failure", "cut-off", "bad-encoding"];

export const PLACE = z.object({
  url: z.string(),
  detail: z.string(),
  linkedFrom: z.string().optional().describe("A page, sitemap or robots.txt that has the link."),
});
export type Place = z.output<typeof PLACE>;
export type Fault = Place & { kind: HealthKind };

type Url = Row<"urls">;
type Chain = { start: Url; referrer?: Url };
type Visit = Url & { took: Milliseconds | null };

/** Each URL of the origin that has been fetched, with how long its last request took. */
export async function* visitsTo(db: Db, origin: Row<"origins">): AsyncGenerator<Visit> {
  const took = sql<number | null>`(
    select max(ended_at - started_at) from requests
    where site = ${origin.site} and started_at = urls.fetched_at and url = urls.url
  )`;
  const fetched = db.selectFrom("urls").selectAll().select(took.as("took")).where("origin_id", "=", origin.id)
    .where("fetched_at", "is not", null);
  // An origin's URLs are indexed by state, and within each by another column.
  for (const [state, column] of [[WAITING, "due_at"], [QUEUED, "priority"], [DROPPED, "reason"]] as const) {
    for await (const some of batchesOf(fetched.where(state), [column, "id"])) yield* some.sort((a, b) => a.id - b.id);
  }
}

/** `pages` are the site's surveyed pages, which know what links to what today. */
export async function faultsOf(db: Db, visit: Visit, pages: Surveyed[]): Promise<Fault[]> {
  const { url, kind, took, reason } = visit;
  if (kind === "file") {
    const linkedFrom = visit.failures > 0 && pages.find(({ seen }) => seen.files?.includes(url))?.url;
    return linkedFrom ? [{ kind: "broken-file", url, detail: `${capitalised(fateOf(visit))}.`, linkedFrom }] : [];
  }
  if (BROKEN.includes(reason)) return await asLinked(db, visit, pages, "broken-link", fateOf(visit));
  if (kind !== "page") return [];
  if (reason === "redirect") return await redirectChain(db, visit, pages);
  if (reason === "timeout") return [{ kind: "slow-page", url, detail: `It timed out: ${visit.detail}.` }];
  if (!wasRead(visit)) return [];
  const problems: Omit<Fault, "url">[] = JSON.parse(visit.survey ?? "{}").problems ?? [];
  problems.push(...JSON.parse(visit.problems ?? "[]"));
  if (problems.some(({ kind }) => kind === "soft-404")) {
    return await asLinked(db, visit, pages, "soft-404", "the page says that it was not found, but answers HTTP 200");
  }
  // Whether a page matters enough for these is a question about the site. `quality` reports unreadable text.
  const own = problems.filter(({ kind }) => kind in KINDS && kind !== "noindex" && kind !== "parked");
  if (took && took >= SLOW) own.push({ kind: "slow-page", detail: `It took ${formatDuration(took)} to load.` });
  return own.map((problem) => ({ ...problem, url }));
}

export function fateOf(row: Url): string {
  const isMissing = row.status === 404 || row.status === 410;
  const cause = isMissing ? `HTTP ${row.status}` : row.reason?.endsWith("-failure") && row.detail;
  return `${wordsFor(row)}${cause ? ` (${cause})` : ""}`;
}

/** A dead end, named by the address that is linked to. It is no fault once nothing links to it. */
async function asLinked(db: Db, row: Url, pages: Surveyed[], kind: HealthKind, fate: string): Promise<Fault[]> {
  const link = await linkTo(db, await startOfChain(db, row), pages) ?? await linkTo(db, { start: row }, pages);
  const detail = link?.url === row.url ? `${capitalised(fate)}.` : `It leads to ${row.url}: ${fate}.`;
  return link ? [{ kind, ...link, detail }] : [];
}

async function linkTo(
  db: Db,
  { start, referrer }: Chain,
  pages: Surveyed[],
): Promise<Omit<Place, "detail"> | undefined> {
  const { url } = start;
  if (start.kind === "sitemap") {
    // No one linked to a guess at /sitemap.xml.
    const linkedFrom = referrer?.url ?? await robotsNaming(db, start);
    return linkedFrom ? { url, linkedFrom } : undefined;
  }
  const digest = linkDigest(url);
  const page = pages.find(({ id, seen }) => id !== start.id && seen.links?.includes(digest));
  if (page || (start.depth === 0 && start.found_on === null)) return { url, linkedFrom: page?.url };
  // Where links are not kept, all that is known is the page that this one was first found on.
  if (pages.length > 0 || !referrer || !wasRead(referrer)) return undefined;
  // The address of a page that was taken down often names the home.
  const takedown = await db.selectFrom("takedown_pages").select("url_id").where("url_id", "=", referrer.id)
    .executeTakeFirst();
  return { url, linkedFrom: takedown ? undefined : referrer.url };
}

/** Two redirects or more in a row, reported once, where they begin. One that never ends is a broken link. */
async function redirectChain(db: Db, row: Url, pages: Surveyed[]): Promise<Fault[]> {
  const chain = await startOfChain(db, row);
  if (chain.start.id !== row.id) return [];
  const targets: string[] = [];
  for (let hop: Url | undefined = row; hop?.redirect_to; hop = await targetOf(db, hop)) {
    if (BROKEN.includes(hop.reason) || targets.push(hop.redirect_to) > LIMITS.redirects + 1) return [];
  }
  const link = targets.length > 1 && await linkTo(db, chain, pages);
  const detail = `It redirects ${targets.length} times: to ${targets.join(", then ")}.`;
  return link ? [{ kind: "redirect-chain", ...link, detail }] : [];
}

export function targetOf(db: Db, { redirect_to }: Url): Promise<Url | undefined> {
  return db.selectFrom("urls").selectAll().where("url", "=", redirect_to).executeTakeFirst();
}

/** Walks back through the redirects that led to a URL, to the one that was linked to. */
async function startOfChain(db: Db, start: Url, hops: number = 0): Promise<Chain> {
  const referrer = await db.selectFrom("urls").selectAll().where("id", "=", start.found_on ?? 0).executeTakeFirst();
  const isHop = referrer?.redirect_to === start.url && hops <= LIMITS.redirects;
  return isHop ? await startOfChain(db, referrer, hops + 1) : { start, referrer };
}

/** The robots.txt that names this sitemap, if one does. */
async function robotsNaming(db: Db, sitemap: Url): Promise<string | undefined> {
  const copies = await db.selectFrom("origins").innerJoin("robots_copies", "robots_copies.id", "robots_id")
    .select(["origins.origin", "body"]).where("host", "=", sitemap.listed_for).execute();
  const naming = copies.find(({ origin, body }) =>
    parseRobots(body, "*").sitemaps.some((address) => URL.parse(address, origin)?.href === sitemap.url)
  );
  return naming && `${naming.origin}/robots.txt`;
}
