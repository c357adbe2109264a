// A page that has long been missing is forgotten, so that it costs no more requests and makes room under
// `scope.max_urls`. A link to it brings it back as a new URL.
import { sql } from "kysely";
import type { Policy } from "../../policy/policy.ts";
import type { Job, Rest } from "../../store/jobs.ts";
import { lockSites } from "../../store/sites.ts";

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
        const deleted = await tx.db.deleteFrom("urls").where("id", "in", urls.map(({ id }) => id)).where(
          HAS_LONG_FAILED,
        )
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
