// Pages that answer 404: when that is believed, and when they are tried again.
import { sql } from "kysely";
import type { Link } from "../../core/links.ts";
import type { Milliseconds } from "../../core/time.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import type { Policy } from "../../policy/policy.ts";
import { HAS_FINDINGS, QUEUED, WAITING } from "../../store/conditions.ts";
import type { Tx } from "../../store/engine.ts";
import type { Job, Rest } from "../../store/jobs.ts";
import { lockSites } from "../../store/sites.ts";
import { jsonRows, statement } from "../../store/statement.ts";
import type { UrlVisit } from "../host-frontier.ts";
import { IN_LANE } from "./priority.ts";
import { bringForward } from "./states.ts";

/** Fewer pages than this that have gone together are no sign of a fault. */
const TOGETHER = 3;

/** Whether a page's second 404 may be the site's fault: others went with it, and no item has been seen since. */
export async function wentWithOthers({ db }: Tx, { origin, row }: UrlVisit): Promise<boolean> {
  if (origin.failures >= 2 && origin.failing_since! <= row.fetched_at!) return true;
  const urls = db.selectFrom("urls").select("failures").where("origin_id", "=", origin.id);
  if (
    await urls.where(sql<boolean>`findings > 0 and failures = 0`).where("public_at", ">", row.fetched_at).limit(1)
      .executeTakeFirst()
  ) return false;
  const waiting = await urls.where(WAITING).where(sql<boolean>`failures > 0`).where(HAS_FINDINGS)
    .where("fetched_at", ">=", row.public_at).limit(TOGETHER).execute();
  const queued = await urls.where(QUEUED).where(IN_LANE.records).orderBy(sql`coalesce(public_at, 0)`).limit(TOGETHER)
    .execute();
  return [...waiting, ...queued].filter(({ failures }) => failures > 0).length >= TOGETHER;
}

const selectMissing = statement((db, { urls }: { urls: string }, engine) =>
  db.selectFrom(jsonRows(urls, engine).as("link")).innerJoin("urls", "urls.url", "link.value")
    .select(["urls.id", "failures"]).where(sql<boolean>`urls.state || '' = 'waiting'`)
    .where(sql<boolean>`reason in ('not-found', 'gone')`).where(sql<boolean>`findings = 0`)
);

/** A page that was missing is tried again when it is linked. A link that stays broken is tried ever more rarely. */
export async function retryLinked(tx: Tx, { revisit }: Policy, { origin }: UrlVisit, links: Link[]): Promise<void> {
  const own = links.filter(({ url }) => url.startsWith(`${origin.origin}/`)).map(({ url }) => tidyUrl(url));
  if (own.length === 0) return;
  const missing = await selectMissing(tx, { urls: JSON.stringify(own) });
  for (const [failures, pages] of Map.groupBy(missing, (page) => page.failures)) {
    const wait: Milliseconds = revisit.min * 2 ** Math.min(6, Math.max(0, failures - 2));
    await bringForward(tx, pages.map(({ id }) => id), wait);
  }
}

// A page that has long been missing is forgotten, so that it costs no more requests and makes room under
// `scope.max_urls`. A link to it brings it back as a new URL.

const URLS_AT_ONCE = 200;

/** The condition of the index `urls_dead`. Ten failures in a row take most of a year, with the default `[revisit]`. */
const HAS_LONG_FAILED = sql<boolean>`(urls.state = 'waiting' and urls.failures >= 10)`;

/** Takedowns and erasure find an item's old versions by their page, and undoing a takedown needs the page too. */
const IS_NEEDED = sql<boolean>`(urls.depth = 0 or urls.findings > 0
  or exists (select 1 from changes where changes.url_id = urls.id)
  or exists (select 1 from takedown_pages where takedown_pages.url_id = urls.id)
  or exists (select 1 from holds where holds.url_id = urls.id)
  or exists (select 1 from refreshes where refreshes.url_id = urls.id))`;

/** Its state is the id of the last URL that it has looked at. */
export function pruneDeadUrls({ promises, keep }: Policy): Job<number | null> {
  return {
    name: "prune-urls",
    async step(tx, { state: after }): Promise<Rest<number>> {
      // Finding a URL again would be charged to the discovery budget.
      if (promises.budget) return false;
      const failing = await tx.db.selectFrom("urls").innerJoin("origins", "origins.id", "origin_id")
        .select(["urls.id", "site"]).where(HAS_LONG_FAILED).where("urls.id", ">", after ?? 0).orderBy("urls.id")
        .limit(URLS_AT_ONCE).execute();
      await lockSites(tx, failing.map(({ site }) => site));
      for (const [site, urls] of Map.groupBy(failing, (url) => url.site)) {
        const deleted = await tx.db.deleteFrom("urls").where("id", "in", urls.map(({ id }) => id))
          .where(HAS_LONG_FAILED)
          .where("kind", "=", "page").where("reason", "in", ["not-found", "gone"]).where(sql<boolean>`not ${IS_NEEDED}`)
          // The audit asks where a URL was found, for as long as that is in the log.
          .where("found_at", "<", tx.now - keep.requests).returning("id").execute();
        await tx.db.updateTable("sites").where("site", "=", site).where("url_count", ">=", deleted.length)
          .set({ url_count: sql`url_count - ${deleted.length}` }).execute();
      }
      return failing.length === URLS_AT_ONCE && { state: failing.at(-1)!.id };
    },
  };
}
