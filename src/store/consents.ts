// Like an opt-out, a consent covers the host's subdomains and its www/apex twin.
import { UsageError } from "../model/errors.ts";
import type { Tx } from "./engine.ts";
import { registeredHost } from "./opt-outs.ts";
import type { Db, Row } from "./schema.ts";
import { isUnder, wakeUnder } from "./sites.ts";
import { eraseSite } from "./withdrawals.ts";

export async function addConsent(
  tx: Tx,
  typed: string,
  { kind, note }: { kind: "owner" | "competitor"; note?: string },
): Promise<string> {
  const host = registeredHost(typed);
  await endConsent(tx, host);
  await tx.db.insertInto("consents").values({ host, kind, note, given_at: tx.now }).execute();
  await wakeUnder(tx, host, { lift: "no-consent" });
  return host;
}

/** Fetching stops, and what was gathered is erased. Facts that the owner confirmed stay. */
export async function removeConsent(tx: Tx, typed: string): Promise<string> {
  const host = registeredHost(typed);
  if (!await endConsent(tx, host)) {
    throw new UsageError(`There is no consent for ${host}. See \`houseguest consent list\`.`);
  }
  const sites = await wakeUnder(tx, host, { bar: "no-consent" });
  for (const site of sites) await eraseSite(tx, site, "consent-withdrawn", isUnder(host));
  return host;
}

/** Newest first, withdrawn ones included. */
export function listConsents(db: Db): Promise<Row<"consents">[]> {
  return db.selectFrom("consents").selectAll().orderBy("id", "desc").execute();
}

async function endConsent(tx: Tx, host: string): Promise<boolean> {
  const ended = await tx.db.updateTable("consents").set({ withdrawn_at: tx.now })
    .where("host", "=", host).where("withdrawn_at", "is", null).returning("id").execute();
  return ended.length > 0;
}
