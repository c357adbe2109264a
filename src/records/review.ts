// Invariant: a slot holds at most one confirmed fact, and only a decision made here puts it there or takes it away.
import { createHash } from "node:crypto";
import { sql } from "kysely";
import { checkSeen, NotFoundError, UsageError } from "../core/errors.ts";
import { siteOf } from "../core/site.ts";
import { shortened } from "../extract/findings.ts";
import type { Policy } from "../policy/policy.ts";
import { containing } from "../store/conditions.ts";
import type { Tx } from "../store/engine.ts";
import type { Db, Row } from "../store/schema.ts";
import { isUnder, lockSites } from "../store/sites.ts";
import { paged } from "../store/statement.ts";
import type { Store } from "../store/store.ts";
import {
  type Decision,
  decisionsOn,
  digestIn,
  entriesOf,
  type Entry,
  isOffSite,
  proposalsIn,
  rowIdIn,
  slotOf,
} from "./entries.ts";
import { publish } from "./fact-sheets.ts";
import { type RecordName, reviewingOf } from "./suggestions.ts";

/** One record's suggestions and facts. */
export interface Review extends RecordName {
  host: string;
  entries: Entry[];
}

/** A host with its subdomains or, on a host that customers share, the one record that has `key`. */
export interface Scope {
  host: string;
  key?: string;
}

/** Nothing can be decided outside their scope, if they have one. */
export interface Reviewer extends Partial<Scope> {
  by: Row<"decisions">["decided_by"];
  policy: Pick<Policy, "promises">;
  /** The `slotVersion` that a page showed. If the slot has been decided otherwise since, nothing is done. */
  seen?: string;
}

/** What a decision left standing. */
export type Decided = RecordName & Pick<Entry, "id" | "field" | "value" | "state">;

/** A host with its subdomains, or those whose name holds `text`. */
interface HostChoice extends Partial<Scope> {
  text?: string;
}

type Subject = Omit<Review, "entries">;

/** Each record that has suggestions or facts, in bounded memory. */
export async function* reviews(
  db: Db,
  now: number,
  { after, ...hosts }: HostChoice & { after?: RecordName } = {},
): AsyncGenerator<Review> {
  for await (const subject of paged<Subject>((last) => subjectsAfter(db, last ?? after, hosts))) {
    const entries = await entriesOf(db, subject, now);
    if (entries.length > 0) yield { ...subject, entries };
  }
}

function subjectsAfter(db: Db, last: RecordName | undefined, { host, key, text }: HostChoice): Promise<Subject[]> {
  const name = ["site", "type", "key"] as const;
  const inOrder = sql`site, type, key`;
  const firstIn = (table: "suggestions" | "decisions") =>
    db.selectFrom(
      db.selectFrom(table).select([...name, sql<string>`min(host)`.as("host")])
        .$if(host !== undefined, (query) => query.where("site", "=", siteOf(host!)).where(isUnder(host!)))
        .$if(key !== undefined, (query) => query.where("key", "=", key!))
        .$if(!!text, (query) => query.where(containing("host", text!)))
        .$if(!!last, (query) => query.where(sql<boolean>`(${inOrder}) > (${last!.site}, ${last!.type}, ${last!.key})`))
        .groupBy(name).orderBy(inOrder).limit(20).as("first"),
    ).selectAll();
  return db.selectFrom(firstIn("suggestions").unionAll(firstIn("decisions")).as("either"))
    .select([...name, sql<string>`min(host)`.as("host")]).groupBy(name).orderBy(inOrder).limit(20).execute();
}

/** A record's decisions, by the id of their entry. */
export async function decisionsOf(db: Db, name: RecordName): Promise<Map<string, Decision>> {
  return new Map((await decisionsOn(db, name)).map((decision) => [decision.id, decision]));
}

/** Makes decisions, and has their records say what is now confirmed, in one commit. */
function deciding(store: Store, reviewer: Reviewer, work: (tx: Tx) => AsyncIterable<Decided>): Promise<Decided[]> {
  return store.writeSynced(async (tx) => {
    const decided = await Array.fromAsync(work(tx));
    const records = new Map(decided.map((one) => [`${one.type} ${one.site} ${one.key}`, one]));
    for (const name of records.values()) await republish(tx, name, reviewer);
    return decided;
  });
}

