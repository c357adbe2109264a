// The register of requests to remove or correct a record. Nothing is touched until staff confirm one.
import { randomInt } from "node:crypto";
import { sql, type Updateable } from "kysely";
import { checkSeen, FieldError, NotFoundError, UsageError } from "../../core/errors.ts";
import { type Milliseconds, MINUTE } from "../../core/time.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Tx } from "../../store/engine.ts";
import type { Db, Row, Schema } from "../../store/schema.ts";
import { paged } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { digestOf } from "./fingerprints-v1.ts";

export type Takedown = Row<"takedowns">;

/** It has a `url`, or an `address` that names one home, or both. */
export type TakedownRequest = Pick<Takedown, "kind" | "url" | "address" | "role" | "contact" | "message">;

/** What staff must do next about an open request. Between the reply and their decision, no deadline runs. */
export interface DueTakedown extends Takedown {
  step: "reply" | "decide" | "act";
  dueAt: number | null;
  overdue: boolean;
}

/** Without the letters that are misread as digits. Sixteen of them make 80 bits. */
const ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/** The very same request within this time is the first one sent twice. */
const REPEAT_WINDOW: Milliseconds = 10 * MINUTE;

export function receiveTakedown(store: Store, { takedown }: Policy, request: TakedownRequest): Promise<Takedown> {
  const reference = grouped(Array.from({ length: 16 }, () => ALPHABET[randomInt(ALPHABET.length)]).join(""));
  return store.writeSynced(async ({ db, engine, now, actor }) => {
    await engine.lock(db, "takedowns");
    const first = await db.selectFrom("takedowns").selectAll().where("received_at", ">", now - REPEAT_WINDOW)
      .where((where) => where.and({ ...request, replied_at: null })).executeTakeFirst();
    return first ?? await db.insertInto("takedowns").values({
      ...request,
      reference,
      state: "received",
      received_at: now,
      received_by: actor,
      reply_due_at: workingDaysAfter(now, takedown.reply_days, takedown),
    }).returningAll().executeTakeFirstOrThrow();
  });
}

/** Takes a reference in any letter case, with or without its hyphens. */
export function findTakedown(db: Db, typed: string): Promise<Takedown | undefined> {
  const plain = typed.toUpperCase().replace(/[^A-Z\d]/g, "").replaceAll("O", "0").replace(/[IL]/g, "1");
  return db.selectFrom("takedowns").selectAll().where("reference", "=", grouped(plain)).executeTakeFirst();
}

export async function knownTakedown(db: Db, reference: string): Promise<Takedown> {
  const takedown = await findTakedown(db, reference);
  if (!takedown) throw new NotFoundError(`No request has the reference ${reference}.`);
  return takedown;
}

/** Newest first, from the one before `after`. */
export function allTakedowns(
  db: Db,
  { after, openOnly = false }: { after?: Pick<Takedown, "received_at" | "reference">; openOnly?: boolean } = {},
): AsyncGenerator<Takedown> {
  const newest = db.selectFrom("takedowns").selectAll().orderBy("received_at", "desc").orderBy("reference", "desc")
    .$if(openOnly, (query) => query.where("closed_at", "is", null));
  return paged<Takedown>((last = after as Takedown) =>
    newest.where(
      last ? sql<boolean>`(received_at, reference) < (${last.received_at}, ${last.reference})` : sql<boolean>`true`,
    )
      .limit(200).execute()
  );
}

/** The open requests, the most pressing first. */
export async function dueTakedowns(db: Db, now: number): Promise<DueTakedown[]> {
  const open = await db.selectFrom("takedowns").selectAll().where("closed_at", "is", null).orderBy("received_at")
    .execute();
  return open.map((takedown) => withNextStep(takedown, now))
    .sort((a, b) => (a.dueAt ?? Number.MAX_VALUE) - (b.dueAt ?? Number.MAX_VALUE));
}

export function withNextStep(takedown: Takedown, now: number): DueTakedown {
  const step = takedown.replied_at === null ? "reply" : takedown.state === "confirmed" ? "act" : "decide";
  const dueAt = { reply: takedown.reply_due_at, act: takedown.act_due_at, decide: null }[step];
  return { ...takedown, step, dueAt, overdue: dueAt !== null && dueAt < now };
}

