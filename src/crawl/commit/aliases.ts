// What a page tells of its site's aliases, and what becomes of an alias that is passed over.
import { hasBeenRead } from "../../frontier/queue/aliases.ts";
import { REQUEUE } from "../../frontier/queue/states.ts";
import { patternOf } from "../../parse/urls/patterns.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import { isProfile } from "../../record-types/registry.ts";
import { dropsParameter, rewriteBetween } from "../../site/rewrites.ts";
import { ALIAS_OF } from "../../store/reasons.ts";
import type { PageOutcome } from "../outcome.ts";
import { comeBackIn, type Effects, RARE_VISIT_FACTOR, type UrlCommit } from "./effects.ts";

const MOST_TWINS = 3;
const BACK_OF_QUEUE = -100;

/** For a page whose findings have just been stored. */
export async function learnAliases(commit: UrlCommit, page: PageOutcome, gave: Effects["gave"]): Promise<void> {
  const { tx, run: { discovery: { aliases } }, visit } = commit;
  if (!page.findings || visit.row.findings > 0) return;
  const items = page.findings.filter(({ type }) => !isProfile(type)).length;
  if (items === 0) return await learnFromCanonical(commit, page, gave);
  if (gave === "fruitful") {
    await aliases.doubt(tx, visit, (predicted) => hasBeenRead(tx, predicted));
    if (page.outline.canonical) await aliases.test(tx, visit, new URL(tidyUrl(page.outline.canonical)));
    return;
  }
  for (const twin of await pagesWithSameItems(commit, items)) {
    const [alias, own] = twin.href.length > visit.url.href.length ? [twin, visit.url] : [visit.url, twin];
    await aliases.agree(tx, visit.origin.id, alias, own);
  }
}

/** A list's later pages and its filters often name its first page, though they show other items. */
async function learnFromCanonical(
  { tx, run, visit }: UrlCommit,
  { outline }: PageOutcome,
  gave: Effects["gave"],
): Promise<void> {
  if (!outline.canonical) return;
  const canonical = new URL(tidyUrl(outline.canonical));
  const rewrite = rewriteBetween(visit.url, canonical);
  const mayShowMore = rewrite && dropsParameter(visit.url, rewrite) &&
    (gave !== "barren" || patternOf(visit.url).paging);
  if (rewrite && !mayShowMore) await run.discovery.aliases.agree(tx, visit.origin.id, visit.url, canonical);
  else await run.discovery.aliases.doubt(tx, visit, () => true);
}

async function pagesWithSameItems({ tx, visit: { row } }: UrlCommit, items: number): Promise<URL[]> {
  const twins = await tx.db.selectFrom("record_sources as here")
    .innerJoin("record_sources as there", "there.record_id", "here.record_id").innerJoin(
      "urls",
      "urls.id",
      "there.url_id",
    )
    .select("urls.url").where("here.url_id", "=", row.id).where("there.url_id", "!=", row.id)
    .where("urls.findings", "=", items).groupBy("urls.url").having(({ fn }) => fn.countAll(), "=", items)
    .orderBy("urls.url").limit(MOST_TWINS).execute();
  return twins.map(({ url }) => new URL(url));
}

/** If its page has yet to be read, that goes first, and the alias waits at the back of the queue. */
export async function passOver(commit: UrlCommit, page: string): Promise<Effects> {
  const { tx, run: { policy, discovery }, visit: { origin, row } } = commit;
  const detail = ALIAS_OF + page;
  if (await hasBeenRead(tx, page)) {
    return { detail, url: { ...comeBackIn(commit, RARE_VISIT_FACTOR * policy.revisit.max), detail } };
  }
  const referrer = { origin, row: { id: row.found_on ?? row.id, pattern: row.pattern } };
  await discovery.enqueue(tx, [{ url: page }], { visit: referrer, depth: row.depth });
  return { detail, url: { ...REQUEUE, priority: BACK_OF_QUEUE, detail } };
}
