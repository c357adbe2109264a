// What a feed lists, and so what it leaves out. Ids are held as digests, so that a million rows fit in memory.
import type { Fields } from "../../core/records.ts";
import { count } from "../../core/text.ts";
import { cutOff, TooManyWithdrawals } from "../../parse/feeds/feed.ts";
import type { Row } from "../../store/schema.ts";
import { batchesOf } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { digestOf, type Entry, type FeedEntries, UNKNOWN_BRANCH } from "./entries.ts";

const RECORDS_AT_ONCE = 1000;
/** Fewer withdrawals than this are no sign of a broken export. */
const SUSPICIOUS_WITHDRAWALS = 3;

const COLUMNS = ["id", "type", "key", "host", "state", "expires_at", "feed_branch", "feed_stamp"] as const;

type FedRecord = Pick<Row<"records">, typeof COLUMNS[number]> & {
  feed_branch: string;
  /** Only where it was asked for. */
  data?: string;
};

export class Stock {
  readonly branches: Set<string> = new Set();
  /** The first row with each id, negative if that row says that the item is not to be shown. */
  readonly #rows = new Map<number, number>();
  /** Of the rows that have no id. */
  readonly likenesses: Set<string> = new Set();
  /** The rows that are still to be read in full. */
  readonly unread: Set<number> = new Set();
  readonly #rowsByDigest = new Map<number, number>();
  first?: Entry;
  last?: Entry;

  private constructor(readonly feed: FeedEntries) {}

  /** Reads the feed to its end, so that one that is cut off is refused before anything has changed. */
  static async of(store: Store, site: string, feed: FeedEntries): Promise<Stock> {
    const known = await Array.fromAsync(fedBranches(store, site));
    for (const name of known) feed.branchNames.set(name.toLowerCase(), name);
    const stock = await Stock.#skimmed(feed, known.length > 0);
    // Its ids may be those of a branch that we hold under another name.
    const absent = known.filter((name) => name && !stock.branches.has(name));
    const isNew = stock.branches.values().some((name) => name.trim() && !known.includes(name));
    const isRenamed = feed.isWhole && isNew && absent.length > 0 &&
      await findRenames(store, site, feed, known, absent);
    return isRenamed ? await Stock.#skimmed(feed, true) : stock;
  }

  static async #skimmed(feed: FeedEntries, hasRecords: boolean): Promise<Stock> {
    const stock = new Stock(feed);
    for await (const entry of feed.skim()) {
      const { row, id, branch, isRemoval, cells, likeness } = entry;
      if (likeness !== undefined) stock.likenesses.add(likeness);
      stock.first ??= entry;
      stock.last = entry;
      stock.unread.add(row);
      for (const listed of cells ?? (id ? [id] : [])) {
        const first = stock.#rows.getOrInsert(idDigest(branch, listed), isRemoval ? -row : row);
        // Such an item is left out, with no need of its row.
        if (first === -row && feed.isWhole) stock.unread.delete(row);
        if (hasRecords && entry.digest && first === row) stock.#rowsByDigest.set(entry.digest, row);
        if (!stock.branches.has(branch)) stock.branches.add(structuredClone(branch));
      }
    }
    // An empty table or XML feed still says that there is nothing to show.
    if (stock.#rows.size === 0 && feed.format !== "blm") stock.branches.add("");
    return stock;
  }

  get isEmpty(): boolean {
    return this.#rows.size === 0;
  }

  firstRowOf({ id, branch }: Entry): number | undefined {
    const row = this.#rows.get(idDigest(branch, id!));
    return row && Math.abs(row);
  }

  /** The row that would give this record just as it is. */
  unchangedRowOf({ state, feed_stamp }: FedRecord): number | undefined {
    return state === "live" && feed_stamp ? this.#rowsByDigest.get(feed_stamp - this.feed.habitsDigest) : undefined;
  }

