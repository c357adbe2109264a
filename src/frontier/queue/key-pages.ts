// Under a budget, a fact sheet's few requests go first to the pages that its site presents as its main ones.
import type { Link } from "../../core/links.ts";
import { patternOf } from "../../parse/urls/patterns.ts";
import type { Policy } from "../../policy/policy.ts";
import { isFactSheet } from "../../record-types/registry.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import { hintOf } from "../hints.ts";
import { PRIORITY } from "./priority.ts";
import { REQUEUE } from "./states.ts";

/** Key pages stand apart from their look-alikes, so that a run of empty posts neither delays nor caps them. */
export const KEY_PATTERN = "key page";

/** A link with this hint names one of the fact sheet's topics. */
const TOPIC_HINT = 26;
const MOST_IN_MENUS = 200;

export function favoursKeyPages({ promises, collect }: Policy): boolean {
  return promises.budget && collect.length > 0 && collect.every(isFactSheet);
}

/** Undefined for an ordinary page. Only a seed's menus count, since a post's lead to the next post. */
export function keyPriority(link: Link, hint: number, { isFromSeed }: { isFromSeed: boolean }): number | undefined {
  if (link.isSitemap) return undefined;
  if (hint >= TOPIC_HINT) return PRIORITY.keyPage + hint - TOPIC_HINT + 1;
  const { endless, paging } = patternOf(new URL(link.url));
  return link.inMenu && isFromSeed && !endless && !paging ? PRIORITY.keyPage : undefined;
}

/** A page may be met in a sitemap, or be given up, before a seed's menu names it. */
export async function promoteKeyPages({ db }: Tx, { collect }: Policy, links: readonly Link[]): Promise<void> {
  for (const link of links.filter(({ inMenu }) => inMenu).slice(0, MOST_IN_MENUS)) {
    const priority = keyPriority(link, hintOf(link, new URL(link.url), collect), { isFromSeed: true });
    if (priority === undefined) continue;
    await db.updateTable("urls").set({ ...REQUEUE, pattern: KEY_PATTERN, priority })
      .where("url", "=", link.url).where("kind", "=", "page").where("pattern", "!=", KEY_PATTERN)
      .where((where) => where.or([where("reason", "is", null), where("reason", "in", ["capped", "nothing-new"])]))
      .where("depth", ">", 0).execute();
  }
}

/** Whether a page that says nothing new at its first reading gets no other. */
export function isReadOnce(policy: Policy, row: Row<"urls">): boolean {
  const isFirstReading = row.depth > 0 && row.hops === 0 && (row.public_at === null || row.reason === "nothing-new");
  return isFirstReading && row.pattern !== KEY_PATTERN && lesserKind(policy, new URL(row.url)) !== undefined;
}

/** What a page probably is, if its address has nothing to do with the fact sheet's topics. */
export function lesserKind(policy: Policy, url: URL): "archive" | "post" | undefined {
  if (!favoursKeyPages(policy)) return undefined;
  const hint = hintOf({ url: url.href }, url, policy.collect);
  return hint < 0 ? "archive" : hint === 0 ? "post" : undefined;
}

/** How much of the discovery budget a URL must leave for key pages that turn up later. */
export function reserveBefore(policy: Policy, priority: number): number {
  return favoursKeyPages(policy) && priority < PRIORITY.keyPage ? Math.floor(policy.budget.discovery / 10) : 0;
}
