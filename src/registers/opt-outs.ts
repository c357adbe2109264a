// The four rules of the opt-out form. An opt-out covers the host's subdomains and its www/apex twin.
import { sql } from "kysely";
import { FieldError, NotFoundError, StaleError, UsageError } from "../core/errors.ts";
import { TERMS } from "../core/promises.ts";
import { hostAndParents, siteOf } from "../core/site.ts";
import type { Policy } from "../policy/policy.ts";
import { hold, hostsWhere, release } from "../records/holds/holds.ts";
import { updatePages } from "../records/source-pages.ts";
import { containing, IS_SEED } from "../store/conditions.ts";
import type { Tx } from "../store/engine.ts";
import type { Db, Row } from "../store/schema.ts";
import { isUnder } from "../store/sites.ts";
import type { Store } from "../store/store.ts";
import { registeredHost, type RegisterPage, wakeUnder } from "./hosts.ts";

/** Opt-outs share their table with what takedowns keep out. */
export type OptOutRow = Row<"exclusions">;

const REASON_NEEDED = "Give the reason for removing the opt-out. It is kept in the register.";

export interface OptOutState {
  host: string;
  active: boolean;
  verified: boolean;
}

/** Anyone can send the form, so an opt-out from it that is not verified can be undone until this time. */
export function reversibleUntil(entry: Pick<OptOutRow, "created_by" | "created_at" | "verified_at">): number {
  return entry.created_at + (entry.created_by === "form" && entry.verified_at === null ? TERMS.heldFor : 0);
}

/**
 * `proved` says that the host's TXT record is in place. Its records are hidden when this resolves. Those of a large
 * site are erased by `finishErasures`, a crawl or `serve`.
 */
export function addOptOut(
  store: Store,
  typed: string,
  { by, proved = false }: { by: "staff" | "form"; proved?: boolean },
): Promise<OptOutState> {
  return store.writeSynced(async (tx) => {
    const host = registeredHost(typed);
    const history = await lockedHistory(tx, host);
    const active = history.find((entry) => entry.removed_at === null);
    if (active) {
      const update = tx.db.updateTable("exclusions").where("id", "=", active.id).where("verified_at", "is", null);
      // Staff who uphold a stranger's opt-out make it their own.
      if (by === "staff" && active.created_by === "form") {
        await update.set({ created_by: by, actor: tx.actor ?? null }).execute();
      }
      if (proved) await update.set({ verified_at: tx.now }).execute();
      if (proved || by === "staff") await hold(tx, await hostsWhere(tx.db, isUnder(host)), "opt-out");
      return { host, active: true, verified: proved || active.verified_at !== null };
    }
    // Once staff have removed an opt-out, a stranger cannot simply send it again.
    if (history.length > 0 && by === "form" && !proved) return { host, active: false, verified: false };

    const made = { created_at: tx.now, created_by: by, actor: tx.actor, verified_at: proved ? tx.now : null };
    const entry = await tx.db.insertInto("exclusions").values({ kind: "opt-out", target: host, ...made })
      .returningAll().executeTakeFirstOrThrow();
    await enforceOptOut(tx, entry);
    return { host, active: true, verified: proved };
  });
}

/** Stops the crawl of the hosts that a stored opt-out covers, and hides what they gave. */
export async function enforceOptOut(tx: Tx, entry: Omit<OptOutRow, "id">): Promise<void> {
  await wakeUnder(tx, entry.target, "opted-out", (host) => optOutCovering(tx.db, host));
  await hold(tx, await hostsWhere(tx.db, isUnder(entry.target)), "opt-out", reversibleUntil(entry));
}

/** Changes when an opt-out is upheld, or removed and sent again. A page sends it back as `seen`. */
export function versionOf({ id, created_by }: OptOutRow): string {
  return `${id}-${created_by}`;
}

/** `seen` has the versions that a page showed, with spaces between them. */
export function removeOptOut(store: Store, typed: string, reason: string, seen?: string): Promise<string> {
  return store.writeSynced(async (tx) => {
    const host = registeredHost(typed);
    if (!reason.trim()) throw new FieldError("reason", REASON_NEEDED);
    const active = (await lockedHistory(tx, host)).find((entry) => entry.removed_at === null);
    if (!active) {
      const covering = await optOutCovering(tx.db, host);
      if (covering) throw new UsageError(`${host} is covered by the opt-out of ${covering.target}.`);
      throw new NotFoundError(`${host} has not opted out.`);
    }
    if (active.verified_at !== null) {
      throw new UsageError(`The opt-out of ${host} was verified by its owner through DNS, so staff cannot remove it.`);
    }
    if (seen !== undefined && !seen.split(" ").includes(versionOf(active))) {
      throw new StaleError(`The opt-out of ${host} has changed since this page was shown, so it was not removed.`);
    }
    const removal = { removed_at: tx.now, removed_reason: reason.trim(), removed_by: tx.actor };
    await tx.db.updateTable("exclusions").set(removal).where("id", "=", active.id).execute();
    await wakeUnder(tx, host, "opted-out", (host) => optOutCovering(tx.db, host));
    await welcomeBack(tx, host);
    return host;
  });
}

