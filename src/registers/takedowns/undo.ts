// Putting a request right: amending what it is about, and taking back a decision.
import { sql } from "kysely";
import { FieldError, UsageError } from "../../core/errors.ts";
import { siteOf } from "../../core/site.ts";
import { NO_VALIDATORS, updatePages } from "../../records/source-pages.ts";
import type { Tx } from "../../store/engine.ts";
import { lockSitesOf, wakeSites } from "../../store/sites.ts";
import { batchesOf } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { amendmentNote, lockedTakedown, revise, type Takedown } from "./register.ts";
import { readTarget } from "./request.ts";

/** A part that is left out stays, and an empty one is cleared. */
export interface Amendment {
  url?: string;
  address?: string;
  note?: string;
  seen?: string;
}

/** Changes what a request is about, and notes what it said before. One that was done but matched nothing reopens. */
export function amendTakedown(store: Store, reference: string, amendment: Amendment): Promise<Takedown> {
  return store.writeSynced(async (tx) => {
    const old = await lockedTakedown(tx, reference, amendment.seen);
    if (old.state !== "received" && old.matched !== 0) {
      const fate = old.state === "done" ? "acted on" : old.state;
      throw new UsageError(`${old.reference} has been ${fate}. Undo that first.`);
    }
    const target = readTarget({ url: amendment.url ?? old.url ?? "", address: amendment.address ?? old.address ?? "" });
    if (!target.url && !target.address) {
      throw new FieldError("url", "Keep the web address, the postal address, or both.");
    }
    const note = amendmentNote(old, target);
    if (!note) throw new FieldError("url", "That is what the request says already, so nothing was amended.");
    const reopened = old.state === "received" ? {} : await lift(tx, old, "amended");
    return await revise(tx, old, { ...target, ...reopened }, note, amendment.note);
  });
}

/**
 * Reopens a request, and lifts what it kept out or corrected. What was erased is gone, so the pages that showed it are
 * made due: `pages` says how many.
 */
export async function undoTakedown(
  store: Store,
  reference: string,
  { reason, seen }: { reason: string; seen?: string },
): Promise<{ takedown: Takedown; wasActedOn: boolean; pages: number }> {
  if (!reason.trim()) throw new FieldError("reason", "Give the reason for undoing it. It is kept in the register.");
  const { old, takedown } = await store.writeSynced(async (tx) => {
    const old = await lockedTakedown(tx, reference, seen);
    if (old.state === "received") throw new UsageError(`${old.reference} is open, so there is nothing to undo.`);
    return { old, takedown: await revise(tx, old, await lift(tx, old, "undone"), `Undone: ${reason.trim()}`) };
  });
  const wasActedOn = old.state !== "declined";
  let pages = 0;
  for await (const ids of wasActedOn ? pagesOf(store, old) : []) pages += await store.write((tx) => readAgain(tx, ids));
  return { takedown, wasActedOn, pages };
}

async function lift({ db, now, actor }: Tx, { reference }: Takedown, why: string): Promise<Partial<Takedown>> {
  await db.updateTable("exclusions").set({ removed_at: now, removed_reason: why, removed_by: actor })
    .where("kind", "=", "takedown").where("reference", "=", reference).where("removed_at", "is", null).execute();
  await db.deleteFrom("corrected_items").where("reference", "=", reference).execute();
  const undecided = { action: null, matched: null, correction: null, confirmed_at: null, act_due_at: null };
  const traces = { earlier: null, removed_addresses: null, corrected_from: null };
  return { ...undecided, ...traces, state: "received", closed_at: null, undone_at: now };
}

/** Format 1 did not note a takedown's pages, so for one of its own it is all those of the sites that it changed. */
async function* pagesOf({ db, clock }: Store, takedown: Takedown): AsyncGenerator<number[]> {
  const { reference, action, url, closed_at } = takedown;
  const noted = db.selectFrom("takedown_pages").select("url_id").where("reference", "=", reference);
  const changed = await db.selectFrom("changes").select("site").distinct().where("at", "=", closed_at ?? 0).execute();
  const sites = ["", ...changed.map(({ site }) => site), ...url ? [siteOf(new URL(url).hostname)] : []];
  const origins = db.selectFrom("origins").select("id").where("site", "in", sites);
  const pages = db.selectFrom("urls").select("id")
    .where((where) => action ? where("id", "in", noted) : where("origin_id", "in", origins).and("kind", "=", "page"));
  for await (const some of batchesOf(pages, ["id"], { clock })) yield some.map(({ id }) => id);
}

/** A 304 would bring nothing back, so their validators go. */
async function readAgain(tx: Tx, ids: number[]): Promise<number> {
  const sites = await lockSitesOf(tx, sql`id in (${sql.join(ids)})`);
  await updatePages(tx.db, NO_VALIDATORS).where("id", "in", ids).execute();
  await updatePages(tx.db, { due_at: tx.now }).where("id", "in", ids).where("state", "=", "waiting").execute();
  await wakeSites(tx, sites);
  return ids.length;
}
