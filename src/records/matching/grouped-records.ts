// Live records as they are exported: each with its group, where it has one.
import type { CrawlRecord } from "../../core/records.ts";
import type { Row } from "../../store/schema.ts";
import { chunks } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { isLive, toRecord } from "../live-records.ts";
import { type Group, Groups } from "./groups.ts";

export interface NumberedRecord {
  id: number;
  record: CrawlRecord;
}

/** These live records, and then the others of their groups. */
export async function withGroupMembers(
  store: Store,
  groups: Groups,
  rows: readonly Row<"records">[],
): Promise<NumberedRecord[]> {
  const found = await groups.among(rows);
  const all = new Map(rows.map((row) => [row.id, row]));
  for (const ids of chunks([...found.keys()].filter((id) => !all.has(id)))) {
    const others = await store.db.selectFrom("records").selectAll().where("id", "in", ids).where(isLive(groups.now))
      .orderBy("id").execute();
    for (const row of others) all.set(row.id, row);
  }
  const wanted = new Set(rows.flatMap((row) => found.get(row.id) ?? []));
  return [...all.values()].filter((row, index) => index < rows.length || wanted.has(found.get(row.id)!))
    .map((row) => withGroup(row, found.get(row.id)));
}

/** The other live records that are the same part or home as any of these. */
export async function othersInGroups(
  store: Store,
  items: readonly Pick<CrawlRecord, "type" | "site" | "key">[],
  options?: { waits?: boolean },
): Promise<NumberedRecord[]> {
  if (items.length === 0) return [];
  const groups = await Groups.of(store, options);
  const rows: Row<"records">[] = [];
  for (const { type, site, key } of items) {
    rows.push(
      ...await store.db.selectFrom("records").selectAll().where((where) => where.and({ site, type, key }))
        .where(isLive(groups.now)).execute(),
    );
  }
  return (await withGroupMembers(store, groups, rows)).slice(rows.length);
}

export function withGroup(row: Row<"records">, group: Group | undefined): NumberedRecord {
  if (!group) return { id: row.id, record: toRecord(row) };
  const { type, site, key, ...rest } = toRecord(row);
  return { id: row.id, record: { type, site, key, group: group.id, ...rest } };
}
