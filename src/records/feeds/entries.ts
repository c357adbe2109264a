// Reads a feed's rows as findings that keep the promises. It does not touch the store.
import type { FileHandle } from "node:fs/promises";
import { UsageError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Fields, Finding } from "../../core/records.ts";
import { parseAddress, siteOf } from "../../core/site.ts";
import { count } from "../../core/text.ts";
import { readFlag } from "../../extract/fields.ts";
import { boundedKey, keepingPromises } from "../../extract/findings.ts";
import { type Feed, FEED_LIMITS, type FeedFormat, type FeedRow, FeedTooLarge } from "../../parse/feeds/feed.ts";
import { openFeed } from "../../parse/feeds/open.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import { localeOf } from "../../parse/values/currencies.ts";
import type { Policy } from "../../policy/policy.ts";
import { BadRow, type FeedMapping } from "../../record-types/feed-mapping.ts";
import type { RecordType } from "../../record-types/record-type.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import { ColumnNames, Families, type NamedRow } from "./columns.ts";
import { type FeedContext, RowListing } from "./listing.ts";

const MAX_ID = 200;
const MAX_BRANCH = 80;
const NO_PRICES = "No heading is one that we know for a price, so no row has one. Head that column price.";
/** A spreadsheet's sums, which are no item. */
const TOTALS = /^(?:grand |sub-?)?totals?:?$/i;
/** What shop and agency software calls an item that visitors can see, and one that they cannot. */
const SHOWN = /^(?:active|enabled|live|publish(?:ed)?|visible)$/i;
const NOT_SHOWN = /^(?:-1|archived|deleted|disabled|draft|hidden|inactive|private|trash|unpublished)$/i;

/** That of a row whose cells may have moved. No cell can hold it. */
export const UNKNOWN_BRANCH = "\n";

/** One row. */
export interface Entry {
  row: number;
  /** The sender's own id for the item, if it could be read. It is unique within its branch, which may be "". */
  id?: string;
  branch: string;
  /** The sender has removed the item, or does not want it shown. */
  isRemoval?: boolean;
  finding?: Finding;
  privateData?: Fields;
  rejection?: string;
  warnings: string[];
}

export interface FeedSource {
  file: FileHandle;
  encoding?: string;
  /** Of the site that sent it. */
  host: string;
}

interface Reader {
  type: RecordType;
  mapping: FeedMapping<Fields>;
  names: ColumnNames;
}

/** A feed to skim and then to read. */
export class FeedEntries {
  /** Known once the first reading has begun. */
  format?: FeedFormat;
  type?: string;
  readonly #marks: FeedContext["marks"] = new Set();
  readonly #home: URL;
  readonly #site: string;

  constructor(private readonly policy: Policy, private readonly source: FeedSource, private readonly now: number) {
    this.#home = new URL(`https://${source.host}/`);
    this.#site = siteOf(source.host);
  }

