// A redirect's target is a visit like any other: it waits in its own site's queue, under its own robots.txt.
import { LIMITS } from "../model/limits.ts";
import { DAY } from "../model/time.ts";
import type { Tx } from "../store/engine.ts";
import type { Row, UrlReason } from "../store/schema.ts";
import { wakeSites } from "../store/sites.ts";
import { forbiddenReason, isLoginUrl } from "./forbidden-links.ts";
import type { UrlVisit } from "./host-frontier.ts";
import { addFoundOrigin, addHosts, type ScopeCache } from "./origins.ts";
import { patternOf } from "./patterns.ts";
import { PRIORITY } from "./priority.ts";
import { isFetchable } from "./scope.ts";
import { tidyUrl } from "./tidy-url.ts";

/** Where a redirect points, and what became of it. With `redirect`, it is followed. */
export interface Hop {
  to: string;
  reason: UrlReason;
}

export async function followRedirect(tx: Tx, scope: ScopeCache, visit: UrlVisit, target: URL): Promise<Hop> {
  if (!isFetchable(target)) return { to: `${target.protocol}${target.host}`.slice(0, 200), reason: "out-of-scope" };
  const { row } = visit;
  const tidy = tidyUrl(target.href);
  // A site that insists on adding a session id gets its way, once.
  const url = tidy === row.url && row.hops === 0 ? target : new URL(tidy);
  const to = url.href;
  if (isLoginUrl(url)) return { to, reason: "login" };
  const forbidden = row.kind === "page" ? forbiddenReason(url) : undefined;
  // Only the sure signs above may stop a site. This is an account page or the like, which is just not fetched.
  if (forbidden) return { to, reason: forbidden === "login" ? "action" : forbidden };
  if (tidy === tidyUrl(row.url) && row.hops > 0) return { to, reason: "redirect-loop" };
  const ending = await endOfChain(tx, to, row);
  if (ending) return { to, reason: ending };
  if (row.hops >= LIMITS.redirects) return { to, reason: "too-many-redirects" };

  if (tidy === row.url && row.redirect_to !== null && row.redirect_to !== to) {
    // The last visit's session is over.
    await tx.db.updateTable("urls").set({ state: "dropped", reason: "duplicate" }).where("url", "=", row.redirect_to)
      .execute();
  }
  const joins = row.kind === "page" && row.depth === 0;
  if (joins) await joinScope(tx, scope, visit, url);
  const origin = joins || row.kind === "sitemap" ? await addFoundOrigin(tx, url) : await scope.originOf(tx, to);
  if (!origin) return { to, reason: "out-of-scope" };

  const chain = { priority: PRIORITY.redirect, hops: row.hops + 1, chain_start: row.chain_start ?? row.id };
  const known = await tx.db.selectFrom("urls").select(["id", "state", "depth"]).where("url", "=", to)
    .executeTakeFirst();
  if (!known) {
    const { kind, depth, listed_for } = row;
    const found = { pattern: patternOf(url).pattern, found_at: tx.now, found_on: row.id };
    await tx.db.insertInto("urls").values({
      url: to,
      origin_id: origin.id,
      kind,
      state: "queued",
      depth,
      listed_for,
      ...found,
      ...chain,
    })
      .onConflict((url) => url.doNothing()).execute();
  } else if (known.state !== "waiting") {
    await tx.db.updateTable("urls").set({ ...chain, state: "queued", depth: Math.min(known.depth, row.depth) })
      .where("id", "=", known.id).execute();
  }
  await wakeSites(tx, [origin.site]);
  return { to, reason: "redirect" };
}

/** Whether the redirects that are already stored lead from `to` back to `from`, or to a login. */
async function endOfChain(tx: Tx, to: string, from: Row<"urls">): Promise<"redirect-loop" | "login" | undefined> {
  let next: string | null | undefined = to;
  for (let hop = 0; next && hop <= LIMITS.redirects; hop++) {
    if (next === from.url) return "redirect-loop";
    const row: Row<"urls"> | undefined = await tx.db.selectFrom("urls").selectAll().where("url", "=", next)
      .executeTakeFirst();
    if (row?.reason === "login" && (row.fetched_at ?? 0) > tx.now - DAY) return "login";
    next = row?.state === "queued" ? undefined : row?.redirect_to;
  }
}

/** A seed's redirect target joins the scope, and leaves it again with that seed. */
async function joinScope(tx: Tx, scope: ScopeCache, { origin }: UrlVisit, target: URL): Promise<void> {
  if (target.hostname === origin.host) return;
  const seed = await tx.db.selectFrom("hosts").select(["seed_host", "listed_in"]).where("host", "=", origin.host)
    .executeTakeFirstOrThrow();
  await addHosts(tx, [{ ...seed, host: target.hostname }]);
  tx.afterCommit(() => scope.clear());
}
