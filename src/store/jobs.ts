// Work that is too large for one transaction goes in bounded steps. Each step commits together with its progress, so
// any process can take the next one, and a crash loses nothing.
import { type Expression, type SelectQueryBuilder, sql, type SqlBool } from "kysely";
import type { Milliseconds } from "../core/time.ts";
import type { Engine, Tx } from "./engine.ts";
import type { Db, Row, Schema } from "./schema.ts";
import { lockSites } from "./sites.ts";
import { statement } from "./statement.ts";
import type { Store } from "./store.ts";

/** One piece of a job's work: a row of `jobs`. */
export interface Task<State = unknown> {
  /** What it is about, such as a host or an id. */
  subject: string;
  /** Each step holds this site's lock. Without one, the steps of a job take turns across all processes. */
  site: string | null;
  /** How far it has come, as JSON. It starts as null unless one is given. */
  state: State;
}

/** What a step leaves: `false` for nothing, `true` for more of the same, or more from a new state or a later time. */
export type Rest<State> = boolean | { state?: State; dueAt?: number };

export interface Job<State = unknown, Input = unknown> {
  /** It is stored, and `status` shows it. */
  name: string;
  /** Like any write, it may be run twice. */
  step(tx: Tx, task: Task<State>, input: Input): Promise<Rest<State>>;
  /** Slow reading for the next step, outside its transaction. It is discarded if another process takes that step. */
  prepare?(store: Store, task: Task<State>): Promise<Input>;
  /** For work that nobody adds, since the data shows it. The runner asks until the answer is no, so keep it cheap. */
  isNeeded?(store: Store): Promise<boolean>;
  /** A new task waits behind those with its subject. Otherwise it replaces them. */
  queues?: boolean;
  /** Its steps must outlive a power cut. */
  synced?: boolean;
}

type NewTask<State> = Partial<Task<State>> & { dueAt?: number };

export interface RunLimits {
  /** Asked before each step. */
  mustEnd?(): boolean;
  /** Only the tasks that meet this condition on `jobs`. */
  where?: Expression<SqlBool>;
}

const BLANK: Task = { subject: "", site: null, state: null };

/** The runners of this process that are waiting for work, by database. */
const listeners = new WeakMap<Engine["db"], Set<(name: string) => void>>();

/** Leaves a task for a runner. The caller holds the lock of its site. */
export async function addTask<State>(tx: Tx, job: Job<State>, task: NewTask<State> = {}): Promise<void> {
  const { subject = "", site = null, state = null, dueAt = 0 } = task;
  if (site === null) await lockTask(tx, job, site);
  if (!job.queues) await cancelTask(tx, job, subject);
  await tx.db.insertInto("jobs").values({ name: job.name, subject, site, state: JSON.stringify(state), due_at: dueAt })
    .execute();
  tx.afterCommit(() => listeners.get(tx.engine.db)?.forEach((listener) => listener(job.name)));
}

/** Takes a task's first step at once, which is all that most need, and leaves any rest for a runner. */
export async function startTask<State, Input>(
  tx: Tx,
  job: Job<State, Input>,
  given: Partial<Task<State>> = {},
  input?: Input,
): Promise<void> {
  const task = { ...BLANK as Task<State>, ...given };
  const rest = await job.step(tx, task, input!);
  if (rest) await addTask(tx, job, { ...task, ...rest !== true && rest });
  else if (!job.queues) await cancelTask(tx, job, task.subject);
}

export async function cancelTask({ db }: Tx, { name }: Pick<Job, "name">, subject: string): Promise<void> {
  await db.deleteFrom("jobs").where("name", "=", name).where("subject", "=", subject).execute();
}

/** Takes the next step of a stored task, if it is still there and due. The caller holds its lock. */
export async function continueTask(tx: Tx, job: Job, seen: Pick<Row<"jobs">, "id">, input?: unknown): Promise<void> {
  const row = await tx.db.selectFrom("jobs").selectAll().where("id", "=", seen.id).executeTakeFirst();
  if (!row || row.due_at > tx.now || ("state" in seen && seen.state !== row.state)) return;
  const rest = await job.step(tx, taskOf(row), input);
  if (rest === true) return;
  if (!rest) return void await tx.db.deleteFrom("jobs").where("id", "=", row.id).execute();
  const state = rest.state === undefined ? row.state : JSON.stringify(rest.state);
  await tx.db.updateTable("jobs").set({ state, due_at: rest.dueAt ?? 0 }).where("id", "=", row.id).execute();
}

