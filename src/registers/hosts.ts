// A register's entry names a host, and covers its subdomains and its www/apex twin.
import { FieldError, NotFoundError } from "../core/errors.ts";
import {
  holdsSeveralAddresses,
  isIpLiteral,
  isPublicSuffix,
  isTopLevelDomain,
  parseHost,
  siteOf,
  withoutWww,
} from "../core/site.ts";
import type { Tx } from "../store/engine.ts";
import { isUnder, wakeSites } from "../store/sites.ts";
import type { Store } from "../store/store.ts";
import type { Ban } from "../store/tables/sites.ts";

/** The name under which a register keeps whatever was typed or pasted. */
export function registeredHost(typed: string): string {
  const quoted = `"${typed.slice(0, 100)}"`;
  const refuse = (message: string): never => {
    throw new FieldError("host", message);
  };
  if (holdsSeveralAddresses(typed)) refuse(`${quoted} holds more than one address. Give one site at a time.`);
  if (/^\s*h?ttps?(?:;|:?\/(?!\/)|\/\/)/i.test(typed) && !parseHost(typed)?.includes(".")) {
    refuse(`${quoted} starts with a mistyped https://. Give just the site's name, such as shop.example.com.`);
  }
  const host = parseHost(typed) ?? refuse(`${quoted} is not a host name. Give one such as shop.example.com.`);
  const name = host.replace(/^www\./, "");
  if (!name.includes(".") && !isIpLiteral(name) && !isTopLevelDomain(name)) {
    refuse(`${quoted} is not a whole host name: its ending is missing. Give one such as ${name}.com.`);
  }
  if (isPublicSuffix(host) || name !== host && !name.includes(".")) {
    refuse(`${name} is a public suffix, shared by many owners. Give a site's own name, such as example.${name}.`);
  }
  return withoutWww(host);
}

/** A mistyped site would otherwise look like one with nothing to review. */
export async function knownHost({ db }: Store, typed: string): Promise<string> {
  const host = registeredHost(typed);
  const origin = await db.selectFrom("origins").select("id").where("site", "=", siteOf(host)).where(isUnder(host))
    .executeTakeFirst();
  if (!origin) throw new NotFoundError(`${host} is not in this crawl. \`houseguest status\` lists the sites that are.`);
  return host;
}

/** Wakes the sites that a register's entry for `host` touches. One whose every host `isBanned` shows that at once. */
export async function wakeUnder(
  tx: Tx,
  host: string,
  ban: Ban,
  isBanned: (host: string) => Promise<unknown>,
): Promise<void> {
  const touched = tx.db.selectFrom("origins").select("site").where(isUnder(host));
  const origins = await tx.db.selectFrom("origins").select(["site", "host"]).distinct().where("site", "in", touched)
    .execute();
  const sites = Map.groupBy(origins, (origin) => origin.site);
  await wakeSites(tx, [...sites.keys()]);
  for (const [site, hosts] of sites) {
    let isWhole = true;
    for (const { host } of hosts) isWhole &&= !!await isBanned(host);
    const update = tx.db.updateTable("sites").where("site", "=", site);
    if (isWhole) await update.set({ state: ban }).where("state", "!=", "opted-out").execute();
    else await update.set({ state: "crawling" }).where("state", "=", ban).execute();
  }
}

export interface RegisterQuery {
  /** Also those that have been removed or have ended. */
  all?: boolean;
  /** Part of a host's name. */
  text?: string;
  /** An entry's `id`. */
  after?: number;
}

/** Which page of a register to read, newest first. It has the entries that have ended too. */
export type RegisterPage = Omit<RegisterQuery, "all"> & { limit?: number };
