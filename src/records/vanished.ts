// A page that stops showing any item may have lost it, or our extractor may have broken on a redesign. So the loss is
// only noted at first, and settled once the rest of the site has had its say.
import { sql } from "kysely";
import { count } from "../core/text.ts";
import type { Tx } from "../store/engine.ts";
import type { Db } from "../store/schema.ts";
import { lockSites, warnAbout } from "../store/sites.ts";
import type { Store } from "../store/store.ts";
import { withdrawPages } from "./withdrawals.ts";

/** Fewer pages than this are no evidence of a broken extractor. */
const SUSPICIOUS_PAGES = 3;
/** So many failures in a row, with no page read since, are an outage even where the seed still answers. */
const SUSPICIOUS_RUN = 10;
const PAGES_AT_ONCE = 100;
const WARNING = "stopped showing any record at once";

/** Returns how many records still rest on the page until that is settled. */
export async function noteVanished(tx: Tx, urlId: number): Promise<number> {
  await tx.db.deleteFrom("suggestions").where("url_id", "=", urlId).execute();
  const resting = await tx.db.updateTable("record_sources").set({ missing_at: sql`coalesce(missing_at, ${tx.now})` })
    .where("url_id", "=", urlId).returning("record_id").execute();
  return resting.length;
}

/** Withdraws vanished items, except where no page of the site has shown one `since` then. Returns the warnings. */
export async function settleVanished(store: Store, since: number): Promise<string[]> {
  const sites = await store.db.selectFrom("record_sources").select("site").distinct()
    .where("missing_at", "is not", null).execute();
  const warnings: string[] = [];
  for (const { site } of sites) {
    const warning = await whyKept(store.db, site, since);
    if (!warning) await withdrawVanished(store, site, since);
    else await store.write((tx) => warnAbout(tx, site, warning));
    if (warning) warnings.push(`${site}: ${warning}`);
  }
  await store.write(({ db }) =>
    db.updateTable("sites").set({ warning: null }).where("warning", "like", `%${WARNING}%`)
      .where("site", "not in", db.selectFrom("record_sources").select("site").where("missing_at", "is not", null))
      .execute()
  );
  return warnings;
}

async function whyKept(db: Db, site: string, since: number): Promise<string | undefined> {
  const { pages, firstAt } = await db.selectFrom("record_sources")
    .select([sql<number>`count(distinct url_id)`.as("pages"), sql<number>`min(missing_at)`.as("firstAt")])
    .where("site", "=", site).where("missing_at", "is not", null).executeTakeFirstOrThrow();
  if (pages < SUSPICIOUS_PAGES || await showedAnItem(db, site, Math.min(since, firstAt))) return undefined;
  const down = await db.selectFrom("origins").select("id").where("site", "=", site).where("down_since", "is not", null)
    .executeTakeFirst();
  const cause = down ? "the site is probably down" : "the extractor has probably broken";
  const advice = down ? "" : " Try `houseguest extract --explain` on one of them.";
  return `${count(pages, "page")} ${WARNING}, so ${cause}. Their records stay until they expire.${advice}`;
}

/**
 * Leaves out what went in an outage that is still going on, and what has not been asked again since one. After a
 * temporary redirect, one more failure is enough for doubt: it may be the maintenance page's own 503.
 */
async function withdrawVanished(store: Store, site: string, since: number): Promise<void> {
  const isInDoubt = sql<boolean>`(urls.failures > 0 and urls.state != 'dropped' and (
    urls.state = 'queued' or fetched_at < ${since} or down_since is not null
    or (fetched_at >= coalesce(failing_since, fetched_at + 1)
      and origins.failures >= case when status in (302, 303, 307) then 2 else ${sql.lit(SUSPICIOUS_RUN)} end)))`;
  const sources = await store.db.selectFrom("record_sources").innerJoin("urls", "urls.id", "url_id")
    .innerJoin("origins", "origins.id", "origin_id").select("url_id").distinct()
    .where("record_sources.site", "=", site).where("missing_at", "is not", null).where(({ not }) => not(isInDoubt))
    .limit(PAGES_AT_ONCE).execute();
  if (sources.length === 0) return;
  await store.write(async (tx) => {
    await lockSites(tx, [site]);
    // Another run may have seen an item again meanwhile.
    const missing = await tx.db.selectFrom("record_sources").select("url_id").distinct()
      .where("url_id", "in", sources.map(({ url_id }) => url_id)).where("missing_at", "is not", null).execute();
    await withdrawPages(tx, site, missing.map(({ url_id }) => url_id), "removed");
  });
  if (sources.length === PAGES_AT_ONCE) await withdrawVanished(store, site, since);
}

async function showedAnItem(db: Db, site: string, since: number): Promise<boolean> {
  const source = await db.selectFrom("records").innerJoin("record_sources", "record_id", "records.id")
    .select("record_id").where("records.site", "=", site).where("missing_at", "is", null)
    .where("confirmed_at", ">=", since).limit(1).executeTakeFirst();
  return source !== undefined;
}
