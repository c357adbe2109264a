// Reads a feed's rows as findings that keep the promises. It does not touch the store.
import { hash } from "node:crypto";
import type { FileHandle } from "node:fs/promises";
import { UsageError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Fields, Finding } from "../../core/records.ts";
import { parseAddress, siteOf } from "../../core/site.ts";
import { VERSION } from "../../core/version.ts";
import { readFlag } from "../../extract/fields.ts";
import { boundedKey, keepingPromises } from "../../extract/findings.ts";
import type { Feed, FeedFormat, FeedRow } from "../../parse/feeds/feed.ts";
import { openFeed } from "../../parse/feeds/open.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import { localeOf } from "../../parse/values/currencies.ts";
import { type Policy, recordLifetime } from "../../policy/policy.ts";
import {
  BadRow,
  type Families,
  type FeedMapping,
  Habits,
  isHidden,
  Listing,
  type NamedRow,
} from "../../record-types/feed-mapping.ts";
import type { RecordType } from "../../record-types/record-type.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import { ColumnNames } from "./columns.ts";
import type { ColumnNote } from "./report.ts";
import type { AfterSale } from "./sales.ts";

const MAX_ID = 200;
const MAX_BRANCH = 80;
const NO_PRICES = "No heading is one that we know for a price, so no row has one. Head that column price.";
/** A spreadsheet's sums, which are no item. */
const TOTALS = /^(?:grand |sub-?)?totals?:?$/i;
/** What shop and agency software calls an item that visitors can see. */
const SHOWN = /^(?:active|enabled|live|publish(?:ed)?|visible)$/i;

/** That of a row whose cells may have moved. No cell can hold it. */
export const UNKNOWN_BRANCH = "\n";

/** One row. */
export interface Entry {
  row: number;
  /** The sender's own id for the item, if it could be read. It is unique within its branch, which may be "". */
  id?: string;
  branch: string;
  /** A sale and a letting may share an id. */
  channel?: string;
  /** The sender has removed the item, or does not want it shown. */
  isRemoval?: boolean;
  finding?: Finding;
  privateData?: Fields;
  /** When the finding stops being true. */
  endsAt?: number;
  afterSale?: AfterSale;
  /** Of the row and all else that its finding rests on, but for the feed's habits. None if it must be read each time. */
  digest?: number;
  rejection?: string;
  warnings: string[];
  /** Of a row whose cells have moved: any of them may be its id. */
  cells?: string[];
  /** Of a row with no id: what may tell its item. */
  likeness?: string;
  /** The file's last cell, where no line end follows it. */
  openCell?: { column: string; text: string };
}

export interface FeedSource {
  file: FileHandle;
  encoding?: string;
  sheet?: string;
  /** Of the site that sent it. */
  host: string;
  /** With `{id}`, for rows that have no link. */
  link?: string;
  /** Part of each row's digest. */
  salt: string;
  /** The site's name, for rows that do not give it. */
  senderName?(type: string, field: string): Promise<string>;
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
  columns?: ColumnNote[];
  /** Each branch's name as its records have it, by the lower case of what the feed calls it. */
  readonly branchNames: Map<string, string> = new Map();
  readonly #habits = new Habits();
  /** By branch and id, that of the first row. */
  readonly #channels = new Map<string, string>();
  readonly #home: URL;
  readonly #site: string;
  #reader?: Reader;
  #families?: Families;
  #senderName?: string;

  constructor(private readonly policy: Policy, private readonly source: FeedSource, private readonly now: number) {
    this.#home = new URL(`https://${source.host}/`);
    this.#site = siteOf(source.host);
    if (source.link) this.#checkTemplate(source.link);
  }

  /** Only which items it lists, and how its sender writes numbers and dates. */
  skim(): AsyncGenerator<Entry> {
    return this.#entries(true);
  }

  read(only?: ReadonlySet<number>): AsyncGenerator<Entry> {
    return this.#entries(false, only);
  }

  /** A record's stamp is this plus its row's digest, since the habits are known only once all has been skimmed. */
  get habitsDigest(): number {
    const { marks, dateOrders } = this.#habits;
    return digestOf([...marks, ...dateOrders].sort().join());
  }

  /** Empty for an item that has none of the fields that would tell it. */
  likenessOf(data: Fields): string {
    const values = this.#reader!.mapping.likeness.map((field) => data[field]);
    return values[0] === undefined ? "" : JSON.stringify(values);
  }

