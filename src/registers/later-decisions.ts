// A backup knows nothing of what owners decided after it, so that is taken from the database that it replaces.
import { isDeepStrictEqual } from "node:util";
import type { Policy } from "../policy/policy.ts";
import { readMeta } from "../store/meta.ts";
import type { Db } from "../store/schema.ts";
import { addSites } from "../store/sites.ts";
import { chunks, rowsOf } from "../store/statement.ts";
import type { Store } from "../store/store.ts";
import { type Decision, decisionsOn, slotOf } from "../records/entries.ts";
import { publish } from "../records/fact-sheets.ts";
import type { RecordName } from "../records/suggestions.ts";

/**
 * The later decision about each value and each slot stands. A fact that was taken out leaves no row. So if the two
 * databases `sharePast`, a fact goes when either has lived beyond it and lacks it.
 */
export async function carryDecisions(from: Db, to: Store, policy: Policy, sharePast: boolean): Promise<void> {
  const [fromUsedAt, toUsedAt] = sharePast ? [await lastUsedAt(from), await lastUsedAt(to.db)] : [0, 0];
  const notTakenOut = (own: Decision[], others: Decision[], othersUsedAt: number): Decision[] =>
    own.filter(({ id, verdict, decided_at }) =>
      verdict === "rejected" || decided_at > othersUsedAt || others.some((other) => other.id === id)
    );
  for await (const name of decidedRecords(from, to.db)) {
    const [old, later] = [await decisionsOn(to.db, name), await decisionsOn(from, name)];
    const standing = latestOf([...notTakenOut(old, later, fromUsedAt), ...notTakenOut(later, old, toUsedAt)]);
    if (isDeepStrictEqual(new Set(standing), new Set(old))) continue;
    await to.write(async (tx) => {
      await addSites(tx, [name.site]);
      await tx.db.deleteFrom("decisions").where((where) => where.and(name)).execute();
      for (const some of chunks(standing)) await tx.db.insertInto("decisions").values(some).execute();
      await publish(tx, name, { merged: !policy.promises["owner-confirms"] });
    });
  }
}

function latestOf(decisions: Decision[]): Decision[] {
  const lastBy = (keyOf: (decision: Decision) => string, all: Decision[]): Decision[] => [
    ...new Map(all.toSorted((a, b) => a.decided_at - b.decided_at).map((one) => [keyOf(one), one])).values(),
  ];
  return lastBy(
    ({ id, type, field, verdict, value }) =>
      verdict === "rejected" ? id : slotOf(type, { field, value: JSON.parse(value!) }),
    lastBy(({ id }) => id, decisions),
  );
}

async function lastUsedAt(db: Db): Promise<number> {
  const { at } = await db.selectFrom("decisions").select(({ fn }) => fn.max("decided_at").as("at"))
    .executeTakeFirstOrThrow();
  return Math.max(at ?? 0, Number(await readMeta(db, "clock") ?? 0));
}

async function* decidedRecords(...databases: Db[]): AsyncGenerator<RecordName> {
  const name = ["site", "type", "key"] as const;
  for (const db of databases) yield* rowsOf(db.selectFrom("decisions").select(name).distinct(), name);
}
