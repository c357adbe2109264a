// A feed is read twice. The first reading changes nothing, and finds what would make it unsafe to apply, and which rows
// have changed. The second stores those in small transactions, so an import that is killed can be run again.
import type { FileHandle } from "node:fs/promises";
import { sql } from "kysely";
import { UsageError } from "../../core/errors.ts";
import { parseHost, siteOf } from "../../core/site.ts";
import { printable } from "../../core/text.ts";
import { DAY } from "../../core/time.ts";
import { FEED_LIMITS, FeedForbidden, type FeedFormat } from "../../parse/feeds/feed.ts";
import { type Policy, recordLifetime } from "../../policy/policy.ts";
import { type Entry, FeedEntries } from "../../records/feeds/entries.ts";
import { feedHost } from "../../records/feeds/fed-records.ts";
import { checkTemplate } from "../../records/feeds/links.ts";
import { addNote, type FeedReport, lastFeed, saveLastFeed } from "../../records/feeds/report.ts";
import { openFile, spool } from "../../records/feeds/spool.ts";
import { checkEnd, compare, fedRecords, Stock } from "../../records/feeds/stock.ts";
import { Turn } from "../../records/feeds/turns.ts";
import { RECORD_IS_SHOWN } from "../../records/holds/hidden.ts";
import { registeredHost } from "../../registers/hosts.ts";
import { type AddressKey, keyedBy } from "../../registers/takedowns/digests.ts";
import { screeningVersion } from "../../registers/takedowns/screening.ts";
import { groupAfterImport } from "../../site/profile/part-numbers.ts";
import type { Tx } from "../../store/engine.ts";
import { readMeta } from "../../store/meta.ts";
import { secretIn, type Store } from "../../store/store.ts";
import { admit, applyEntries, banOn, confirmRecords, confirmUnchanged, letGo, type Sender } from "./apply.ts";

const ROWS_AT_ONCE = 250;
const NAMES_LOOKED_AT = 100;
const NO_PRICES = "No heading is one that we know for a price, so no row has one. Head that column price.";

export interface ImportOptions {
  /** The site whose feed it is. Its links must be on that site. */
  site: string;
  /** A label that `TextDecoder` knows, such as `windows-1252`. UTF-8 by default. */
  encoding?: string;
  /** Of a workbook that has tables on several. */
  sheet?: string;
  /** Gives rows that have no link one, with their id for `{id}`. It is remembered for the site, until `""` is given. */
  link?: string;
  /** Reports what would change, and changes nothing. */
  dryRun?: boolean;
  /** Applies a feed that would withdraw most of the site. */
  force?: boolean;
  /** @internal Hears of the last row, for an answer in the sender's own shape. */
  onLastRow?(format: FeedFormat, entry: Entry): void;
}

/**
 * Reads a site's feed from a file: BLM, Rightmove's JSON, Google Merchant, CSV or an Excel workbook.
 *
 * @throws {UsageError} if the feed as a whole is refused. Nothing has changed then.
 */
export function importFeed(store: Store, policy: Policy, path: string, options: ImportOptions): Promise<FeedReport> {
  return importFrom(store, policy, () => openFile(path), options);
}

/** The same for a feed that arrives as a stream of at most `maxBytes`. */
export function importStream(
  store: Store,
  policy: Policy,
  bytes: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  { maxBytes = FEED_LIMITS.bytes, ...options }: ImportOptions & { maxBytes?: number },
): Promise<FeedReport> {
  return importFrom(store, policy, (turn) => spool(turn.receive(bytes), maxBytes), options);
}

async function importFrom(
  store: Store,
  policy: Policy,
  open: (turn: Turn) => Promise<FileHandle>,
  options: ImportOptions,
): Promise<FeedReport> {
  const site = siteOf(registeredHost(options.site));
  const sender = { policy, site, host: parseHost(options.site)! };
  if (policy.promises["owner-confirms"]) {
    throw new FeedForbidden("This bot takes no feeds: under owner-confirms, facts come only through review.");
  }
  const ban = await banOn(store, policy, sender.host);
  if (ban) throw new FeedForbidden(ban);
  await using turn = new Turn(store, site);
  const secret = options.dryRun
    ? await readMeta(store.db, "secret") ?? ""
    : await store.write(async (tx) => (await turn.join(tx), await secretIn(tx, "secret")));
  await using file = await open(turn);
  await turn.wait();
  const startedAt = await store.now();
  const remembered = (await lastFeed(store.db, site))?.link ?? null;
  const link = (options.link?.trim() ?? remembered) || undefined;
  const senderName = (type: string, field: string): Promise<string> => nameOfSite(store, site, type, field);
  // With the secret in it, a row's digest gives no way to guess a private address.
  const salt = `${secret} ${await screeningVersion(store.db)}`;
  if (link) checkTemplate(link, sender.host);
  const run = new Import(store, { ...sender, addressKey: keyedBy(secret) }, turn, startedAt, options);
  try {
    await run.apply(await FeedEntries.open({ ...options, ...sender, file, now: startedAt, link, salt, senderName }));
  } catch (error) {
    if (error instanceof UsageError && !(error instanceof FeedForbidden)) {
      await run.finish(remembered, printable(error.message));
    }
    throw error;
  }
  await run.finish(link ?? null);
  if (!options.dryRun) await groupAfterImport(store, policy);
  return run.report;
}