/** Confirms suggestions as they stand, each in place of what it replaces. A fact that has gone from the site is kept. */
export function confirmSuggestions(store: Store, ids: readonly string[], reviewer: Reviewer): Promise<Decided[]> {
  return deciding(store, reviewer, async function* (tx) {
    const decided = new Map<string, Decided>();
    for (const id of ids) {
      const { review, entry } = await find(tx, id, reviewer);
      const slot = JSON.stringify([review.site, review.type, review.key, slotOf(review.type, entry)]);
      const rival = decided.get(slot);
      if (rival && rival.id !== entry.id) {
        throw new UsageError(`${rival.id} and ${entry.id} are rival values for ${entry.field}. Confirm one of them.`);
      }
      decided.set(slot, await confirm(tx, review, entry, reviewer));
    }
    yield* decided.values();
  });
}

/** Accepts those of the ids that are still proposed as that `kind`, so that an old list undoes nothing. */
export function acceptListed(store: Store, ids: readonly string[], kind: Kind, reviewer: Reviewer): Promise<Decided[]> {
  return deciding(store, reviewer, async function* (tx) {
    const left = new Set(ids);
    for (const id of left) {
      const { review } = await lookFor(tx, id, reviewer) ?? {};
      const listed = review?.entries.filter((entry) => left.delete(entry.id)) ?? [];
      if (review) yield* accept(tx, review, listed, kind, reviewer);
    }
  });
}

/** Confirms the surest suggestion for each slot that is still empty. It replaces no fact. */
export function confirmBest(store: Store, host: string, reviewer: Reviewer): Promise<Decided[]> {
  return acceptAll(store, host, "additions", reviewer);
}

/** `additions` leaves every fact as it is. `changes` also replaces facts, and withdraws those that have gone. */
type Kind = "additions" | "changes";

export function acceptAll(store: Store, host: string, kind: Kind, reviewer: Reviewer): Promise<Decided[]> {
  return deciding(store, reviewer, async function* (tx) {
    await lockSites(tx, [siteOf(host)]);
    for await (const review of reviews(tx.db, tx.now, { host, key: reviewer.key })) {
      yield* accept(tx, review, review.entries, kind, reviewer);
    }
  });
}

async function* accept(tx: Tx, review: Review, some: Entry[], kind: Kind, reviewer: Reviewer): AsyncGenerator<Decided> {
  for (const entry of proposalsIn(review.type, review.entries)) {
    if (!some.includes(entry) || kind === "additions" && entry.change !== "new") continue;
    yield await (entry.change === "gone" ? reject : confirm)(tx, review, entry, reviewer);
  }
}

/** Rejects suggestions, or withdraws facts. No page can suggest them again, unless the site itself had dropped them. */
export function rejectSuggestions(store: Store, ids: readonly string[], reviewer: Reviewer): Promise<Decided[]> {
  return deciding(store, reviewer, async function* (tx) {
    for (const id of new Set(ids)) {
      const { review, entry } = await find(tx, id, reviewer);
      yield await reject(tx, review, entry, reviewer);
    }
  });
}

/** Turns down the suggestion that would replace a fact, and keeps the fact whatever the site says. */
export function keepReplaced(store: Store, id: string, reviewer: Reviewer): Promise<Decided> {
  return store.writeSynced(async (tx) => {
    const { review, entry } = await find(tx, id, reviewer);
    if (!entry.replaces) throw new UsageError("That no longer replaces anything. Look at it again.");
    if (entry.replaces !== factInSlot(review, entry)) await reject(tx, review, entry, reviewer);
    const kept = await decide(tx, review, entry.replaces, "confirmed", reviewer);
    await republish(tx, review, reviewer);
    return kept;
  });
}

/** A fact that the owner typed or kept follows the site again, once the site gives it. */
export async function noteBackOnSite({ db, now }: Tx, name: RecordName): Promise<void> {
  const facts = (await decisionsOn(db, name)).filter(({ verdict }) => verdict === "confirmed");
  const kept = new Set(facts.filter(isOffSite).map(({ id }) => id));
  for (const { id, pages } of kept.size > 0 ? await entriesOf(db, name, now) : []) {
    if (!kept.has(id) || pages.length === 0) continue;
    await db.updateTable("decisions").set({ off_site: 0 }).where("id", "=", id).execute();
  }
}

/** What has been decided among an entry and its rivals, and whether the fact has gone from the site. */
export function slotVersion({ type, entries }: Review, entry: Entry): string {
  return entries.filter((rival) => rival.state !== "suggested" && slotOf(type, rival) === slotOf(type, entry))
    // A name keeps its id when only its spelling is corrected.
    .map(({ id, state, value, change }) =>
      createHash("sha256").update(JSON.stringify([id, state, value, change])).digest("hex").slice(0, 8)
    )
    .sort().join("") || "undecided";
}