  /** Only which items it lists, and the decimal marks of their prices. */
  skim(): AsyncGenerator<Entry> {
    return this.#entries((listing, { mapping }) => {
      for (const column of mapping.priceColumns ?? []) listing.price(column);
      return {};
    });
  }

  read(): AsyncGenerator<Entry> {
    return this.#entries((listing, reader, id) => this.#read(listing, reader, id));
  }

  async *#entries(read: (listing: RowListing, reader: Reader, id: string) => Partial<Entry>): AsyncGenerator<Entry> {
    const readers = await allReaders();
    const isHeading = (cell: string): boolean => readers.some(({ names }) => names.columnOf(cell));
    await using feed = await openFeed(this.source.file, { encoding: this.source.encoding, isHeading });
    this.format = feed.format;
    const reader = readerFor(feed, readers, this.policy);
    this.type = reader.type.name;
    const columns = feed.headings && reader.names.among(feed.headings);
    const keyColumn = columns ? reader.mapping.keyColumns.find((column) => columns.has(column)) : "key";
    if (!keyColumn) throw new UsageError("The feed has no column that tells its items apart. Add one headed id.");
    reader.names.checkDistinct(feed.headings ?? []);
    const page = { url: this.#home, language: "en-GB", text: "", mainText: "" };
    const locale = localeOf(this.#home);
    const context = { type: reader.type, now: this.now, page, locale, columns, marks: this.#marks };

    const families = new Families(reader.mapping);
    let rows = 0;
    for await (const row of feed.rows) {
      if (++rows > FEED_LIMITS.rows) throw new FeedTooLarge(`The feed has over ${count(FEED_LIMITS.rows, "row")}.`);
      const entry: Entry = { row: row.number, branch: "", warnings: [] };
      try {
        const named = families.completed(this.#named(row, reader));
        if (!named) continue;
        const listing = new RowListing(context, named);
        entry.branch = row.problem ? UNKNOWN_BRANCH : listing.text("branch")?.slice(0, MAX_BRANCH) ?? "";
        const id = idIn(listing, keyColumn);
        if (feed.format === "table" && TOTALS.test(id)) continue;
        entry.id = id;
        if (row.problem) throw new BadRow(row.problem);
        entry.isRemoval = !isPublished(listing);
        if (!entry.isRemoval) Object.assign(entry, read(listing, reader, id));
      } catch (error) {
        if (!(error instanceof BadRow)) throw error;
        entry.rejection = row.problem ?? error.message;
      }
      if (rows === 1 && columns && !columns.has("price")) entry.warnings.push(NO_PRICES);
      yield entry;
    }
  }

  #named({ cells }: FeedRow, { mapping, names }: Reader): NamedRow {
    const translate = mapping.formats[this.format!];
    return typeof translate === "function" ? { values: translate(cells), headings: {} } : names.name(cells);
  }

  #read(listing: RowListing, { type, mapping }: Reader, key: string): Partial<Entry> {
    const url = this.#linkOf(listing.text("url"), key);
    mapping.read(listing);
    const given = Object.keys(listing.item.data);
    const text = Object.values(listing.item.evidence).map((evidence) => evidence.text).join("\n");
    const page = { ...listing.feed.page, text, mainText: text };
    const item = keepingPromises(listing.item, type.extractor, this.policy.promises, page);
    if (Object.values(item.data).every((value) => value === key)) throw new BadRow("It has nothing but an id.");
    for (const field of given.filter((field) => !(field in item.data))) {
      listing.warn(`Its ${listing.heading(field)} is left out, since it may hold more than this bot promises to keep.`);
    }
    const { privateData, warnings } = listing;
    return { finding: { type: type.name, key, url, ...item }, privateData, warnings };
  }

  /** BLM has no links. Each item still gets an address of its own, since a takedown names an item by that. */
  #linkOf(link: string | undefined, id: string): string {
    if (link === undefined) return `${this.#home.href}?${listingQuery(id)}`;
    const url = link.startsWith(this.#home.href) || /^\/(?![/\\])/.test(link)
      ? URL.parse(link, this.#home.href)
      : parseAddress(link);
    if (!url || url.href.length > LIMITS.urlLength) throw new BadRow("Its link is not a web address.");
    if (url.hostname === this.source.host || siteOf(url.hostname) === this.#site) return tidyUrl(url.href);
    throw new BadRow(`Its link is to ${url.hostname}, but this is the feed of ${this.#site}.`);
  }
}

async function allReaders(): Promise<Reader[]> {
  const readers: Reader[] = [];
  for (const type of RECORD_TYPES.values()) {
    const mapping = await type.feeds?.loadMapping();
    if (mapping) readers.push({ type, mapping, names: new ColumnNames(mapping) });
  }
  return readers;
}

/** A table is of the type that has most of its columns. */
function readerFor({ format, headings }: Feed, readers: Reader[], { collect }: Policy): Reader {
  const isCollected = ({ type }: Reader): boolean => collect.some((name) => name === type.name);
  const fit = (reader: Reader): number =>
    headings
      ? reader.names.among(headings).size + 1.5 * Number(isCollected(reader))
      : Number(format in reader.mapping.formats);
  const [best] = readers.toSorted((a, b) => fit(b) - fit(a));
  if (isCollected(best)) return best;
  throw new UsageError(`The feed holds ${best.type.name} records, which this bot's policy does not collect.`);
}

function idIn(listing: RowListing, column: string): string {
  const id = listing.text(column);
  if (!id) throw new BadRow(`It has no ${column === "key" ? "id" : column}.`);
  if (id.length > MAX_ID && column !== "url") throw new BadRow(`Its id is longer than ${MAX_ID} characters.`);
  if (/^\d[.,]\d+E\+\d\d$/i.test(id)) throw new BadRow(`A spreadsheet has rounded its id to ${id}. Save it as text.`);
  return boundedKey(id);
}

/** When unsure, it is not shown. */
function isPublished(listing: RowListing): boolean {
  const flag = listing.text("published");
  if ([flag, listing.peek("status")].some((words = "") => NOT_SHOWN.test(words))) return false;
  const said = flag === undefined || SHOWN.test(flag) || readFlag(flag);
  if (said === undefined) throw new BadRow(`Its ${listing.heading("published")} is neither yes nor no.`);
  return said;
}

/** Ends the address of an item that has no link. */
export function listingQuery(key: string): string {
  return new URLSearchParams({ listing: key }).toString();
}
