// Reads a feed's rows as findings that keep the promises. It does not touch the store.
import { hash } from "node:crypto";
import type { FileHandle } from "node:fs/promises";
import { UsageError } from "../../core/errors.ts";
import type { Fields, Finding } from "../../core/records.ts";
import { count } from "../../core/text.ts";
import { VERSION } from "../../core/version.ts";
import { readFlag } from "../../extract/fields.ts";
import { boundedKey, keepingPromises } from "../../extract/findings.ts";
import {
  cellsOf,
  type Feed,
  FEED_LIMITS,
  type FeedFormat,
  type FeedRow,
  FeedTooLarge,
} from "../../parse/feeds/feed.ts";
import { openFeed, type OpenOptions } from "../../parse/feeds/open.ts";
import { localeOf } from "../../parse/values/currencies.ts";
import { type Policy, recordLifetime } from "../../policy/policy.ts";
import {
  BadRow,
  type Families,
  type FeedContext,
  Habits,
  isHidden,
  Listing,
  type NamedRow,
} from "../../record-types/feed-mapping.ts";
import { allReaders, type Reader, readerFor } from "./columns.ts";
import { linkOf } from "./links.ts";
import type { ColumnNote } from "./report.ts";
import type { AfterSale } from "../expiry.ts";

const MAX_ID = 200;
const MAX_BRANCH = 80;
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

export interface FeedSource extends Pick<OpenOptions, "encoding" | "sheet"> {
  file: FileHandle;
  policy: Policy;
  now: number;
  /** Of the site that sent it. */
  host: string;
  /** With `{id}`, for rows that have no link. */
  link?: string;
  /** Part of each row's digest. */
  salt: string;
  /** The site's name, for rows that do not give it. */
  senderName(type: string, field: string): Promise<string>;
}

/** A feed to skim and then to read. */
export class FeedEntries {
  readonly type: string;
  readonly format: FeedFormat;
  readonly columns?: ColumnNote[];
  /** Each branch's name as its records have it, by the lower case of what the feed calls it. */
  readonly branchNames: Map<string, string> = new Map();
  /** By branch and id, that of the first row. */
  readonly #channels = new Map<string, string>();
  readonly #context: FeedContext;
  readonly #keyColumn: string;
  /** A record's stamp is this plus its row's digest, since the habits are known only once all has been skimmed. */
  habitsDigest = 0;
  /** A digest of what all the rows' findings rest on. */
  readonly #setting: number;
  #families?: Families;
  #senderName?: string;

  static async open(source: FeedSource): Promise<FeedEntries> {
    const readers = await allReaders();
    const isHeading = (cell: string): boolean => readers.some(({ names }) => names.columnOf(cell));
    const open = (): ReturnType<typeof openFeed> => openFeed(source.file, { ...source, isHeading });
    await using feed = await open();
    const { type, mapping, names } = readerFor(feed, readers, source.policy);
    const entries = new FeedEntries(source, { type, mapping, names }, open, feed);
    if (mapping.senderField) entries.#senderName = await source.senderName(type.name, mapping.senderField);
    const families = entries.#families = feed.headings && mapping.familiesIn?.(names.among(feed.headings));
    for await (const row of families ? feed.rows : []) families!.learn(names.name(row).values, row.number);
    return entries;
  }