/** Takes one step of the first of `jobs` that has work due, and says whether there was one. */
export async function stepJobs(store: Store, jobs: readonly Job[], { where }: RunLimits = {}): Promise<boolean> {
  for (const job of jobs) {
    const [first] = where
      ? await firstTask(store.db, job).where(where).execute()
      : await selectFirstTask(store, { name: job.name });
    const row = first && (first.due_at === 0 || first.due_at <= await store.now()) ? first : undefined;
    if (!row && !await job.isNeeded?.(store)) continue;
    await takeStep(store, job, row);
    return true;
  }
  return false;
}

function firstTask(db: Db, { name }: Pick<Job, "name">): SelectQueryBuilder<Schema, "jobs", Row<"jobs">> {
  return db.selectFrom("jobs").selectAll().where("name", "=", name).orderBy("due_at").orderBy("id").limit(sql.lit(1));
}

const selectFirstTask = statement(firstTask);

/** Without a `row`, it is the first step of a task that has no subject. */
async function takeStep(store: Store, job: Job, row?: Row<"jobs">): Promise<void> {
  const task = row ? taskOf(row) : BLANK;
  const input = await job.prepare?.(store, task);
  const work = async (tx: Tx): Promise<void> => {
    await lockTask(tx, job, task.site);
    await (row ? continueTask(tx, job, row, input) : startTask(tx, job, task, input));
  };
  if (job.synced) await store.writeSynced(work);
  else await store.write(work, task.site === null ? undefined : { lane: "chores", site: task.site });
}

/** Runs a job that has no subject, from its start or from where it was left. It gets one step whatever the limits. */
export async function startJob(store: Store, job: Job, limits?: RunLimits): Promise<void> {
  await takeStep(store, job, (await selectFirstTask(store, { name: job.name }))[0]);
  await runJobs(store, [job], limits);
}

/** Does all that is due of `jobs`, the earlier ones first. Says whether it came to the end. */
export async function runJobs(store: Store, jobs: readonly Job[], limits: RunLimits = {}): Promise<boolean> {
  while (!limits.mustEnd?.()) if (!await stepJobs(store, jobs, limits)) return true;
  return false;
}

export interface Watch {
  signal: AbortSignal;
  /** How often it looks for what other processes have left. It hears at once of what this one adds. */
  pollMs: Milliseconds;
  /** With it, what fails is tried again at the next look. */
  onError?(error: unknown): void;
}

/** Runs jobs as their tasks come, beside a crawl or a server. */
export class JobRunner {
  /** It has steps to take, or has yet to look. */
  isBusy = true;

  /** `jobs` is asked afresh at each look, since a policy can change. */
  constructor(private readonly store: Store, private readonly jobs: () => readonly Job[]) {}

  async keepRunning({ signal, pollMs, onError }: Watch): Promise<void> {
    const { store } = this;
    let alarm = new AbortController();
    const listener = (name: string): void => {
      if (!this.jobs().some((job) => job.name === name)) return;
      this.isBusy = true;
      alarm.abort("woken");
    };
    listeners.set(store.engine.db, (listeners.get(store.engine.db) ?? new Set()).add(listener));
    signal.addEventListener("abort", () => alarm.abort("stopped"), { once: true });
    try {
      for (; !signal.aborted; alarm = new AbortController()) {
        await this.#catchUp({ mustEnd: () => signal.aborted }, onError);
        this.isBusy = alarm.signal.aborted;
        await store.clock.sleep(pollMs, alarm.signal);
      }
    } finally {
      this.isBusy = false;
      listeners.get(store.engine.db)!.delete(listener);
    }
  }

  async #catchUp(limits: RunLimits, onError: Watch["onError"]): Promise<void> {
    try {
      await runJobs(this.store, this.jobs(), limits);
    } catch (error) {
      if (!onError) throw error;
      // One job's fault must not hold up the others.
      for (const job of this.jobs()) await runJobs(this.store, [job], limits).catch(onError);
    }
  }
}

/** `dueAt` is when the first of a job's tasks may go on. It is 0 for one that need not wait. */
export function pendingJobs(db: Db): Promise<{ name: string; tasks: number; dueAt: number }[]> {
  return db.selectFrom("jobs").select(["name", sql<number>`count(*)`.as("tasks"), sql<number>`min(due_at)`.as("dueAt")])
    .groupBy("name").orderBy("name").execute();
}

function lockTask(tx: Tx, { name }: Pick<Job, "name">, site: string | null): Promise<void> {
  return site === null ? tx.engine.lock(tx.db, `job ${name}`) : lockSites(tx, [site]);
}

function taskOf({ subject, site, state }: Row<"jobs">): Task {
  return { subject, site, state: JSON.parse(state) };
}
