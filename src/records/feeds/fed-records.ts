// Records that a site sent us itself. While one is live the feed has the last word on it, and a page that shows the
// same key is only noted as a source, for the day that the feed lets it go.
import { CHANGE_IS_GATHERED, WAITING } from "../../store/conditions.ts";
import type { Tx } from "../../store/engine.ts";
import { wakeSites } from "../../store/sites.ts";
import type { Store } from "../../store/store.ts";
import type { WithdrawalReason } from "../../store/tables/records.ts";
import { pageIsHeld } from "../holds/hidden.ts";
import { isLive } from "../live-records.ts";
import { NO_VALIDATORS, updatePages } from "../source-pages.ts";

/** A fed record's `host`. It is not the crawled one, so blocking the crawler does not erase what the site sends. */
export function feedHost(host: string): string {
  return `feed:${host}`;
}

export function senderHost(feedHost: string): string {
  return feedHost.replace(/^feed:/, "");
}

/** A register's ban covers what these hosts have sent us too, so this adds the feed hosts that hold anything. */
export async function withFeedHosts<Named extends { host: string }>(
  { db }: Tx,
  hosts: readonly Named[],
  reason: WithdrawalReason,
): Promise<Named[]> {
  if (reason !== "opt-out" && reason !== "consent-withdrawn" && reason !== "removed") return [...hosts];
  const fed: Named[] = [];
  for (const named of hosts) {
    const host = feedHost(named.host);
    const held = await db.selectNoFrom(
      (["records", "changes", "feeds"] as const).map((table) =>
        db.selectFrom(table).select("host").where("host", "=", host)
          // The index of the changes' hosts holds only these.
          .$if(table === "changes", (rows) => rows.where(CHANGE_IS_GATHERED)).limit(1).as(table)
      ),
    ).executeTakeFirstOrThrow();
    if (Object.values(held).some(Boolean)) fed.push({ ...named, host });
  }
  return [...hosts, ...fed];
}

type ShowingPage = { record_id: number; url_id: number; url: string };

/** Has the pages that show these records read afresh, since a 304 would bring back nothing. Gives those pages. */
export async function rereadPagesOf(tx: Tx, recordIds: readonly number[]): Promise<ShowingPage[]> {
  if (recordIds.length === 0) return [];
  const pages = await tx.db.selectFrom("record_sources").innerJoin("urls", "urls.id", "url_id")
    .select(["record_id", "url_id", "url", "site"]).where("record_id", "in", recordIds)
    .where("findings", ">", 0).where("missing_at", "is", null).where(({ not }) => not(pageIsHeld("urls.id"))).execute();
  if (pages.length === 0) return [];
  const ids = pages.map((page) => page.url_id);
  await updatePages(tx.db, NO_VALIDATORS).where("id", "in", ids).execute();
  await updatePages(tx.db, { due_at: tx.now }).where("id", "in", ids).where(WAITING).execute();
  await wakeSites(tx, pages.map((page) => page.site));
  return pages;
}

/** A branch has some hundreds. */
const MOST_LISTED = 50_000;

export interface ListedAdvert {
  id: string;
  /** 1 for sales and 2 for lettings. */
  channel: number;
  seenAt: number;
}

/** What a branch has live with us, so that its software can send what is missing and remove what is not. */
export async function branchList(
  store: Store,
  site: string,
  branch: string,
  only?: number | null,
): Promise<ListedAdvert[]> {
  const rows = await store.db.selectFrom("records").select(["key", "data", "last_seen"]).where("site", "=", site)
    .where("feed_branch", "=", branch).where(isLive(await store.now())).orderBy("id").limit(MOST_LISTED).execute();
  // A key adds the branch or the channel to an id that another advert had first.
  const added = new RegExp(`^${RegExp.escape(branch)}/|/(?:sale|let)$`, "g");
  return rows.map(({ key, data, last_seen }) => (
    { id: key.replace(added, ""), channel: JSON.parse(data).transaction === "let" ? 2 : 1, seenAt: last_seen }
  )).filter(({ channel }) => channel === (only ?? channel));
}
