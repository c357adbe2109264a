// Which pages rest on which beliefs. That is how a belief is checked, undone and explained. It only makes pages due.
import { sql } from "kysely";
import type { Milliseconds } from "../../core/time.ts";
import type { Policy } from "../../policy/policy.ts";
import { updatePages } from "../../records/source-pages.ts";
import { WAITING } from "../../store/conditions.ts";
import type { Tx } from "../../store/engine.ts";
import { addTask, type Job, startTask } from "../../store/jobs.ts";
import type { Row } from "../../store/schema.ts";
import { wakeSites } from "../../store/sites.ts";
import { chunks, statement } from "../../store/statement.ts";
import { liveCopies } from "../copies.ts";

/** Names a belief within its origin. */
export type Name = Pick<Row<"beliefs">, "kind" | "subject">;

/** One origin's beliefs, inside a transaction that holds its site's lock. */
export interface Profile {
  tx: Tx;
  policy: Policy;
  origin: Pick<Row<"origins">, "id" | "site">;
}

interface Recall extends Name {
  origin: number;
  does: "skip" | "choose";
  min: Milliseconds;
  keepsCopies: Milliseconds;
  /** The last page that has been recalled. */
  after: number;
}

/** No extractors have this version, so the page is asked for whole, and the log says why. */
export const READ_BEFORE_LESSON = "before a lesson";
/** The job that reads one page's working copy again. Its subject is the page's id. */
export const READ_COPY = "read-copy";
/** Behind the pages that are new, so that one more request takes in all the lessons that those bring. */
const REREAD_PRIORITY = -60;
const PAGES_AT_ONCE = 200;

const deleteResting = statement((db, { page, kinds }: { page: number; kinds: string[] }) =>
  db.deleteFrom("belief_pages").where("url_id", "=", page).where("kind", "in", kinds)
);

export const restsOn = statement((db, { page }: { page: number }) =>
  db.selectFrom("belief_pages").select(["kind", "subject"]).where("url_id", "=", page)
);

export const restOne = statement((db, row: Row<"belief_pages">) =>
  db.insertInto("belief_pages").values(row).onConflict((row) => row.doNothing())
);

/** Notes that each of the pages rests on each of the beliefs. */
export async function rest({ tx, origin }: Profile, pages: readonly number[], names: readonly Name[]): Promise<void> {
  const rows = pages.flatMap((url_id) =>
    names.map(({ kind, subject }) => ({ url_id, origin_id: origin.id, kind, subject }))
  );
  for (const some of chunks(rows)) {
    await tx.db.insertInto("belief_pages").values(some).onConflict((row) => row.doNothing()).execute();
  }
}

/** The page no longer rests on any belief of these kinds. */
export async function release(tx: Tx, page: number, kinds: readonly { name: string }[]): Promise<void> {
  await deleteResting(tx, { page, kinds: kinds.map(({ name }) => name) });
}

/** Up to `most` of the pages that rest on a belief, the latest to be found first. */
export async function someResting({ tx, origin }: Profile, { kind, subject }: Name, most: number): Promise<number[]> {
  const pages = await tx.db.selectFrom("belief_pages").select("url_id").where("origin_id", "=", origin.id)
    .where("kind", "=", kind).where("subject", "=", subject).orderBy("url_id", "desc").limit(most).execute();
  return pages.map(({ url_id }) => url_id);
}

/** Has pages fetched as soon as `revisit.min` allows, whatever is believed of them. */
export async function askToCheck(tx: Tx, pages: readonly number[], min: Milliseconds): Promise<void> {
  if (pages.length === 0) return;
  const dueAt = sql<number>`coalesce(fetched_at + ${min}, ${tx.now})`;
  await updatePages(tx.db, { is_check: 1 }).set("due_at", dueAt).where("id", "in", pages).where(WAITING)
    .where("due_at", ">", dueAt).execute();
}

/** Has all the pages that rest on a belief visited as they would have been without it, or read again. */
export async function recallPages(profile: Profile, { kind, subject }: Name, does: Recall["does"]): Promise<void> {
  const { tx, policy: { revisit: { min }, keep }, origin: { id, site } } = profile;
  const state = { kind, subject, origin: id, does, min, keepsCopies: keep.copies, after: 0 };
  await startTask(tx, RECALL, { subject: `${id} ${kind} ${subject}`, site, state });
}

export const RECALL: Job<Recall, void> = {
  name: "recall",
  async step(tx, { site, state }) {
    const { origin, kind, subject, after, min } = state;
    const rows = await tx.db.selectFrom("belief_pages").select("url_id").where("origin_id", "=", origin)
      .where("kind", "=", kind).where("subject", "=", subject).where("url_id", ">", after).orderBy("url_id")
      .limit(PAGES_AT_ONCE).execute();
    const pages = rows.map(({ url_id }) => url_id);
    if (pages.length === 0) return false;
    if (state.does === "choose") await readAgain(tx, site!, pages, state.keepsCopies);
    else await bringForward(tx, pages, sql`coalesce(fetched_at + coalesce(interval_ms, ${min}), ${tx.now})`);
    await wakeSites(tx, [site!]);
    return pages.length === PAGES_AT_ONCE && { state: { ...state, after: pages.at(-1)! } };
  },
};

async function bringForward(tx: Tx, pages: number[], dueAt: ReturnType<typeof sql<number>>): Promise<void> {
  await updatePages(tx.db, {}).set("due_at", dueAt).where("id", "in", pages).where(WAITING).where("due_at", ">", dueAt)
    .execute();
}

/** A page with a working copy is read from that when the run tidies up. Any other is fetched once more. */
export async function readAgain(tx: Tx, site: string, pages: number[], copies: Milliseconds): Promise<void> {
  const copied = await liveCopies(tx.db, { keep: { copies } } as Policy, tx.now).select("urls.id")
    .where("urls.id", "in", pages)
    .execute();
  for (const { id } of copied) await addTask(tx, { name: READ_COPY } as Job, { subject: String(id), site });
  const reread = updatePages(tx.db, { read_as: READ_BEFORE_LESSON }).where("id", "in", pages)
    .where("reason", "in", ["read", "not-modified"]);
  await reread.execute();
  await reread.set({ due_at: tx.now, priority: REREAD_PRIORITY }).where(WAITING)
    .where("id", "not in", [0, ...copied.map(({ id }) => id)]).execute();
}
