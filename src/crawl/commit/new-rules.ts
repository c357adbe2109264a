// Brings what is stored in line with a robots.txt that has changed. It needs no page to be fetched, and goes through
// the origin's pages in bounded steps.
import { type Expression, sql, type SqlBool } from "kysely";
import { TERMS } from "../../core/promises.ts";
import type { Signals } from "../../core/records.ts";
import { REQUEUE, updateUrls } from "../../frontier/queue/states.ts";
import { deadlineOf, hold, release, type Scope } from "../../records/holds/holds.ts";
import { updateSignals } from "../../records/save-record.ts";
import { parseRobots, type Robots } from "../../robots/robots.ts";
import { withHeaderSignals } from "../../robots/signals.ts";
import { DISALLOWED, HAS_FINDINGS } from "../../store/conditions.ts";
import type { Tx } from "../../store/engine.ts";
import { cancelTask, type Job, type Rest, startTask } from "../../store/jobs.ts";
import type { Row } from "../../store/schema.ts";
import { wakeSites } from "../../store/sites.ts";

const PAGES_AT_ONCE = 1000;
const SIGNALS_AT_ONCE = 200;

type Origin = Pick<Row<"origins">, "id" | "site" | "host">;
type Page = Pick<Row<"urls">, "id" | "url" | "state" | "reason" | "findings" | "signal_headers">;

/** Its subject is an origin's id, and its state the id of the last page that it has seen. */
export function newRules(botName: string): Job<number> {
  return {
    name: "new-rules",
    async step(tx, { subject, state: after }): Promise<Rest<number>> {
      const { body, ...origin } = await tx.db.selectFrom("origins")
        .innerJoin("robots_copies", "robots_copies.id", "robots_id").select(["origins.id", "site", "host", "body"])
        .where("origins.id", "=", Number(subject)).executeTakeFirstOrThrow();
      return await applyToSome(tx, origin, parseRobots(body, botName), after);
    },
  };
}

/** Takes the first step, which for most sites is the only one. `robots` is already stored as the origin's. */
export async function applyNewRules(tx: Tx, origin: Origin, robots: Robots, botName: string): Promise<void> {
  const [job, subject] = [newRules(botName), String(origin.id)];
  if (robots.blocksEverything && await givesAllOfItsHost(tx, origin)) {
    await cancelTask(tx, job, subject);
    return await hold(tx, [origin], "disallowed", tx.now + TERMS.heldFor);
  }
  await startTask(tx, job, { subject, site: origin.site, state: 0 });
}

/** Whether the origin has findings, and the host's other schemes and ports have none. */
async function givesAllOfItsHost({ db }: Tx, { id, site, host }: Origin): Promise<boolean> {
  const giving = await db.selectFrom("origins").select("id").where("site", "=", site).where("host", "=", host)
    .where(sql<boolean>`exists (select 1 from urls where origin_id = origins.id and ${HAS_FINDINGS})`).execute();
  return giving.length === 1 && giving[0].id === id;
}

async function applyToSome(tx: Tx, origin: Origin, robots: Robots, after: number): Promise<Rest<number>> {
  const pages = await pagesAfter(tx, origin, after);
  const { allowed = [], disallowed = [] } = Object.groupBy(
    pages,
    (page) => robots.allows(page.url) ? "allowed" : "disallowed",
  );
  const scopesOf = (some: Page[]): Scope[] =>
    some.filter((page) => page.findings > 0).map(({ id }) => ({ site: origin.site, host: origin.host, urlId: id }));
  const eraseAt = await deadlineOf(tx.db, origin, "disallowed") ?? tx.now + TERMS.heldFor;
  await hold(tx, scopesOf(disallowed), "disallowed", eraseAt);
  await release(tx, scopesOf(allowed), "disallowed");

  const welcome = allowed.filter((page) => page.state === "waiting" && page.reason === "disallowed");
  await updateUrls(tx, welcome.map((page) => page.id), REQUEUE);
  if (welcome.length > 0) await wakeSites(tx, [origin.site]);

  const outdated = (await withOtherSignals(tx, allowed, robots)).slice(0, SIGNALS_AT_ONCE);
  for (const { id, signals } of outdated) await updateSignals(tx, id, signals);
  const last = outdated[SIGNALS_AT_ONCE - 1] ?? pages[PAGES_AT_ONCE - 1];
  if (last) return { state: last.id };
  // Only now, when each page that is still disallowed has a hold of its own.
  const givesAny = after > 0 || pages.some((page) => page.findings > 0);
  if (givesAny && !robots.blocksEverything) await release(tx, [origin], "disallowed");
  return false;
}

/** The next pages that gave findings, or that the old rules kept us from. */
async function pagesAfter({ db }: Tx, origin: Origin, after: number): Promise<Page[]> {
  const some = (kind: Expression<SqlBool>): Promise<Page[]> =>
    db.selectFrom("urls").select(["id", "url", "state", "reason", "findings", "signal_headers"])
      .where("origin_id", "=", origin.id).where(kind).where("id", ">", after).orderBy("id").limit(PAGES_AT_ONCE)
      .execute();
  return [...await some(HAS_FINDINGS), ...await some(DISALLOWED)].sort((a, b) => a.id - b.id).slice(0, PAGES_AT_ONCE);
}

/** The pages whose findings carry other signals than they now should. Most new rules leave the signals alone. */
async function withOtherSignals(
  { db }: Tx,
  pages: Page[],
  robots: Robots,
): Promise<{ id: number; signals: Signals }[]> {
  if (pages.length === 0) return [];
  const ids = pages.map((page) => page.id);
  const rows = await db.selectFrom("record_sources").innerJoin("records", "records.id", "record_id")
    .select(["url_id", "signals"]).where("url_id", "in", ids)
    .union(db.selectFrom("suggestions").select(["url_id", "signals"]).where("url_id", "in", ids)).execute();
  const stored = Map.groupBy(rows, (row) => row.url_id);
  return pages.map(({ id, url, signal_headers: headers }) => (
    { id, signals: withHeaderSignals(robots.signals(url), JSON.parse(headers ?? "{}")) }
  )).filter(({ id, signals }) => stored.get(id)?.some((row) => row.signals !== JSON.stringify(signals)));
}
