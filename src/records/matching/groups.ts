// Groups are worked out when they are read, through the indexes on the match keys. So they follow every withdrawal,
// expiry and correction to the moment, and nothing has to be kept in step.
import { LRUCache } from "lru-cache";
import { digestOf } from "../../extract/findings.ts";
import { DisjointSets, type Matcher } from "../../record-types/matching.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import { unlessDiskIsFull } from "../../store/engine.ts";
import { runJobs } from "../../store/jobs.ts";
import type { Row } from "../../store/schema.ts";
import { chunks, jsonRows } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { isLive } from "../live-records.ts";
import { KEY_COLUMNS, type KeyColumns, MATCH_KEYS, matchable } from "./keys.ts";

/** A key that more records have than this is a placeholder, and tells nothing. So does a longer chain of links. */
export const MAX_LINKED = 1000;
const ROWS_AT_ONCE = 10 * MAX_LINKED;
const KEYS_AT_ONCE = 500;
const RECORDS_REMEMBERED = 100_000;

const COLUMNS = ["id", "type", "site", "key", "url", "feed_branch", "data", ...KEY_COLUMNS] as const;
type Candidate = Pick<Row<"records">, typeof COLUMNS[number]>;

export interface Group {
  /** Made from its oldest record's name, so it lasts for as long as that record does. */
  id: string;
  /** Oldest first. */
  members: Pick<Row<"records">, "id" | "site">[];
}

/** The groups as they are at one moment. It remembers those that it has found, so keep it for one reading. */
export class Groups {
  readonly #known = new LRUCache<number, Group>({ maxSize: RECORDS_REMEMBERED, sizeCalculation: () => 1 });

  private constructor(private readonly store: Store, readonly now: number) {}

  /** Read records after this, since it may give them keys. Unless it `waits`, those without have no group. */
  static async of(store: Store, { waits = true }: { waits?: boolean } = {}): Promise<Groups> {
    if (waits) await runJobs(store, [MATCH_KEYS]).catch(unlessDiskIsFull);
    return new Groups(store, await store.now());
  }

  /** By record id, the groups of these live records. */
  async among(rows: readonly Candidate[]): Promise<Map<number, Group>> {
    const found = new Map<number, Group>();
    for (const { id } of rows) if (this.#known.has(id)) found.set(id, this.#known.get(id)!);
    const fresh = rows.filter((row) => !found.has(row.id) && keysOf(row).length > 0);
    for (const [type, some] of Map.groupBy(fresh, (row) => row.type)) {
      const matcher = new RowMatcher(RECORD_TYPES.get(type)!.matcher!);
      const sets = (await this.#linkedTo(some, matcher)).filter((linked) => linked.length <= MAX_LINKED);
      for (const group of sets.flatMap((linked) => matcher.groups(linked)).map(groupOf)) {
        for (const { id } of group.members) {
          found.set(id, group);
          this.#known.set(id, group);
        }
      }
    }
    return found;
  }

  /** Follows links outwards from these records, and gives each set that they connect. */
  async #linkedTo(rows: readonly Candidate[], matcher: RowMatcher): Promise<Candidate[][]> {
    const sharing = new Map<string, Candidate[]>();
    const sets = new DisjointSets<number>();
    const reached = new Map(rows.map((row) => [row.id, row]));
    for (let edge = rows; edge.length > 0;) {
      for (const column of KEY_COLUMNS) {
        const keys = [...new Set(edge.flatMap((row) => row[column] || []))].filter((key) => !sharing.has(key));
        for (const some of chunks(keys, KEYS_AT_ONCE)) await this.#load(column, some, sharing);
      }
      const next: Candidate[] = [];
      for (const row of edge) {
        for (const other of keysOf(row).flatMap((key) => sharing.get(key) ?? [])) {
          if (sets.of(row.id) === sets.of(other.id) || !matcher.links(row, other)) continue;
          sets.join(row.id, other.id);
          if (!reached.has(other.id)) next.push(other);
          reached.set(other.id, other);
        }
      }
      edge = next.filter(({ id }) => sets.of(id).length <= MAX_LINKED);
    }
    return sets.all().map((ids) => ids.map((id) => reached.get(id)!));
  }

  /** Notes the live records that have each key. If that is too many to read at once, it halves the keys. */
  async #load(column: keyof KeyColumns, keys: string[], sharing: Map<string, Candidate[]>): Promise<void> {
    const { db, engine } = this.store;
    const given = db.selectFrom(jsonRows(JSON.stringify(keys), engine.name).as("given")).select("given.value");
    const found = await db.selectFrom("records").select(COLUMNS).where(column, "in", given).where(isLive(this.now))
      .limit(ROWS_AT_ONCE).execute();
    if (found.length === ROWS_AT_ONCE && keys.length > 1) {
      for (const half of chunks(keys, Math.ceil(keys.length / 2))) await this.#load(column, half, sharing);
      return;
    }
    const byKey = Map.groupBy(found, (row) => row[column]);
    for (const key of keys) sharing.set(key, (byKey.get(key)?.length ?? Infinity) <= MAX_LINKED ? byKey.get(key)! : []);
  }
}

/** A type's matcher for rows, each of whose traits it works out at most once. */
class RowMatcher {
  readonly #traits = new Map<number, unknown>();

  constructor(private readonly matcher: Matcher<Record<string, unknown>>) {}

  links(a: Candidate, b: Candidate): boolean {
    return this.matcher.links(this.#traitsOf(a), this.#traitsOf(b));
  }

  groups(linked: Candidate[]): Candidate[][] {
    const rows = new Map(linked.map((row) => [this.#traitsOf(row), row]));
    return this.matcher.groups([...rows.keys()]).map((group) => group.map((traits) => rows.get(traits)!));
  }

  #traitsOf(row: Candidate): unknown {
    if (!this.#traits.has(row.id)) this.#traits.set(row.id, this.matcher.traits(matchable(row, JSON.parse(row.data))));
    return this.#traits.get(row.id);
  }
}

function keysOf(row: KeyColumns): string[] {
  return KEY_COLUMNS.flatMap((column) => row[column] || []);
}

function groupOf(rows: Candidate[]): Group {
  const members = rows.toSorted((a, b) => a.id - b.id);
  const { type, site, key } = members[0];
  return { id: digestOf(`${type} ${site} ${key}`), members: members.map(({ id, site }) => ({ id, site })) };
}
