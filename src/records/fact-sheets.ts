// A fact sheet is one record merged from many pages: from what its owner confirmed and, without the owner-confirms
// promise, from the surest suggestions too.
import type { Fields, Finding, Signals } from "../core/records.ts";
import { shortened } from "../extract/findings.ts";
import { isFactSheet, RECORD_TYPES } from "../record-types/registry.ts";
import { addSignals } from "../robots/signals.ts";
import { isConfirmed } from "../store/conditions.ts";
import type { Tx } from "../store/engine.ts";
import type { Row } from "../store/schema.ts";
import { bestOf, entriesOf, type Entry } from "./entries.ts";
import { isLive } from "./live-records.ts";
import { type RecordChange, saveRecord, type SourcePage, unindex } from "./save-record.ts";
import { isList, type RecordName } from "./suggestions.ts";
import { NO_PREVIOUS, withdrawRecords } from "./withdrawals.ts";

/** Suggestions that a merged list takes. It takes all that is confirmed. */
const MAX_SUGGESTED_ITEMS = 100;

/** Takes out of a site's merged fact sheets what its pages no longer say. With `erasing`, their past goes too. */
export async function remergeFactSheets(tx: Tx, site: string, { erasing }: { erasing?: boolean } = {}): Promise<void> {
  const sheets = await tx.db.selectFrom("records").select(["type", "site", "key"]).where("site", "=", site)
    .where("type", "in", [...RECORD_TYPES.keys()].filter(isFactSheet)).where("expires_at", ">", tx.now)
    .where(isLive(tx.now)).execute();
  for (const name of sheets) {
    const saved = await publish(tx, name, { merged: true });
    if (!erasing || saved?.change === "unchanged") continue;
    if (saved) await unindex(tx, saved.id);
    const past = await tx.db.selectFrom("changes").select("id").where((where) => where.and(name))
      .orderBy("id", "desc").executeTakeFirstOrThrow();
    await tx.db.deleteFrom("changes").where((where) => where.and(name))
      .where("change", "!=", "withdrawn").where("id", "<", past.id).execute();
    await tx.db.updateTable("changes").set(NO_PREVIOUS).where("id", "=", past.id).where("change", "=", "updated")
      .execute();
  }
}

/**
 * Makes the record say what is confirmed and, if `merged`, what is suggested. A record that rests on no page does not
 * expire. `urlId` is the page that has just been read.
 */
export async function publish(
  tx: Tx,
  name: RecordName,
  { merged, urlId }: { merged: boolean; urlId?: number },
): Promise<{ id: number; change: RecordChange } | undefined> {
  const entries = await entriesOf(tx.db, name, tx.now, { merged });
  const facts = bestOf(name.type, entries).filter(({ state }) => merged || state === "confirmed");
  const pages = entries.flatMap((entry) => entry.pages).sort((a, b) => a.urlId - b.urlId);
  const old = await tx.db.selectFrom("records").selectAll().where("site", "=", name.site)
    .where("type", "=", name.type).where("key", "=", name.key).executeTakeFirst();
  const url = old?.url ??
    (isFactSheet(name.type) ? homeOf(name.key, pages[0]?.url) : pages[0]?.url);
  if (facts.length === 0 || !url) {
    if (old) await withdrawRecords(tx, [old.id], pages.length > 0 || isConfirmed(old) ? "rejected" : "removed");
    return undefined;
  }
  const [said, signals] = [merge(name.type, facts), strictest(pages, old)];
  const restsOnPages = merged && pages.length > 0;
  // With no page just read, a record that says the same has not been seen again.
  const isSame = old?.state === "live" && old.data === JSON.stringify(said.data) &&
    old.signals === JSON.stringify(signals) && isConfirmed(old) !== restsOnPages;
  if (isSame && urlId === undefined) return { id: old.id, change: "unchanged" };
  return await saveRecord(tx, { ...name, url, ...said }, {
    site: name.site,
    host: new URL(url).hostname,
    signals,
    urlId: restsOnPages ? urlId ?? pages[0].urlId : null,
    expiresAt: restsOnPages ? pages.reduce((latest, page) => Math.max(latest, page.expiresAt), 0) : null,
  });
}

function homeOf(key: string, page = `https://${key}`): string {
  return new URL(new URL(`https://${key}`).pathname, page).href;
}

/** One page's "no" holds for a record that the page has a part in. */
function strictest(pages: readonly SourcePage[], old?: Row<"records">): Signals {
  if (pages.length === 0) return JSON.parse(old?.signals ?? "{}");
  return pages.reduce((all, page) => addSignals(all, page.signals), {});
}

function merge(type: string, facts: readonly Entry[]): Pick<Finding, "data" | "evidence"> {
  const data: Fields = {};
  const evidence: Finding["evidence"] = {};
  for (const [field, offered] of Map.groupBy(facts, (fact) => fact.field)) {
    // It has come as part of another.
    if (field in data) continue;
    const kept = offered.filter(({ state }, index) => state === "confirmed" || index < MAX_SUGGESTED_ITEMS);
    const { source } = kept[0].evidence;
    const words = kept.filter((fact) => fact.evidence.source === source).map((fact) => fact.evidence.text);
    data[field] = isList(type, field) ? kept.map((fact) => fact.value) : kept[0].value;
    evidence[field] = { source, text: shortened([...new Set(words)].filter(Boolean).join("; ")) };
    for (const [part, value] of Object.entries(kept[0].parts ?? {})) {
      [data[part], evidence[part]] = [value, evidence[field]];
    }
  }
  RECORD_TYPES.get(type)?.settle?.({ data, evidence });
  return { data, evidence };
}