/** What the site's other records call it, if they agree, and otherwise its domain. */
async function nameOfSite({ db }: Store, site: string, type: string, field: string): Promise<string> {
  const some = await db.selectFrom("records").select("data").where("site", "=", site).where("type", "=", type)
    .where("state", "=", "live").where(RECORD_IS_SHOWN).orderBy("key").limit(NAMES_LOOKED_AT).execute();
  const [name, other] = new Set(
    some.map(({ data }) => JSON.parse(data)[field]).filter((name) => name && name !== site),
  );
  return name && !other ? name : site;
}

class Import {
  readonly report: FeedReport = { added: 0, updated: 0, withdrawn: 0, unchanged: 0, rejected: [], warnings: [] };
  #format: FeedFormat | null = null;

  constructor(
    private readonly store: Store,
    private readonly sender: Sender & { addressKey: AddressKey },
    private readonly turn: Turn,
    private readonly startedAt: number,
    private readonly options: ImportOptions,
  ) {}

  async apply(feed: FeedEntries): Promise<void> {
    const { store, sender, options } = this;
    this.#format = feed.format;
    const stock = await Stock.of(store, sender.site, feed);
    if (stock.last) options.onLastRow?.(feed.format, stock.last);
    if (!options.force) await checkEnd(store, sender.site, stock);
    const { unchanged, leavesAnyOut } = await compare(store, sender.site, stock, { ...options, now: this.startedAt });
    if (feed.columns) this.report.columns = feed.columns;
    if (stock.first && feed.columns?.every(({ readAs }) => !/^(?:price|salePrice)\b/.test(readAs ?? ""))) {
      addNote(this.report, "warnings", { row: stock.first.row, reason: NO_PRICES });
    }
    for (const some of unchanged) {
      if (!await this.#write((tx) => confirmUnchanged(tx, sender, some))) continue;
      for (const row of some.rows) if (stock.unread.delete(row)) this.report.unchanged++;
    }
    if (stock.unread.size > 0) await this.#storeRows(stock);
    if (leavesAnyOut) await this.#withdrawLeftOut(stock);
    if (!feed.isWhole) await this.#confirmBranches(stock);
  }

  async #storeRows(stock: Stock): Promise<void> {
    const batch = new Map<string, Entry>();
    const flush = async (): Promise<void> => {
      if (batch.size > 0) await this.#store(stock, [...batch.values()]);
      batch.clear();
    };
    for await (const entry of stock.feed.read(stock.unread)) {
      const { row, id } = entry;
      const firstRow = id === undefined ? row : stock.firstRowOf(entry);
      if (firstRow === undefined) throw new UsageError("The file changed while it was being read. Import it again.");
      const reason = stock.feed.isWhole && firstRow !== row
        ? `It has the same id as row ${firstRow}.`
        : entry.rejection;
      if (reason) addNote(this.report, "rejected", { row, reason });
      else {
        if (batch.size === ROWS_AT_ONCE || batch.has(id!)) await flush();
        batch.set(id!, entry);
      }
    }
    await flush();
    this.report.rejected.sort((a, b) => a.row - b.row);
  }

  async #store(stock: Stock, entries: Entry[]): Promise<void> {
    const outcomes = await this.#write((tx) => applyEntries(tx, { ...this.sender, stock }, entries));
    entries.forEach(({ row, warnings }, index) => {
      const outcome = outcomes[index];
      if (typeof outcome === "object") return addNote(this.report, "rejected", { row, reason: outcome.rejection });
      if (outcome !== "ignored") this.report[outcome]++;
      for (const reason of warnings) addNote(this.report, "warnings", { row, reason });
    });
  }

  async #withdrawLeftOut(stock: Stock): Promise<void> {
    for await (const some of fedRecords(this.store, this.sender.site, { withData: stock.likenesses.size > 0 })) {
      const ids = some.filter((record) => stock.leavesOut(record)).map((record) => record.id);
      if (ids.length === 0) continue;
      this.report.withdrawn += await this.#write(async (tx) => {
        const leaving = await tx.db.selectFrom("records").select(["id", "state"]).where("id", "in", ids)
          .where("feed_branch", "is not", null).execute();
        await letGo(tx, leaving.map((record) => record.id));
        return leaving.filter((record) => record.state === "live").length;
      });
    }
  }

  /** Messages come only when an advert changes, so any one shows that the rest of its branch still holds. */
  async #confirmBranches({ branches }: Stock): Promise<void> {
    const { policy, site } = this.sender;
    const freshFrom = this.startedAt + recordLifetime(policy) - DAY / 4;
    for (const branch of branches) {
      for await (const some of fedRecords(this.store, site, { branch })) {
        const ids = some.flatMap(({ id, expires_at: at }) => at! > this.startedAt && at! < freshFrom ? id : []);
        if (ids.length > 0) await this.#write((tx) => confirmRecords(tx, policy, ids));
      }
    }
  }

  finish(link: string | null, refusal?: string): Promise<void> {
    const { site, host } = this.sender;
    const outcome = { format: this.#format, refusal: refusal ?? null, link, report: refusal ? undefined : this.report };
    return this.#write((tx) => saveLastFeed(tx, { site, host: feedHost(host), ...outcome }));
  }

  /** A dry run does the same work and takes it back, so that it cannot differ from the real one. */
  #write<Result>(work: (tx: Tx) => Promise<Result>): Promise<Result> {
    const { dryRun } = this.options;
    return this.store.write(async (tx) => {
      await (dryRun ? sql`savepoint dry_run`.execute(tx.db) : this.turn.keep(tx));
      await admit(tx, this.sender);
      if (!dryRun) return await work(tx);
      const result = await work({ ...tx, afterCommit: () => {} });
      await sql`rollback to savepoint dry_run`.execute(tx.db);
      return result;
    });
  }
}
