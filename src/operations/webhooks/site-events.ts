// The events about a site: what is true of it now, less what its notice says has been told.
import { sql } from "kysely";
import { MINUTE } from "../../core/time.ts";
import { reviews } from "../../records/review.ts";
import type { QualityWarning } from "../../site/quality/check.ts";
import type { Tx } from "../../store/engine.ts";
import type { Db, Row } from "../../store/schema.ts";
import { lockSites } from "../../store/sites.ts";
import type { Store } from "../../store/store.ts";
import { examine } from "../health/health.ts";
import { addEvents, type NewEvent } from "./events.ts";

const AT_ONCE = 50;
/** A site that is still being crawled has its suggestions announced after this long, all the same. */
const LONGEST_WAIT_MS = 10 * MINUTE;

type Notice = Row<"site_notices">;

/** `suggestions.ready` and `site.warning`. `runHasEnded` says that no more suggestions are on their way. */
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

/** It differs after any visit, also one that got no further than a name that does not resolve. */
const MARK = sql<string>`(sites.state || ' ' || coalesce(sites.last_end_at, 0))`;

/** `site.health`: a grave kind of finding that a site did not have when it was last looked at. */
export async function lookAtHealth(store: Store): Promise<void> {
  for (let after = "";;) {
    const sites = await store.db.selectFrom("sites").leftJoin("health_notices as notices", "notices.site", "sites.site")
      .select(["sites.site", MARK.as("mark")]).where("sites.site", ">", after).where("state", "!=", "crawling")
      .where(sql<boolean>`${MARK} != coalesce(mark, '')`).orderBy("sites.site").limit(50).execute();
    if (sites.length === 0) return;
    for (const { site, mark } of sites) await lookAtHealthOf(store, site, mark);
    after = sites.at(-1)!.site;
  }
}

async function lookAtHealthOf(store: Store, site: string, mark: string): Promise<void> {
  const report = await examine(store, site);
  const grave = report?.findings.filter(({ severity }) => severity === "grave") ?? [];
  await store.write(async (tx) => {
    await lockSites(tx, [site]);
    const last = await tx.db.selectFrom("health_notices").select("kinds").where("site", "=", site)
      .executeTakeFirst();
    const told: string[] = JSON.parse(last?.kinds ?? "[]");
    const news = grave.filter(({ kind }) => !told.includes(kind))
      .map(({ kind, title, places: [{ url, detail }] }) => ({ site, kind, title, url, detail }));
    await addEvents(
      tx,
      news.map((data) => ({ name: crypto.randomUUID(), type: "site.health", at: tx.now, site, data })),
    );
    const notice = { mark, kinds: JSON.stringify(grave.map(({ kind }) => kind)) };
    await tx.db.insertInto("health_notices").values({ site, ...notice })
      .onConflict((old) => old.column("site").doUpdateSet(notice)).execute();
  });
}
