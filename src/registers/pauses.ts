// The operator's own stop. It can be set before a site's first crawl, and lifts nothing that the site asked for.
import { sql } from "kysely";
import { checkSeen, NotFoundError } from "../core/errors.ts";
import { siteOf } from "../core/site.ts";
import type { Tx } from "../store/engine.ts";
import type { Row } from "../store/schema.ts";
import { addSites, lockSites, wakeSites } from "../store/sites.ts";
import type { Store } from "../store/store.ts";
import { optOutCovering } from "./opt-outs.ts";

/** With what still keeps the site from being fetched. */
export interface Resumed {
  site: string;
  wasPaused: boolean;
  stoppedUntil?: number;
  optedOut: boolean;
}

/** Gives the site that `host` is on. Only `beforeCrawl` adds one that is not there, since it may be mistyped. */
export function pauseSite(store: Store, host: string, options: { beforeCrawl?: boolean } = {}): Promise<string> {
  const site = siteOf(host);
  return store.writeSynced(async (tx) => {
    await (options.beforeCrawl ? addSites(tx, [site]) : lockedSite(tx, site));
    await tx.db.updateTable("sites").set({ paused_at: sql`coalesce(paused_at, ${tx.now})` })
      .where("site", "=", site).execute();
    await wakeSites(tx, [site]);
    return site;
  });
}

/** `seen` is the time of the pause that is meant, so that a stale page lifts no later one. */
export function resumeSite(store: Store, host: string, { seen }: { seen?: string } = {}): Promise<Resumed> {
  const site = siteOf(host);
  return store.writeSynced(async (tx) => {
    const row = await lockedSite(tx, site);
    if (row.paused_at !== null) checkSeen(seen, row.paused_at, `The pause of ${site}`);
    const stoppedUntil = row.stopped_until !== null && row.stopped_until > tx.now ? row.stopped_until : undefined;
    await tx.db.updateTable("sites").set({ paused_at: null }).where("site", "=", site).execute();
    await wakeSites(tx, [site]);
    const optedOut = row.state === "opted-out" || !!await optOutCovering(tx.db, host);
    return { site, wasPaused: row.paused_at !== null, stoppedUntil, optedOut };
  });
}

export async function pausedAt({ db }: Store, site: string): Promise<number | undefined> {
  return (await db.selectFrom("sites").select("paused_at").where("site", "=", site).executeTakeFirst())?.paused_at ??
    undefined;
}

async function lockedSite(tx: Tx, site: string): Promise<Row<"sites">> {
  await lockSites(tx, [site]);
  const row = await tx.db.selectFrom("sites").selectAll().where("site", "=", site).executeTakeFirst();
  if (!row) throw new NotFoundError(`${site} is not in this crawl. \`houseguest status\` lists the sites that are.`);
  return row;
}
