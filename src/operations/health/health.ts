// A site's health, from the visits that the crawl has made anyway. It sends no request.
import { setImmediate } from "node:timers/promises";
import { sql } from "kysely";
import { z } from "zod";
import { LIMITS } from "../../core/limits.ts";
import type { PageProblem } from "../../core/records.ts";
import { count } from "../../core/text.ts";
import { DAY, formatDuration, isoTime, type Milliseconds, SECOND } from "../../core/time.ts";
import { parseRobots } from "../../robots/robots.ts";
import { DROPPED, QUEUED, WAITING } from "../../store/conditions.ts";
import { wordsFor } from "../../store/reasons.ts";
import type { Db, Row } from "../../store/schema.ts";
import { chunks } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import type { UrlReason } from "../../store/tables/urls.ts";
import { SITE, TIME, word } from "../fields.ts";
import { operation, type Terminal } from "../operation.ts";
import { ofKnownSite } from "../sites/sites.ts";
import { adviceFor, HEALTH_ADVICE, type HealthKind } from "./health-advice.ts";

const SLOW: Milliseconds = 3 * SECOND;
/** Automatic renewal is usually due with 30 days left. */
const CERTIFICATE_NOTICE: Milliseconds = 28 * DAY;
const MOST_PLACES = 50;

const PLACE = z.object({
  url: z.string(),
  detail: z.string(),
  linkedFrom: z.string().optional().describe("The page, sitemap or robots.txt where the link was first found."),
});
type Place = z.output<typeof PLACE>;

const FINDING = z.object({
  kind: word<HealthKind>("broken-link", "slow-page"),
  title: z.string(),
  fix: z.string(),
  count: z.int().describe("How many pages, links or origins have it."),
  places: z.array(PLACE),
});
export type HealthFinding = z.output<typeof FINDING>;

const HEALTH = z.object({
  site: z.string(),
  at: TIME,
  pagesVisited: z.int(),
  pagesRead: z.int(),
  pagesWaiting: z.int(),
  lastVisitAt: TIME.optional(),
  findings: z.array(FINDING),
}).meta({ id: "Health" });
export type HealthReport = z.output<typeof HEALTH>;

export const getHealth = operation({
  summary: "List what a site's owner should fix, from the crawl's own visits",
  route: "GET /sites/{site}/health",
  input: { site: SITE },
  output: HEALTH,
  run: async ({ site }, { store }) => ofKnownSite(site, await siteHealth(store, site)),
  command: { usage: "health <site>", example: "health bakery.example", print: printHealth },
});

type Visit = Row<"urls"> & { took: Milliseconds | null };

/** Undefined for a site that is not in the crawl. */
export async function siteHealth(store: Store, site: string): Promise<HealthReport | undefined> {
  const { db } = store;
  const origins = await db.selectFrom("origins").selectAll().where("site", "=", site).orderBy("origin").execute();
  if (origins.length === 0) return undefined;
  const now = await store.now();
  const found = new Map<HealthKind, Pick<HealthFinding, "count" | "places">>();
  const note = (kind: HealthKind, ...places: (Place | undefined | false)[]): void => {
    const real = places.filter((place) => !!place);
    if (real.length === 0) return;
    const { count = 0, places: earlier = [] } = found.get(kind) ?? {};
    found.set(kind, { count: count + 1, places: [...earlier, ...real].slice(0, MOST_PLACES) });
  };

  const basis = { pagesVisited: 0, pagesRead: 0, pagesWaiting: 0 };
  let lastVisitAt = 0;
  for (const origin of origins) {
    const readBefore = basis.pagesRead;
    for await (const visit of visitsTo(db, origin)) {
      note("broken-link", await brokenLink(db, visit));
      if (visit.kind !== "page") continue;
      basis.pagesVisited++;
      lastVisitAt = Math.max(lastVisitAt, visit.fetched_at!);
      note("redirect-chain", await redirectChain(db, visit));
      note("slow-page", slowness(visit));
      if (!wasRead(visit)) continue;
      basis.pagesRead++;
      const problems: PageProblem[] = JSON.parse(visit.problems ?? "[]");
      for (const [kind, some] of Map.groupBy(problems, (problem) => problem.kind)) {
        // Browsers guess a charset and run scripts, so visitors see no fault. `quality` reports these.
        if (kind === "unreadable-text" || kind === "needs-script") continue;
        note(kind, ...some.map(({ detail }) => ({ url: visit.url, detail })));
      }
    }
    const read = basis.pagesRead - readBefore;
    const detail = `It served ${count(read, "page")} over plain http, with no redirect to https.`;
    note("missing-https", read > 0 && origin.origin.startsWith("http:") && { url: `${origin.origin}/`, detail });
    note("certificate", certificateTrouble(origin, now));
    note("unreachable", unreachable(origin));
    basis.pagesWaiting += await unvisited(db, origin);
  }
  const findings = (Object.keys(HEALTH_ADVICE) as HealthKind[]).filter((kind) => found.has(kind))
    .map((kind) => ({ kind, ...adviceFor(kind, found.get(kind)!.places), ...found.get(kind)! }));
  return { site, at: isoTime(now), ...basis, lastVisitAt: lastVisitAt ? isoTime(lastVisitAt) : undefined, findings };
}

