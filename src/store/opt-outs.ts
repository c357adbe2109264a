// The four rules of the opt-out form. An opt-out covers the host's subdomains and its www/apex twin.
import { UsageError } from "../model/errors.ts";
import { hostAndParents, isPublicSuffix, parseHost, withoutWww } from "../model/site.ts";
import type { Tx } from "./engine.ts";
import type { Db, Row } from "./schema.ts";
import { isUnder, wakeUnder } from "./sites.ts";
import { eraseSite } from "./withdrawals.ts";

export interface OptOutState {
  host: string;
  active: boolean;
  verified: boolean;
}

/** The name under which a register keeps whatever was typed or pasted. */
export function registeredHost(typed: string): string {
  const host = parseHost(typed);
  if (!host) throw new UsageError(`"${typed.slice(0, 100)}" is not a host name. Give one such as shop.example.com.`);
  if (isPublicSuffix(host)) {
    throw new UsageError(
      `${host} is a public suffix, shared by many owners. Give a site's own name, such as example.${host}.`,
    );
  }
  return withoutWww(host);
}

/** `proved` says that the host's TXT record is in place. */
export async function addOptOut(
  tx: Tx,
  typed: string,
  { by, proved = false }: { by: "staff" | "form"; proved?: boolean },
): Promise<OptOutState> {
  const host = registeredHost(typed);
  const history = await lockedHistory(tx, host);
  const active = history.find((entry) => entry.removed_at === null);
  if (active) {
    if (proved && active.verified_at === null) {
      await tx.db.updateTable("exclusions").set({ verified_at: tx.now }).where("id", "=", active.id).execute();
    }
    return { host, active: true, verified: proved || active.verified_at !== null };
  }
  // Once staff have removed an opt-out, a stranger cannot simply send it again.
  if (history.length > 0 && by === "form" && !proved) return { host, active: false, verified: false };

  await tx.db.insertInto("exclusions")
    .values({ kind: "opt-out", target: host, created_at: tx.now, created_by: by, verified_at: proved ? tx.now : null })
    .execute();
  const sites = await wakeUnder(tx, host, { bar: "opted-out" });
  for (const site of sites) await eraseSite(tx, site, "opt-out", isUnder(host));
  return { host, active: true, verified: proved };
}

export async function removeOptOut(tx: Tx, typed: string, reason: string): Promise<string> {
  const host = registeredHost(typed);
  if (!reason.trim()) throw new UsageError("Give the reason for removing the opt-out. It is kept in the register.");
  const active = (await lockedHistory(tx, host)).find((entry) => entry.removed_at === null);
  if (!active) {
    const covering = await optOutCovering(tx.db, host);
    throw new UsageError(
      covering ? `${host} is covered by the opt-out of ${covering.target}.` : `${host} has not opted out.`,
    );
  }
  if (active.verified_at !== null) {
    throw new UsageError(`The opt-out of ${host} was verified by its owner through DNS, so staff cannot remove it.`);
  }
  await tx.db.updateTable("exclusions").set({ removed_at: tx.now, removed_reason: reason.trim() })
    .where("id", "=", active.id).execute();
  await wakeUnder(tx, host, { lift: "opted-out" });
  return host;
}

export function optOutCovering(db: Db, host: string): Promise<Row<"exclusions"> | undefined> {
  return db.selectFrom("exclusions").selectAll().where("kind", "=", "opt-out")
    .where("target", "in", hostAndParents(host)).where("removed_at", "is", null).executeTakeFirst();
}

/** Newest first, removed ones included. */
export function listOptOuts(db: Db): Promise<Row<"exclusions">[]> {
  return db.selectFrom("exclusions").selectAll().where("kind", "=", "opt-out").orderBy("id", "desc").execute();
}

async function lockedHistory({ db, engine }: Tx, host: string): Promise<Row<"exclusions">[]> {
  await engine.lock(db, `opt-out ${host}`);
  return await db.selectFrom("exclusions").selectAll().where("kind", "=", "opt-out").where("target", "=", host)
    .execute();
}
