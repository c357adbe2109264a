import { LRUCache } from "lru-cache";
import { LIMITS } from "../core/limits.ts";
import { siteOf, twinOf } from "../core/site.ts";
import { MINUTE } from "../core/time.ts";
import type { Tx } from "../store/engine.ts";
import type { Row } from "../store/schema.ts";
import { addSites } from "../store/sites.ts";
import { chunks } from "../store/statement.ts";

export type OriginName = Pick<Row<"origins">, "id" | "origin" | "host" | "site">;

/** The rows for these URLs' origins, made if they are new, by origin. */
export async function addOrigins(tx: Tx, urls: readonly URL[]): Promise<Map<string, OriginName>> {
  const wanted = new Map(
    urls.map(({ origin, hostname }) => [origin, { origin, host: hostname, site: siteOf(hostname) }]),
  );
  const rows = new Map<string, OriginName>();
  for (const some of chunks([...wanted.values()])) {
    await addSites(tx, some.map((origin) => origin.site));
    await tx.db.insertInto("origins").values(some).onConflict((row) => row.doNothing()).execute();
    const found = await tx.db.selectFrom("origins").select(["id", "origin", "host", "site"])
      .where("origin", "in", some.map(({ origin }) => origin)).execute();
    for (const row of found) rows.set(row.origin, row);
  }
  return rows;
}

/** The row for an origin that a site has pointed to, unless its host or site already has too many. */
export async function addFoundOrigin(tx: Tx, url: URL): Promise<OriginName | undefined> {
  const siblings = await tx.db.selectFrom("origins").select(["id", "origin", "host", "site"])
    .where("site", "=", siteOf(url.hostname)).execute();
  const known = siblings.find(({ origin }) => origin === url.origin);
  const full = siblings.length >= LIMITS.originsPerSite ||
    siblings.filter(({ host }) => host === url.hostname).length >= LIMITS.originsPerHost;
  return known ?? (full ? undefined : (await addOrigins(tx, [url])).get(url.origin));
}

/** Brings hosts and their www/apex twins into the scope. */
export async function addHosts(
  tx: Tx,
  hosts: readonly Pick<Row<"hosts">, "host" | "seed_host" | "listed_in">[],
): Promise<void> {
  const twins = hosts.flatMap((row) => twinOf(row.host) ? [{ ...row, host: twinOf(row.host)! }] : []);
  const rows = new Map([...twins, ...hosts].map((row) => [row.host, { ...row, site: siteOf(row.host) }]));
  for (const some of chunks([...rows.values()])) {
    await tx.db.insertInto("hosts").values(some).onConflict((host) =>
      host.column("host").doUpdateSet((row) => ({
        retired_at: null,
        seed_host: row.ref("excluded.seed_host"),
        listed_in: row.ref("excluded.listed_in"),
      })).where("hosts.retired_at", "is not", null)
    ).execute();
  }
}

/** Answers whether links lead into the scope, mostly without the database. */
export class ScopeCache {
  /** For an origin outside the scope, until when that is taken as still so. */
  readonly #origins = new LRUCache<string, OriginName | number>({ maxSize: 20_000, sizeCalculation: () => 1 });

  async originOf(tx: Tx, url: string): Promise<OriginName | undefined> {
    const origin = url.slice(0, url.indexOf("/", "https://".length));
    const cached = this.#origins.get(origin);
    if (typeof cached === "object") return cached;
    if (cached !== undefined && cached > tx.now) return undefined;

    const address = new URL(origin);
    const inScope = await tx.db.selectFrom("hosts").select("host").where("host", "=", address.hostname)
      .where("retired_at", "is", null).executeTakeFirst();
    const row = inScope && await addFoundOrigin(tx, address);
    tx.afterCommit(() => this.#origins.set(address.origin, row ?? tx.now + MINUTE));
    return row;
  }

  clear(): void {
    this.#origins.clear();
  }
}
