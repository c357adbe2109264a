// A backup knows nothing of the wishes and decisions that came after it. They are taken from the database it replaces.
import { isDeepStrictEqual } from "node:util";
import { sql } from "kysely";
import { TERMS } from "../core/promises.ts";
import type { Policy } from "../policy/policy.ts";
import { type Decision, decisionsOn, slotOf } from "../records/entries.ts";
import { publish } from "../records/fact-sheets.ts";
import { hold, holdsJob, hostsWhere } from "../records/holds/holds.ts";
import { deleteCopiesWithoutRecord } from "../records/pruning.ts";
import type { RecordName } from "../records/suggestions.ts";
import { runJobs } from "../store/jobs.ts";
import { readMeta } from "../store/meta.ts";
import type { Db, Row } from "../store/schema.ts";
import { addSites } from "../store/sites.ts";
import { chunks, paged, rowsOf } from "../store/statement.ts";
import type { Store } from "../store/store.ts";
import { removeConsent } from "./consents.ts";
import { enforceOptOut, removeOptOut } from "./opt-outs.ts";
import { correctItem } from "./takedowns/action.ts";
import { correctionProbe, Marks } from "./takedowns/digests.ts";
import { oneOfEach } from "./takedowns/preview.ts";
import { allTakedowns } from "./takedowns/register.ts";
import { eraseItem, notePages } from "./takedowns/screening.ts";
import { caughtBy } from "./takedowns/search.ts";
import { EVERYTHING, storedItems } from "./takedowns/stored-items.ts";
import { undoTakedown } from "./takedowns/undo.ts";

/** How many the backup lacked, or had in an earlier state. */
export interface Carried {
  optOuts: number;
  takedowns: number;
}

type Exclusion = Omit<Row<"exclusions">, "id">;

/** Entries keep their own dates and history. It can be run again. */
export async function carryOver(from: Db, to: Store, policy: Policy): Promise<Carried> {
  const takedowns = await copyTakedowns(from, to);
  const { "opt-out": optOuts = [], takedown: digests = [] } = Object.groupBy(
    await copyExclusions(from, to),
    ({ kind }) => kind,
  );
  for (const entry of optOuts.filter(isActive)) await to.write((tx) => enforceOptOut(tx, entry));
  if (digests.some(isActive)) await actOn(to, digests.filter(isActive));
  await copyWaits(from, to);
  await endPermissions(from, to);
  const isOneCrawl = await sharePast(from, to.db);
  if (isOneCrawl) await copyTokens(from, to);
  await carryDecisions(from, to, policy, isOneCrawl);
  await runJobs(to, [holdsJob]);
  return { optOuts: optOuts.length, takedowns };
}

function isActive({ removed_at }: Exclusion): boolean {
  return removed_at === null;
}

function isSame(row: object, other?: object): boolean {
  return Object.entries(row).every(([column, value]) => (other as Record<string, unknown>)?.[column] === value);
}

async function copyTakedowns(from: Db, to: Store): Promise<number> {
  let copied = 0;
  for await (const takedown of allTakedowns(from)) {
    const { reference } = takedown;
    const old = await to.db.selectFrom("takedowns").selectAll().where("reference", "=", reference).executeTakeFirst();
    if (isSame(takedown, old)) continue;
    // For what an undoing does to pages. Its note is replaced with the rest.
    if (old && old.state !== "received" && takedown.undone_at !== old.undone_at) {
      await undoTakedown(to, reference, { reason: "restored" });
    }
    const items = await from.selectFrom("corrected_items").selectAll().where("reference", "=", reference).execute();
    await to.write(async ({ db }) => {
      await db.replaceInto("takedowns").values(takedown).execute();
      for (const item of items) await db.replaceInto("corrected_items").values(item).execute();
    });
    copied++;
  }
  // Takedowns keep private addresses under it, and it may have been made since.
  const secret = await readMeta(from, "secret");
  if (secret) {
    await to.write(({ db }) => db.insertInto("meta").orIgnore().values({ key: "secret", value: secret }).execute());
  }
  return copied;
}

/** Gives those that are new or changed. */
async function copyExclusions(from: Db, to: Store): Promise<Exclusion[]> {
  const all = from.selectFrom("exclusions").selectAll().orderBy("id").limit(500);
  const copied: Exclusion[] = [];
  const entries = paged<Row<"exclusions">>((last) => all.where("id", ">", last?.id ?? 0).execute());
  for await (const { id: _, ...entry } of entries) {
    const { kind, target, created_at, reference } = entry;
    const old = await to.db.selectFrom("exclusions").selectAll()
      .where((where) => where.and({ kind, target, created_at, reference })).executeTakeFirst();
    if (isSame(entry, old)) continue;
    if (kind === "opt-out" && old && isActive(old) && !isActive(entry)) await removeOptOut(to, target, "restored");
    await to.write(({ db }) => db.replaceInto("exclusions").values({ id: old?.id, ...entry }).execute());
    copied.push(entry);
  }
  return copied;
}

