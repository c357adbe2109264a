// Live records as they are exported: each with its group, where it has one.
import type { CrawlRecord } from "../../core/records.ts";
import type { Row } from "../../store/schema.ts";
import { chunks } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { isLive, isUnexpired, toRecord } from "../live-records.ts";
import { type Group, Groups } from "./groups.ts";

interface NumberedRecord {
  id: number;
  record: CrawlRecord;
}

const isIn = ({ now, withHeld }: Groups) => withHeld ? isUnexpired(now) : isLive(now);

/** Finds the groups of all these live records at once. Its function gives some of them, and then the rest of theirs. */
export async function membersOf(
  store: Store,
  groups: Groups,
  rows: readonly Row<"records">[],
): Promise<(some: readonly Row<"records">[]) => NumberedRecord[]> {
  const all = new Map(rows.map((row) => [row.id, row]));
  const found = await groups.among([...all.values()]);
  const idsWith = (some: readonly Row<"records">[]): number[] => {
    const members = [...new Set(some.flatMap(({ id }) => found.get(id) ?? []))].flatMap(({ members }) => members);
    return [...new Set([...some, ...members].map(({ id }) => id))];
  };
  for (const ids of chunks(idsWith(rows).filter((id) => !all.has(id)))) {
    const others = store.db.selectFrom("records").selectAll().where("id", "in", ids).where(isIn(groups));
    for (const row of await others.execute()) all.set(row.id, row);
  }
  return (some) => idsWith(some).flatMap((id) => all.has(id) ? withGroup(all.get(id)!, found.get(id)) : []);
}

/** The other live records that are the same part or home as any of these. */
export async function othersInGroups(
  store: Store,
  items: readonly Pick<CrawlRecord, "type" | "site" | "key">[],
  options?: { waits?: boolean; withHeld?: boolean },
): Promise<NumberedRecord[]> {
  if (items.length === 0) return [];
  const groups = await Groups.of(store, options);
  const rows: Row<"records">[] = [];
  for (const { type, site, key } of items) {
    rows.push(
      ...await store.db.selectFrom("records").selectAll().where((where) => where.and({ site, type, key }))
        .where(isIn(groups)).execute(),
    );
  }
  return (await membersOf(store, groups, rows))(rows).slice(rows.length);
}

export function withGroup(row: Row<"records">, group: Group | undefined): NumberedRecord {
  if (!group) return { id: row.id, record: toRecord(row) };
  const { type, site, key, ...rest } = toRecord(row);
  return { id: row.id, record: { type, site, key, group: group.id, ...rest } };
}
