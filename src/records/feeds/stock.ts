// What a feed lists, and so what it leaves out. Ids are held as numbers, which keeps a million rows to about 50 MB.
import { hash } from "node:crypto";
import { count } from "../../core/text.ts";
import type { Row } from "../../store/schema.ts";
import type { Store } from "../../store/store.ts";
import { type Entry, type FeedEntries, UNKNOWN_BRANCH } from "./entries.ts";
import { TooManyWithdrawals } from "./errors.ts";

const RECORDS_AT_ONCE = 400;
/** Fewer withdrawals than this are no sign of a broken export. */
const SUSPICIOUS_WITHDRAWALS = 3;

export type FedRecord = Pick<Row<"records">, "id" | "type" | "key" | "state" | "last_seen" | "expires_at"> & {
  feed_branch: string;
};

export class Stock {
  readonly branches: Set<string> = new Set();
  /** The first row with each id, negative if that row says that the item is not to be shown. */
  readonly #rows = new Map<number, number>();

  /** Rightmove's messages each speak of one advert. Any other feed is the whole stock of the branches that it names. */
  private constructor(private readonly feed: FeedEntries) {}

  /** Reads the feed to its end, so that one that is cut off is refused before anything has changed. */
  static async of(feed: FeedEntries): Promise<Stock> {
    const stock = new Stock(feed);
    for await (const { row, id, branch, isRemoval } of feed.skim()) {
      if (id === undefined) continue;
      const digest = digestOf(branch, id);
      if (!stock.#rows.has(digest)) stock.#rows.set(digest, isRemoval ? -row : row);
      if (!stock.branches.has(branch)) stock.branches.add(structuredClone(branch));
    }
    // An empty table or XML feed still says that there is nothing to show.
    if (stock.#rows.size === 0 && feed.format !== "blm") stock.branches.add("");
    return stock;
  }

  get isWhole(): boolean {
    return this.feed.format !== "rightmove";
  }

  get isEmpty(): boolean {
    return this.#rows.size === 0;
  }

  firstRowOf({ id, branch }: Entry): number | undefined {
    const row = this.#rows.get(digestOf(branch, id!));
    return row && Math.abs(row);
  }

  /** A rejected row still lists its item, which then stays as it was. */
  leavesOut({ type, key, feed_branch: branch }: Pick<FedRecord, "type" | "key" | "feed_branch">): boolean {
    if (!this.isWhole || type !== this.feed.type || !this.branches.has(branch)) return false;
    const ids = key.startsWith(keyInBranch(branch, "")) ? [key, key.slice(keyInBranch(branch, "").length)] : [key];
    const branches = this.branches.has(UNKNOWN_BRANCH) ? [branch, UNKNOWN_BRANCH] : [branch];
    return !ids.some((id) => branches.some((branch) => (this.#rows.get(digestOf(branch, id)) ?? 0) > 0));
  }
}

/** The key of an item whose id another branch of the site had first. */
export function keyInBranch(branch: string, id: string): string {
  return `${branch}/${id}`;
}

function digestOf(branch: string, id: string): number {
  return parseInt(hash("sha1", `${branch}\n${id}`).slice(0, 13), 16);
}

/** A site's fed records, a few at a time. */
export async function* fedRecords({ db, clock }: Store, site: string, branch?: string): AsyncGenerator<FedRecord[]> {
  const fed = db.selectFrom("records").where("site", "=", site).where("feed_branch", "is not", null);
  const nextBranch = async (after?: string): Promise<string | undefined> =>
    (await fed.select("feed_branch").$if(after !== undefined, (query) => query.where("feed_branch", ">", after!))
      .orderBy("feed_branch").limit(1).executeTakeFirst())?.feed_branch ?? undefined;
  for (
    let name = branch ?? await nextBranch();
    name !== undefined;
    name = branch === undefined ? await nextBranch(name) : undefined
  ) {
    const inBranch = fed.select(["id", "type", "key", "state", "last_seen", "expires_at", "feed_branch"])
      .where("feed_branch", "=", name).orderBy("id").limit(RECORDS_AT_ONCE).$narrowType<{ feed_branch: string }>();
    for (let after = 0, some; (some = await inBranch.where("id", ">", after).execute()).length > 0;) {
      after = some.at(-1)!.id;
      yield some;
      // Awaited SQLite queries never yield, and the server must go on answering.
      await clock.sleep(0);
    }
  }
}

/** Refuses a feed that looks like a broken export. */
export async function checkWithdrawals(store: Store, site: string, stock: Stock, now: number): Promise<void> {
  if (!stock.isWhole) return;
  let [live, leaving] = [0, 0];
  for await (const some of fedRecords(store, site)) {
    const shown = some.filter(({ state, expires_at }) => state === "live" && expires_at! > now);
    live += shown.length;
    leaving += shown.filter((record) => stock.leavesOut(record)).length;
  }
  if (2 * leaving <= live || (leaving < SUSPICIOUS_WITHDRAWALS && !stock.isEmpty)) return;
  throw new TooManyWithdrawals(
    `The feed would withdraw ${leaving.toLocaleString("en")} of the ${count(live, "record")} that ${site} has sent, ` +
      "so nothing was changed. If that is meant, apply it with --force.",
  );
}
