import { NotFoundError } from "../../core/errors.ts";
import type { Store } from "../../store/store.ts";
import { type Page, type Paging, siteNamed } from "../fields.ts";
import { findSites, type SiteStatus, siteStatus, statusesOf } from "./site-status.ts";

/** A status counts its site's records and queue. A page ends once it has counted this many. */
const MOST_COUNTED = 100_000;

export async function getSite(store: Store, typed: string): Promise<SiteStatus> {
  const site = siteNamed(typed);
  return ofKnownSite(site, await siteStatus(store, site));
}

/** A report is undefined for a site that is not in the crawl. */
export function ofKnownSite<Report>(site: string, report: Report | undefined): Report {
  if (report !== undefined) return report;
  throw new NotFoundError(`${site} is not in this crawl. \`houseguest status\` lists the sites that are.`);
}

/** In name order. `text` is part of a name. */
export async function listSites(
  store: Store,
  { limit, ...query }: Paging<string> & { text?: string; state?: string },
): Promise<Page<SiteStatus, string>> {
  const items: SiteStatus[] = [];
  let counted = 0;
  const names = await findSites(store, { ...query, limit: limit + 1 });
  for await (const status of statusesOf(store, names.slice(0, limit))) {
    items.push(status);
    counted += status.records + status.queued;
    if (counted >= MOST_COUNTED) break;
  }
  return { items, next: items.length < names.length ? items.at(-1)!.site : undefined };
}