/** Notes that staff have answered the sender. Houseguest itself sends no mail. */
export function markReplied(store: Store, reference: string, note?: string): Promise<Takedown> {
  return store.writeSynced(async (tx) => advance(tx, await openTakedown(tx, reference), {}, note));
}

export function declineTakedown(store: Store, reference: string, reason: string, seen?: string): Promise<Takedown> {
  return store.writeSynced(async (tx) => {
    if (!reason.trim()) {
      throw new FieldError("reason", "Give the reason for declining the request. It is kept in the register.");
    }
    const takedown = await openTakedown(tx, reference, seen);
    if (takedown.state === "confirmed") {
      throw new UsageError(`${takedown.reference} has been confirmed. Confirm it again to finish acting on it.`);
    }
    return advance(tx, takedown, { state: "declined", closed_at: tx.now }, reason);
  });
}

/** Changes whenever staff amend or decide a request. A page sends it back as `seen`. */
export function versionOf({ state, url, address, confirmed_at, undone_at }: Takedown): string {
  return digestOf(JSON.stringify([state, url, address, confirmed_at, undone_at]));
}

/** The request, locked until the transaction ends. */
export async function lockedTakedown({ db, engine }: Tx, reference: string, seen?: string): Promise<Takedown> {
  await engine.lock(db, "takedowns");
  const takedown = await knownTakedown(db, reference);
  checkSeen(seen, versionOf(takedown), takedown.reference);
  return takedown;
}

export async function openTakedown(tx: Tx, reference: string, seen?: string): Promise<Takedown> {
  return stillOpen(await lockedTakedown(tx, reference, seen));
}

export function stillOpen(takedown: Takedown): Takedown {
  if (takedown.closed_at === null) return takedown;
  throw new UsageError(`${takedown.reference} is closed: it was ${takedown.state}.`);
}

type Changes = Updateable<Schema["takedowns"]>;
type Notes = (string | undefined)[];

/** A step that the sender can look up, which therefore counts as the reply. */
export function advance(tx: Tx, takedown: Takedown, changes: Changes, ...notes: Notes): Promise<Takedown> {
  return revise(tx, takedown, { ...changes, replied_at: takedown.replied_at ?? tx.now }, ...notes);
}

/** Notes add up. */
export function revise({ db, actor }: Tx, takedown: Takedown, changes: Changes, ...notes: Notes): Promise<Takedown> {
  const note = [takedown.note, ...notes].map((text) => text?.trim()).filter(Boolean).join("\n") || null;
  return db.updateTable("takedowns").set({ ...changes, note, acted_by: actor ?? null })
    .where("reference", "=", takedown.reference).returningAll().executeTakeFirstOrThrow();
}

/** Keeps the sender's own words when staff replace them. */
export function amendmentNote(old: Takedown, target: Pick<Takedown, "url" | "address">): string | undefined {
  const parts = (["url", "address"] as const).filter((part) => old[part] !== target[part])
    .map((part) => `the ${part === "url" ? "page" : part} was ${old[part] ?? "not given"}`);
  return parts.length > 0 ? `Amended: ${parts.join(", and ")}` : undefined;
}

function grouped(characters: string): string {
  return characters.replace(/(.{4})(?=.)/g, "$1-");
}

/** The most recently closed first. */
export function closedTakedowns(db: Db, { skip, limit }: { skip: number; limit: number }): Promise<Takedown[]> {
  return db.selectFrom("takedowns").selectAll().where("closed_at", "is not", null)
    .orderBy("closed_at", "desc").orderBy("reference").limit(limit).offset(skip).execute();
}

type Calendar = Pick<Policy["takedown"], "holidays" | "time_zone">;

/** The last moment of the `days`th working day after the day of `from`, in the calendar's time zone. */
export function workingDaysAfter(from: number, days: number, { holidays, time_zone }: Calendar): number {
  const isWorking = (day: Temporal.PlainDate): boolean => day.dayOfWeek <= 5 && !holidays.includes(day.toString());
  let day = Temporal.Instant.fromEpochMilliseconds(from).toZonedDateTimeISO(time_zone).toPlainDate();
  for (let left = days; left > 0 || !isWorking(day);) {
    day = day.add({ days: 1 });
    if (isWorking(day)) left--;
  }
  return day.add({ days: 1 }).toZonedDateTime(time_zone).epochMilliseconds - 1;
}
