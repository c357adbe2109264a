// Acting takes two synced commits. The first keeps the item out of every later crawl, so the search that follows misses
// nothing, and the second erases what it found. After a crash between them, the request is still due.
import { checkSeen, FieldError } from "../../core/errors.ts";
import type { Fields } from "../../core/records.ts";
import { count } from "../../core/text.ts";
import type { Policy } from "../../policy/policy.ts";
import { toRecord } from "../../records/live-records.ts";
import { withCentre } from "../../records/places/places.ts";
import { deleteCopiesWithoutRecord } from "../../records/pruning.ts";
import { editRecord, unindex } from "../../records/save-record.ts";
import { NO_VALIDATORS, updatePages } from "../../records/source-pages.ts";
import type { Tx } from "../../store/engine.ts";
import { lockSites } from "../../store/sites.ts";
import { chunks } from "../../store/statement.ts";
import { secretIn, type Store } from "../../store/store.ts";
import { CORRECTED, fittedTo, wrongValues } from "./corrections.ts";
import { keyedAddress, keyedBy, rememberAdvertised } from "./digests.ts";
import type { Item } from "./fingerprints-v1.ts";
import { oneOfEach, previewVersion, reachOf } from "./preview.ts";
import {
  advance,
  amendmentNote,
  knownTakedown,
  openTakedown,
  stillOpen,
  type Takedown,
  versionOf,
  workingDaysAfter,
} from "./register.ts";
import { corrected, eraseItem, eraseItemHistory, notePages, recordOf } from "./screening.ts";
import { type Asked, caughtBy, correctionDigests, namedBy, type Target } from "./search.ts";
import type { StoredItem } from "./stored-items.ts";

/** A `url` or `address` replaces the sender's. */
export interface Decision extends Partial<Target> {
  /** From `readCorrection`. With any fields in it, the request corrects them and removes nothing. */
  correction?: Fields;
  /** Removes the item although the sender asked only for a correction. */
  remove?: boolean;
  /** What becomes of other agents' adverts for the same home. A removal that has any needs this. */
  others?: "remove" | "leave";
  note?: string;
  /** The `previewVersion` of what staff looked over. If that has changed, nothing is done. */
  seen?: string;
}

/** Confirms a request and acts on it at once. What it asked for stays in `kind`, and what was done goes in `action`. */
export async function confirmTakedown(
  store: Store,
  { takedown: terms }: Policy,
  reference: string,
  decision: Decision = {},
): Promise<{ takedown: Takedown; items: Item[] }> {
  const { key, seen } = decision;
  const request = stillOpen(await knownTakedown(store.db, reference));
  if (seen) {
    const { items, others } = await reachOf(store, await namedBy(store, request));
    checkSeen(seen, previewVersion(request, items, others), request.reference);
  }
  const target = { url: decision.url ?? request.url, address: decision.address ?? request.address };
  const typed = correctionFor(request, decision);
  const asked = await namedBy(store, { ...target, key });
  const named = oneOfEach(asked.named);
  checkFit(asked, named, typed, key);
  const correction = typed && fittedTo(named[0], typed);
  const { removal, others = [], earlier = null } = correction
    ? {}
    : await reachOf(store, asked, { withOthers: decision.others === "remove" });
  if (others.length > 0 && !decision.others) throw undecided(others);
  const digests = removal?.marks.digests ?? await correctionDigests(store, named[0]);

  const confirmed = await store.writeSynced(async (tx) => {
    const open = await openTakedown(tx, reference, versionOf(request));
    const confirmedAt = open.confirmed_at ?? tx.now;
    const changes = {
      ...target,
      state: "confirmed",
      action: correction ? "correct" : "remove",
      correction: correction ? JSON.stringify(correction) : null,
      confirmed_at: confirmedAt,
      act_due_at: workingDaysAfter(confirmedAt, terms.act_days, terms),
    } as const;
    const left = others.length > 0 ? `Left, for the same home: ${others.map(({ urls }) => urls[0]).join(" ")}` : "";
    const confirmed = await advance(tx, open, changes, amendmentNote(open, target), left, decision.note);
    await storeDigests(tx, confirmed, digests);
    return confirmed;
  });
  while (await store.write((tx) => deleteCopiesWithoutRecord(tx)));
  const items = removal ? oneOfEach(await caughtBy(store, removal)) : named;
  const takedown = await store.writeSynced(async (tx) => {
    const open = await openTakedown(tx, reference, versionOf(confirmed));
    await lockSites(tx, items.map((item) => item.site));
    const traces = correction
      ? { corrected_from: await correctedFrom(tx, items[0], correction) }
      : { removed_addresses: await addressesOf(tx, items), earlier: items.length === 0 ? earlier : null };
    for (const item of items) {
      if (correction) await rememberAdvertised(tx, open.reference, item, false);
      await notePages(tx, open.reference, await (correction ? correctItem(tx, item, correction) : eraseItem(tx, item)));
    }
    return await advance(tx, open, { ...traces, state: "done", matched: items.length, closed_at: tx.now });
  });
  return { takedown, items };
}

