import { selectAll } from "css-select";
import type { AnyNode, Element } from "domhandler";
import { decoderFor } from "../core/bytes.ts";
import { between, contains, positionOf, rawTextOf } from "./html/elements.ts";
import type { Item } from "./structured/item.ts";
import { isJsonLd, readJsonLd } from "./structured/json-ld.ts";
import { type Layout, layOut, textOf } from "./html/layout.ts";
import { collapseSpaces, type Line, type Region } from "./html/lines.ts";
import { readInlineItems } from "./structured/microdata.ts";
import { findPairs, type Pair } from "./html/pairs.ts";
import { findState, type State } from "./structured/state.ts";
import { TokenReader } from "./html/tokens.ts";
import { type Tree, TreeBuilder } from "./html/tree.ts";

/** How far a `<meta>` charset is sought. Browsers obey one that comes after a long comment, style sheet or script. */
const PRESCAN_BYTES = 512 * 1024;
const PIECE_BYTES = 16 * 1024;
const TAG_END = ">".charCodeAt(0);

/**
 * A string is already decoded, so any charset that it names is ignored. Throws `VisitError` for a page that is
 * unreadable or past a limit.
 */
export function parsePage(bytes: Uint8Array | string, url: string, contentType?: string): Page {
  if (typeof bytes === "string") return parsePage(new TextEncoder().encode(bytes), url, "text/html; charset=utf-8");
  const builder = new TreeBuilder();
  const tokens = new TokenReader(builder);
  const decoder = decoderFor(bytes, contentType?.match(/\bcharset\s*=\s*["']?([^\s"';,]+)/i)?.[1], PRESCAN_BYTES);
  let hasBadBytes = false;
  // In small pieces, since those that are all ASCII decode faster, to strings of half the size.
  for (let start = 0, end; start < bytes.length; start = end) {
    end = bytes.indexOf(TAG_END, start + PIECE_BYTES) + 1 || bytes.length;
    // UTF-8 that ends in an ASCII byte leaves nothing pending, and decodes several times as fast outside a stream.
    const stream = decoder.encoding !== "utf-8" || bytes[end - 1] >= 0x80;
    const text = decoder.decode(bytes.subarray(start, end), { stream });
    hasBadBytes ||= text.includes("\ufffd");
    tokens.write(text);
  }
  tokens.write(decoder.decode());
  tokens.end();
  return new Page(new URL(url), builder.end(), hasBadBytes);
}

/**
 * A parsed page. Each view of it is worked out on first use, once. Its strings are slices that keep the whole page in
 * memory, so copy what outlives it. Comments, style sheets and the shapes inside `<svg>` are not kept.
 */
export class Page {
  /** What relative addresses are resolved against. */
  readonly base: URL;
  readonly title: string | undefined;
  /** `<link rel=canonical>` as the page states it, right or wrong. */
  readonly canonical: URL | undefined;
  /** An element that holds the whole document. */
  readonly root: Element;
  /** Every element in document order, `root` first. */
  readonly elements: readonly Element[];
  /** The elements with a microdata or RDFa attribute, in document order. */
  readonly annotated: readonly Element[];
  readonly #tree: Tree;
  #metas?: Map<string, string[]>;
  #ids?: Map<string, Element>;
  #layout?: Layout;
  #text?: string;
  #mainText?: string;
  #jsonLd?: ReturnType<typeof readJsonLd>;
  #items?: Item[];
  #state?: State[];
  #pairs?: Pair[];
  #hiddenPairs?: Pair[];

  constructor(readonly url: URL, tree: Tree, private readonly hasBadBytes: boolean) {
    this.#tree = tree;
    this.root = tree.elements[0];
    this.elements = tree.elements;
    this.annotated = tree.annotated;
    const base = this.byTag("base").find((element) => element.attribs.href !== undefined);
    const stated = base && URL.parse(base.attribs.href, url);
    this.base = stated?.protocol.startsWith("http") ? stated : url;
    const [title] = this.byTag("title");
    this.title = (title && collapseSpaces(rawTextOf(title))) || undefined;
    const link = this.byTag("link").find(({ attribs }) => attribs.href && /\bcanonical\b/i.test(attribs.rel ?? ""));
    this.canonical = link && this.resolve(link.attribs.href);
  }

  /** Whether bytes that did not decode stand in its title, its structured data or that part of its text. */
  isGarbled(part: "text" | "mainText"): boolean {
    if (!this.hasBadBytes) return false;
    const texts = [this.title, this[part], ...this.byTag("script").filter(isJsonLd).map(rawTextOf)];
    return texts.some((text) => text?.includes("\ufffd"));
  }

  /** The declared language in lower case, such as `en-gb`. */
  get language(): string | undefined {
    const html = this.byTag("html")[0]?.attribs;
    const declared = html?.lang || html?.["xml:lang"] || this.meta("content-language") || this.meta("og:locale");
    return declared?.trim().toLowerCase().replace("_", "-").match(/^[a-z]{2,3}(?:-[a-z0-9]{2,8})?\b/)?.[0];
  }

  resolve(address: string): URL | undefined {
    return URL.parse(address, this.base.href) ?? undefined;
  }

  /** The elements of a lower-case tag name, in the page or inside `within`, in document order. Indexed. */
  byTag(name: string, within?: Element): Element[] {
    const all = this.#tree.tags.get(name)?.elements ?? [];
    return within ? between(all, positionOf, within.startIndex! + 1, within.endIndex!) : all;
  }

  byId(id: string): Element | undefined {
    this.#ids ??= new Map(this.elements.filter(({ attribs }) => attribs.id).reverse().map((e) => [e.attribs.id, e]));
    return this.#ids.get(id);
  }

  /** Walks the whole tree, so it is for users' selectors. Built-in extractors use the indexes. */
  select(css: string, within: Element = this.root): Element[] {
    return selectAll<AnyNode, Element>(css, within);
  }

  /** The first non-empty `content` of a `<meta>` with this `name`, `property` or `http-equiv`, in any letter case. */
  meta(name: string): string | undefined {
    return this.metas(name)[0];
  }

  metas(name: string): readonly string[] {
    this.#metas ??= indexMetas(this.byTag("meta"));
    return this.#metas.get(name.toLowerCase()) ?? [];
  }

  /** What a visitor reads, in order. */
  get lines(): readonly Line[] {
    return this.#laidOut.shown;
  }

  /** Text that the markup hides: closed tabs, dialogs, unchosen options. Never scripts, templates or `<noscript>`. */
  get hiddenLines(): readonly Line[] {
    return this.#laidOut.hidden;
  }

  /** The visible lines that start inside `element`. */
  linesIn(element: Element): Line[] {
    return between(this.lines, (line) => line.position, element.startIndex!, element.endIndex!)
      .filter((line) => contains(element, line.runs[0].element));
  }

  regionOf(element: Element): Region {
    return this.#laidOut.regions[positionOf(element)];
  }

  /** All the visible lines, joined by line feeds. */
  get text(): string {
    return this.#text ??= this.lines.map((line) => line.text).join("\n");
  }

  /** The same, without the header, navigation, footer and asides. */
  get mainText(): string {
    return this.#mainText ??= this.lines.filter((line) => line.region === "main").map((line) => line.text).join("\n");
  }

  /** An element's text on one line, without hidden descendants. It may be hidden itself. Costs its subtree's size. */
  textOf(element: Element, lineBreak = " "): string {
    return textOf(element, lineBreak);
  }

  /** Every JSON-LD, microdata and RDFa item in that order, nested ones included, each after its `parent`. */
  get items(): readonly Item[] {
    return this.#items ??= [...this.#linkedData.items, ...readInlineItems(this)];
  }

  itemsOfType(...types: string[]): Item[] {
    return this.items.filter((item) => item.is(...types));
  }

  /** One sentence for each JSON-LD block that is not valid. */
  get structuredProblems(): string[] {
    return this.#linkedData.problems;
  }

  /** Framework state: JSON scripts, data assigned in scripts, and JSON in attributes. Nothing is ever run. */
  get state(): readonly State[] {
    return this.#state ??= findState(this.byTag("script"), this.#tree.jsonAttributes);
  }

  /** The labelled values among the visible lines, in order. */
  get pairs(): readonly Pair[] {
    return this.#pairs ??= findPairs(this.lines);
  }

  /** Those among the hidden lines, where a closed "Specification" tab keeps its table. */
  get hiddenPairs(): readonly Pair[] {
    return this.#hiddenPairs ??= findPairs(this.hiddenLines);
  }

  get #laidOut(): Layout {
    return this.#layout ??= layOut(this.root);
  }

  get #linkedData(): ReturnType<typeof readJsonLd> {
    return this.#jsonLd ??= readJsonLd(this.byTag("script"), this.base);
  }
}

function indexMetas(metas: readonly Element[]): Map<string, string[]> {
  const index = new Map<string, string[]>();
  for (const { attribs } of metas) {
    const content = collapseSpaces(attribs.content ?? "");
    for (const name of new Set([attribs.name, attribs.property, attribs["http-equiv"]])) {
      if (!name || !content) continue;
      const key = name.trim().toLowerCase();
      if (!index.get(key)?.push(content)) index.set(key, [content]);
    }
  }
  return index;
}