/** Each URL of the origin that has been fetched, with how long its last request took. */
async function* visitsTo(db: Db, origin: Row<"origins">): AsyncGenerator<Visit> {
  const took = sql<number | null>`(
    select max(ended_at - started_at) from requests
    where site = ${origin.site} and started_at = urls.fetched_at and url = urls.url
  )`;
  // An origin's URLs are indexed by state.
  for (const state of [WAITING, QUEUED, DROPPED]) {
    const rows = await db.selectFrom("urls").select("id").where("origin_id", "=", origin.id).where(state)
      .where("fetched_at", "is not", null).execute();
    for (const ids of chunks(rows.map((row) => row.id).sort((a, b) => a - b))) {
      await setImmediate();
      yield* await db.selectFrom("urls").selectAll().select(took.as("took")).where("id", "in", ids).orderBy("id")
        .execute();
    }
  }
}

async function unvisited(db: Db, origin: Row<"origins">): Promise<number> {
  const { total } = await db.selectFrom("urls").select(sql<number>`count(*)`.as("total"))
    .where("origin_id", "=", origin.id).where(QUEUED).where("kind", "=", "page").where("fetched_at", "is", null)
    .executeTakeFirstOrThrow();
  return total;
}

function wasRead({ reason }: Visit): boolean {
  return reason === "read" || reason === "not-modified" || reason === "noindex" || reason === "duplicate";
}