/** Removes or corrects what the backup holds of the items that these digests mark. */
async function actOn(store: Store, digests: Exclusion[]): Promise<void> {
  const { removals = [], corrections = [] } = Object.groupBy(
    digests,
    ({ correction }) => correction === null ? "removals" : "corrections",
  );
  const byDigest = Map.groupBy(corrections, ({ target }) => target);
  const wrong = [];
  for await (const item of corrections.length > 0 ? storedItems(store, undefined, [EVERYTHING]) : []) {
    if (correctionProbe(item).some((digest) => byDigest.has(digest))) wrong.push(item);
  }
  for (const item of oneOfEach(wrong)) {
    const own = correctionProbe(item).flatMap((digest) => byDigest.get(digest) ?? []);
    const byTakedown = Map.groupBy(corrections.filter((one) => own.includes(one)), (one) => one.reference!);
    for (const [reference, [{ correction }]] of byTakedown) {
      await store.write(async (tx) => notePages(tx, reference, await correctItem(tx, item, JSON.parse(correction!))));
    }
  }
  const sites = new Set((await store.db.selectFrom("sites").select("site").execute()).map(({ site }) => site));
  const marks = new Marks([], removals.map(({ target }) => target));
  for (const item of oneOfEach(await caughtBy(store, { marks, sites, hasAddress: true, clues: [EVERYTHING] }))) {
    await store.write((tx) => eraseItem(tx, item));
  }
  while (await store.write((tx) => deleteCopiesWithoutRecord(tx)));
}

/** A site that has refused us, asked us to wait, or been paused. */
async function copyWaits(from: Db, to: Store): Promise<void> {
  const now = await to.now();
  const sites = await from.selectFrom("sites")
    .select(["site", "state", "next_at", "paused_at", "stopped_at", "stopped_until", "stop_reason"])
    .where(sql<boolean>`stopped_until > ${now} or next_at > ${now} or paused_at is not null`).execute();
  for (const { state, ...waits } of sites) {
    await to.write(async (tx) => {
      await tx.db.insertInto("sites").values({ state, ...waits })
        .onConflict((row) => row.column("site").doUpdateSet({ ...waits, due_at: now })).execute();
      if ((waits.stopped_until ?? 0) <= now) return;
      const hosts = await hostsWhere(tx.db, sql`site = ${waits.site}`);
      await hold(tx, hosts, "blocked", waits.stopped_until! + TERMS.heldAfterStop);
    });
  }
}

/** Consents that have ended, and owners' links that were revoked. */
async function endPermissions(from: Db, to: Store): Promise<void> {
  const standing = to.db.selectFrom("consents").select("host").where("withdrawn_at", "is", null);
  const ended = await from.selectFrom("consents").select("host").groupBy("host")
    .having(sql<boolean>`count(*) = count(withdrawn_at)`).execute();
  for (const { host } of ended) {
    if (await standing.where("host", "=", host).executeTakeFirst()) await removeConsent(to, host);
  }
  for (const row of await from.selectFrom("link_revocations").selectAll().execute()) {
    await to.write(({ db }) => db.replaceInto("link_revocations").values(row).execute());
  }
}

/** A database that was made anew lacks the backup's tokens and facts too, though nobody removed them. */
async function sharePast(from: Db, to: Db): Promise<boolean> {
  const last = await to.selectFrom("runs").select("started_at").orderBy("id", "desc").limit(1).executeTakeFirst();
  const earlier = from.selectFrom("runs").select("id").where("started_at", "<=", last?.started_at ?? 0).limit(1);
  return !!await earlier.executeTakeFirst();
}

async function copyTokens(from: Db, to: Store): Promise<void> {
  const tokens = await from.selectFrom("tokens").selectAll().execute();
  await to.write(async ({ db }) => {
    await db.deleteFrom("tokens").execute();
    for (const token of tokens) await db.insertInto("tokens").values(token).execute();
  });
}

/**
 * The later decision about each value and each slot stands. A fact that was taken out leaves no row. So if the two
 * databases `sharePast`, a fact goes when either has lived beyond it and lacks it.
 */
async function carryDecisions(from: Db, to: Store, policy: Policy, sharePast: boolean): Promise<void> {
  const [fromUsedAt, toUsedAt] = sharePast ? [await lastUsedAt(from), await lastUsedAt(to.db)] : [0, 0];
  const notTakenOut = (own: Decision[], others: Decision[], othersUsedAt: number): Decision[] =>
    own.filter(({ id, verdict, decided_at }) =>
      verdict === "rejected" || decided_at > othersUsedAt || others.some((other) => other.id === id)
    );
  for await (const name of decidedRecords(from, to.db)) {
    const [old, later] = [await decisionsOn(to.db, name), await decisionsOn(from, name)];
    const standing = latestOf([...notTakenOut(old, later, fromUsedAt), ...notTakenOut(later, old, toUsedAt)]);
    if (isDeepStrictEqual(new Set(standing), new Set(old))) continue;
    await to.write(async (tx) => {
      await addSites(tx, [name.site]);
      await tx.db.deleteFrom("decisions").where((where) => where.and(name)).execute();
      for (const some of chunks(standing)) await tx.db.insertInto("decisions").values(some).execute();
      await publish(tx, name, { merged: !policy.promises["owner-confirms"] });
    });
  }
}

function latestOf(decisions: Decision[]): Decision[] {
  const lastBy = (keyOf: (decision: Decision) => string, all: Decision[]): Decision[] => [
    ...new Map(all.toSorted((a, b) => a.decided_at - b.decided_at).map((one) => [keyOf(one), one])).values(),
  ];
  return lastBy(
    ({ id, type, field, verdict, value }) =>
      verdict === "rejected" ? id : slotOf(type, { field, value: JSON.parse(value!) }),
    lastBy(({ id }) => id, decisions),
  );
}

async function lastUsedAt(db: Db): Promise<number> {
  const { at } = await db.selectFrom("decisions").select(({ fn }) => fn.max("decided_at").as("at"))
    .executeTakeFirstOrThrow();
  return Math.max(at ?? 0, Number(await readMeta(db, "clock") ?? 0));
}

async function* decidedRecords(...databases: Db[]): AsyncGenerator<RecordName> {
  const name = ["site", "type", "key"] as const;
  for (const db of databases) yield* rowsOf(db.selectFrom("decisions").select(name).distinct(), name);
}
