// Broken links and redirect chains, traced back to the page that holds the link.
import { LIMITS } from "../../core/limits.ts";
import { parseRobots } from "../../robots/robots.ts";
import { wordsFor } from "../../store/reasons.ts";
import type { Db, Row } from "../../store/schema.ts";
import type { UrlReason } from "../../store/tables/urls.ts";

export interface Place {
  url: string;
  detail: string;
  /** The page, sitemap or robots.txt where the link was first found. */
  linkedFrom?: string;
}

// deno-fmt-ignore
const BROKEN: readonly (UrlReason | null)[] = ["not-found", "gone", "http-error", "redirect-loop", "too-many-redirects",
  "dns-failure", "connection-failure", "tls-failure", "cut-off", "bad-encoding"];

export async function brokenLink(db: Db, row: Row<"urls">): Promise<Place | undefined> {
  if (!BROKEN.includes(row.reason)) return undefined;
  const { start, referrer } = await startOfChain(db, row);
  const linkedFrom = referrer?.url ?? (start.kind === "sitemap" ? await robotsNaming(db, start) : undefined);
  // No one linked to a guess at /sitemap.xml.
  if (start.kind === "sitemap" && !linkedFrom) return undefined;
  const route = start.id === row.id ? "" : `It leads to ${row.url}: `;
  const isMissing = row.status === 404 || row.status === 410;
  const cause = isMissing ? `HTTP ${row.status}` : row.reason?.endsWith("-failure") && row.detail;
  const fate = `${wordsFor(row)}${cause ? ` (${cause})` : ""}`;
  return {
    url: start.url,
    detail: route ? `${route}${fate}.` : `${fate[0].toUpperCase()}${fate.slice(1)}.`,
    linkedFrom,
  };
}

/** Two redirects or more in a row, reported once, where they begin. One that never ends is a broken link. */
export async function redirectChain(db: Db, row: Row<"urls">): Promise<Place | undefined> {
  if (row.reason !== "redirect") return undefined;
  const { start, referrer } = await startOfChain(db, row);
  if (start.id !== row.id) return undefined;
  const targets: string[] = [];
  for (let hop: Row<"urls"> | undefined = row; hop?.redirect_to;) {
    if (BROKEN.includes(hop.reason) || targets.push(hop.redirect_to) > LIMITS.redirects + 1) return undefined;
    hop = await db.selectFrom("urls").selectAll().where("url", "=", hop.redirect_to).executeTakeFirst();
  }
  if (targets.length < 2) return undefined;
  const detail = `It redirects ${targets.length} times: to ${targets.join(", then ")}.`;
  return { url: row.url, detail, linkedFrom: referrer?.url };
}

/** Walks back through the redirects that led to a URL, to the one that was linked to. */
async function startOfChain(db: Db, row: Row<"urls">): Promise<{ start: Row<"urls">; referrer?: Row<"urls"> }> {
  for (let start = row, hops = 0;; hops++) {
    const referrer = await db.selectFrom("urls").selectAll().where("id", "=", start.found_on ?? 0).executeTakeFirst();
    if (referrer?.redirect_to !== start.url || hops > LIMITS.redirects) return { start, referrer };
    start = referrer;
  }
}

/** The robots.txt that names this sitemap, if one does. */
async function robotsNaming(db: Db, sitemap: Row<"urls">): Promise<string | undefined> {
  const copies = await db.selectFrom("origins").innerJoin("robots_copies", "robots_copies.id", "robots_id")
    .select(["origins.origin", "body"]).where("host", "=", sitemap.listed_for).execute();
  const naming = copies.find(({ origin, body }) =>
    parseRobots(body, "*").sitemaps.some((address) => URL.parse(address, origin)?.href === sitemap.url)
  );
  return naming && `${naming.origin}/robots.txt`;
}
