// Acting takes two synced commits. The first keeps the item out of every later crawl, so the search that follows misses
// nothing, and the second erases what it found. After a crash between them, the request is still due.
import { UsageError } from "../model/errors.ts";
import { FIELDS, type Fields } from "../model/records.ts";
import type { Policy } from "../policy/policy.ts";
import type { Tx } from "./engine.ts";
import { digestOf, type Item, keyPrint } from "./fingerprints.ts";
import { logChange } from "./records.ts";
import { corrected, eraseItem, erasePast } from "./screening.ts";
import { lockSites } from "./sites.ts";
import { chunks } from "./statement.ts";
import type { Store } from "./store.ts";
import { caughtBy, searchFor, type Target } from "./takedown-search.ts";
import { advance, knownTakedown, openTakedown, stillOpen, type Takedown } from "./takedowns.ts";
import { workingDaysAfter } from "./working-days.ts";

/** A `url` or `address` replaces the sender's. */
export interface Decision extends Partial<Target> {
  /** From `readCorrection`. With any fields in it, the request corrects them and removes nothing. */
  correction?: Fields;
  /** Removes the item although the sender asked only for a correction. */
  remove?: boolean;
  note?: string;
}

/** The items that confirming would remove or correct, for staff to look over first. */
export async function previewTakedown(store: Store, target: Target): Promise<Item[]> {
  return oneOfEach(await caughtBy(store, await searchFor(store, target)));
}

/** Confirms a request and acts on it at once. */
export async function confirmTakedown(
  store: Store,
  { takedown: terms }: Policy,
  reference: string,
  decision: Decision = {},
): Promise<{ takedown: Takedown; items: Item[] }> {
  const request = stillOpen(await knownTakedown(store.db, reference));
  const correction = correctionFor(request, decision);
  const target = { url: decision.url ?? request.url, address: decision.address ?? request.address };
  const search = await searchFor(store, { ...target, key: decision.key });
  checkFit(oneOfEach(search.named), correction, decision.key);

  await store.writeSynced(async (tx) => {
    const open = await openTakedown(tx, reference);
    const confirmedAt = open.confirmed_at ?? tx.now;
    const confirmed = await advance(tx, open, {
      ...target,
      state: "confirmed",
      kind: correction ? "correct" : "remove",
      correction: correction ? JSON.stringify(correction) : null,
      confirmed_at: confirmedAt,
      act_due_at: workingDaysAfter(confirmedAt, terms.act_days, terms),
    }, decision.note);
    await hold(tx, confirmed, search.prints);
  });
  const items = oneOfEach(await caughtBy(store, search));
  const takedown = await store.writeSynced(async (tx) => {
    const open = await openTakedown(tx, reference);
    await lockSites(tx, items.map((item) => item.site));
    for (const item of items) await (correction ? correctItem(tx, item, correction) : eraseItem(tx, item));
    return await advance(tx, open, { state: "done", closed_at: tx.now });
  });
  return { takedown, items };
}

function correctionFor(request: Takedown, { correction = {}, remove }: Decision): Fields | undefined {
  if (Object.keys(correction).length > 0) {
    if (remove) throw new UsageError("Either remove the record or correct its fields, not both.");
    return correction;
  }
  if (remove || request.kind === "remove") return undefined;
  if (request.correction) return JSON.parse(request.correction);
  throw new UsageError(`${request.reference} asks for a correction. Give the right values, such as bedrooms=3.`);
}

/** A removal may come before the crawl has found its item. A correction needs exactly one, with those fields. */
function checkFit(items: Item[], correction: Fields | undefined, key: string | undefined): void {
  if (items.length === 0 && (correction || key !== undefined)) {
    throw new UsageError(`No record matches this request${key === undefined ? "" : ` and the key ${key}`}.`);
  }
  if (!correction) return;
  if (items.length > 1) {
    const keys = items.slice(0, 10).map((item) => item.key).join(", ");
    throw new UsageError(`${items.length} records match this request. Choose one by its key: ${keys}.`);
  }
  const fields: readonly string[] | undefined = FIELDS[items[0].type as keyof typeof FIELDS];
  const stray = Object.keys(correction).find((field) => fields && !fields.includes(field));
  if (stray) throw new UsageError(`A ${items[0].type} record has no field ${stray}. It has ${fields!.join(", ")}.`);
}

async function hold(tx: Tx, { reference, correction }: Takedown, prints: Set<string>): Promise<void> {
  // This waits for pages that were screened before the prints were held, and have yet to commit.
  const leased = await tx.db.selectFrom("sites").select("site").where("lease_token", "is not", null).execute();
  await lockSites(tx, leased.map(({ site }) => site));
  await tx.db.updateTable("exclusions").set({ removed_at: tx.now, removed_reason: "confirmed again" })
    .where("kind", "=", "takedown").where("reference", "=", reference).where("removed_at", "is", null).execute();
  const common = { kind: "takedown", created_at: tx.now, created_by: "staff", reference, correction } as const;
  for (const some of chunks([...prints])) {
    await tx.db.insertInto("exclusions").values(some.map((print) => ({ ...common, target: digestOf(print) })))
      .execute();
  }
}

async function correctItem(tx: Tx, item: Item, correction: Fields): Promise<void> {
  const { type, site, key } = item;
  const pages = await erasePast(tx, item);
  for (const table of ["suggestions", "decisions"] as const) {
    await tx.db.deleteFrom(table).where((where) => where.and({ site, type, key }))
      .where("field", "in", Object.keys(correction)).execute();
  }
  // The next visit reads the page afresh, and so suggests the right values.
  for (const some of chunks(pages)) {
    await tx.db.updateTable("urls").set({ etag: null, last_modified: null, hash: null }).where("id", "in", some)
      .execute();
  }
  const old = await tx.db.selectFrom("records").selectAll().where((where) => where.and({ site, type, key }))
    .executeTakeFirst();
  if (!old) return;
  const fixed = corrected({ type, data: JSON.parse(old.data), evidence: JSON.parse(old.evidence) }, correction);
  const values = { data: JSON.stringify(fixed.data), evidence: JSON.stringify(fixed.evidence) };
  await tx.db.updateTable("records").set(values).where("id", "=", old.id).execute();
  const page = old.expires_at === null ? null : pages[0] ?? null;
  if (old.state === "live") await logChange(tx, "updated", { ...old, ...values }, page);
}

/** The first version of each item, which is its record where it has one. */
function oneOfEach(versions: Item[]): Item[] {
  return [...Map.groupBy(versions, keyPrint).values()].map(([first]) => first);
}
