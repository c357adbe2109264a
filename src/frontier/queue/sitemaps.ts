import type { UpdateQueryBuilder, UpdateResult } from "kysely";
import { LIMITS } from "../../core/limits.ts";
import type { Link } from "../../core/links.ts";
import type { Policy } from "../../policy/policy.ts";
import { HINT } from "../../record-types/link-hints.ts";
import { DROPPED } from "../../store/conditions.ts";
import type { Tx } from "../../store/engine.ts";
import type { Schema } from "../../store/schema.ts";
import { wakeSites } from "../../store/sites.ts";
import { chunks } from "../../store/statement.ts";
import { hintOf } from "../hints.ts";
import { isFetchable, scopeRefusal } from "../obstacles.ts";
import { addFoundOrigin } from "../origins.ts";
import { favoursKeyPages } from "./key-pages.ts";
import { PRIORITY } from "./priority.ts";
import { DROP, REQUEUE } from "./states.ts";

/** Under a budget, a long list of sitemaps must not use up what the pages need. */
const MOST_UNDER_BUDGET = 4;
const MOST_ORIGINS = 5;

export const GUESSED_PATH = "/sitemap.xml";
/** The pattern of a sitemap that nothing has named. */
const GUESS = "guessed-sitemap";

/** Queues the sitemaps that `host`'s robots.txt names (depth 0), or that one of its indexes lists. They may be anywhere. */
export async function enqueueSitemaps(
  tx: Tx,
  policy: Policy,
  links: readonly Link[],
  { host, depth, foundOn, isGuess }: { host: string; depth: number; foundOn: number | null; isGuess?: boolean },
): Promise<void> {
  const wanted = links.flatMap((link) => {
    const url = URL.parse(link.url);
    if (!url || !isFetchable(url)) return [];
    url.hash = "";
    if (scopeRefusal(policy, url, { kind: "sitemap", depth })) return [];
    return [{ url, hint: hintOf({ ...link, isSitemap: true }, url, policy.collect) }];
  }).filter(({ hint }) => depth === 0 || hint > HINT.aside || !favoursKeyPages(policy)).sort((a, b) => b.hint - a.hint)
    .slice(0, policy.promises.budget ? MOST_UNDER_BUDGET : LIMITS.sitemapUrls);

  for (const sitemaps of [...Map.groupBy(wanted, ({ url }) => url.origin).values()].slice(0, MOST_ORIGINS)) {
    const origin = await addFoundOrigin(tx, sitemaps[0].url);
    if (!origin) continue;
    for (const some of chunks(sitemaps)) {
      await tx.db.insertInto("urls").values(some.map(({ url, hint }) => ({
        url: url.href,
        origin_id: origin.id,
        kind: "sitemap",
        state: "queued",
        depth,
        pattern: isGuess ? GUESS : "sitemap",
        priority: depth === 0 ? PRIORITY.sitemap : PRIORITY.listedSitemap + hint,
        found_at: tx.now,
        found_on: foundOn,
        listed_for: host,
      }))).onConflict((row) => row.doNothing()).execute();
    }
    if (!isGuess && sitemaps.some(({ url }) => url.pathname === GUESSED_PATH)) {
      await guessAt(tx, sitemaps[0].url.origin).set({ ...REQUEUE, pattern: "sitemap" }).where(DROPPED).execute();
    }
    await wakeSites(tx, [origin.site]);
  }
}

/** Drops the guess at an origin's sitemap, unless it has been tried. It returns if the site comes to name it. */
export async function dropGuess(tx: Tx, origin: string): Promise<void> {
  await guessAt(tx, origin).set(DROP).where("fetched_at", "is", null).execute();
}

function guessAt({ db }: Tx, origin: string): UpdateQueryBuilder<Schema, "urls", "urls", UpdateResult> {
  return db.updateTable("urls").where("url", "=", origin + GUESSED_PATH).where("pattern", "=", GUESS);
}
