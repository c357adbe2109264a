// Which pages rest on which beliefs. That is how a belief is checked, undone and explained. It only makes pages due.
import { type RawBuilder, sql } from "kysely";
import type { Milliseconds } from "../../core/time.ts";
import type { Policy } from "../../policy/policy.ts";
import { type PageChanges, updatePages } from "../../records/source-pages.ts";
import { WAITING } from "../../store/conditions.ts";
import type { Tx } from "../../store/engine.ts";
import { addTask, type Job, startTask } from "../../store/jobs.ts";
import type { Db, Row } from "../../store/schema.ts";
import { wakeSites } from "../../store/sites.ts";
import { statement } from "../../store/statement.ts";
import { liveCopies } from "../copies.ts";

/** Names a belief within its origin. */
export type Name = Pick<Row<"beliefs">, "kind" | "subject">;

/** One origin's beliefs, inside a transaction that holds its site's lock. */
export interface Profile {
  tx: Tx;
  policy: Policy;
  origin: Pick<Row<"origins">, "id" | "site">;
}

/** The pages that rest on a belief, or those that a new rule bears on: all with a pattern, and perhaps every item's. */
export type Reach = Name | { pattern: string; everyItem: boolean };

interface Recall {
  origin: number;
  reach: Reach;
  does: "skip" | "choose";
  policy: Pick<Policy, "revisit" | "keep">;
  /** The last page that has been looked at. */
  after: number;
}

/** No extractors have this version, so the page is asked for whole, and the log says why. */
export const READ_BEFORE_LESSON = "before a lesson";
/** The job that reads one page's working copy again. Its subject is the page's id. */
export const READ_COPY = "read-copy";
/** Behind the pages that are new, so that one more request takes in all the lessons that those bring. */
const REREAD_PRIORITY = -60;
const PAGES_AT_ONCE = 200;
const IDS_AT_ONCE = 10_000;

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
  for (const url_id of pages) {
    for (const { kind, subject } of names) await restOne(tx, { url_id, origin_id: origin.id, kind, subject });
  }
}

/** The page no longer rests on any belief of these kinds. */
export async function release(tx: Tx, page: number, kinds: readonly { name: string }[]): Promise<void> {
  await deleteResting(tx, { page, kinds: kinds.map(({ name }) => name) });
}

const restingOn = (db: Db, origin: number, { kind, subject }: Name) =>
  db.selectFrom("belief_pages").select("url_id as id").where("origin_id", "=", origin).where("kind", "=", kind)
    .where("subject", "=", subject);

/** Up to `most` of the pages that rest on a belief, the latest to be found first. */
export async function someResting({ tx, origin }: Profile, name: Name, most: number): Promise<number[]> {
  return (await restingOn(tx.db, origin.id, name).orderBy("url_id", "desc").limit(most).execute()).map(({ id }) => id);
}

/** Has pages fetched as soon as `revisit.min` allows, whatever is believed of them. */
export async function askToCheck(tx: Tx, pages: readonly number[], min: Milliseconds): Promise<void> {
  if (pages.length > 0) await bringForward(tx, pages, sql`${min}`, { is_check: 1 });
}

/** Makes waiting pages due no later than `wait` after their last fetch. */
async function bringForward(
  tx: Tx,
  pages: readonly number[],
  wait: RawBuilder<number>,
  changes: PageChanges = {},
): Promise<void> {
  const dueAt = sql<number>`coalesce(fetched_at + ${wait}, ${tx.now})`;
  await updatePages(tx.db, changes).set("due_at", dueAt).where("id", "in", pages).where(WAITING)
    .where("due_at", ">", dueAt).execute();
}

/** Has pages visited as they would have been without a belief, or read again. */
export async function recallPages(profile: Profile, reach: Reach, does: Recall["does"]): Promise<void> {
  const { tx, policy: { revisit, keep }, origin: { id, site } } = profile;
  const state = { origin: id, reach, does, policy: { revisit, keep }, after: 0 };
  await startTask(tx, RECALL, { subject: `${id} ${Object.values(reach).join(" ")}`, site, state });
}

export const RECALL: Job<Recall, void> = {
  name: "recall",
  async step(tx, { site, state }) {
    const { found, until } = await nextPages(tx.db, state);
    const [pages, after] = [found.map(({ id }) => id), found[PAGES_AT_ONCE - 1]?.id ?? until];
    if (pages.length > 0) {
      if (state.does === "choose") await readAgain(tx, site!, pages, state.policy);
      else await bringForward(tx, pages, sql`coalesce(interval_ms, ${state.policy.revisit.min})`);
      await wakeSites(tx, [site!]);
    }
    return after !== undefined && { state: { ...state, after } };
  },
};

/** No index has a pattern's pages, so a step looks for those only `until` a later id, if there is one. */
async function nextPages(
  db: Db,
  { origin, reach, after }: Recall,
): Promise<{ found: { id: number }[]; until?: number }> {
  if ("kind" in reach) {
    const resting = restingOn(db, origin, reach).where("url_id", ">", after).orderBy("url_id");
    return { found: await resting.limit(PAGES_AT_ONCE).execute() };
  }
  const later = db.selectFrom("urls").select("id").where("id", ">", after).orderBy("id");
  const until = (await later.offset(IDS_AT_ONCE).limit(1).executeTakeFirst())?.id;
  const found = await later.where("id", "<=", until ?? Number.MAX_SAFE_INTEGER).where("origin_id", "=", origin)
    .where(sql<boolean>`(pattern = ${reach.pattern} or (${sql.lit(reach.everyItem)} and findings > 0))`)
    .limit(PAGES_AT_ONCE).execute();
  return { found, until };
}

/** A page with a working copy is read from that when the run tidies up. Any other is fetched once more. */
async function readAgain(tx: Tx, site: string, pages: number[], policy: Recall["policy"]): Promise<void> {
  const copied = await liveCopies(tx.db, policy, tx.now).select("urls.id").where("urls.id", "in", pages).execute();
  for (const { id } of copied) await addTask(tx, { name: READ_COPY } as Job, { subject: String(id), site });
  const reread = updatePages(tx.db, { read_as: READ_BEFORE_LESSON }).where("id", "in", pages)
    .where("reason", "in", ["read", "not-modified"]);
  await reread.execute();
  await reread.set({ due_at: tx.now, priority: REREAD_PRIORITY }).where(WAITING)
    .where("id", "not in", [0, ...copied.map(({ id }) => id)]).execute();
}