  /** A rejected row still lists its item, which then stays as it was. */
  leavesOut(
    { type, key, feed_branch: branch, data }: Pick<FedRecord, "type" | "key" | "feed_branch" | "data">,
  ): boolean {
    if (!this.feed.isWhole || type !== this.feed.type || !this.branches.has(branch)) return false;
    const rowsIn = (name: string): number[] =>
      [...new Set([key, idOf({ key, feed_branch: branch })])].flatMap((id) => this.#rows.get(idDigest(name, id)) ?? []);
    const rows = rowsIn(branch);
    if (rows.length > 0) return rows.every((row) => row < 0);
    if (rowsIn(UNKNOWN_BRANCH).length > 0) return false;
    return !this.likenesses.has("") && !(data && this.likenesses.has(this.feed.likenessOf(JSON.parse(data))));
  }
}

/** The key of an item whose id another branch of the site had first. */
export function keyInBranch(branch: string, id: string): string {
  return `${branch}/${id}`;
}

function idDigest(branch: string, id: string): number {
  return digestOf(`${branch}\n${id}`);
}

function idOf({ key, feed_branch }: Pick<FedRecord, "key" | "feed_branch">): string {
  const start = keyInBranch(feed_branch, "");
  return key.startsWith(start) ? key.slice(start.length) : key;
}

/** A new branch is an absent one renamed if it lists most of that one's items, alike and under the same ids. */
async function findRenames(
  store: Store,
  site: string,
  feed: FeedEntries,
  known: string[],
  absent: string[],
): Promise<boolean> {
  // A BLM's branches are numbers, which seldom change, so the prices must agree too.
  const markOf = (id: string, data: Fields): number =>
    digestOf(`${id} ${feed.likenessOf(data)} ${feed.format === "blm" && data.price}`);
  const listedBy = new Map<number, string>();
  for await (const { id, branch, finding } of feed.read()) {
    if (finding && !known.includes(branch)) listedBy.set(markOf(id!, finding.data), branch);
  }
  let isAny = false;
  for (const old of absent) {
    const votes = new Map<string | undefined, number>();
    for await (const some of fedRecords(store, site, { branch: old, withData: true })) {
      for (const record of some.filter(({ state }) => state === "live")) {
        const name = listedBy.get(markOf(idOf(record), JSON.parse(record.data!)));
        votes.set(name, (votes.get(name) ?? 0) + 1);
      }
    }
    const total = votes.values().reduce((sum, amount) => sum + amount, 0);
    const [name] = votes.entries().find(([name, amount]) => name && 2 * amount >= total) ?? [];
    if (name) feed.branchNames.set(name.toLowerCase(), old);
    isAny ||= !!name;
  }
  return isAny;
}

async function* fedBranches({ db }: Store, site: string): AsyncGenerator<string> {
  const first = db.selectFrom("records").select("feed_branch").where("site", "=", site)
    .where("feed_branch", "is not", null).orderBy("feed_branch").limit(1);
  for (let row = await first.executeTakeFirst(); row;) {
    yield row.feed_branch!;
    row = await first.where("feed_branch", ">", row.feed_branch).executeTakeFirst();
  }
}

/** A site's fed records, a few at a time. */
export async function* fedRecords(
  store: Store,
  site: string,
  { branch, withData = false }: { branch?: string; withData?: boolean } = {},
): AsyncGenerator<FedRecord[]> {
  for await (const name of branch === undefined ? fedBranches(store, site) : [branch]) {
    const inBranch = store.db.selectFrom("records").select(COLUMNS).$if(withData, (query) => query.select("data"))
      .where("site", "=", site).where("feed_branch", "=", name).$narrowType<{ feed_branch: string }>();
    yield* batchesOf(inBranch, ["id"], { size: RECORDS_AT_ONCE });
  }
}

/** Some records whose rows have not changed. */
export interface Unchanged {
  ids: number[];
  rows: number[];
  hosts: string[];
}

/** How the site's fed records stand to the feed. Unless it is forced, one that looks like a broken export is refused. */
export async function compare(
  store: Store,
  site: string,
  stock: Stock,
  { now, force }: { now: number; force?: boolean },
): Promise<{ unchanged: Unchanged[]; leavesAnyOut: boolean }> {
  const unchanged: Unchanged[] = [];
  let [live, leaving, leavesAnyOut] = [0, 0, false];
  const isShown = ({ state, expires_at }: FedRecord): boolean => state === "live" && expires_at! > now;
  for await (const some of stock.feed.isWhole ? fedRecords(store, site, { withData: stock.likenesses.size > 0 }) : []) {
    const { same = [], other = [] } = Object.groupBy(some, (record) => stock.unchangedRowOf(record) ? "same" : "other");
    const leftOut = other.filter((record) => stock.leavesOut(record));
    live += some.filter(isShown).length;
    leaving += leftOut.filter(isShown).length;
    leavesAnyOut ||= leftOut.length > 0;
    if (same.length === 0) continue;
    unchanged.push({
      ids: same.map(({ id }) => id),
      rows: same.map((record) => stock.unchangedRowOf(record)!),
      hosts: [...new Set(same.map(({ host }) => host))],
    });
  }
  const isPlausible = 2 * leaving <= live || (leaving < SUSPICIOUS_WITHDRAWALS && !stock.isEmpty);
  if (force || isPlausible) return { unchanged, leavesAnyOut };
  throw new TooManyWithdrawals(
    `The feed would withdraw ${leaving.toLocaleString("en")} of the ${count(live, "record")} that ${site} has sent, ` +
      "so nothing was changed. If that is meant, apply it with --force.",
  );
}

/** A table has no end mark. A last cell with no line end, which is the start of what we hold, shows a cut. */
export async function checkEnd({ db }: Store, site: string, { last }: Stock): Promise<void> {
  if (!last?.openCell || !last.id) return;
  const { row, id, branch, openCell: { column, text } } = last as Required<Entry>;
  const record = await db.selectFrom("records").select(["url", "evidence"]).where("site", "=", site)
    .where("feed_branch", "=", branch).where("key", "in", [id, keyInBranch(branch, id)]).executeTakeFirst();
  const held: string = (column === "url" ? record?.url : JSON.parse(record?.evidence ?? "{}")[column]?.text) ?? "";
  const isShorter = held.startsWith(text) && held !== text && !(text && Number(held) === Number(text));
  if (!isShorter || (!text && column !== "price")) return;
  throw cutOff(`row ${row} has no line end, and its last value is only the start of the one that was sent before`);
}
