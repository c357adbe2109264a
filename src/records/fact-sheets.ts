// A fact sheet is one record merged from many pages: from what its owner confirmed and, without the owner-confirms
// promise, from the surest suggestions too.
import type { Fields, Finding, Signals } from "../core/records.ts";
import { twinOf } from "../core/site.ts";
import { shortened } from "../extract/findings.ts";
import { fieldNamesOf, isFactSheet, RECORD_TYPES } from "../record-types/registry.ts";
import { addSignals } from "../robots/signals.ts";
import { isConfirmed } from "../store/conditions.ts";
import type { Tx } from "../store/engine.ts";
import type { Db, Row } from "../store/schema.ts";
import { isLive } from "./live-records.ts";
import { type RecordChange, saveRecord, type SourcePage } from "./save-record.ts";
import { identityOf, priceOf, suggestionId } from "./suggestion-id-v1.ts";
import { isList, type RecordName, type Suggestion, suggestionsFor, withoutPrice } from "./suggestions.ts";
import { NO_PREVIOUS, withdrawRecords } from "./withdrawals.ts";

/** Suggestions that a merged list takes. It takes all that is confirmed. */
const MAX_SUGGESTED_ITEMS = 40;

/** A suggestion with what was decided about it. A confirmed fact that no page gives has no `pages`. */
export interface Entry extends Suggestion {
  state: "suggested" | "confirmed" | "rejected";
}

type Saved = { id: number; change: RecordChange };

/** A fact sheet keeps one key, whichever of its www and apex names a page was read under. */
export async function withSettledKey(tx: Tx, site: string, finding: Finding): Promise<Finding> {
  const twin = isFactSheet(finding.type) ? twinOf(finding.key) : undefined;
  if (!twin) return finding;
  for (const table of ["records", "suggestions", "decisions"] as const) {
    const known = await tx.db.selectFrom(table).select("key").where("site", "=", site)
      .where("type", "=", finding.type).where("key", "=", twin).limit(1).executeTakeFirst();
    if (known) return { ...finding, key: twin };
  }
  return finding;
}

/** All that is suggested or confirmed for a record, in the order of its fields, and the surest first. */
export async function entriesOf(db: Db, name: RecordName, now: number): Promise<Entry[]> {
  const decisions = await db.selectFrom("decisions").selectAll().where("site", "=", name.site)
    .where("type", "=", name.type).where("key", "=", name.key).execute();
  const verdicts = new Map(decisions.map((decision) => [decision.id, decision.verdict]));
  const entries = new Map<string, Entry>();
  for (const suggestion of await suggestionsFor(db, name, now)) {
    const { id, field, value } = suggestion;
    // What was rejected as no service at all does not become one by gaining a price.
    const isNoService = priceOf(value) && verdicts.get(suggestionId(name, field, withoutPrice(value))) === "rejected";
    entries.set(id, { ...suggestion, state: verdicts.get(id) ?? (isNoService ? "rejected" : "suggested") });
  }
  for (const { id, field, value, evidence, confidence } of decisions.filter((row) => row.verdict === "confirmed")) {
    // The spelling that was confirmed stands, whatever the pages write now.
    const fact = { id, field, value: JSON.parse(value!), evidence: JSON.parse(evidence!), state: "confirmed" } as const;
    entries.set(id, { pages: [], confidence, ...entries.get(id), ...fact });
  }
  const order = fieldNamesOf(name.type) ?? [];
  return withoutBareServices(name.type, [...entries.values()]).sort((a, b) =>
    order.indexOf(a.field) - order.indexOf(b.field) || a.field.localeCompare(b.field) || b.confidence - a.confidence ||
    a.id.localeCompare(b.id)
  );
}

/** A menu's "Haircut" is no news beside a price list's "Haircut £18". */
function withoutBareServices(type: string, entries: Entry[]): Entry[] {
  const priced = new Set(entries.filter(({ value }) => priceOf(value)).map((entry) => slotOf(type, entry)));
  return entries.filter((entry) =>
    entry.state !== "suggested" || priceOf(entry.value) || !priced.has(slotOf(type, entry))
  );
}

