// Outages are not removals. A run of failures has a seed asked; if that fails too, the origin is down. Its queue then
// waits behind a probe now and then, and the first page that is read brings back all that failed meanwhile.
import { sql } from "kysely";
import type { Link } from "../../core/links.ts";
import type { Milliseconds } from "../../core/time.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import { type Policy, recordLifetime } from "../../policy/policy.ts";
import { HAS_FINDINGS, QUEUED, WAITING } from "../../store/conditions.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import { jsonRows, statement } from "../../store/statement.ts";
import type { OutageColumns } from "../../store/tables/schedule.ts";
import type { UrlVisit } from "../host-frontier.ts";
import { probeDelay } from "../schedule.ts";
import { PRIORITY } from "./priority.ts";
import { bringForward, REQUEUE, updateUrl } from "./states.ts";
import { startSweep } from "./sweeps.ts";

/** A seed is asked after this many failures in a row, and again each time that they have grown by this factor. */
const SUSPICIOUS_RUN = 4;
/** Fewer pages than this that have gone together are no sign of a fault. */
const TOGETHER = 3;
const IS_CONFIRMED = sql<boolean>`urls.findings > 0 and urls.failures = 0`;
const IS_SEED = sql<boolean>`urls.depth = 0`;
const HAS_FAILED = sql<boolean>`urls.failures > 0`;

export interface Failure {
  /** No answer, or a 5xx. Any other failure may be a page that has really gone. */
  isError: boolean;
  /** A 503, each of which doubles the site's gap, so probes must be few. */
  isThrottled: boolean;
  startedAt: number;
}

/** The origin is down. If the visit was its probe, that is sent again at `probeAt`. */
export interface Outage {
  probeAt?: number;
}

export function isDownOrProbed({ origin, row }: UrlVisit): boolean {
  return origin.down_since !== null || row.priority === PRIORITY.probe;
}

/** Counts a failed visit. */
export async function noteFailure(
  tx: Tx,
  policy: Policy,
  visit: UrlVisit,
  failure: Failure,
): Promise<Outage | undefined> {
  const { origin, row } = visit;
  const wasBrokenBefore = row.failures > 0 && (row.fetched_at ?? 0) < (origin.failing_since ?? Infinity);
  if (wasBrokenBefore && !isDownOrProbed(visit)) return undefined;
  const run = { failures: origin.failures + 1, failing_since: origin.failing_since ?? failure.startedAt };
  let isProbe = row.priority === PRIORITY.probe;
  let isDown = isDownOrProbed(visit);
  // Broken links are common, so it takes more of those.
  if (!isDown && isCheckpoint(run.failures, row.public_at === null ? SUSPICIOUS_RUN ** 2 : SUSPICIOUS_RUN)) {
    const seed = await steadySeed(tx, policy, origin.id, run.failing_since);
    isProbe = seed === row.id;
    isDown = isProbe || (seed === undefined && failure.isError && run.failures > SUSPICIOUS_RUN);
    if (seed !== undefined && !isProbe) await updateUrl(tx, { id: seed, ...REQUEUE, priority: PRIORITY.probe });
  }
  if (!isDown) return await updateOrigin(tx, visit, run);

  const down_since = origin.down_since ?? tx.now;
  const nextAt = tx.now + probeDelay(policy.revisit, tx.now - down_since, failure.isThrottled);
  // One other page follows the seed, in case it is the seed alone that is broken.
  const isFollowed = isProbe && (!failure.isThrottled || run.failures % SUSPICIOUS_RUN === 0);
  await updateOrigin(tx, visit, { ...run, down_since, probe_at: isFollowed ? tx.now : nextAt });
  return { probeAt: isProbe ? nextAt : undefined };
}

/** Counts a page that was read well, which ends any run of failures. */
export async function noteSuccess(tx: Tx, visit: UrlVisit): Promise<void> {
  const { origin, row } = visit;
  // The seed was asked only to rule out an outage. Counting on has it asked ever more rarely.
  if (origin.failures === 0 || (row.priority === PRIORITY.probe && origin.down_since === null)) return;
  await updateOrigin(tx, visit, { failures: 0, failing_since: null, down_since: null, probe_at: null });
  if (origin.down_since === null) return;
  await tx.db.updateTable("urls").set({ priority: PRIORITY.seed }).where("origin_id", "=", origin.id)
    .where(IS_SEED).where("priority", "=", PRIORITY.probe).execute();
  await startSweep(tx, origin.id, { kind: "retry", since: origin.failing_since! });
}

async function updateOrigin(
  { db }: Tx,
  { origin }: UrlVisit,
  values: Partial<Pick<Row<"origins">, keyof OutageColumns>>,
): Promise<undefined> {
  await db.updateTable("origins").set(values).where("id", "=", origin.id).execute();
}

function isCheckpoint(failures: number, first: number): boolean {
  return failures === first || (failures > first && isCheckpoint(failures, first * SUSPICIOUS_RUN));
}

/** The seed that was last read. A maintenance page is at depth 0 too, once a seed has led there, but it is new. */
async function steadySeed(tx: Tx, policy: Policy, originId: number, since: number): Promise<number | undefined> {
  const seed = await tx.db.selectFrom("urls").select("id").where("origin_id", "=", originId)
    .where(IS_SEED).where("public_at", ">", tx.now - 2 * recordLifetime(policy))
    .where("kind", "=", "page").where("state", "!=", "dropped").where("found_at", "<", since)
    .orderBy("public_at", "desc").limit(1).executeTakeFirst();
  return seed?.id;
}

/** Has the page with records that is next anyway read as soon as it may be, to show whether such pages still work. */
export async function callWitness(tx: Tx, { revisit }: Policy, { origin, row }: UrlVisit): Promise<void> {
  const witness = await tx.db.selectFrom("urls").select("id").where("origin_id", "=", origin.id).where(IS_CONFIRMED)
    .where("id", "!=", row.id).orderBy("public_at").limit(1).executeTakeFirst();
  if (witness) await bringForward(tx, [witness.id], revisit.min);
}

/** Whether a page's second 404 may be the site's fault: others went with it, and no item has been seen since. */
export async function wentWithOthers({ db }: Tx, { origin, row }: UrlVisit): Promise<boolean> {
  if (origin.failures >= 2 && origin.failing_since! <= row.fetched_at!) return true;
  const urls = db.selectFrom("urls").select("failures").where("origin_id", "=", origin.id);
  if (await urls.where(IS_CONFIRMED).where("public_at", ">", row.fetched_at).limit(1).executeTakeFirst()) return false;
  const waiting = await urls.where(WAITING).where(HAS_FAILED).where(HAS_FINDINGS)
    .where("fetched_at", ">=", row.public_at).limit(TOGETHER).execute();
  const queued = await urls.where(QUEUED).where("priority", ">=", sql.lit(PRIORITY.known))
    .where("priority", "=", PRIORITY.hasFindings).orderBy(sql`coalesce(public_at, 0)`).limit(TOGETHER).execute();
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