  private constructor(
    private readonly source: FeedSource,
    private readonly reader: Reader,
    private readonly reopen: () => ReturnType<typeof openFeed>,
    { format, headings, title = [] }: Feed,
  ) {
    const [{ type, mapping, names }, { policy, now, host, link, salt }] = [reader, source];
    const columns = headings && names.among(headings);
    this.#keyColumn = columns ? mapping.keyColumns.find((column) => columns.has(column))! : "key";
    if (!this.#keyColumn) throw new UsageError("The feed has no column that tells its items apart. Add one headed id.");
    const page = { url: new URL(`https://${host}/`), language: "en-GB", text: "", mainText: "" };
    const note = title.filter((line) => line.length < 200 && /\bprices\b/i.test(line)).join("; ");
    this.#context = { type, format, note, now, page, locale: localeOf(page.url), columns, habits: new Habits() };
    const code = [VERSION, type.name, type.extractor.version];
    this.#setting = digestOf(JSON.stringify([salt, code, policy.promises, host, link, format, headings, note]));
    [this.type, this.format, this.columns] = [type.name, format, headings && names.explain(headings)];
  }

  /** Only which items it lists, and how its sender writes numbers and dates. */
  skim(): AsyncGenerator<Entry> {
    return this.#entries(true);
  }

  read(only?: ReadonlySet<number>): AsyncGenerator<Entry> {
    return this.#entries(false, only);
  }

  /** Rightmove's messages each speak of one advert. Any other feed is the whole stock of the branches that it names. */
  get isWhole(): boolean {
    return this.format !== "rightmove";
  }

  /** Empty for an item that has none of the fields that would tell it. */
  likenessOf(data: Fields): string {
    const values = this.reader.mapping.likeness.map((field) => data[field]);
    return values[0] === undefined ? "" : JSON.stringify(values);
  }

  async *#entries(isSkim: boolean, only?: ReadonlySet<number>): AsyncGenerator<Entry> {
    await using feed = await this.reopen();
    let rows = 0;
    for await (const row of feed.rows) {
      if (++rows > FEED_LIMITS.rows) throw new FeedTooLarge(`The feed has over ${count(FEED_LIMITS.rows, "row")}.`);
      const entry: Entry = { row: row.number, branch: "", warnings: [] };
      try {
        if (only?.has(row.number) === false || !this.#fill(entry, row, isSkim)) continue;
      } catch (error) {
        if (!(error instanceof BadRow)) throw error;
        entry.rejection = error.message;
      }
      yield entry;
    }
    const { marks, dateOrders } = this.#context.habits;
    this.habitsDigest = digestOf([...marks, ...dateOrders].sort().join());
  }

  /** False for a row that is no item. What it has filled in by the time that it throws `BadRow` still holds. */
  #fill(entry: Entry, row: FeedRow, isSkim: boolean): boolean {
    const [{ mapping, names }, context] = [this.reader, this.#context];
    const named = this.#named(row);
    if (!named) return false;
    if (row.problem) {
      const cells = [...row.values.flatMap((value) => value.trim() || []), named.values.key ?? ""];
      Object.assign(entry, { branch: UNKNOWN_BRANCH, cells });
      throw new BadRow(row.problem);
    }
    if (row.hasFraction) context.habits.marks.add(".");
    if (isSkim) context.habits.learn(named.values);
    const last = row.isOpenEnded && names.columnOf(row.names[row.values.length - 1] ?? "");
    if (last) entry.openCell = { column: last, text: row.values.at(-1)!.trim() };

    const listing = new Listing(context, named);
    const branch = listing.text("branch")?.slice(0, MAX_BRANCH) ?? "";
    entry.branch = this.branchNames.getOrInsert(branch.toLowerCase(), branch);
    const id = idIn(listing, this.#families ? "key" : this.#keyColumn);
    if (this.format === "table" && TOTALS.test(id ?? "")) return false;
    if (!id) {
      // Empty if the row is an item, but could be any.
      const finding = this.#readIfGood(listing, "");
      entry.likeness = !finding ? "" : this.likenessOf(finding.data) || (listing.peek("price") ? "" : undefined);
      throw new BadRow(`It has no ${this.#keyColumn === "key" ? "id" : this.#keyColumn}.`);
    }
    const channel = entry.channel = listing.valueIn("transaction", listing.peek("transaction")) as string | undefined;
    const isSecond = channel && this.isWhole &&
      this.#channels.getOrInsert(`${entry.branch}\n${id}`, channel) !== channel;
    entry.id = isSecond ? idInChannel(id, channel) : id;
    entry.isRemoval = !isPublished(listing, named) || mapping.isOver?.(listing);
    if (entry.isRemoval) return true;

    if (!isSkim) {
      entry.finding = this.#read(listing, id);
      entry.warnings.push(...listing.warnings);
      [entry.privateData, entry.endsAt] = [listing.privateData, listing.endsAt];
      entry.afterSale = listing.isTimed ? this.#afterSale(named, id, listing.endsAt) : undefined;
    }
    if (this.isWhole && !listing.isTimed && entry.warnings.length === 0) {
      entry.digest = digestOf(JSON.stringify([this.#setting, entry.branch, entry.id, this.#senderOf(listing), named]));
    }
    return true;
  }

  #named(row: FeedRow): NamedRow | undefined {
    const translate = this.reader.mapping.formats[this.format];
    if (typeof translate === "function") return { values: translate(cellsOf(row)), headings: {} };
    const { values, headings } = this.reader.names.name(row);
    const whole = this.#families ? this.#families.complete(values, row.number) : values;
    return whole && { values: whole, headings };
  }

  #read(listing: Listing, key: string): Finding {
    const [{ type, mapping }, { policy, host, link }] = [this.reader, this.source];
    const templated = link?.replaceAll("{id}", encodeURIComponent(key));
    const url = linkOf(listing.text("url") ?? templated ?? listing.peek("usualUrl") ?? "/", host);
    mapping.read(listing);
    const given = Object.keys(listing.item.data);
    const text = Object.values(listing.item.evidence).map((evidence) => evidence.text).join("\n");
    const page = { ...listing.feed.page, text, mainText: text };
    const item = keepingPromises(listing.item, type.extractor, policy.promises, page);
    if (key && Object.values(item.data).every((value) => value === key)) throw new BadRow("It has nothing but an id.");
    for (const field of given.filter((field) => !(field in item.data))) {
      listing.warn(`Its ${listing.heading(field)} is left out, since it may hold more than this bot promises to keep.`);
    }
    const [field, name] = [mapping.senderField!, this.#senderOf(listing)];
    if (name) [item.data[field], item.evidence[field]] = [name, { source: "feed", text: name }];
    return { type: type.name, key, url, ...item };
  }

  #readIfGood(listing: Listing, key: string): Finding | undefined {
    try {
      return this.#read(listing, key);
    } catch (error) {
      if (!(error instanceof BadRow)) throw error;
    }
  }

  /** The sender's name, for a row that has no column for it. */
  #senderOf(listing: Listing): string | undefined {
    return this.#senderName && !listing.has(this.reader.mapping.senderField!) ? this.#senderName : undefined;
  }

  /** What the row will say once that time has come, if its record is still there then. */
  #afterSale(named: NamedRow, key: string, endsAt: number): AfterSale | undefined {
    const expiresAt = this.source.now + recordLifetime(this.source.policy);
    const later = new Listing({ ...this.#context, now: endsAt }, named);
    const finding = endsAt < expiresAt && !this.reader.mapping.isOver?.(later) && this.#readIfGood(later, key);
    if (finding) {
      return { data: finding.data, evidence: finding.evidence, expiresAt: Math.min(later.endsAt, expiresAt) };
    }
  }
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
