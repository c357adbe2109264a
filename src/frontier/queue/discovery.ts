import { type Insertable, sql } from "kysely";
import { LRUCache } from "lru-cache";
import type { Link } from "../../core/links.ts";
import { count } from "../../core/text.ts";
import { DAY } from "../../core/time.ts";
import { forbiddenReason } from "../../parse/urls/forbidden-links.ts";
import { FEED_PATTERN, isSidePattern, patternOf } from "../../parse/urls/patterns.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import type { Policy } from "../../policy/policy.ts";
import { beliefsOf } from "../../site/profile/beliefs.ts";
import { BARREN } from "../../site/profile/patterns.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row, Schema } from "../../store/schema.ts";
import { lockSites, wakeSites, warnAbout } from "../../store/sites.ts";
import { chunks, jsonRows, statement } from "../../store/statement.ts";
import { hintOf } from "../hints.ts";
import { scopeRefusal } from "../obstacles.ts";
import { type OriginName, ScopeCache } from "../origins.ts";
import { favoursKeyPages, KEY_PATTERN, keyPriority, promoteKeyPages } from "./key-pages.ts";
import { LISTED_BONUS, PRIORITY, PROBE } from "./priority.ts";

/** The page or sitemap that links were found on. `onlySite` keeps a sitemap to the site that it speaks for. */
interface Referrer {
  visit: { origin: OriginName; row: Pick<Row<"urls">, "id" | "pattern"> };
  depth: number;
  onlySite?: string;
}

type Known = Row<"urls">;

/** Those of `urls` that are not stored, or only deeper than `depth`. Most links are neither, and cost no row. */
const selectNews = statement((db, { urls, depth }: { urls: string; depth: number }, engine) =>
  db.selectFrom(jsonRows(urls, engine).as("link")).leftJoin("urls", "urls.url", "link.value")
    .select(["link.value as url", "urls.id"])
    .where((where) => where.or([where("urls.id", "is", null), where("urls.depth", ">", depth)]))
);

