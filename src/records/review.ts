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
import { bestOf, entriesOf, type Entry, publish, slotOf } from "./fact-sheets.ts";
import { suggestionId } from "./suggestion-id-v1.ts";
import { type RecordName, withoutPrice } from "./suggestions.ts";

/** One record's suggestions and facts. */
export interface Review extends RecordName {
  host: string;
  entries: Entry[];
}

export interface Reviewer {
  by: Row<"decisions">["decided_by"];
  policy: Pick<Policy, "promises">;
  /** If given, nothing can be decided but for this host and its subdomains. */
  host?: string;
  /** The `slotVersion` that a page showed. If the slot has been decided otherwise since, nothing is done. */
  seen?: string;
}

/** What a decision left standing. */
export type Decided = RecordName & Pick<Entry, "id" | "field" | "value" | "state">;

/** A host with its subdomains, or those whose name holds `text`. */
interface HostChoice {
  host?: string;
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

function subjectsAfter(db: Db, last: RecordName | undefined, { host, text }: HostChoice): Promise<Subject[]> {
  const name = ["site", "type", "key"] as const;
  const inOrder = sql`site, type, key`;
  const firstIn = (table: "suggestions" | "decisions") =>
    db.selectFrom(
      db.selectFrom(table).select([...name, sql<string>`min(host)`.as("host")])
        .$if(host !== undefined, (query) => query.where("site", "=", siteOf(host!)).where(isUnder(host!)))
        .$if(!!text, (query) => query.where(containing("host", text!)))
        .$if(!!last, (query) => query.where(sql<boolean>`(${inOrder}) > (${last!.site}, ${last!.type}, ${last!.key})`))
        .groupBy(name).orderBy(inOrder).limit(20).as("first"),
    ).selectAll();
  return db.selectFrom(firstIn("suggestions").unionAll(firstIn("decisions")).as("either"))
    .select([...name, sql<string>`min(host)`.as("host")]).groupBy(name).orderBy(inOrder).limit(20).execute();
}

/** Who made a decision, and when. `actor` is the name of an app's token. */
export type Decision = Pick<Row<"decisions">, "decided_by" | "actor" | "decided_at">;

/** A record's decisions, by the id of their entry. */
export async function decisionsOf(db: Db, { type, site, key }: RecordName): Promise<Map<string, Decision>> {
  const rows = await db.selectFrom("decisions").select(["id", "decided_by", "actor", "decided_at"])
    .where((where) => where.and({ type, site, key })).execute();
  return new Map(rows.map(({ id, ...decision }) => [id, decision]));
}

/** Confirms suggestions as they stand. Each replaces the fact that was in its slot. */
export function confirmSuggestions(store: Store, ids: readonly string[], reviewer: Reviewer): Promise<Decided[]> {
  return store.writeSynced(async (tx) => {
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
    await republish(tx, [...decided.values()], reviewer);
    return [...decided.values()];
  });
}

/** Confirms those of the ids that still await a decision in an empty slot, so that an old list undoes nothing. */
export function confirmWaiting(store: Store, ids: readonly string[], reviewer: Reviewer): Promise<Decided[]> {
  return store.writeSynced(async (tx) => {
    const decided: Decided[] = [];
    for (const id of new Set(ids)) {
      const { review, entry } = await lookFor(tx, id, reviewer) ?? {};
      if (!review || entry?.state !== "suggested" || factInSlot(review, entry)) continue;
      decided.push(await confirm(tx, review, entry, reviewer));
    }
    await republish(tx, decided, reviewer);
    return decided;
  });
}

/** Confirms the surest suggestion for each slot that is still empty. It replaces no fact. */
export function confirmBest(store: Store, host: string, reviewer: Reviewer): Promise<Decided[]> {
  return store.writeSynced(async (tx) => {
    await lockSites(tx, [siteOf(host)]);
    const decided: Decided[] = [];
    for await (const review of reviews(tx.db, tx.now, { host })) {
      for (const entry of bestOf(review.type, review.entries)) {
        if (entry.state === "suggested") decided.push(await confirm(tx, review, entry, reviewer));
      }
    }
    await republish(tx, decided, reviewer);
    return decided;
  });
}

/** Rejects suggestions, or withdraws facts. No page can suggest them again. */
export function rejectSuggestions(store: Store, ids: readonly string[], reviewer: Reviewer): Promise<Decided[]> {
  return store.writeSynced(async (tx) => {
    const decided: Decided[] = [];
    for (const id of new Set(ids)) {
      const { review, entry } = await find(tx, id, reviewer);
      decided.push(await decide(tx, review, entry, "rejected", reviewer));
    }
    await republish(tx, decided, reviewer);
    return decided;
  });
}

/** What has been decided among an entry and its rivals. */
export function slotVersion({ type, entries }: Review, entry: Entry): string {
  return entries.filter((rival) => rival.state !== "suggested" && slotOf(type, rival) === slotOf(type, entry))
    // A name keeps its id when only its spelling is corrected.
    .map(({ id, state, value }) =>
      createHash("sha256").update(JSON.stringify([id, state, value])).digest("hex").slice(0, 8)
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
  { host }: Reviewer,
): Promise<{ review: Review; entry: Entry } | undefined> {
  const id = typed.trim().toLowerCase();
  for (const table of ["suggestions", "decisions"] as const) {
    const subject = await tx.db.selectFrom(table).select(["type", "site", "key", "host"]).where("id", "=", id)
      .$if(host !== undefined, (query) => query.where(isUnder(host!))).limit(1).executeTakeFirst();
    if (!subject) continue;
    await lockSites(tx, [subject.site]);
    const entries = await entriesOf(tx.db, subject, tx.now);
    const entry = entries.find((entry) => entry.id === id);
    if (entry) return { review: { ...subject, entries }, entry };
  }
}

export function factInSlot({ type, entries }: Review, entry: Pick<Entry, "field" | "value">): Entry | undefined {
  return entries.find((old) => old.state === "confirmed" && slotOf(type, old) === slotOf(type, entry));
}

export async function confirm(tx: Tx, review: Review, entry: Entry, reviewer: Reviewer): Promise<Decided> {
  const old = factInSlot(review, entry);
  if (old && old.id !== entry.id) await displace(tx, review, old, entry, reviewer);
  return await decide(tx, review, entry, "confirmed", reviewer);
}

/** A value that loses while the site still shows it is rejected. One that has gone, like summer hours, may return. */
export async function displace(tx: Tx, review: Review, loser: Entry, winner: Entry, reviewer: Reviewer): Promise<void> {
  // Giving a service its price does not say that it is no service.
  const isPriceAdded = loser.id === suggestionId(review, winner.field, withoutPrice(winner.value));
  if (loser.pages.length > 0 && !isPriceAdded) await decide(tx, review, loser, "rejected", reviewer);
  else await tx.db.deleteFrom("decisions").where("id", "=", loser.id).execute();
}

export async function decide(
  tx: Tx,
  { type, site, key, host }: Review,
  { id, field, value, evidence, confidence }: Entry,
  verdict: "confirmed" | "rejected",
  { by }: Reviewer,
): Promise<Decided> {
  const kept = (part: unknown): string | null => verdict === "confirmed" ? JSON.stringify(part) : null;
  const who = { decided_at: tx.now, decided_by: by, actor: tx.actor ?? null };
  const row = { verdict, value: kept(value), evidence: kept(evidence), confidence, ...who };
  await tx.db.insertInto("decisions").values({ id, type, site, key, host, field, ...row })
    .onConflict((decision) => decision.column("id").doUpdateSet(row)).execute();
  return { id, type, site, key, field, value, state: verdict };
}

export async function republish(tx: Tx, decided: readonly Decided[], { policy }: Reviewer): Promise<void> {
  const records = Map.groupBy(decided, ({ type, site, key }) => JSON.stringify([type, site, key]));
  for (const [{ type, site, key }] of records.values()) {
    const name = { type, site, key };
    // The ranks are kept with the facts, so that a list's order outlives its suggestions.
    for (const { id, state, confidence } of await entriesOf(tx.db, name, tx.now)) {
      if (state === "confirmed") {
        await tx.db.updateTable("decisions").set({ confidence }).where("id", "=", id).execute();
      }
    }
    await publish(tx, name, { merged: !policy.promises["owner-confirms"] });
  }
}
