import { NotFoundError, UsageError } from "../../core/errors.ts";
import { parseAddress, parseHost, siteOf } from "../../core/site.ts";
import { planSite } from "../../frontier/plan.ts";
import { addNewSeeds } from "../../frontier/queue/seeding.ts";
import { isFetchable } from "../../frontier/scope.ts";
import { forbiddenReason } from "../../parse/urls/forbidden-links.ts";
import type { Policy } from "../../policy/policy.ts";
import { addConsent } from "../../registers/consents.ts";
import type { Tx } from "../../store/engine.ts";
import { wordsFor } from "../../store/reasons.ts";
import { lockSites, wakeSites } from "../../store/sites.ts";
import type { Store } from "../../store/store.ts";
import type { Page, Paging } from "../pages.ts";
import { findSites, type SiteStatus, siteStatus, statusesOf } from "./site-status.ts";

/** A status counts its site's records and queue. A page ends once it has counted this many. */
const MOST_COUNTED = 100_000;

/** The site that a host or a URL is on. */
export function siteNamed(typed: string): string {
  const host = parseHost(typed);
  if (!host) throw new UsageError(`"${typed.slice(0, 100)}" is not a site. Give a host name such as shop.example.com.`);
  return siteOf(host);
}

export async function getSite(store: Store, typed: string): Promise<SiteStatus> {
  const site = siteNamed(typed);
  const status = await siteStatus(store, site);
  if (!status) throw new NotFoundError(`${site} is not in this crawl. \`houseguest status\` lists the sites that are.`);
  return status;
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

export interface NewSite {
  url: string;
  /** Records that the owner has agreed. */
  consent?: { note?: string };
}

/** Adds a seed, as `crawl URL` does. Doing so again changes nothing, and fetches nothing early. */
export async function addSite(store: Store, policy: Policy, { url: typed, consent }: NewSite): Promise<SiteStatus> {
  const url = parseAddress(typed);
  if (!url || !isFetchable(url)) {
    throw new UsageError(`"${typed.slice(0, 100)}" is not an http or https address that can be crawled.`);
  }
  const reason = forbiddenReason(url);
  if (reason) throw new UsageError(`${url.href} is never fetched: ${wordsFor({ reason })}. Give the site's home page.`);
  if (consent) await addConsent(store, url.hostname, { kind: "owner", note: consent.note });
  await addNewSeeds(store, [url.href], null);
  await store.write((tx) => planNow(tx, policy, siteOf(url.hostname)));
  return await getSite(store, url.hostname);
}

/** So that the site's state is true at once, such as `no-consent`, whether or not a crawl is running. */
export async function planNow(tx: Tx, policy: Policy, site: string): Promise<void> {
  await lockSites(tx, [site]);
  const row = await tx.db.selectFrom("sites").selectAll().where("site", "=", site).executeTakeFirstOrThrow();
  const { state } = await planSite(tx, policy, row);
  await tx.db.updateTable("sites").set({ state }).where("site", "=", site).execute();
  await wakeSites(tx, [site]);
}
