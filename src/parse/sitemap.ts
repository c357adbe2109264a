import { Parser } from "htmlparser2";
import { decoderFor, headFirst } from "../core/bytes.ts";
import { parseDate } from "../core/dates.ts";
import { LIMITS } from "../core/limits.ts";
import type { Link } from "../core/links.ts";
import { detached, isTooLong, webAddress } from "./html/address.ts";

export type SitemapFormat = "urlset" | "index" | "rss" | "atom" | "text" | "other";

export interface Sitemap {
  format: SitemapFormat;
  links: Link[];
  /** It has more URLs, nesting or attributes than the limits allow. `links` has those that came first. */
  cut: boolean;
  /** The first bytes, in which the caller can look for a challenge page. */
  head: Uint8Array;
}

/** One XML format: the element that lists a page, and its children in order of preference. */
interface Dialect {
  format: SitemapFormat;
  entry: string;
  address: string[];
  date: string[];
}

const RSS: Dialect = { format: "rss", entry: "item", address: ["link", "guid"], date: ["pubdate", "dc:date"] };
const DIALECT_BY_ROOT = new Map<string, Dialect>([
  ["urlset", { format: "urlset", entry: "url", address: ["loc"], date: ["lastmod"] }],
  ["sitemapindex", { format: "index", entry: "sitemap", address: ["loc"], date: ["lastmod"] }],
  ["feed", { format: "atom", entry: "entry", address: ["link"], date: ["updated", "modified", "published", "issued"] }],
  ["rss", RSS],
  ["rdf", RSS],
]);

const COMMENT_OR_ROOT = /<!--[^]*?(?:-->|$)|<(?:[\w-]{1,40}:)?(urlset|sitemapindex|feed|rss|rdf)[\s>/]/gi;

/** How far into a file its root element is sought. */
const HEAD_BYTES = 64 * 1024;
/** Room for the longest URL and the indentation around it. */
const TEXT_CHARACTERS = 4 * LIMITS.urlLength;
const NESTING = 32;
const ATTRIBUTES = 1000;

/**
 * Reads a sitemap, an index, a feed or a list of URLs from inflated bytes. The content decides which, not `url`.
 * `drain` is shown the links so far after each chunk, and may take some out.
 */
export async function readSitemap(
  body: AsyncIterable<Uint8Array>,
  url: string,
  drain?: (links: Link[]) => void | Promise<void>,
): Promise<Sitemap> {
  const listing = new Listing(url);
  let head = new Uint8Array();
  let decoder: TextDecoder | undefined;
  let reader: XmlReader | TextReader | undefined;
  for await (const chunk of headFirst(body, HEAD_BYTES)) {
    const isFirst = !decoder;
    let text = (decoder ??= decoderFor(chunk)).decode(chunk, { stream: true });
    if (isFirst) {
      head = new Uint8Array(chunk.subarray(0, HEAD_BYTES));
      const found = readerFor(text.slice(0, HEAD_BYTES), listing);
      [reader, text] = [found.reader, text.slice(found.skip)];
    }
    reader?.write(text);
    await drain?.(listing.links);
    if (!reader || listing.closed) break;
  }
  if (reader instanceof TextReader) reader.write("\n");
  return { format: listing.format, links: listing.links, cut: listing.cut, head };
}

/** The reader for a file that begins so, if it is a listing, and how much stray output comes before that. */
function readerFor(start: string, listing: Listing): { reader?: XmlReader | TextReader; skip: number } {
  const root = start.matchAll(COMMENT_OR_ROOT).find(([, name]) => DIALECT_BY_ROOT.has(name?.toLowerCase()));
  if (root) return { reader: new XmlReader(listing, DIALECT_BY_ROOT.get(root[1].toLowerCase())!), skip: root.index };
  const isMarkup = /^\s*<(?!br\b|b>)/i.test(start) || /<(?:!doctype|html|body)\b/i.test(start);
  return { reader: isMarkup ? undefined : new TextReader(listing), skip: 0 };
}

/** What has been read so far. */
class Listing {
  format: SitemapFormat = "other";
  readonly links: Link[] = [];
  cut = false;
  /** Nothing more will be added. */
  closed = false;
  #count = 0;

  constructor(private readonly base: string) {}

