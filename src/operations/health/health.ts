// A site's health, from the visits that the crawl has made. It sends no request.
import { sql } from "kysely";
import * as z from "zod";
import { siteOf } from "../../core/site.ts";
import { count } from "../../core/text.ts";
import { DAY, isoTime, type Milliseconds } from "../../core/time.ts";
import { customersOn } from "../../records/sheet-keys.ts";
import { wasRead } from "../../site/health/survey.ts";
import { QUEUED } from "../../store/conditions.ts";
import { unlessDiskIsFull } from "../../store/engine.ts";
import type { Db, Row } from "../../store/schema.ts";
import type { Store } from "../../store/store.ts";
import { SITE, TIME, word } from "../fields.ts";
import { operation } from "../operation.ts";
import { ofKnownSite } from "../sites/site-status.ts";
import { adviceFor, type HealthKind, KINDS, SEVERITIES } from "./kinds.ts";
import { ACCESS_CHECKS, businessesOn, factsAbout, isBanned, PAGE_CHECKS, whyUnread } from "./site-checks.ts";
import { type Fault, faultsOf, PLACE, type Place, visitsTo } from "./visit-checks.ts";

const MOST_PLACES = 50;
/** What was fixed stays listed for so long, so that a look by staff does not keep it from the owner. */
const FIXED_FOR: Milliseconds = 14 * DAY;

/** A page with one of these is not read, so its other faults are not seen. */
const HIDING: HealthKind[] = ["noindex", "broken-link", "soft-404", "blocked-by-robots"];

const KIND = word<HealthKind>("broken-link", "slow-page");

const FINDING = z.object({
  kind: KIND,
  severity: z.enum(SEVERITIES),
  title: z.string(),
  cost: z.string().describe("What it does to the business."),
  fix: z.string(),
  count: z.int().describe("How many pages, links or origins have it."),
  places: z.array(PLACE),
});
export type HealthFinding = z.output<typeof FINDING>;

const HEALTH = z.object({
  site: z.string(),
  at: TIME,
  unread: z.string().optional().describe(
    "Why the site could not be read. It may then have problems that are not listed.",
  ),
  pagesVisited: z.int(),
  pagesRead: z.int(),
  pagesWaiting: z.int(),
  filesChecked: z.int(),
  lastVisitAt: TIME.optional(),
  findings: z.array(FINDING),
  fixed: z.array(z.object({ kind: KIND, title: z.string(), url: z.string(), at: TIME }))
    .describe("What an earlier report listed and has since been mended, with when a report first said so."),
}).meta({ id: "Health" });
export type HealthReport = z.output<typeof HEALTH>;

export const getHealth = operation({
  summary: "List what a site's owner should fix, from the crawl's own visits",
  route: "GET /sites/{site}/health",
  input: { site: SITE },
  output: HEALTH,
  run: async ({ site }, { store }) => ofKnownSite(site, await siteHealth(store, site)),
});

/**
 * Undefined for a site that is not in the crawl. `part` is a site or, for one owner's share of it, a host with any
 * folder, such as `salons.example/anna`.
 */
export async function siteHealth(store: Store, part: string): Promise<HealthReport | undefined> {
  const report = await examine(store, part);
  return report && { ...report, fixed: await noteFixed(store, report) };
}

/** The part of a site that an owner's link is for. The first customer of a shared host may have the host's own key. */
export async function partOwned({ db }: Store, { host, key = host }: { host: string; key?: string }): Promise<string> {
  return key.includes("/") ? key : host + ((await customersOn(db, host))[0] ?? "");
}