function correctionFor(request: Takedown, { correction = {}, remove }: Decision): Fields | undefined {
  if (Object.keys(correction).length > 0) {
    if (remove) throw new FieldError("remove", "Either remove the record or correct its fields, not both.");
    return correction;
  }
  if (remove || (request.action ?? request.kind) === "remove") return undefined;
  if (request.correction) return JSON.parse(request.correction);
  const message = `${request.reference} asks for a correction. Give the right values, such as bedrooms=3.`;
  throw new FieldError("correction", message);
}

/** A removal may come before the crawl has found its item. A correction needs exactly one. */
function checkFit(asked: Asked, items: Item[], correction: Fields | undefined, key: string | undefined): void {
  if (asked.marks.digests.size === 0) {
    throw new FieldError("address", "That address could be more than one home. Amend it, or give the advert's page.");
  }
  if (items.length === 0) {
    if (key !== undefined) throw new FieldError("key", `No record matches this request and the key ${key}.`);
    if (correction) {
      throw new FieldError("correction", "No record matches this request. Amend its page or its address.");
    }
  }
  // One agent does not ask two prices for one home, so such adverts share only their village.
  const isVillage = asked.isDoubtful && key === undefined &&
    Map.groupBy(items, ({ site, data }) => `${site} ${data.transaction}`).values()
      .some((some) => new Set(some.map(({ data }) => data.price)).size > 1);
  if (items.length > 1 && (correction || isVillage)) {
    const keys = items.slice(0, 10).map((item) => item.key);
    const choice = new Set(keys).size === 1
      ? "Amend it to name one page."
      : `Choose one by its key: ${keys.join(", ")}.`;
    throw new FieldError("key", `${items.length} records match this request. ${choice}`);
  }
}

function undecided(others: Item[]): FieldError {
  const sites = [...new Set(others.map(({ site }) => site))].slice(0, 5).join(", ");
  const have = `Other agents have ${count(others.length, "advert")} for the same home, on ${sites}.`;
  return new FieldError("others", `${have} Nothing is done until you choose, with others, to remove or leave them.`);
}

/** So that a second request for one of these homes can be told of the first. */
async function addressesOf(tx: Tx, items: StoredItem[]): Promise<string> {
  const key = keyedBy(await secretIn(tx, "secret"));
  return items.flatMap(({ data, privateAddress }) => [keyedAddress(key, data), privateAddress ?? []]).flat().join(" ");
}

/** The record says what its site shows, except where it has been corrected before. */
async function correctedFrom(tx: Tx, item: Item, correction: Fields): Promise<string | null> {
  const record = await recordOf(tx, item);
  if (!record) return null;
  const evidence = JSON.parse(record.evidence);
  const isOwn = (field: string): boolean => field in evidence && evidence[field].text !== CORRECTED;
  const fields = Object.keys(correction).filter((field) => isOwn(field) && (field !== "postcode" || isOwn("address")));
  const shown = { source: record.feed_branch === null ? "page" : "feed", data: JSON.parse(record.data) } as const;
  return JSON.stringify(wrongValues(correction, shown, fields));
}

async function storeDigests(tx: Tx, { reference, correction }: Takedown, digests: Set<string>): Promise<void> {
  // This waits for pages that were screened before the digests were stored, and have yet to commit.
  const leased = await tx.db.selectFrom("sites").select("site").where("lease_token", "is not", null).execute();
  await lockSites(tx, leased.map(({ site }) => site));
  // A feed has no lease, and holds this lock instead.
  await tx.engine.lock(tx.db, "takedowns");
  await tx.db.updateTable("exclusions").set({ removed_at: tx.now, removed_reason: "confirmed again" })
    .where("kind", "=", "takedown").where("reference", "=", reference).where("removed_at", "is", null).execute();
  const made = { created_at: tx.now, created_by: "staff", actor: tx.actor } as const;
  for (const some of chunks([...digests])) {
    await tx.db.insertInto("exclusions")
      .values(some.map((target) => ({ kind: "takedown", target, reference, correction, ...made }))).execute();
  }
}

/** Gives the ids of the item's pages. */
export async function correctItem(tx: Tx, item: Item, correction: Fields): Promise<number[]> {
  const { type, site, key } = item;
  const pages = await eraseItemHistory(tx, item);
  for (const table of ["suggestions", "decisions"] as const) {
    await tx.db.deleteFrom(table).where((where) => where.and({ site, type, key }))
      .where("field", "in", Object.keys(correction)).execute();
  }
  // The next visit reads the page afresh, and so suggests the right values.
  for (const some of chunks(pages)) await updatePages(tx.db, NO_VALIDATORS).where("id", "in", some).execute();
  const old = await recordOf(tx, item);
  if (!old) return pages;
  await unindex(tx, old.id);
  await editRecord(tx, old, await withCentre(tx, site, corrected(toRecord(old), correction)));
  return pages;
}