/** What a removal came to: a parent's opt-out may still cover the host. */
export async function afterRemoval(db: Db, host: string): Promise<OptOutState & { coveredBy?: string }> {
  const parent = await optOutCovering(db, host);
  return { host, active: !!parent, verified: !!parent?.verified_at, coveredBy: parent?.target };
}

export function removedWords({ host, coveredBy }: { host: string; coveredBy?: string }): string {
  const still = coveredBy ? ` It is still not fetched: the opt-out of ${coveredBy} covers it.` : "";
  return `Removed the opt-out of ${host}.${still}`;
}

export function optedOutWords(policy: Policy, host: string): string {
  return `${host} has opted out, with its subdomains. Its ${erasureWords(policy)}`;
}

/** What becomes of an opted-out site's data, as the rest of a sentence that begins "Its". */
export function erasureWords({ promises }: Pick<Policy, "promises">, fate: string = "erased"): string {
  return promises["owner-confirms"]
    ? `suggestions are ${fate}. Facts that its owner has confirmed stay until they withdraw them.`
    : `records are ${fate}.`;
}

export interface Removals {
  removed: string[];
  /** Why each of the others was not. */
  refused: string[];
}

/** One that cannot be removed does not hold up the others. */
export async function removeOptOuts(
  store: Store,
  typed: readonly string[],
  reason: string,
  seen?: string,
): Promise<Removals> {
  if (!reason.trim()) throw new FieldError("reason", REASON_NEEDED);
  const removals: Removals = { removed: [], refused: [] };
  for (const one of typed) {
    try {
      if (!removals.removed.includes(registeredHost(one))) {
        removals.removed.push(await removeOptOut(store, one, reason, seen));
      }
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      removals.refused.push(error.message);
    }
  }
  return removals;
}

/** What is still only hidden returns, unless another opt-out covers it, and the seeds are due at once. */
async function welcomeBack(tx: Tx, under: string): Promise<void> {
  const hosts = await Promise.all((await hostsWhere(tx.db, isUnder(under))).map(async (scope) => {
    const others = await optOutsCovering(tx.db, scope.host);
    return { ...scope, eraseAt: others.length > 0 ? Math.min(...others.map(reversibleUntil)) : null };
  }));
  for (const [eraseAt, some] of Map.groupBy(hosts, (host) => host.eraseAt)) await release(tx, some, "opt-out", eraseAt);
  await updatePages(tx.db, { due_at: tx.now }).where(IS_SEED).where(sql`state || ''`, "=", "waiting")
    .where("origin_id", "in", tx.db.selectFrom("origins").select("id").where(isUnder(under))).execute();
}

export async function optOutCovering(db: Db, host: string): Promise<OptOutRow | undefined> {
  return (await optOutsCovering(db, host))[0];
}

function optOutsCovering(db: Db, host: string): Promise<OptOutRow[]> {
  return db.selectFrom("exclusions").selectAll().where("kind", "=", "opt-out")
    .where("target", "in", hostAndParents(host)).where("removed_at", "is", null).execute();
}

/** Newest first, removed ones included. */
export function listOptOuts(db: Db, { text = "", after, limit = 200 }: RegisterPage = {}): Promise<OptOutRow[]> {
  return db.selectFrom("exclusions").selectAll().where("kind", "=", "opt-out").where(containing("target", text))
    .where("id", "<", after ?? Number.MAX_SAFE_INTEGER).orderBy("id", "desc").limit(limit).execute();
}

export async function countOptOuts(db: Db): Promise<number> {
  const { total } = await db.selectFrom("exclusions").select((row) => row.fn.countAll<number>().as("total"))
    .where("kind", "=", "opt-out").where("removed_at", "is", null).executeTakeFirstOrThrow();
  return total;
}

async function lockedHistory({ db, engine }: Tx, host: string): Promise<OptOutRow[]> {
  // One lock for the whole site, since what a removal brings back depends on the opt-outs above and below it.
  await engine.lock(db, `opt-out ${siteOf(host)}`);
  return await db.selectFrom("exclusions").selectAll().where("kind", "=", "opt-out").where("target", "=", host)
    .execute();
}