/** The report without its comparison to the last one, which it leaves as it is. */
export async function examine(store: Store, part: string): Promise<HealthReport | undefined> {
  const { db } = store;
  const facts = await factsAbout(db, part, await store.now());
  if (!facts) return undefined;
  const { owns } = facts;
  const found = new Map<HealthKind, Pick<HealthFinding, "count" | "places">>();
  const lastAt = new Map<HealthKind, string>();
  const note = (kind: HealthKind, places: Place[]): void => {
    for (const place of places) {
      const finding = found.get(kind) ?? { count: 0, places: [] };
      if (lastAt.get(kind) !== place.url && !finding.places.some(({ url }) => url === place.url)) finding.count++;
      if (finding.places.length < MOST_PLACES) finding.places.push(place);
      found.set(kind, finding);
      lastAt.set(kind, place.url);
    }
  };
  for (const [kind, check] of Object.entries(ACCESS_CHECKS)) note(kind as HealthKind, check(facts));

  const unread = whyUnread(facts);
  const isListed = ({ url, kind, linkedFrom = url }: Fault): boolean =>
    owns(linkedFrom) &&
    !(kind === "broken-link" && found.get("unreachable")?.places.some((place) => place.url === url));
  const basis = { pagesVisited: 0, pagesRead: 0, pagesWaiting: 0, filesChecked: 0 };
  let lastVisitAt = 0;
  for (const origin of facts.origins) {
    const isHidden = origin.isOnHold || found.has("parked") || isBanned(facts.site);
    const readBefore = basis.pagesRead;
    for await (const visit of visitsTo(db, origin)) {
      const isOwn = owns(visit.url);
      const faults = isHidden ? [] : (await faultsOf(db, visit, facts.pages)).filter(isListed);
      for (const { kind, ...place } of faults) note(kind, [place]);
      if (isOwn && visit.kind === "file") basis.filesChecked++;
      if (!isOwn || visit.kind !== "page") continue;
      basis.pagesVisited++;
      basis.pagesRead += Number(wasRead(visit));
      lastVisitAt = Math.max(lastVisitAt, visit.fetched_at!);
    }
    const read = basis.pagesRead - readBefore;
    const detail = `It served ${count(read, "page")} over plain http, with no redirect to https.`;
    if (read > 0 && !isHidden && origin.origin.startsWith("http:")) {
      note("missing-https", [{ url: `${origin.origin}/`, detail }]);
    }
    basis.pagesWaiting += await unvisited(db, origin);
  }

  const isWhole = facts.site.state !== "crawling" || basis.pagesWaiting === 0;
  for (const business of unread ? [] : await businessesOn(db, facts, isWhole)) {
    for (const [kind, check] of Object.entries(PAGE_CHECKS)) note(kind as HealthKind, check(business));
  }
  // What stands in for a site says noindex, and is right to.
  if (found.has("parked")) found.delete("noindex");
  return {
    site: part,
    at: isoTime(facts.now),
    unread: unread ?? (basis.pagesRead === 0 ? "no page has been read yet" : undefined),
    ...basis,
    lastVisitAt: lastVisitAt ? isoTime(lastVisitAt) : undefined,
    findings: (Object.keys(KINDS) as HealthKind[]).filter((kind) => found.has(kind))
      .map((kind) => ({ kind, ...adviceFor(kind, found.get(kind)!.places), ...found.get(kind)! })),
    fixed: [],
  };
}

async function unvisited(db: Db, origin: Row<"origins">): Promise<number> {
  const { total } = await db.selectFrom("urls").select(sql<number>`count(*)`.as("total"))
    .where("origin_id", "=", origin.id).where(QUEUED).where("kind", "=", "page").where("fetched_at", "is", null)
    .executeTakeFirstOrThrow();
  return total;
}

type Listed = { kind: HealthKind; url: string; linkedFrom?: string; fixedAt?: number };

/** Compares the report with the last one, and keeps it for the next. A fault that is only out of sight is not fixed. */
async function noteFixed(store: Store, report: HealthReport): Promise<HealthReport["fixed"]> {
  const { site: scope, at, unread, findings } = report;
  const [site, now] = [siteOf(scope.split("/")[0]), Date.parse(at)];
  const last = await store.db.selectFrom("health_reports").select("places").where("site", "=", site)
    .where("scope", "=", scope).executeTakeFirst();
  const open: Listed[] = findings.flatMap((
    { kind, places },
  ) => [...new Map(places.map(({ url, linkedFrom }) => [url, { kind, url, linkedFrom }])).values()]);
  const unseen = findings.flatMap(({ kind, places }) =>
    places.filter(({ detail }) => HIDING.includes(kind) || detail.startsWith("It timed out")).map(({ url }) => url)
  );
  const isOutOfSight = ({ kind, url, linkedFrom = url }: Listed): boolean =>
    !!unread || unseen.includes(linkedFrom) ||
    findings.some((finding) => finding.kind === kind && finding.places.length === MOST_PLACES);
  const gone = (JSON.parse(last?.places ?? "[]") as Listed[])
    .filter(({ kind, url }) => !open.some((other) => other.kind === kind && other.url === url))
    .map((place) => ({ ...place, fixedAt: place.fixedAt ?? (isOutOfSight(place) ? undefined : now) }))
    .filter(({ fixedAt = now }) => now - fixedAt < FIXED_FOR).slice(0, 20 * MOST_PLACES);
  const places = JSON.stringify([...open, ...gone]);
  if (places !== (last?.places ?? "[]")) {
    await store.write(({ db }) =>
      db.insertInto("health_reports").values({ site, scope, places })
        .onConflict((old) => old.columns(["site", "scope"]).doUpdateSet({ places })).execute()
    ).catch(unlessDiskIsFull);
  }
  return gone.flatMap(({ kind, url, fixedAt }) =>
    fixedAt && !unread ? { kind, title: KINDS[kind].title, url, at: isoTime(fixedAt) } : []
  );
}

/** The report in one sentence, which starts in lower case. */
export function verdictOf({ unread, findings, pagesVisited, pagesRead }: HealthReport): string {
  if (unread) return `the site could not be checked, because ${unread}.`;
  const found = findings.length > 0 ? `${count(findings.length, "kind")} of problem` : "no problem found";
  return `${found} in ${count(pagesVisited, "page")} visited (${pagesRead} read).`;
}
