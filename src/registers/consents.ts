// Like an opt-out, a consent covers the host's subdomains and its www/apex twin.
import { checkSeen, FieldError, NotFoundError } from "../core/errors.ts";
import { hostAndParents, siteOf } from "../core/site.ts";
import { hold, hostsWhere } from "../records/holds/holds.ts";
import { containing } from "../store/conditions.ts";
import type { Tx } from "../store/engine.ts";
import type { Db, Row } from "../store/schema.ts";
import { isUnder } from "../store/sites.ts";
import type { Store } from "../store/store.ts";
import { registeredHost, type RegisterPage, wakeUnder } from "./hosts.ts";

export function addConsent(
  store: Store,
  typed: string,
  { kind, note }: { kind: "owner" | "competitor"; note?: string },
): Promise<string> {
  return store.writeSynced(async (tx) => {
    const host = registeredHost(typed);
    const ended = await endConsent(tx, host);
    if (ended?.kind === "owner" && kind === "competitor") {
      throw new FieldError("host", `${host} is a customer. To record it as a competitor, remove its consent first.`);
    }
    await tx.db.insertInto("consents").values({ host, kind, note, given_at: tx.now, given_by: tx.actor }).execute();
    await wakeUnder(tx, host, "no-consent", async (host) => !await consentCovering(tx.db, host));
    return host;
  });
}

export interface ConsentRemoval {
  host: string;
  /** A parent whose consent still covers it, so that nothing has stopped or been erased. */
  coveredBy?: string;
  /** Its subdomains that have a consent of their own, and carry on. */
  kept: string[];
}

/**
 * Fetching stops, and what was gathered is erased, wherever no other consent covers. Facts that the owner confirmed
 * stay. `seen` is the id of the entry that is meant.
 */
export function removeConsent(store: Store, typed: string, { seen }: { seen?: string } = {}): Promise<ConsentRemoval> {
  return store.writeSynced(async (tx) => {
    const host = registeredHost(typed);
    const ended = await endConsent(tx, host);
    const coveredBy = await consentCovering(tx.db, host);
    if (!ended) {
      const advice = coveredBy ? `The consent of ${coveredBy} covers it.` : "See `houseguest consent list`.";
      throw new NotFoundError(`There is no consent for ${host}. ${advice}`);
    }
    checkSeen(seen, ended.id, `The consent of ${host}`);
    await wakeUnder(tx, host, "no-consent", async (host) => !await consentCovering(tx.db, host));
    const own = await tx.db.selectFrom("consents").select("host").where(isUnder(host)).where("withdrawn_at", "is", null)
      .orderBy("host").execute();
    const kept = own.map((consent) => consent.host);
    const uncovered = (await hostsWhere(tx.db, isUnder(host)))
      .filter(({ host }) => !coveredBy && !hostAndParents(host).some((name) => kept.includes(name)));
    await hold(tx, uncovered, "consent-withdrawn");
    return { host, coveredBy, kept };
  });
}

/** Follows "Removed the consent of HOST." */
export function removalWords({ coveredBy, kept = [] }: Partial<ConsentRemoval>): string {
  if (coveredBy) return `It is still fetched, and nothing is erased: the consent of ${coveredBy} covers it.`;
  return `Its suggestions are erased${kept.length > 0 ? `, except under ${kept.join(", ")}, which has its own` : ""}.`;
}

async function consentCovering(db: Db, host: string): Promise<string | undefined> {
  return (await db.selectFrom("consents").select("host").where("host", "in", hostAndParents(host))
    .where("withdrawn_at", "is", null).executeTakeFirst())?.host;
}

/** Newest first, withdrawn ones included. */
export function listConsents(db: Db, { text = "", after, limit = 200 }: RegisterPage = {}): Promise<Row<"consents">[]> {
  return db.selectFrom("consents").selectAll().where(containing("host", text))
    .where("id", "<", after ?? Number.MAX_SAFE_INTEGER).orderBy("id", "desc").limit(limit).execute();
}

/** Gives the one that was in force. The site's consents stay locked until the transaction ends. */
async function endConsent({ db, engine, now, actor }: Tx, host: string): Promise<Row<"consents"> | undefined> {
  await engine.lock(db, `consent ${siteOf(host)}`);
  return await db.updateTable("consents").set({ withdrawn_at: now, withdrawn_by: actor })
    .where("host", "=", host).where("withdrawn_at", "is", null).returningAll().executeTakeFirst();
}
