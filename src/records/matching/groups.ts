// Groups are worked out when they are read, through the indexes on the match keys. So they follow every withdrawal,
// expiry and correction to the moment. Only the SQL views need them stored.
import { sql } from "kysely";
import { digestOf } from "../../extract/findings.ts";
import { DisjointSets, type Known } from "../../record-types/matching.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import { type Tx, unlessDiskIsFull } from "../../store/engine.ts";
import { runJobs } from "../../store/jobs.ts";
import type { Row } from "../../store/schema.ts";
import { chunks, jsonIds, jsonRows, statement } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { SALE_ENDS } from "../expiry.ts";
import { isLive, isUnexpired } from "../live-records.ts";
import { KEY_COLUMNS, type KeyColumn, MATCH_KEYS, matchable, PLACES, readKnown } from "./keys.ts";

/** A key that more records have than this is a placeholder, and tells nothing. So does a longer chain of links. */
export const MAX_LINKED = 1000;
const MOST_WITH_WEAK_KEY = 12;
const ROWS_AT_ONCE = 10 * MAX_LINKED;
const KEYS_AT_ONCE = 500;
const RECORDS_REMEMBERED = 100_000;

export const COLUMNS = ["id", "type", "site", "key", "url", "feed_branch", "data", ...KEY_COLUMNS] as const;
export type Candidate = Pick<Row<"records">, typeof COLUMNS[number]>;

type Reader = Pick<Tx, "db" | "engine">;

export interface Group {
  /** Made from its oldest record's name, so it lasts for as long as that record does. */
  id: string;
  /** Oldest first. */
  members: Pick<Row<"records">, "id" | "type" | "site" | "key">[];
}

/** The groups as they are at one moment. It remembers those that it has found, so keep it for one reading. */
export class Groups {
  readonly #seen = new Map<number, Group>();

  private constructor(
    private readonly store: Reader,
    readonly now: number,
    readonly known: Known,
    /** As they would be if all that is on hold came back. */
    readonly withHeld: boolean,
  ) {}

  /** Read records after this, which ends sales and gives keys. Unless it `waits`, those without have no group. */
  static async of(store: Store, { waits = true, withHeld = false } = {}): Promise<Groups> {
    if (waits) await runJobs(store, [SALE_ENDS, MATCH_KEYS]).catch(unlessDiskIsFull);
    return await Groups.at(store, await store.now(), withHeld);
  }

  static async at(store: Reader, now: number, withHeld = false): Promise<Groups> {
    return new Groups(store, now, await readKnown(store), withHeld);
  }