  async #open(): Promise<Feed & AsyncDisposable> {
    const readers = await allReaders();
    const isHeading = (cell: string): boolean => readers.some(({ names }) => names.columnOf(cell));
    await using stack = new AsyncDisposableStack();
    const feed = stack.use(await openFeed(this.source.file, { ...this.source, isHeading }));
    this.format = feed.format;
    this.#reader ??= readerFor(feed, readers, this.policy);
    stack.move();
    return feed;
  }

  /** What must be known before the first row can be read. */
  async #prepare({ headings }: Feed): Promise<void> {
    const { type, mapping, names } = this.#reader!;
    this.type = type.name;
    this.columns = headings && names.explain(headings);
    if (mapping.senderField) this.#senderName = await this.source.senderName?.(type.name, mapping.senderField);
    this.#families = headings && mapping.familiesIn?.(names.among(headings));
    if (!this.#families) return;
    await using feed = await this.#open();
    for await (const row of feed.rows) this.#families.learn(names.name(row, headings).values, row.number);
  }

  async *#entries(isSkim: boolean, only?: ReadonlySet<number>): AsyncGenerator<Entry> {
    await using feed = await this.#open();
    if (!this.type) await this.#prepare(feed);
    const { type, mapping, names } = this.#reader!;
    const { format, headings } = feed;
    const columns = headings && names.among(headings);
    const keyColumn = columns ? mapping.keyColumns.find((column) => columns.has(column)) : "key";
    if (!keyColumn) throw new UsageError("The feed has no column that tells its items apart. Add one headed id.");
    const page = { url: this.#home, language: "en-GB", text: "", mainText: "" };
    const note = feed.title?.filter((line) => line.length < 200 && /\bprices\b/i.test(line)).join("; ") ?? "";
    const context = {
      type,
      format,
      note,
      now: this.now,
      page,
      locale: localeOf(this.#home),
      columns,
      habits: this.#habits,
    };
    const { salt, host, link } = this.source;
    const setting = digestOf(
      JSON.stringify([
        salt,
        VERSION,
        type.name,
        type.extractor.version,
        this.policy.promises,
        host,
        link,
        format,
        headings,
        note,
      ]),
    );

    let rows = 0;
    for await (const row of feed.rows) {
      rows++;
      if (only?.has(row.number) === false) continue;
      const entry: Entry = { row: row.number, branch: "", warnings: [] };
      if (rows === 1 && columns && !columns.values().some((column) => /^(?:price|salePrice)\b/.test(column))) {
        entry.warnings.push(NO_PRICES);
      }
      try {
        const named = this.#named(row, headings);
        if (!named) continue;
        const listing = new Listing(context, named);
        if (row.problem) {
          Object.assign(entry, { branch: UNKNOWN_BRANCH, cells: [...row.cells.values(), named.values.key ?? ""] });
          throw new BadRow(row.problem);
        }
        if (row.hasFraction) this.#habits.marks.add(".");
        if (isSkim) this.#habits.learn(named, context.locale);
        const last = row.isOpenEnded ? names.columnOf(headings![row.values!.length - 1] ?? "") : undefined;
        if (last) entry.openCell = { column: last, text: row.values!.at(-1)!.trim() };
        entry.branch = this.#branchOf(listing);
        const id = idIn(listing, this.#families ? "key" : keyColumn);
        if (format === "table" && TOTALS.test(id ?? "")) continue;
        if (!id) {
          entry.likeness = this.#likenessIn(listing);
          throw new BadRow(`It has no ${keyColumn === "key" ? "id" : keyColumn}.`);
        }
        entry.id = id;
        entry.channel = listing.peek("transaction") &&
          listing.valueIn("transaction", listing.peek("transaction")) as string;
        if (entry.channel && format !== "rightmove") {
          const name = `${entry.branch}\n${id}`;
          if (this.#channels.getOrInsert(name, entry.channel) !== entry.channel) {
            entry.id = idInChannel(id, entry.channel);
          }
        }
        entry.isRemoval = !isPublished(listing, named) || mapping.isOver?.(listing);
        if (!entry.isRemoval && !isSkim) {
          const { warnings, ...read } = this.#read(listing, id);
          Object.assign(entry, read).warnings.push(...new Set(warnings));
          if (listing.endsAt < this.now + recordLifetime(this.policy)) {
            entry.afterSale = this.#readAgain(new Listing({ ...context, now: listing.endsAt }, named), id);
          }
        }
        if (!entry.isRemoval && !listing.isTimed && entry.warnings.length === 0 && format !== "rightmove") {
          entry.digest = digestOf(JSON.stringify([setting, entry.branch, entry.id, this.#senderOf(listing), named]));
        }
      } catch (error) {
        if (!(error instanceof BadRow)) throw error;
        entry.rejection = error.message;
      }
      yield entry;
    }
  }

  #named(row: FeedRow, headings?: string[]): NamedRow | undefined {
    const { mapping, names } = this.#reader!;
    const translate = mapping.formats[this.format!];
    if (typeof translate === "function") return { values: translate(row.cells), headings: {} };
    const named = names.name(row, headings);
    const values = this.#families ? this.#families.complete(named.values, row.number) : named.values;
    return values && { ...named, values };
  }

  #branchOf(listing: Listing): string {
    const name = listing.text("branch")?.slice(0, MAX_BRANCH) ?? "";
    if (!this.branchNames.has(name.toLowerCase())) this.branchNames.set(name.toLowerCase(), name);
    return this.branchNames.get(name.toLowerCase())!;
  }

  #read(listing: Listing, key: string): Pick<Entry, "finding" | "privateData" | "endsAt" | "warnings"> {
    const { type, mapping } = this.#reader!;
    const templated = this.source.link?.replaceAll("{id}", encodeURIComponent(key));
    const url = this.#linkOf(listing.text("url") ?? templated ?? listing.peek("usualUrl") ?? "/");
    mapping.read(listing);
    const given = Object.keys(listing.item.data);
    const text = Object.values(listing.item.evidence).map((evidence) => evidence.text).join("\n");
    const page = { ...listing.feed.page, text, mainText: text };
    const item = keepingPromises(listing.item, type.extractor, this.policy.promises, page);
    if (key && Object.values(item.data).every((value) => value === key)) throw new BadRow("It has nothing but an id.");
    for (const field of given.filter((field) => !(field in item.data))) {
      listing.warn(`Its ${listing.heading(field)} is left out, since it may hold more than this bot promises to keep.`);
    }
    for (const [field, text] of Object.entries(this.#senderOf(listing))) {
      [item.data[field], item.evidence[field], item.confidence[field]] = [text, { source: "feed", text }, 1];
    }
    const { privateData, endsAt, warnings } = listing;
    return { finding: { type: type.name, key, url, ...item }, privateData, endsAt, warnings };
  }

  /** The sender's name under its field, for a row that has no such column. */
  #senderOf(listing: Listing): Record<string, string> {
    const field = this.#reader!.mapping.senderField;
    return field && this.#senderName && !listing.has(field) ? { [field]: this.#senderName } : {};
  }

  /** What is left of a row at a later time, if anything is. */
  #readAgain(later: Listing, key: string): AfterSale | undefined {
    if (this.#reader!.mapping.isOver?.(later)) return undefined;
    try {
      const { data, evidence } = this.#read(later, key).finding!;
      return { data, evidence, expiresAt: Math.min(later.endsAt, this.now + recordLifetime(this.policy)) };
    } catch (error) {
      if (!(error instanceof BadRow)) throw error;
    }
  }

  /** Empty if the row is an item, but could be any. */
  #likenessIn(listing: Listing): string | undefined {
    try {
      return this.likenessOf(this.#read(listing, "").finding!.data) || (listing.peek("price") ? "" : undefined);
    } catch (error) {
      if (error instanceof BadRow) return "";
      throw error;
    }
  }

  #linkOf(link: string): string {
    const url = link.startsWith(this.#home.href) || /^\/(?![/\\])/.test(link)
      ? URL.parse(link, this.#home.href)
      : parseAddress(link);
    if (!url || url.href.length > LIMITS.urlLength) throw new BadRow("Its link is not a web address.");
    if (url.hostname === this.source.host || siteOf(url.hostname) === this.#site) return tidyUrl(url.href);
    throw new BadRow(`Its link is to ${url.hostname}, but this is the feed of ${this.#site}.`);
  }

  #checkTemplate(link: string): void {
    try {
      const [one, other] = ["1", "2"].map((id) => this.#linkOf(link.replaceAll("{id}", id)));
      if (one !== other) return;
    } catch (error) {
      if (!(error instanceof BadRow)) throw error;
    }
    throw new UsageError(
      `The link template must be on ${this.#site} and hold {id}, as ${this.#home.href}item/{id} does.`,
    );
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

function idIn(listing: Listing, column: string): string | undefined {
  const id = listing.text(column);
  if (!id) return undefined;
  if (id.length > MAX_ID && column !== "url") throw new BadRow(`Its id is longer than ${MAX_ID} characters.`);
  if (/^\d[.,]\d+E\+\d\d$/i.test(id)) throw new BadRow(`A spreadsheet has rounded its id to ${id}. Save it as text.`);
  return boundedKey(id);
}

/** When unsure, it is not shown. */
function isPublished(listing: Listing, { values }: NamedRow): boolean {
  const flag = listing.text("published");
  if (isHidden({ ...values, published: flag })) return false;
  if (flag === undefined || SHOWN.test(flag) || readFlag(flag)) return true;
  throw new BadRow(`Its ${listing.heading("published")} is neither yes nor no.`);
}

/** A number, since a million of them are held at once. */
export function digestOf(text: string): number {
  return parseInt(hash("sha256", text).slice(0, 13), 16);
}

/** The id of a letting that shares a sale's, or the other way about. */
export function idInChannel(id: string, channel: string): string {
  return `${id}/${channel}`;
}
