// `suggestions.ready` and `site.warning`: what is true of a site now, less what its notice says has been told.
import { sql } from "kysely";
import { MINUTE } from "../../core/time.ts";
import { reviews } from "../../records/review.ts";
import type { Tx } from "../../store/engine.ts";
import type { Db, Row } from "../../store/schema.ts";
import { lockSites } from "../../store/sites.ts";
import type { Store } from "../../store/store.ts";
import type { QualityWarning } from "../sites/quality.ts";
import { addEvents, type NewEvent } from "./events.ts";

const AT_ONCE = 50;
/** A site that is still being crawled has its suggestions announced after this long, all the same. */
const LONGEST_WAIT_MS = 10 * MINUTE;

type Notice = Row<"site_notices">;

/** `runHasEnded` says that no more suggestions are on their way. */
export async function lookAtSites(store: Store, { runHasEnded = false } = {}): Promise<void> {
  const now = await store.now();
  for (let after = "";;) {
    const sites = await withNews(store.db, after, runHasEnded ? now : now - LONGEST_WAIT_MS);
    if (sites.length === 0) return;
    await store.writeSynced(async (tx) => {
      await lockSites(tx, sites.map(({ site }) => site));
      for (const { site, isReady } of sites) await lookAt(tx, site, !!isReady);
    });
    after = sites.at(-1)!.site;
  }
}

function withNews(db: Db, after: string, waitedSince: number): Promise<{ site: string; isReady: number }[]> {
  const isReady = sql<boolean>`(sites.last_end_at > coalesce(notices.visited_at, 0) and case
    when sites.state != 'crawling' then true
    else exists (
      select 1 from suggestions where suggestions.site = sites.site
      and first_seen > coalesce(notices.suggested_at, 0) and first_seen <= ${waitedSince}
    ) end)`;
  return db.selectFrom("sites").leftJoin("site_notices as notices", "notices.site", "sites.site")
    .leftJoin("site_quality", "site_quality.site", "sites.site")
    .select(["sites.site", sql<number>`case when ${isReady} then 1 else 0 end`.as("isReady")])
    .where("sites.site", ">", after).where(sql<boolean>`(${isReady}
      or coalesce(site_quality.severity, 0) != coalesce(notices.severity, 0)
      or coalesce(sites.warning, '') != coalesce(notices.warning, ''))`)
    .orderBy("sites.site").limit(AT_ONCE).execute();
}

async function lookAt(tx: Tx, site: string, isReady: boolean): Promise<void> {
  const { db } = tx;
  const row = await db.selectFrom("sites").selectAll().where("site", "=", site).executeTakeFirstOrThrow();
  const quality = await db.selectFrom("site_quality").selectAll().where("site", "=", site).executeTakeFirst();
  const told: Notice = await db.selectFrom("site_notices").selectAll().where("site", "=", site).executeTakeFirst() ??
    { site, visited_at: 0, suggested_at: 0, dropped: 0, severity: 0, codes: "[]", warning: null };

  const faults: QualityWarning[] = JSON.parse(quality?.warnings ?? "[]");
  const fresh: { code: string; detail: string }[] = faults.filter(({ code }) => !JSON.parse(told.codes).includes(code));
  if (row.warning && row.warning !== told.warning && !faults.some(({ detail }) => detail === row.warning)) {
    fresh.push({ code: "crawl", detail: row.warning });
  }
  const news: Pick<NewEvent, "type" | "data">[] = fresh
    .map(({ code, detail }) => ({ type: "site.warning", data: { site, code, detail } }));
  const codes = JSON.stringify(faults.map(({ code }) => code));
  const notice = { ...told, severity: quality?.severity ?? 0, codes, warning: row.warning };

  if (isReady) {
    const { newestAt, ...counts } = await newSuggestions(tx, site, told.suggested_at);
    if (counts.new > 0 || counts.gone > (told.dropped ?? 0)) {
      news.push({ type: "suggestions.ready", data: { site, ...counts } });
    }
    Object.assign(notice, { visited_at: row.last_end_at, suggested_at: newestAt, dropped: counts.gone });
  }
  await addEvents(tx, news.map((event) => ({ ...event, name: crypto.randomUUID(), at: tx.now, site })));
  await db.insertInto("site_notices").values(notice).onConflict((old) => old.column("site").doUpdateSet(notice))
    .execute();
}

/** How many await a decision, how many of those the site did not give before `since`, and how many facts have gone. */
async function newSuggestions(
  { db, now }: Tx,
  site: string,
  since: number,
): Promise<{ suggestions: number; new: number; gone: number; newestAt: number }> {
  const counts = { suggestions: 0, new: 0, gone: 0, newestAt: since };
  for await (const { entries } of reviews(db, now, { host: site })) {
    for (const { change, firstSeen } of entries) {
      counts.newestAt = Math.max(counts.newestAt, firstSeen);
      if (change) counts.suggestions++;
      if (change === "gone") counts.gone++;
      else if (change && firstSeen > since) counts.new++;
    }
  }
  return counts;
}