  /** By record id, the groups of these live records. `onGroup` is shown the traits of each that is worked out. */
  async among(rows: readonly Candidate[], onGroup?: (traits: unknown[]) => void): Promise<Map<number, Group>> {
    if (this.#seen.size > RECORDS_REMEMBERED) this.#seen.clear();
    const found = new Map<number, Group>();
    for (const { id } of rows) if (this.#seen.has(id)) found.set(id, this.#seen.get(id)!);
    const fresh = rows.filter((row) => !found.has(row.id) && KEY_COLUMNS.some((column) => row[column]));
    for (const [type, some] of Map.groupBy(fresh, (row) => row.type)) {
      const matcher = RECORD_TYPES.get(type)!.matcher!;
      const read = new Map<number, unknown>();
      const traitsOf = (row: Candidate): unknown =>
        read.getOrInsertComputed(row.id, () => matcher.traits(matchable(row, JSON.parse(row.data))));
      const sets = await this.#linkedTo(some, (a, b) => matcher.links(traitsOf(a), traitsOf(b), this.known));
      const rows = new Map(sets.flat().map((row) => [traitsOf(row), row]));
      for (const traits of sets.flatMap((linked) => matcher.groups(linked.map(traitsOf), this.known))) {
        onGroup?.(traits);
        const group = groupOf(traits.map((one) => rows.get(one)!));
        for (const { id } of group.members) {
          found.set(id, group);
          this.#seen.set(id, group);
        }
      }
    }
    return found;
  }

  /** Follows links outwards from these records, and gives each set that they connect. */
  async #linkedTo(rows: readonly Candidate[], links: (a: Candidate, b: Candidate) => boolean): Promise<Candidate[][]> {
    const sharing = new Map<string, number[]>();
    const sets = new DisjointSets<number>();
    /** The keys whose records are all in one set. Without it, a part that 1,000 shops sell takes a million checks. */
    const united = new Set<string>();
    const read = new Map(rows.map((row) => [row.id, row]));
    const reached = new Set(read.keys());
    const select = this.withHeld ? selectWithHeld : selectLive;
    for (let edge = rows; edge.length > 0;) {
      for (const place of PLACES) {
        const keys = [...keysOf(edge, place)].filter((key) => !sharing.has(key));
        for (const some of chunks(keys, KEYS_AT_ONCE)) await this.#find(place, some, sharing);
        const unread = [...new Set(keys.flatMap((key) => sharing.get(key)!))].filter((id) => !read.has(id));
        for (const ids of chunks(unread, ROWS_AT_ONCE)) {
          for (const row of await select(this.store, { ids: JSON.stringify(ids), now: this.now })) {
            read.set(row.id, row);
          }
        }
        for (const key of keys) sharing.set(key, sharing.get(key)!.filter((id) => read.has(id)));
      }
      const next: Candidate[] = [];
      for (const row of edge) {
        const isApart = (id: number): boolean => sets.of(id) !== sets.of(row.id);
        for (const column of KEY_COLUMNS) {
          const key = row[column] ?? "";
          const ids = sharing.get(key);
          if (!ids?.length || united.has(key) && !isApart(ids[0])) continue;
          for (const id of ids) {
            if (!isApart(id) || !links(row, read.get(id)!)) continue;
            sets.join(row.id, id);
            if (!reached.has(id)) next.push(read.get(id)!);
            reached.add(id);
          }
          if (!ids.some(isApart)) united.add(key);
        }
      }
      edge = next.filter(({ id }) => sets.of(id).length <= MAX_LINKED);
    }
    return sets.all().filter((ids) => ids.length <= MAX_LINKED).map((ids) => ids.map((id) => read.get(id)!));
  }

  /** Notes the records that have each key, from the indexes alone. If that is too many to read at once, it halves the keys. */
  async #find(place: readonly KeyColumn[], keys: string[], sharing: Map<string, number[]>): Promise<void> {
    const values = { keys: JSON.stringify(keys) };
    const found = await Promise.all(place.map((column) => SELECT_SHARING.get(column)!(this.store, values)));
    if (found.some((rows) => rows.length === ROWS_AT_ONCE) && keys.length > 1) {
      for (const half of chunks(keys, Math.ceil(keys.length / 2))) await this.#find(place, half, sharing);
      return;
    }
    for (const key of keys) sharing.set(key, []);
    for (const { id, key } of found.flat()) sharing.get(key!)!.push(id);
    for (const key of keys) if (sharing.get(key)!.length > MAX_LINKED) sharing.set(key, []);
  }
}

const SELECT_SHARING = new Map(KEY_COLUMNS.map((column) => [
  column,
  statement((db, { keys }: { keys: string }, engine) => {
    const isRare = sql<boolean>`not exists
      (select 1 from records where match_weak = given.value limit 1 offset ${sql.lit(MOST_WITH_WEAK_KEY)})`;
    const given = db.selectFrom(jsonRows(keys, engine).as("given")).select("given.value");
    return db.selectFrom("records").select(["id", `${column} as key`]).limit(sql.lit(ROWS_AT_ONCE))
      .where(column, "in", column === "match_weak" ? given.where(isRare) : given);
  }),
]));

const [selectLive, selectWithHeld] = [isLive, isUnexpired].map((isWanted) =>
  statement((db, { ids, now }: { ids: string; now: number }, engine) =>
    db.selectFrom("records").select(COLUMNS).where("id", "in", jsonIds(ids, engine)).where(isWanted(now))
  )
);

function keysOf(rows: readonly Candidate[], columns: readonly KeyColumn[]): Set<string> {
  const keys = new Set<string>();
  for (const row of rows) for (const column of columns) if (row[column]) keys.add(row[column]);
  return keys;
}

/** What a group is called while this record is its oldest. */
export function groupName({ type, site, key }: Pick<Candidate, "type" | "site" | "key">): string {
  return digestOf(`${type} ${site} ${key}`);
}

function groupOf(rows: Candidate[]): Group {
  const members = rows.sort((a, b) => a.id - b.id);
  return { id: groupName(members[0]), members: members.map(({ id, type, site, key }) => ({ id, type, site, key })) };
}