export async function find(tx: Tx, id: string, reviewer: Reviewer): Promise<{ review: Review; entry: Entry }> {
  const found = await lookFor(tx, id, reviewer);
  if (!found) {
    throw new NotFoundError(
      `There is no suggestion ${shortened(id, 40)}. Its page may have changed since it was listed.`,
    );
  }
  checkSeen(reviewer.seen, slotVersion(found.review, found.entry), "The decision about that value");
  return found;
}

async function lookFor(
  tx: Tx,
  typed: string,
  { host, key }: Reviewer,
): Promise<{ review: Review; entry: Entry } | undefined> {
  const id = typed.trim().toLowerCase();
  for (const table of ["suggestions", "decisions"] as const) {
    const subject = await tx.db.selectFrom(table).select(["type", "site", "key", "host"])
      .where("id", "=", table === "suggestions" ? rowIdIn(id) : id)
      .$if(key !== undefined, (query) => query.where("key", "=", key!))
      .$if(host !== undefined, (query) => query.where(isUnder(host!))).limit(1).executeTakeFirst();
    if (!subject) continue;
    await lockSites(tx, [subject.site]);
    const entries = await entriesOf(tx.db, subject, tx.now);
    const entry = entries.find((entry) => digestIn(entry.id) === digestIn(id));
    if (entry) return { review: { ...subject, entries }, entry };
  }
}

export function factInSlot({ type, entries }: Review, entry: Pick<Entry, "field" | "value">): Entry | undefined {
  return entries.find((old) => old.state === "confirmed" && slotOf(type, old) === slotOf(type, entry));
}

/** What it replaces is not rejected, and so is proposed again if the site goes back to it. */
export async function confirm(tx: Tx, review: Review, entry: Entry, reviewer: Reviewer): Promise<Decided> {
  const old = entry.replaces ?? factInSlot(review, entry);
  if (old && old.id !== entry.id) await forget(tx, review, old);
  await forgetParts(tx, review, entry);
  return await decide(tx, review, entry, "confirmed", reviewer);
}

export async function reject(tx: Tx, review: Review, entry: Entry, reviewer: Reviewer): Promise<Decided> {
  const isDropped = entry.change === "gone" ||
    entry.pages.length === 0 && review.entries.some(({ replaces }) => replaces === entry);
  if (entry.state === "confirmed") await forget(tx, review, entry);
  if (!isDropped) return await decide(tx, review, entry, "rejected", reviewer);
  const [{ type, site, key }, { id, field, value }] = [review, entry];
  return { id, type, site, key, field, value, state: "rejected" };
}

export async function forget(tx: Tx, review: Review, fact: Entry): Promise<void> {
  await tx.db.deleteFrom("decisions").where("id", "=", fact.id).execute();
  await forgetParts(tx, review, fact);
}

/** A postcode that was confirmed on its own gives way to the address's. */
async function forgetParts(tx: Tx, { type, site, key }: Review, { field, value }: Entry): Promise<void> {
  for (const [part, given] of Object.entries(reviewingOf(type, field).parts?.(value as never) ?? {})) {
    if (given === undefined) continue;
    await tx.db.deleteFrom("decisions")
      .where((where) => where.and({ site, type, key, field: part, verdict: "confirmed" })).execute();
  }
}

async function decide(
  tx: Tx,
  { type, site, key, host }: Review,
  { id, field, value, evidence, confidence, pages }: Entry,
  verdict: "confirmed" | "rejected",
  { by }: Reviewer,
): Promise<Decided> {
  const kept = (part: unknown): string | null => verdict === "confirmed" ? JSON.stringify(part) : null;
  const what = { verdict, value: kept(value), evidence: kept(evidence), confidence };
  const who = { decided_at: tx.now, decided_by: by, actor: tx.actor ?? null };
  const row = { ...what, ...who, off_site: pages.length === 0 ? 1 : 0 } as const;
  await tx.db.insertInto("decisions").values({ id, type, site, key, host, field, ...row })
    .onConflict((decision) => decision.column("id").doUpdateSet(row)).execute();
  return { id, type, site, key, field, value, state: verdict };
}

export async function republish(tx: Tx, { type, site, key }: RecordName, { policy }: Reviewer): Promise<void> {
  // The ranks are kept with the facts, so that a list's order outlives its suggestions.
  for (const { id, state, confidence } of await entriesOf(tx.db, { type, site, key }, tx.now)) {
    if (state === "confirmed") await tx.db.updateTable("decisions").set({ confidence }).where("id", "=", id).execute();
  }
  await publish(tx, { type, site, key }, { merged: !policy.promises["owner-confirms"] });
}
