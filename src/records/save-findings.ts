import type { Finding } from "../core/records.ts";
import { isFactSheet } from "../record-types/registry.ts";
import type { Tx } from "../store/engine.ts";
import { type Setting, withSteadyKeys } from "./identity/keys.ts";
import { publish } from "./fact-sheets.ts";
import { noteBackOnSite } from "./review.ts";
import { type RecordChange, saveRecord, type SourcePage } from "./save-record.ts";
import { withSettledKey } from "./sheet-keys.ts";
import { saveSuggestions } from "./suggestions.ts";
import { noteVanished } from "./vanished.ts";
import { dropOtherRecords } from "./withdrawals.ts";

export interface Saved {
  /** Whether the page told us of anything that no page had, and whether it says anything else than last time. */
  novel: boolean;
  changed: boolean;
  added: number;
  updated: number;
  /** How many records or suggestions now come from the page. */
  findingCount: number;
}

/** Stores what a completely read page says, and withdraws what it no longer says. */
export async function saveFindings(
  tx: Tx,
  findings: readonly Finding[],
  page: SourcePage,
  setting: Setting & { ownerConfirms: boolean },
): Promise<Saved> {
  const { ownerConfirms, hadFindings } = setting;
  if (findings.length === 0) {
    const findingCount = hadFindings ? await noteVanished(tx, page.urlId) : 0;
    return { novel: false, changed: hadFindings, added: 0, updated: 0, findingCount };
  }
  const direct: Finding[] = [];
  const suggested: Finding[] = [];
  for (const finding of findings) {
    if (ownerConfirms || isFactSheet(finding.type)) suggested.push(...await withSettledKey(tx.db, page.urlId, finding));
    else direct.push(finding);
  }
  const suggestions = direct.length < findings.length ? await saveSuggestions(tx, suggested, page) : undefined;
  for (const { type, key } of suggestions?.novel ? suggested : []) {
    await noteBackOnSite(tx, { type, site: page.site, key });
  }

  const saved: { id: number; change: RecordChange }[] = [];
  const own = await withSteadyKeys(tx, direct, page, setting);
  for (const finding of own) saved.push(await saveRecord(tx, finding, page));
  for (const { type, key } of ownerConfirms ? [] : suggested) {
    const sheet = await publish(tx, { type, site: page.site, key }, { merged: true, urlId: page.urlId });
    if (sheet) saved.push(sheet);
  }
  const hasLost = hadFindings && await dropOtherRecords(tx, page.urlId, saved.map(({ id }) => id));

  const added = saved.filter((record) => record.change === "added").length;
  const updated = saved.filter((record) => record.change === "updated").length;
  return {
    novel: added > 0 || (suggestions?.novel ?? false),
    changed: added + updated > 0 || hasLost || (suggestions?.changed ?? false),
    added,
    updated,
    findingCount: own.length + suggested.length,
  };
}
