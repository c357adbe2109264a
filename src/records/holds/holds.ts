// A hold is a scope (a host or a page), a cause and a deadline. One small write hides what the scope gave. If the cause
// goes before the deadline it all returns, and otherwise it is erased. The rest is a job, in bounded steps.
import { type Expression, sql, type SqlBool } from "kysely";
import { siteOf } from "../../core/site.ts";
import type { Tx } from "../../store/engine.ts";
import { addTask, type Job, runJobs, startTask } from "../../store/jobs.ts";
import type { Db, Row } from "../../store/schema.ts";
import { lockSites } from "../../store/sites.ts";
import { chunks } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { type HoldCause, WHOLE_HOST } from "../../store/tables/records.ts";
import { withFeedHosts } from "../feeds/fed-records.ts";
import { advanceSite } from "./steps.ts";

/** A host, or with `urlId` one of its pages. */
export type Scope = Pick<Row<"holds">, "site" | "host"> & { urlId?: number };

/** So many sites get their first step along with the write that changes their holds. Most need no other. */
const STARTED_AT_ONCE = 3;

/** It has one task for each site with a hold, which sleeps until the first deadline. */
export const holdsJob: Job<null, void> = { name: "holds", step: (tx, { subject }) => advanceSite(tx, subject) };

/** The hosts of the crawl that meet a condition on `origins`. */
export function hostsWhere(db: Db, condition: Expression<SqlBool>): Promise<Scope[]> {
  return db.selectFrom("origins").select(["site", "host"]).distinct().where(condition).execute();
}

/** Hides all that these scopes gave, until `eraseAt`. A hold that is there already keeps an earlier deadline. */
export async function hold(tx: Tx, given: readonly Scope[], cause: HoldCause, eraseAt: number = tx.now): Promise<void> {
  await lockSites(tx, given.map(({ site }) => site));
  const scopes = await withFeedHosts(tx, given, cause);
  for (const some of chunks(scopes)) {
    const rows = some.map(({ site, host, urlId = WHOLE_HOST }) => ({ site, host, url_id: urlId, cause }));
    await tx.db.insertInto("holds").values(rows.map((row) => ({ ...row, stage: "hiding", erase_at: eraseAt })))
      .onConflict((row) =>
        row.columns(["url_id", "host", "cause"]).doUpdateSet({
          stage: "hiding",
          erase_at: sql`case when holds.erase_at < ${eraseAt} then holds.erase_at else ${eraseAt} end`,
          record_id: 0,
        })
      ).execute();
  }
  await start(tx, scopes);
}

/**
 * The cause has gone, so what these scopes gave returns, unless its deadline has passed. With `eraseAt`, another cause
 * of the same kind remains, and only the deadline moves.
 */
export async function release(
  tx: Tx,
  given: readonly Scope[],
  cause: HoldCause,
  eraseAt: number | null = null,
): Promise<void> {
  await lockSites(tx, given.map(({ site }) => site));
  // The lock may have been held by a process that has begun to erase.
  const now = await tx.engine.now(tx.db);
  const released: Scope[] = [];
  for (const [host, scopes] of Map.groupBy(await withFeedHosts(tx, given, cause), (scope) => scope.host)) {
    for (const some of chunks(scopes)) {
      // Hiding comes first once more. What was saved during the hold is then announced with the rest.
      const rows = await tx.db.updateTable("holds").set({ erase_at: eraseAt, stage: "hiding" })
        .where("url_id", "in", some.map(({ urlId = WHOLE_HOST }) => urlId)).where("host", "=", host)
        .where("cause", "=", cause).where("erase_at", ">", now).returning(["site", "host"]).execute();
      released.push(...rows);
    }
  }
  await start(tx, released);
}

/** A page has been read and is welcome again. Saving what it says brings its records back. */
export async function reopenPage({ db }: Tx, urlId: number): Promise<void> {
  await db.deleteFrom("holds").where("url_id", "=", urlId).execute();
}

async function start(tx: Tx, scopes: readonly Scope[]): Promise<void> {
  for (const [index, site] of [...new Set(scopes.map((scope) => scope.site))].entries()) {
    const task = { subject: site, site };
    await (index < STARTED_AT_ONCE ? startTask(tx, holdsJob, task) : addTask(tx, holdsJob, task));
  }
}

/** When the scope is erased for this cause, if it is on hold for it. A page shares the deadline of its host. */
export async function deadlineOf(db: Db, { host, urlId }: Scope, cause: HoldCause): Promise<number | undefined> {
  const { first } = await db.selectFrom("holds").select(sql<number | null>`min(erase_at)`.as("first"))
    .where("url_id", "in", [WHOLE_HOST, urlId ?? WHOLE_HOST]).where("host", "=", host).where("cause", "=", cause)
    .executeTakeFirstOrThrow();
  return first ?? undefined;
}

/** Does all the hiding, giving back and erasing that is due for a host's site. */
export async function finishErasures(store: Store, host: string): Promise<void> {
  await runJobs(store, [holdsJob], { where: sql`subject = ${siteOf(host)}` });
}

/** Puts a withdrawal in the change feed for each hidden record that has none yet. */
export async function finishHiding(store: Store): Promise<void> {
  const isHiding = sql<SqlBool>`exists (select 1 from holds where holds.site = jobs.site and stage = 'hiding')`;
  await runJobs(store, [holdsJob], { where: isHiding });
}