/** Puts the links that pages and sitemaps give into their origins' queues. */
export class Discovery {
  readonly scope = new ScopeCache();
  /** URLs that need no look in the database, each with a depth that it has been found at. */
  readonly #known = new LRUCache<string, number>({
    maxSize: 6_000_000,
    sizeCalculation: (_, url) => Math.max(120, url.length),
  });

  constructor(private readonly policy: Policy) {}

  forgetKnown(): void {
    this.#known.clear();
  }

  /** Says whether any link was both new and likely to lead somewhere. */
  async enqueue(tx: Tx, links: readonly Link[], from: Referrer): Promise<boolean> {
    if (isSeed(from) && favoursKeyPages(this.policy)) {
      await promoteKeyPages(tx, this.policy, links.map((link) => ({ ...link, url: tidyUrl(link.url) })));
    }
    const byOrigin = new Map<number, { origin: OriginName; links: Map<string, Link> }>();
    const here = `${from.visit.origin.origin}/`;
    let outside: string | undefined;
    for (const link of links) {
      // Links to another site tend to come in runs.
      if (outside && link.url.startsWith(outside)) continue;
      const url = tidyUrl(link.url);
      if (link.modifiedAt === undefined && (this.#known.peek(url) ?? Infinity) <= from.depth) continue;
      const origin = !from.onlySite && url.startsWith(here) ? from.visit.origin : await this.scope.originOf(tx, url);
      if (!origin) outside = `${new URL(url).origin}/`;
      if (!origin || (from.onlySite && origin.site !== from.onlySite)) continue;
      if (!byOrigin.has(origin.id)) byOrigin.set(origin.id, { origin, links: new Map() });
      byOrigin.get(origin.id)!.links.set(url, { ...link, url });
    }
    let promising = false;
    for (const { origin, links } of byOrigin.values()) {
      if (origin.site !== from.visit.origin.site) await lockSites(tx, [origin.site]);
      for (const some of chunks([...links.values()])) {
        const fresh = await this.#updateKnown(tx, some, from);
        promising = (fresh.length > 0 && await this.#addFresh(tx, origin, fresh, from)) || promising;
      }
      if (origin.site !== from.visit.origin.site) await wakeSites(tx, [origin.site]);
    }
    return promising;
  }

  /** Passes on what the links say about URLs that are already stored, and returns the other links. */
  async #updateKnown(tx: Tx, links: Link[], { depth }: Referrer): Promise<Link[]> {
    const rows = await selectNews(tx, { urls: JSON.stringify(links.map((link) => link.url)), depth });
    const fresh = new Set(rows.filter((row) => row.id === null).map((row) => row.url));
    const deeper = new Set(rows.filter((row) => row.id !== null).map((row) => row.url));
    const known = links.filter(({ url }) => !fresh.has(url));
    const telling = known.filter(({ url, modifiedAt }) => deeper.has(url) || modifiedAt !== undefined);
    if (telling.length > 0) {
      const byUrl = new Map(telling.map((link) => [link.url, link]));
      for (const row of await tx.db.selectFrom("urls").selectAll().where("url", "in", [...byUrl.keys()]).execute()) {
        const news = { ...nearerSeed(row, depth), ...newLastmod(row, byUrl.get(row.url)!, this.policy) };
        if (Object.keys(news).length > 0) await tx.db.updateTable("urls").set(news).where("id", "=", row.id).execute();
      }
    }
    tx.afterCommit(() => known.forEach(({ url }) => this.#known.set(url, depth)));
    return links.filter(({ url }) => fresh.has(url));
  }

  async #addFresh(tx: Tx, origin: OriginName, links: Link[], from: Referrer): Promise<boolean> {
    const found = links.map((link) => ({ link, url: new URL(link.url) }))
      .filter(({ link, url }) => link.isSitemap || !forbiddenReason(url, link.text))
      .map((found) => ({ ...found, ...patternOf(found.url), ...found.link.isSitemap && { pattern: FEED_PATTERN } }));
    if (found.length === 0) return false;
    const tallies = await beliefsOf(tx, origin.id, [BARREN], [...new Set(found.map(({ pattern }) => pattern))]);
    const patterns = new Map(tallies.map((tally) => [tally.subject, tally]));
    const rows: Insertable<Schema["urls"]>[] = [];
    const favoursKeys = favoursKeyPages(this.policy);
    const untried = Object.fromEntries(found.map(({ pattern }) => [pattern, 0]));
    let promising = false;
    for (const { link, url, pattern, endless, paging } of found) {
      const history = patterns.get(pattern)?.claim;
      const hint = hintOf(link, url, this.policy.collect);
      const asKeyPage = favoursKeys ? keyPriority(link, hint, { isFromSeed: isSeed(from) }) : undefined;
      // Any other link of a capped pattern is kept, and skipped at the gate. These could fill the table.
      const isSpare = favoursKeys ? asKeyPage === undefined : endless && !from.onlySite;
      if (isSpare && patterns.get(pattern)?.state === "held") continue;
      const kind = link.isSitemap ? "sitemap" : "page";
      // The next page of a list is no deeper than the list, or real paging would be cut off.
      const depth = link.isSitemap
        ? 0
        : paging && from.depth <= this.policy.scope.max_depth
        ? Math.max(1, from.depth - 1)
        : from.depth;
      const refusal = scopeRefusal(this.policy, url, { kind, depth });
      const isProbe = !history && !endless && hint >= 0 && ++untried[pattern] === PROBE.siblings;
      const bonus = (history?.bonus ?? 0) + (from.onlySite ? LISTED_BONUS : 0) + (isProbe ? PROBE.bonus : 0);
      rows.push({
        url: url.href,
        origin_id: origin.id,
        kind,
        state: refusal ? "dropped" : "queued",
        reason: refusal ?? null,
        depth,
        pattern: asKeyPage === undefined ? pattern : KEY_PATTERN,
        priority: asKeyPage ?? Math.min(hint + bonus - depth, PRIORITY.bestHinted),
        found_at: tx.now,
        found_on: from.visit.row.id,
        listed_for: link.isSitemap ? origin.host : null,
        modified_at: link.modifiedAt ?? null,
      });
      const isLead = favoursKeys ? asKeyPage !== undefined : (history?.fruitful ?? 0) > 0 ||
        (!endless && !paging && pattern !== from.visit.row.pattern && !isSidePattern(pattern) &&
          (!history || history.leading + history.watching > history.fetched / 4));
      promising ||= !refusal && isLead;
    }
    return await this.#insert(tx, origin.site, rows) && promising;
  }

  async #insert(tx: Tx, site: string, wanted: Insertable<Schema["urls"]>[]): Promise<boolean> {
    if (wanted.length === 0) return false;
    const { max_urls } = this.policy.scope;
    const { url_count } = await tx.db.selectFrom("sites").select("url_count").where("site", "=", site)
      .executeTakeFirstOrThrow();
    const rows = wanted.slice(0, Math.max(0, max_urls - url_count));
    if (rows.length < wanted.length) {
      await warnAbout(
        tx,
        site,
        `It has more than the ${count(max_urls, "URL")} of scope.max_urls. The rest are ignored.`,
      );
    }
    if (rows.length === 0) return false;
    await tx.db.updateTable("sites").set({ url_count: sql`url_count + ${rows.length}` }).where("site", "=", site)
      .execute();
    await tx.db.insertInto("urls").values(rows).onConflict((row) => row.doNothing()).execute();
    tx.afterCommit(() => rows.forEach((row) => this.#known.set(row.url, row.depth)));
    return true;
  }
}

function isSeed({ depth, onlySite }: Referrer): boolean {
  return depth === 1 && !onlySite;
}

/** The best pages go first, so a URL can be met far from the seed before it is met near it. */
function nearerSeed(row: Known, depth: number): Partial<Known> {
  if (row.kind !== "page" || depth >= row.depth) return {};
  return row.state === "dropped" && row.reason === "past-max-depth" ? { depth, state: "queued" } : { depth };
}

/** A `lastmod` after our last visit brings the next one forward, as far as `revisit.min` allows. */
function newLastmod(row: Known, { modifiedAt }: Link, { revisit }: Policy): Partial<Known> {
  if (modifiedAt === undefined || modifiedAt === row.modified_at) return {};
  // A date without a time stands for any moment of that day.
  const latest = modifiedAt % DAY === 0 && row.modified_at !== null ? modifiedAt + DAY : modifiedAt;
  if (row.state !== "waiting" || row.fetched_at === null || latest <= row.fetched_at) {
    return { modified_at: modifiedAt };
  }
  return { modified_at: modifiedAt, due_at: Math.min(row.due_at!, row.fetched_at + revisit.min) };
}