function slowness(visit: Visit): Place | false {
  const { url, took, reason, detail } = visit;
  if (reason === "timeout") return { url, detail: `It timed out: ${detail}.` };
  return wasRead(visit) && took !== null && took >= SLOW && { url, detail: `It took ${formatDuration(took)} to load.` };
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

/** A private address is our own refusal, and no fault of the site's. */
function unreachable({ origin, robots_failure: failure, robots_detail: detail }: Row<"origins">): Place | false {
  return failure !== null && failure !== "tls-failure" && failure !== "private-address" &&
    { url: `${origin}/robots.txt`, detail: `It could not be read: ${detail}.` };
}

async function printHealth({ site, findings, ...basis }: HealthReport, { print }: Terminal): Promise<void> {
  const { pagesVisited, pagesRead, pagesWaiting, lastVisitAt } = basis;
  const verdict = findings.length > 0 ? `${count(findings.length, "kind")} of problem` : "no problem found";
  await print(
    pagesVisited === 0
      ? `${site}: no page has been visited. \`houseguest status ${site}\` says why.`
      : `${site}: ${verdict} in ${
        count(pagesVisited, "page")
      } visited (${pagesRead} read), the last at ${lastVisitAt}.`,
  );
  if (pagesWaiting > 0) await print(`Not visited yet: ${count(pagesWaiting, "page")}.`);
  for (const finding of findings) {
    await print("", `${finding.title} (${finding.count})`);
    for (const { url, detail, linkedFrom } of finding.places) {
      await print(`  ${url}`, `    ${detail}${linkedFrom ? ` Linked from ${linkedFrom}` : ""}`);
    }
    const unlisted = finding.count - new Set(finding.places.map(({ url }) => url)).size;
    if (unlisted > 0) await print(`  … and ${unlisted} more.`);
    await print(`  Fix: ${finding.fix}`);
  }
}

// deno-fmt-ignore
const BROKEN: readonly (UrlReason | null)[] = ["not-found", "gone", "http-error", "redirect-loop", "too-many-redirects",
  "dns-failure", "connection-failure", "tls-failure", "cut-off", "bad-encoding"];

async function brokenLink(db: Db, row: Row<"urls">): Promise<Place | undefined> {
  if (!BROKEN.includes(row.reason)) return undefined;
  const { start, referrer } = await startOfChain(db, row);
  const linkedFrom = referrer?.url ?? (start.kind === "sitemap" ? await robotsNaming(db, start) : undefined);
  // No one linked to a guess at /sitemap.xml.
  if (start.kind === "sitemap" && !linkedFrom) return undefined;
  const route = start.id === row.id ? "" : `It leads to ${row.url}: `;
  const isMissing = row.status === 404 || row.status === 410;
  const cause = isMissing ? `HTTP ${row.status}` : row.reason?.endsWith("-failure") && row.detail;
  const fate = `${wordsFor(row)}${cause ? ` (${cause})` : ""}`;
  return {
    url: start.url,
    detail: route ? `${route}${fate}.` : `${fate[0].toUpperCase()}${fate.slice(1)}.`,
    linkedFrom,
  };
}

/** Two redirects or more in a row, reported once, where they begin. One that never ends is a broken link. */
async function redirectChain(db: Db, row: Row<"urls">): Promise<Place | undefined> {
  if (row.reason !== "redirect") return undefined;
  const { start, referrer } = await startOfChain(db, row);
  if (start.id !== row.id) return undefined;
  const targets: string[] = [];
  for (let hop: Row<"urls"> | undefined = row; hop?.redirect_to;) {
    if (BROKEN.includes(hop.reason) || targets.push(hop.redirect_to) > LIMITS.redirects + 1) return undefined;
    hop = await db.selectFrom("urls").selectAll().where("url", "=", hop.redirect_to).executeTakeFirst();
  }
  if (targets.length < 2) return undefined;
  const detail = `It redirects ${targets.length} times: to ${targets.join(", then ")}.`;
  return { url: row.url, detail, linkedFrom: referrer?.url };
}

/** Walks back through the redirects that led to a URL, to the one that was linked to. */
async function startOfChain(db: Db, row: Row<"urls">): Promise<{ start: Row<"urls">; referrer?: Row<"urls"> }> {
  for (let start = row, hops = 0;; hops++) {
    const referrer = await db.selectFrom("urls").selectAll().where("id", "=", start.found_on ?? 0).executeTakeFirst();
    if (referrer?.redirect_to !== start.url || hops > LIMITS.redirects) return { start, referrer };
    start = referrer;
  }
}

/** The robots.txt that names this sitemap, if one does. */
async function robotsNaming(db: Db, sitemap: Row<"urls">): Promise<string | undefined> {
  const copies = await db.selectFrom("origins").innerJoin("robots_copies", "robots_copies.id", "robots_id")
    .select(["origins.origin", "body"]).where("host", "=", sitemap.listed_for).execute();
  const naming = copies.find(({ origin, body }) =>
    parseRobots(body, "*").sitemaps.some((address) => URL.parse(address, origin)?.href === sitemap.url)
  );
  return naming && `${naming.origin}/robots.txt`;
}
