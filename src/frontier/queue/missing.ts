// Pages that answer 404: when that is believed, and when they are tried again.
import { sql } from "kysely";
import type { Link } from "../../core/links.ts";
import type { Milliseconds } from "../../core/time.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import type { Policy } from "../../policy/policy.ts";
import { HAS_FINDINGS, QUEUED, WAITING } from "../../store/conditions.ts";
import type { Tx } from "../../store/engine.ts";
import { jsonRows, statement } from "../../store/statement.ts";
import type { UrlVisit } from "../host-frontier.ts";
import { IN_LANE } from "./priority.ts";
import { bringForward } from "./states.ts";

/** Fewer pages than this that have gone together are no sign of a fault. */
const TOGETHER = 3;

/** Whether a page's second 404 may be the site's fault: others went with it, and no item has been seen since. */
export async function wentWithOthers({ db }: Tx, { origin, row }: UrlVisit): Promise<boolean> {
  if (origin.failures >= 2 && origin.failing_since! <= row.fetched_at!) return true;
  const urls = db.selectFrom("urls").select("failures").where("origin_id", "=", origin.id);
  if (
    await urls.where(sql<boolean>`findings > 0 and failures = 0`).where("public_at", ">", row.fetched_at).limit(1)
      .executeTakeFirst()
  ) return false;
  const waiting = await urls.where(WAITING).where(sql<boolean>`failures > 0`).where(HAS_FINDINGS)
    .where("fetched_at", ">=", row.public_at).limit(TOGETHER).execute();
  const queued = await urls.where(QUEUED).where(IN_LANE.records).orderBy(sql`coalesce(public_at, 0)`).limit(TOGETHER)
    .execute();
  return [...waiting, ...queued].filter(({ failures }) => failures > 0).length >= TOGETHER;
}

const selectMissing = statement((db, { urls }: { urls: string }, engine) =>
  db.selectFrom(jsonRows(urls, engine).as("link")).innerJoin("urls", "urls.url", "link.value")
    .select(["urls.id", "failures"]).where(sql<boolean>`urls.state || '' = 'waiting'`)
    .where(sql<boolean>`reason in ('not-found', 'gone')`).where(sql<boolean>`findings = 0`)
);

/** A page that was missing is tried again when it is linked. A link that stays broken is tried ever more rarely. */
export async function retryLinked(tx: Tx, { revisit }: Policy, { origin }: UrlVisit, links: Link[]): Promise<void> {
  const own = links.filter(({ url }) => url.startsWith(`${origin.origin}/`)).map(({ url }) => tidyUrl(url));
  if (own.length === 0) return;
  const missing = await selectMissing(tx, { urls: JSON.stringify(own) });
  for (const [failures, pages] of Map.groupBy(missing, (page) => page.failures)) {
    const wait: Milliseconds = revisit.min * 2 ** Math.min(6, Math.max(0, failures - 2));
    await bringForward(tx, pages.map(({ id }) => id), wait);
  }
}
