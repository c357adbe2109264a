// A changed `[revisit]` holds from the next run, for the pages that were scheduled under the old one too.
import { type RawBuilder, sql } from "kysely";
import { MINUTE } from "../../core/time.ts";
import type { Policy } from "../../policy/policy.ts";
import { QUEUED, WAITING } from "../../store/conditions.ts";
import type { Tx } from "../../store/engine.ts";
import { addTask, type Job, type Rest, runJobs } from "../../store/jobs.ts";
import { readMeta, writeMeta } from "../../store/meta.ts";
import type { RunTerms } from "../../store/runs.ts";
import { lockSitesOf, wakeAllSites } from "../../store/sites.ts";
import type { Store } from "../../store/store.ts";
import { longestInterval } from "../schedule.ts";
import { PRIORITY } from "./priority.ts";

type Bounds = Pick<Policy["revisit"], "min" | "max">;

/** The URLs up to `doneTo` follow the new bounds, and the rest still follow `from`. */
interface Progress extends Bounds {
  from: Bounds;
  doneTo?: number;
}

const URLS_AT_ONCE = 5000;
const WAS_READ = sql<boolean>`(failures = 0 and reason in ('read', 'not-modified', 'noindex'))`;

const NEW_BOUNDS: Job<Progress> = {
  name: "new-bounds",
  queues: true,
  async step(tx, { state }): Promise<Rest<Progress>> {
    const first = await tx.db.selectFrom("urls").select("id").where("id", ">", state.doneTo ?? 0).orderBy("id").limit(1)
      .executeTakeFirst();
    await (first ? reschedule(tx, first.id, state.from, state) : wakeAllSites(tx));
    return !!first && { state: { ...state, doneTo: first.id + URLS_AT_ONCE - 1 } };
  },
};

export async function applyNewBounds(store: Store, { revisit: { min, max } }: Policy): Promise<void> {
  await store.write(async (tx) => {
    await tx.engine.lock(tx.db, "revisit");
    const stored = await readMeta(tx.db, "revisit");
    const from: Bounds = stored ? JSON.parse(stored) : await lastRunsBounds(tx) ?? { min, max };
    if (from.min !== min || from.max !== max) await addTask(tx, NEW_BOUNDS, { state: { min, max, from } });
    await writeMeta(tx.db, "revisit", JSON.stringify({ min, max }));
  });
  await runJobs(store, [NEW_BOUNDS]);
}

async function lastRunsBounds({ db }: Tx): Promise<Bounds | undefined> {
  const run = await db.selectFrom("runs").select("terms").orderBy("id", "desc").limit(1).executeTakeFirst();
  return run && (JSON.parse(run.terms) as RunTerms).revisit;
}

async function reschedule(tx: Tx, firstId: number, from: Bounds, to: Bounds): Promise<void> {
  const some = sql<boolean>`id >= ${firstId} and id < ${firstId + URLS_AT_ONCE} and fetched_at is not null`;
  await lockSitesOf(tx, some);
  const urls = tx.db.updateTable("urls").where(some);
  const [min, max] = [sql.lit(to.min), sql.lit(to.max)];
  // What was at the old least, such as a sitemap or a list, goes to the new least. A wait starts when its visit ends.
  const within = (wait: RawBuilder<unknown>, most = max): RawBuilder<number> =>
    sql`case when ${wait} <= ${min} or (${wait} <= ${sql.lit(from.min + MINUTE)} and ${sql.lit(to.min < from.min)})
      then ${min} when ${wait} > ${most} then ${most} else ${wait} end`;
  const wait = sql`(due_at - fetched_at)`;

  await urls.where("interval_ms", "is not", null).set({ interval_ms: within(sql`interval_ms`) }).execute();
  // A refusal's wait is the site's, and no revisit. A rare visit stays the same multiple of the most.
  await urls.where(WAITING).where("reason", "not in", ["denied", "challenge", "login-wall", "disallowed"]).set({
    due_at: sql`fetched_at + case
      when findings = 0 and ${wait} > ${sql.lit(1.5 * from.max + MINUTE)}
        then cast(${wait} * ${sql.lit(to.max / Math.max(1, from.max))} as bigint)
      when ${WAS_READ} and findings > 0 then ${within(wait, sql.lit(longestInterval(to)))}
      when ${WAS_READ} then ${within(wait)}
      when ${wait} > ${max} then ${max} else ${wait} end`,
  }).execute();
  await urls.where(QUEUED).where(WAS_READ).where("priority", "<=", PRIORITY.seed).where(
    "fetched_at",
    ">",
    tx.now - to.min,
  )
    .set({ state: "waiting", due_at: sql`fetched_at + ${min}` }).execute();
}
