// The SQL views cannot run a matcher, so a job stores each record's group for them.
import { type RawBuilder, sql } from "kysely";
import type { Policy } from "../../policy/policy.ts";
import type { Known } from "../../record-types/matching.ts";
import type { Tx } from "../../store/engine.ts";
import { addTask, type Job } from "../../store/jobs.ts";
import { readMeta, writeMeta } from "../../store/meta.ts";
import type { Db } from "../../store/schema.ts";
import { lockSites } from "../../store/sites.ts";
import { chunks, jsonIds, statement } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { isLive } from "../live-records.ts";
import { type Candidate, COLUMNS, groupName, Groups, MAX_LINKED } from "./groups.ts";

const RECORDS_AT_ONCE = 250;

/** A record's `regroup`: it has changed, or only what matching knows has. */
const [CHANGED, SWEPT] = [1, 2];

/** Some records that have changed, and the traits of the records in their groups. */
export interface Batch {
  rows: Candidate[];
  groups: unknown[][];
  known: Known;
}

const selectChanged = statement((db, { most }: { most: number }) =>
  db.selectFrom("records").select(["id", "site", "regroup"]).where("regroup", "is not", null).orderBy("regroup")
    .limit(most)
);
/** A widely sold part's listings go in one step, or its whole group would be worked out for each few of them. */
const selectFellows = statement((db, { ids }: { ids: string }, engine) => {
  const keys = db.selectFrom("records").select("match_1").where("id", "in", jsonIds(ids, engine));
  return db.selectFrom("records").select(["id", "site"]).where("match_1", "in", keys.where("match_1", "!=", ""))
    .where(sql`regroup + 0`, "is not", null).limit(MAX_LINKED);
});
const upsertMember = statement((db, { id, first, name }: { id: number; first: number; name: string }) =>
  db.insertInto("group_members").columns(["record_id", "first_id", "name"]).expression(
    db.selectFrom("records").select(["id", sql`cast(${first} as bigint)`.as("first"), sql`${name}`.as("name")])
      .where("id", "=", id),
  ).onConflict((row) => row.column("record_id").doUpdateSet({ first_id: first }))
);

export function storeGroups(learn: (tx: Tx, batch: Batch) => Promise<void>): Job {
  return {
    name: "groups",
    isNeeded: async (store) => (await selectChanged(store, { most: 1 })).length > 0,
    async step(tx) {
      const changed = await selectChanged(tx, { most: RECORDS_AT_ONCE });
      if (changed.length === 0) return false;
      const all = [...changed, ...await selectFellows(tx, { ids: JSON.stringify(changed.map(({ id }) => id)) })];
      await lockSites(tx, all.map(({ site }) => site));
      const ids = all.map(({ id }) => id);
      const rows = await tx.db.updateTable("records").set({ regroup: null }).where("id", "in", ids)
        .returning([...COLUMNS, "state"]).execute();
      const groups = await Groups.at(tx, tx.now);
      const found = await regroup(tx, groups, rows);
      // Learning again from records that have not changed could go round for ever.
      if (changed[0].regroup === CHANGED) {
        await learn(tx, { rows, groups: found, known: groups.known });
      }
      return changed.length === RECORDS_AT_ONCE;
    },
  };
}

/** The records that these were grouped with may now be alone, or in other groups. */
async function regroup(tx: Tx, groups: Groups, rows: (Candidate & { state: string })[]): Promise<unknown[][]> {
  const firsts = tx.db.selectFrom("group_members").select("first_id")
    .where("record_id", "in", rows.map(({ id }) => id));
  const earlier = await tx.db.selectFrom("group_members").innerJoin("records", "records.id", "record_id")
    .select([...COLUMNS, "state", "first_id"]).where("first_id", "in", firsts).execute();
  const [all, traits] = [new Map([...rows, ...earlier].map((row) => [row.id, row])), [] as unknown[][]];
  const live = [...all.values()].filter(({ state }) => state === "live");
  const found = await groups.among(live, (group) => traits.push(group));
  for (const ids of chunks(earlier.map(({ id }) => id).filter((id) => !found.has(id)))) {
    await tx.db.deleteFrom("group_members").where("record_id", "in", ids).execute();
  }
  const stored = new Map(earlier.map(({ id, first_id }) => [id, first_id]));
  await Promise.all(
    [...new Set(found.values())].flatMap(({ members }) =>
      members.filter(({ id }) => stored.get(id) !== members[0].id)
        .map((member) => upsertMember(tx, { id: member.id, first: members[0].id, name: groupName(member) }))
    ),
  );
  return traits;
}

/** Has every record grouped afresh, since what matching knows has changed. Its state is the last id. */
export const REGROUP: Job<number | null> = {
  name: "regroup",
  async step(tx, { state: after }) {
    const rows = await tx.db.selectFrom("records").select(["id", "site"]).where("id", ">", after ?? 0)
      .orderBy("id").limit(RECORDS_AT_ONCE).execute();
    await lockSites(tx, rows.map(({ site }) => site));
    await tx.db.updateTable("records").set({ regroup: SWEPT }).where("id", "in", [0, ...rows.map(({ id }) => id)])
      .where("regroup", "is", null).execute();
    return rows.length === RECORDS_AT_ONCE && { state: rows.at(-1)!.id };
  },
};

/** Stores the policy's brands, so that a program with only the database matches as the commands do. */
export async function adoptBrands(store: Store, { brands }: Policy["matching"]): Promise<void> {
  if ((await readMeta(store.db, "brands") ?? "{}") === JSON.stringify(brands)) return;
  await store.write(async (tx) => {
    await writeMeta(tx.db, "brands", JSON.stringify(brands));
    await addTask(tx, REGROUP);
  });
}

/** For a view of `records`. It is named after the oldest member that is live, so it follows withdrawals at once. */
export function storedGroup(db: Db, now: RawBuilder<number>): RawBuilder<string | null> {
  const first = sql`(select first_id from group_members where record_id = records.id)`;
  const live = db.selectFrom("records").select("id").where("id", "=", sql<number>`member.record_id`).where(isLive(now));
  const members = sql`from group_members as member where first_id = ${first} and exists ${live}`;
  return sql`(select name ${members} and (select count(*) ${members}) > 1 order by record_id limit 1)`;
}
