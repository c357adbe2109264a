// A redirect's target is a visit like any other: it waits in its own site's queue, under its own robots.txt.
import { LIMITS } from "../../core/limits.ts";
import { DAY } from "../../core/time.ts";
import { forbiddenReason, isLoginUrl } from "../../parse/urls/forbidden-links.ts";
import { patternOf } from "../../parse/urls/patterns.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import { noteVanished } from "../../records/vanished.ts";
import type { Tx } from "../../store/engine.ts";
import { NEEDS_COOKIES, SETS_COOKIE } from "../../store/reasons.ts";
import type { Row } from "../../store/schema.ts";
import { wakeSites } from "../../store/sites.ts";
import type { UrlReason } from "../../store/tables/urls.ts";
import type { UrlVisit } from "../host-frontier.ts";
import { isFetchable } from "../obstacles.ts";
import { addFoundOrigin, addHosts, type ScopeCache } from "../origins.ts";
import { PRIORITY } from "./priority.ts";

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
  const addsSession = tidy === row.url && target.href !== row.url;
  const url = addsSession ? target : new URL(tidy);
  const to = url.href;
  if (isLoginUrl(url)) return { to, reason: "login" };
  const forbidden = row.kind === "page" ? forbiddenReason(url) : undefined;
  // Only the sure signs above may stop a site. This is an account page or the like, which is just not fetched.
  if (forbidden) return { to, reason: forbidden === "login" ? "action" : forbidden };
  const ending = await endOfChain(tx, to, row);
  if (ending === "redirect-loop" || ending === "login") return { to, reason: ending };
  if (row.hops >= LIMITS.redirects) return { to, reason: "too-many-redirects" };

  const joins = row.kind === "page" && row.depth === 0;
  if (joins) await joinScope(tx, scope, visit, url);
  const origin = joins || row.kind === "sitemap" ? await addFoundOrigin(tx, url) : await scope.originOf(tx, to);
  if (!origin) return { to, reason: "out-of-scope" };

  const lastSession = addsSession && row.redirect_to !== to ? await urlAt(tx, row.redirect_to ?? "") : undefined;
  if (lastSession && tidyUrl(lastSession.url) === row.url) await noteVanished(tx, lastSession.id);
  await queueTarget(tx, row, { url, originId: origin.id, again: ending === "out-of-date" });
  await wakeSites(tx, [origin.site]);
  return { to, reason: "redirect" };
}

/** A target that has its own place in the schedule keeps it, unless it must be asked `again`. */
async function queueTarget(
  tx: Tx,
  from: Row<"urls">,
  { url, originId, again }: { url: URL; originId: number; again: boolean },
): Promise<void> {
  const { kind, depth, listed_for } = from;
  const chain = {
    state: "queued",
    priority: PRIORITY.redirect,
    hops: from.hops + 1,
    chain_start: from.chain_start ?? from.id,
  } as const;
  const known = await urlAt(tx, url.href);
  if (!known) {
    const found = { pattern: patternOf(url).pattern, found_at: tx.now, found_on: from.id };
    await tx.db.insertInto("urls").values({
      url: url.href,
      origin_id: originId,
      kind,
      depth,
      listed_for,
      ...found,
      ...chain,
    })
      .onConflict((row) => row.doNothing()).execute();
    return;
  }
  // Asking again for what was refused would stop the site again.
  const wasRefused = known.state === "dropped" && (known.reason === "denied" || known.reason === "challenge");
  if (known.kind !== kind || wasRefused || (known.state === "waiting" && !again)) return;
  await tx.db.updateTable("urls").set({ ...chain, due_at: null, depth: Math.min(known.depth, depth) })
    .where("id", "=", known.id).execute();
}

function urlAt(tx: Tx, url: string): Promise<Row<"urls"> | undefined> {
  return tx.db.selectFrom("urls").selectAll().where("url", "=", url).executeTakeFirst();
}

/** Whether the redirects that are already stored lead from `to` back to `from`, or to a login. */
async function endOfChain(
  tx: Tx,
  to: string,
  from: Row<"urls">,
): Promise<"redirect-loop" | "out-of-date" | "login" | undefined> {
  let next: string | null | undefined = to;
  let storedAt = Infinity;
  for (let hop = 0; next && hop <= LIMITS.redirects; hop++) {
    // A hop that is older than the page's last good reading is no loop: the site has turned its redirect round.
    if (next === from.url) return storedAt < (from.public_at ?? 0) ? "out-of-date" : "redirect-loop";
    const row = await urlAt(tx, next);
    if (row?.reason === "login" && (row.fetched_at ?? 0) > tx.now - DAY) return "login";
    if (hop === 0) storedAt = row?.fetched_at ?? Infinity;
    next = row?.state === "queued" ? undefined : row?.redirect_to;
  }
}

/** Whether a redirect of the chain that has led to `row` set a cookie. */
export async function chainSetsCookie(tx: Tx, row: Row<"urls">): Promise<boolean> {
  let hop = await tx.db.selectFrom("urls").selectAll().where("id", "=", row.chain_start ?? 0).executeTakeFirst();
  for (let hops = 0; hop && hop.id !== row.id && hops <= LIMITS.redirects; hops++) {
    if (hop.detail === SETS_COOKIE || hop.detail === NEEDS_COOKIES) return true;
    hop = await urlAt(tx, hop.redirect_to ?? "");
  }
  return false;
}

/** A seed's redirect target joins the scope, and leaves it again with that seed. */
async function joinScope(tx: Tx, scope: ScopeCache, { origin }: UrlVisit, target: URL): Promise<void> {
  if (target.hostname === origin.host) return;
  const seed = await tx.db.selectFrom("hosts").select(["seed_host", "listed_in"]).where("host", "=", origin.host)
    .executeTakeFirstOrThrow();
  await addHosts(tx, [{ ...seed, host: target.hostname }]);
  tx.afterCommit(() => scope.clear());
}
