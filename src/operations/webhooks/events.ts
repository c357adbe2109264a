// The events that are not changes to records. Most are read off what is stored, so none is lost with a process.
import { createHash } from "node:crypto";
import { type Expression, sql, type SqlBool } from "kysely";
import type { AuditReport } from "../../audit/audit.ts";
import { DAY, isoTime, type Milliseconds, MINUTE } from "../../core/time.ts";
import type { EventType, Policy } from "../../policy/policy.ts";
import type { Tx } from "../../store/engine.ts";
import { runJobs } from "../../store/jobs.ts";
import { readMeta, writeMeta } from "../../store/meta.ts";
import type { Db } from "../../store/schema.ts";
import { chunks } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";

const AT_ONCE = 200;
/** A row is dated by its transaction's start, and may be seen this much later. */
const SETTLING_MS: Milliseconds = 2 * MINUTE;
/** Nothing older becomes an event, so one that has been pruned is not noted again. */
const NEWS_MS: Milliseconds = 30 * DAY;

export interface NewEvent {
  /** An event that has this name already is left as it is. */
  name: string;
  type: EventType;
  at: number;
  site?: string;
  data: object;
}

export async function addEvents({ db, engine }: Tx, events: readonly NewEvent[]): Promise<void> {
  if (events.length === 0) return;
  await engine.lock(db, "events");
  for (const some of chunks(events)) {
    await db.insertInto("events").values(some.map((event) => ({ ...event, data: JSON.stringify(event.data) })))
      .onConflict((row) => row.doNothing()).execute();
  }
}

/** Deletes the events that are no longer news, up to the `cursor` that every webhook has passed. */
export async function pruneEvents(store: Store, cursor: number): Promise<void> {
  // A day's margin, for a watch that is looking at this moment.
  const old = store.db.selectFrom("events").select("id").where("id", "<=", cursor)
    .where("at", "<", await store.now() - NEWS_MS - DAY).limit(AT_ONCE);
  await runJobs(store, [{
    name: "prune-events",
    isNeeded: async () => !!await old.executeTakeFirst(),
    step: ({ db }) => db.deleteFrom("events").where("id", "in", old).execute().then(() => false),
  }]);
}

/** Turns opt-outs, takedown requests and stops into events. */
export class RegisterWatch {
  #since = 0;

  constructor(private readonly store: Store) {}

  async look(): Promise<void> {
    const { store } = this;
    const startedAt = await store.now();
    const since = Math.max(this.#since, startedAt - NEWS_MS);
    for (;;) {
      const found = await Promise.all([optOuts, takedowns, stops].map((find) => find(store.db, since)));
      const events = found.flat().sort((a, b) => a.at - b.at);
      if (events.length > 0) await store.writeSynced((tx) => addEvents(tx, events));
      if (found.every((some) => some.length < AT_ONCE)) break;
    }
    this.#since = startedAt - SETTLING_MS;
  }
}

function isUnnoted(name: Expression<string>): Expression<SqlBool> {
  return sql`not exists (select 1 from events where events.name = ${name})`;
}

async function optOuts(db: Db, since: number): Promise<NewEvent[]> {
  const name = sql<string>`'opt-out ' || exclusions.id`;
  const rows = await db.selectFrom("exclusions").selectAll().select(name.as("name")).where("kind", "=", "opt-out")
    .where("created_at", ">", since).where(isUnnoted(name)).orderBy("created_at").limit(AT_ONCE).execute();
  return rows.map(({ name, target: host, created_at: at, verified_at, created_by, actor }) => (
    { name, at, type: "opt-out.received", data: { host, verified: verified_at !== null, by: actor ?? created_by } }
  ));
}

/** The sender's words, address and contact stay in the register, which the API shows. */
async function takedowns(db: Db, since: number): Promise<NewEvent[]> {
  const name = sql<string>`'takedown ' || takedowns.reference`;
  const rows = await db.selectFrom("takedowns").selectAll().select(name.as("name")).where("received_at", ">", since)
    .where(isUnnoted(name)).orderBy("received_at").limit(AT_ONCE).execute();
  return rows.map(({ name, reference, kind, received_at: at, reply_due_at }) => (
    { name, at, type: "takedown.received", data: { reference, kind, replyDueAt: isoTime(reply_due_at) } }
  ));
}

async function stops(db: Db, since: number): Promise<NewEvent[]> {
  const name = sql<string>`'stop ' || sites.site || ' ' || sites.stopped_at`;
  const rows = await db.selectFrom("sites").selectAll().select(name.as("name")).where("stopped_at", ">", since)
    .where(isUnnoted(name)).orderBy("stopped_at").limit(AT_ONCE).execute();
  return rows.map(({ name, site, stopped_at: at, stop_reason: reason, stopped_until: until }) => (
    { name, at: at!, type: "site.stopped", data: { site, reason, until: isoTime(until!) } }
  ));
}

export function isWanted({ webhooks }: Policy, type: EventType): boolean {
  return webhooks.some(({ events }) => events.includes(type));
}

/** One event for each promise, site and day, however often it is audited. */
export async function announceBreaches(store: Store, policy: Policy, { breaches }: AuditReport): Promise<void> {
  if (breaches.length === 0 || !isWanted(policy, "audit.breach")) return;
  await store.writeSynced((tx) =>
    addEvents(
      tx,
      // A breach's page and particulars may be of something that is owed erasure, so they stay in the audit.
      breaches.filter(({ at }) => Date.parse(at) > tx.now - NEWS_MS).map(({ promise, site, at }) => ({
        name: `breach ${promise} ${site} ${at.slice(0, 10)}`,
        type: "audit.breach",
        at: tx.now,
        data: { promise, site, at },
      })),
    )
  );
}

export function shortDigest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 24);
}

/** When any process last audited for `audit.breach`. */
export async function lastAuditedAt(store: Store): Promise<number> {
  return Number(await readMeta(store.db, "audited") ?? 0);
}

export function noteAudit(store: Store): Promise<void> {
  return store.write(({ db, now }) => writeMeta(db, "audited", String(now)));
}