/** Values that share a slot are rivals: a record holds one name, and one price for a service. */
export function slotOf(type: string, { field, value }: Pick<Entry, "field" | "value">): string {
  return isList(type, field) ? `${field} ${identityOf(type, field, value)}` : field;
}

/** For each slot, the confirmed fact or else the surest suggestion. */
export function bestOf(type: string, entries: readonly Entry[]): Entry[] {
  const rivals = Map.groupBy(entries.filter(({ state }) => state !== "rejected"), (entry) => slotOf(type, entry));
  return [...rivals.values()].map((slot) => slot.find(({ state }) => state === "confirmed") ?? slot[0]);
}

/** Merges a fact sheet afresh, now that `page` has been read. */
export function publishMerged(tx: Tx, { type, key }: Finding, page: SourcePage): Promise<Saved | undefined> {
  return publish(tx, { type, site: page.site, key }, { merged: true, urlId: page.urlId });
}

/** Takes out of a site's merged fact sheets what its pages no longer say. With `erasing`, their past goes too. */
export async function remergeFactSheets(tx: Tx, site: string, { erasing }: { erasing?: boolean } = {}): Promise<void> {
  const sheets = await tx.db.selectFrom("records").select(["type", "site", "key"]).where("site", "=", site)
    .where("type", "in", [...RECORD_TYPES.keys()].filter(isFactSheet)).where("expires_at", ">", tx.now)
    .where(isLive(tx.now)).execute();
  for (const name of sheets) {
    const saved = await publish(tx, name, { merged: true });
    if (!erasing || saved?.change === "unchanged") continue;
    if (saved) await tx.db.deleteFrom("search_records").where("source_id", "=", saved.id).execute();
    const past = await tx.db.selectFrom("changes").select("id").where("site", "=", site).where("type", "=", name.type)
      .where("key", "=", name.key).orderBy("id", "desc").executeTakeFirstOrThrow();
    await tx.db.deleteFrom("changes").where("site", "=", site).where("type", "=", name.type).where("key", "=", name.key)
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
): Promise<Saved | undefined> {
  const entries = await entriesOf(tx.db, name, tx.now);
  const facts = bestOf(name.type, entries).filter(({ state }) => merged || state === "confirmed");
  const pages = entries.flatMap((entry) => entry.pages).sort((a, b) => a.urlId - b.urlId);
  const old = await tx.db.selectFrom("records").selectAll().where("site", "=", name.site)
    .where("type", "=", name.type).where("key", "=", name.key).executeTakeFirst();
  const url = old?.url ??
    (isFactSheet(name.type) ? new URL("/", pages[0]?.url ?? `https://${name.key}`).href : pages[0]?.url);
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

/** One page's "no" holds for a record that the page has a part in. */
function strictest(pages: readonly SourcePage[], old?: Row<"records">): Signals {
  if (pages.length === 0) return JSON.parse(old?.signals ?? "{}");
  return pages.reduce((all, page) => addSignals(all, page.signals), {});
}

function merge(type: string, facts: readonly Entry[]): Pick<Finding, "data" | "evidence"> {
  const data: Fields = {};
  const evidence: Finding["evidence"] = {};
  for (const [field, offered] of Map.groupBy(facts, (fact) => fact.field)) {
    const kept = offered.filter(({ state }, index) => state === "confirmed" || index < MAX_SUGGESTED_ITEMS);
    const { source } = kept[0].evidence;
    const words = kept.filter((fact) => fact.evidence.source === source).map((fact) => fact.evidence.text);
    data[field] = isList(type, field) ? kept.map((fact) => fact.value) : kept[0].value;
    evidence[field] = { source, text: shortened([...new Set(words)].filter(Boolean).join("; ")) };
  }
  return { data, evidence };
}
