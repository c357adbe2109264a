// What a page tells of its site's aliases.
import { type Aliases, hasBeenRead } from "../../frontier/queue/aliases.ts";
import { patternOf } from "../../parse/urls/patterns.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import { isProfile } from "../../record-types/registry.ts";
import { dropsParameter, rewriteBetween } from "../../site/rewrites.ts";
import type { Tx } from "../../store/engine.ts";
import type { Ending } from "./ending.ts";
import type { Saved } from "./records.ts";

export async function learnAliases(tx: Tx, aliases: Aliases, ending: Ending<"page">, saved: Saved): Promise<void> {
  const { visit, page: { findings, outline } } = ending;
  if (!findings || visit.row.findings > 0) return;
  const canonical = outline.canonical ? new URL(tidyUrl(outline.canonical)) : undefined;
  if (findings.every(({ type }) => isProfile(type))) {
    if (!canonical) return;
    const rewrite = rewriteBetween(visit.url, canonical);
    // A list's later pages and its filters often name its first page, though they show other items.
    const mayShowMore = rewrite && dropsParameter(visit.url, rewrite) &&
      (saved.novel || ending.isLeading || patternOf(visit.url).paging);
    if (rewrite && !mayShowMore) await aliases.agree(tx, visit.origin.id, visit.url, canonical);
    else await aliases.doubt(tx, visit, () => true);
  } else if (saved.novel) {
    await aliases.doubt(tx, visit, (predicted) => hasBeenRead(tx, predicted));
    if (canonical) await aliases.test(tx, visit, canonical);
  }
  for (const twin of saved.twins ?? []) {
    const [alias, own] = twin.href.length > visit.url.href.length ? [twin, visit.url] : [visit.url, twin];
    await aliases.agree(tx, visit.origin.id, alias, own);
  }
}
