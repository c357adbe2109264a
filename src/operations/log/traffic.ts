// Requests, answers and record changes over time. No query here reads more than one period's index, or a small sample.
import { sql } from "kysely";
import { LRUCache } from "lru-cache";
import { HOUR, type Milliseconds, MINUTE } from "../../core/time.ts";
import type { Db, Row } from "../../store/schema.ts";
import type { Store } from "../../store/store.ts";
import type { RequestOutcome } from "../../store/tables/log.ts";

export const ANSWERS = ["read", "unchanged", "redirect", "missing", "refused", "failed"] as const;
export type Answer = typeof ANSWERS[number];

/** A period with more requests than this has its answers estimated from this many. */
export const SAMPLE_SIZE = 200;
/** It is taken in short runs, since rows side by side cost one read of the disk. */
const RUN_LENGTH = 5;
const RUNS = SAMPLE_SIZE / RUN_LENGTH;
/** By then, a period's last requests have ended. */
const SETTLED_AFTER = 2 * MINUTE;
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

export interface Period {
  startAt: number;
  requests: number;
  /** Requests in flight have none yet. */
  answers: Record<Answer, number>;
  sampled: boolean;
  changes: Record<Row<"changes">["change"], number>;
}

export type Logged = Partial<Pick<Row<"requests">, "outcome" | "status">>;

const ANSWER_TO: Partial<Record<RequestOutcome, Answer>> = {
  "read": "read",
  "not-a-page": "read",
  "not-modified": "unchanged",
  "redirect": "redirect",
  "login": "redirect",
  "throttled": "refused",
  "denied": "refused",
  "challenge": "refused",
  "login-wall": "refused",
};

export function answerOf({ outcome, status }: Logged): Answer | undefined {
  return outcome ? ANSWER_TO[outcome] ?? (status === 404 || status === 410 ? "missing" : "failed") : undefined;
}

/** Counts each finished period once, so that a page that refreshes reads only the last hour. */
export class Traffic {
  readonly #settled = new LRUCache<string, Period>({ max: 500 });

  constructor(private readonly store: Store) {}

  /** The last `count` periods, oldest first. The last one is still going on. `store` may be another view of it. */
  async periods(length: Milliseconds, count: number, store: Store = this.store): Promise<Period[]> {
    const now = await store.now();
    return await Array.fromAsync({ length: count }, (_, index) => {
      const startAt = (Math.floor(now / length) + 1 + index - count) * length;
      return this.#period(store, startAt, startAt + length, now - SETTLED_AFTER);
    });
  }

  async #period(store: Store, startAt: number, endAt: number, settledUntil: number): Promise<Period> {
    if (endAt <= settledUntil) {
      const key = `${startAt} ${endAt}`;
      const period = this.#settled.get(key) ?? await periodOf(store, startAt, endAt);
      this.#settled.set(key, period);
      return period;
    }
    const splitAt = Math.floor(settledUntil / HOUR) * HOUR;
    if (splitAt <= startAt) return await periodOf(store, startAt, endAt);
    return joined(await this.#period(store, startAt, splitAt, settledUntil), await periodOf(store, splitAt, endAt));
  }
}

function joined(early: Period, late: Period): Period {
  const added = <Counts extends Record<string, number>>(a: Counts, b: Counts): Counts =>
    Object.fromEntries(Object.keys(a).map((name) => [name, a[name] + b[name]])) as Counts;
  return {
    startAt: early.startAt,
    requests: early.requests + late.requests,
    answers: added(early.answers, late.answers),
    sampled: early.sampled || late.sampled,
    changes: added(early.changes, late.changes),
  };
}

export async function periodOf({ db, clock }: Store, startAt: number, endAt: number): Promise<Period> {
  // SQLite holds up the whole process, which also has the public forms to answer.
  await clock.sleep(0);
  const total = sql<number>`count(*)`.as("total");
  const { total: requests } = await db.selectFrom("requests").select(total)
    .where("started_at", ">=", startAt).where("started_at", "<", endAt).executeTakeFirstOrThrow();
  const sample = requests === 0 ? [] : await sampleOf(db, startAt, endAt, requests);
  const byAnswer = Map.groupBy(sample, answerOf);
  const estimate = (answer: Answer): number =>
    Math.round((byAnswer.get(answer)?.length ?? 0) * requests / (sample.length || 1));
  const counted = (change: Row<"changes">["change"]) =>
    sql<number>`count(*) filter (where change = ${change})`.as(change);
  return {
    startAt,
    requests,
    answers: Object.fromEntries(ANSWERS.map((answer) => [answer, estimate(answer)])) as Period["answers"],
    sampled: requests > SAMPLE_SIZE,
    changes: await db.selectFrom("changes").select([counted("added"), counted("updated"), counted("withdrawn")])
      .where("at", ">=", startAt).where("at", "<", endAt).executeTakeFirstOrThrow(),
  };
}

/** Ids rise with time, so a sample is found without a scan. Its uneven steps cannot fall in with a crawl's rhythm. */
async function sampleOf(db: Db, startAt: number, endAt: number, requests: number): Promise<Logged[]> {
  const within = db.selectFrom("requests").where("started_at", ">=", startAt).where("started_at", "<", endAt);
  if (requests <= SAMPLE_SIZE) return await within.select(["outcome", "status"]).execute();
  const { first, last } = await db.selectNoFrom([
    within.select("id").orderBy("started_at").limit(1).as("first"),
    within.select("id").orderBy("started_at", "desc").limit(1).as("last"),
  ]).executeTakeFirstOrThrow();
  const step = (last! - first!) / RUNS;
  const ids = Array.from({ length: SAMPLE_SIZE }, (_, index) => {
    const run = index % RUNS;
    return first! + Math.floor(run * step + (run * GOLDEN_RATIO % 1) * (step - RUN_LENGTH) + index / RUNS);
  });
  return await db.selectFrom("requests").select(["outcome", "status"]).where("id", "in", ids).execute();
}
