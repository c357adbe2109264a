// Which fact sheet a page belongs to. A host has one, unless it is shared by customers whose seeds are folders of it.
import { sql } from "kysely";
import type { Finding } from "../core/records.ts";
import { siteOf, twinOf, withoutWww } from "../core/site.ts";
import { isHomePage } from "../extract/findings.ts";
import { isFactSheet, RECORD_TYPES } from "../record-types/registry.ts";
import type { Db } from "../store/schema.ts";

const MAX_SEEDS = 1000;

/** The customers' folders, such as `/anna`, the oldest first. None if the host is one business's. */
export async function customersOn(db: Db, host: string): Promise<string[]> {
  const seeds = await db.selectFrom("origins").innerJoin("urls", "origin_id", "origins.id")
    .select(["url", "redirect_to"]).where("site", "=", siteOf(host)).where("host", "in", [host, twinOf(host) ?? host])
    .where(sql<boolean>`depth = 0`).where("kind", "=", "page").orderBy("urls.id").limit(MAX_SEEDS).execute();
  const folders = [...new Set(seeds.map(({ url, redirect_to }) => folderOf(new URL(redirect_to ?? url))))];
  const outermost = folders.filter((folder) => !folders.some((other) => other !== folder && isIn(folder, other)));
  return outermost.length > 1 ? outermost : [];
}

/** Empty for a home page, and for one such as `/contact` that any site has. */
function folderOf({ pathname }: URL): string {
  const parts = pathname.toLowerCase().split("/").filter(Boolean);
  const isInner = (part: string): boolean => RECORD_TYPES.values().some(({ isInnerPage }) => isInnerPage?.(part));
  const inner = parts.findIndex(isInner);
  const folder = parts.slice(0, inner < 0 ? undefined : inner).map((part) => `/${part}`).join("");
  return isHomePage(new URL(`https://host${folder}`)) ? "" : folder;
}

function isIn(path: string, folder: string): boolean {
  return `${path.toLowerCase()}/`.startsWith(`${folder}/`);
}

export function folderWith(folders: readonly string[], { pathname }: URL): string | undefined {
  return folders.find((folder) => isIn(pathname, folder));
}

/**
 * It keeps one key under its www and apex names. A customer who was alone on the host keeps the host's key, and so
 * their decisions. Undefined for a page of a shared host that is no customer's.
 */
export async function sheetKeyOf(db: Db, url: URL): Promise<string | undefined> {
  const { hostname } = url;
  const hosts = [twinOf(hostname) ?? hostname, hostname];
  const folders = await customersOn(db, hostname);
  if (folders.length === 0) return await firstKnown(db, hostname, hosts.slice(0, 1)) ?? hostname;
  const folder = folderWith(folders, url);
  if (!folder) return undefined;
  const key = withoutWww(hostname) + folder;
  return folder === folders[0] && await firstKnown(db, hostname, [key, ...hosts]) || key;
}

async function firstKnown(db: Db, host: string, keys: string[]): Promise<string | undefined> {
  const types = [...RECORD_TYPES.keys()].filter(isFactSheet);
  for (const key of keys) {
    for (const table of ["records", "suggestions", "decisions"] as const) {
      const known = await db.selectFrom(table).select("key").where("site", "=", siteOf(host))
        .where("type", "in", types).where("key", "=", key).limit(1).executeTakeFirst();
      if (known) return key;
    }
  }
}

export async function withSettledKey(db: Db, urlId: number, finding: Finding): Promise<Finding[]> {
  if (!isFactSheet(finding.type)) return [finding];
  const { url } = await db.selectFrom("urls").select("url").where("id", "=", urlId).executeTakeFirstOrThrow();
  const key = await sheetKeyOf(db, new URL(url));
  return key ? [{ ...finding, key }] : [];
}