  add(address: string, date?: string): void {
    const url = this.closed || address.length >= TEXT_CHARACTERS ? undefined : webAddress(address, this.base);
    if (!url || isTooLong(url)) return;
    if (this.#count++ === LIMITS.sitemapUrls) return this.cutShort();
    const link: Link = { url: detached(url) };
    const modifiedAt = date === undefined ? undefined : parseDate(date);
    if (modifiedAt !== undefined) link.modifiedAt = modifiedAt;
    if (this.format === "index") link.isSitemap = true;
    this.links.push(link);
  }

  cutShort(): void {
    this.cut = this.closed = true;
  }
}

/** One absolute URL on each line. Other lines are skipped. */
class TextReader {
  #line = "";

  constructor(private readonly listing: Listing) {}

  write(text: string): void {
    const lines = (this.#line + text).split(/[\r\n]+/);
    this.#line = (lines.pop() ?? "").slice(0, TEXT_CHARACTERS);
    for (const line of lines) {
      if (!/^\s*https?:\/\//i.test(line)) continue;
      this.listing.format = "text";
      this.listing.add(line.trimStart());
    }
  }
}

/** A warning between two entries leaves its `<br>` open. */
class LenientParser extends Parser {
  protected override isVoidElement(name: string): boolean {
    return name === "br" || name === "hr";
  }
}

/** htmlparser2 knows only XML's five entities and numeric references, so a DTD can expand nothing. */
class XmlReader {
  readonly #parser = new LenientParser({
    onopentag: (name, attributes) => this.#open(name, attributes),
    onopentagname: () => this.#attributes = 0,
    onattribute: () => ++this.#attributes > ATTRIBUTES && this.#giveUp(),
    ontext: (text) => this.#read(text),
    onclosetag: () => this.#close(),
  }, { xmlMode: true, lowerCaseTags: true });
  readonly #dialect: Dialect;
  #depth = 0;
  #attributes = 0;
  #entry?: { depth: number; prefix: string; fields: Map<string, string> };
  #field?: { name: string; text: string };

  constructor(private readonly listing: Listing, dialect: Dialect) {
    this.#dialect = dialect;
    listing.format = dialect.format;
  }

  write(text: string): void {
    this.#parser.write(text);
  }

  #open(name: string, attributes: Record<string, string>): void {
    const prefix = name.slice(0, name.indexOf(":") + 1);
    const local = name.slice(prefix.length);
    if (++this.#depth > NESTING) {
      this.#giveUp();
    } else if (this.#depth === 1 && local === "html") {
      // The site has gone on to print a page.
      this.listing.closed = true;
      this.#parser.pause();
    } else if (!this.#entry) {
      if (local === this.#dialect.entry) this.#entry = { depth: this.#depth, prefix, fields: new Map() };
    } else if (this.#depth === this.#entry.depth + 1) {
      // An extension keeps its prefix, so `image:loc` is not taken for `loc`.
      const field = prefix === this.#entry.prefix ? local : name;
      const isWanted = this.#dialect.address.includes(field) || this.#dialect.date.includes(field);
      const isPage = (attributes.rel ?? "alternate") === "alternate" && attributes.isPermaLink !== "false";
      if (isWanted && isPage) this.#field = { name: field, text: attributes.href ?? "" };
    }
  }

  #giveUp(): void {
    this.listing.cutShort();
    this.#parser.pause();
  }

  #read(text: string): void {
    if (this.#field && this.#field.text.length < TEXT_CHARACTERS) this.#field.text += text;
  }

  #close(): void {
    const depth = this.#depth--;
    if (!this.#entry) return;
    const { fields } = this.#entry;
    if (this.#field && depth === this.#entry.depth + 1) {
      const { name, text } = this.#field;
      if (!fields.get(name) && text.length < TEXT_CHARACTERS) fields.set(name, text.trim());
      this.#field = undefined;
    } else if (depth === this.#entry.depth) {
      const first = (names: string[]): string | undefined => names.map((name) => fields.get(name)).find(Boolean);
      const address = first(this.#dialect.address);
      // Any words at all would resolve as a relative address.
      if (address && /^(?:https?:\/)?\//i.test(address)) this.listing.add(address, first(this.#dialect.date));
      this.#entry = undefined;
    }
  }
}
