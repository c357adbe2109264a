// Google Merchant's XML: RSS or Atom, with an item's attributes as its children.
import { Parser } from "htmlparser2";
import { UsageError } from "../../core/errors.ts";
import { cutOff, FEED_LIMITS, type FeedRow, rowTooLong } from "./feed.ts";

const MAX_NESTING = 256;
const ITEMS = new Set(["item", "entry", "product"]);
/** The attributes whose parts we read, as a table would write them. */
const COMPOUNDS = new Map<string, (parts: Record<string, string>) => string | undefined>([
  ["bulk_price", ({ min_quantity, price }) => price && `${min_quantity}:${price}`],
  ["structured_title", ({ content }) => content],
]);

/** htmlparser2 knows only XML's five entities and numeric references, so a DTD can expand nothing. */
export async function* readMerchant(text: AsyncIterable<string>): AsyncGenerator<FeedRow> {
  const reader = new ItemReader();
  const parser = new Parser(reader, { xmlMode: true, lowerCaseTags: true });
  let sinceLastRow = 0;
  for await (const chunk of text) {
    parser.write(chunk);
    sinceLastRow = reader.rows.length > 0 ? 0 : sinceLastRow + chunk.length;
    if (sinceLastRow > FEED_LIMITS.rowCharacters) throw rowTooLong(reader.itemCount + 1);
    yield* reader.rows.splice(0);
  }
  const { root = "", depth } = reader;
  if (depth > 0 || !root) throw cutOff(`its <${root.slice(0, 30)}> is never closed`);
}

class ItemReader {
  readonly rows: FeedRow[] = [];
  root?: string;
  depth = 0;
  itemCount = 0;
  readonly #googlePrefixes = new Set(["g"]);
  #item?: {
    depth: number;
    names: string[];
    values: string[];
    places: Map<string, number>;
    prefixes: string[];
    problem?: string;
  };
  #text = "";
  #parts: Record<string, string> = {};
  #partStart = 0;

  onopentag(tag: string, attributes: Record<string, string>): void {
    if (++this.depth > MAX_NESTING) throw new UsageError(`The feed's XML is nested over ${MAX_NESTING} deep.`);
    for (const name in attributes) {
      if (name.startsWith("xmlns:") && attributes[name].includes("base.google.com/ns")) {
        this.#googlePrefixes.add(name.slice("xmlns:".length).toLowerCase());
      }
    }
    const name = tag.slice(tag.indexOf(":") + 1);
    this.root ??= name;
    if (!this.#item) {
      if (ITEMS.has(name)) this.#item = { depth: this.depth, names: [], values: [], places: new Map(), prefixes: [] };
    } else if (tag === "item" || tag === "entry") {
      throw new UsageError(`The feed's XML is damaged: item ${this.itemCount + 1} is never closed.`);
    } else if (this.depth === this.#item.depth + 1) {
      this.#text = name === "link" && (attributes.rel ?? "alternate") === "alternate" ? attributes.href ?? "" : "";
      this.#parts = {};
    } else this.#partStart = this.#text.length;
  }

  /** Only the item's children are cells, so the price inside `g:shipping` is not the item's. */
  ontext(text: string): void {
    if (this.#item && this.depth > this.#item.depth) this.#text += text;
  }

  onclosetag(tag: string, isImplied: boolean): void {
    const [item, depth] = [this.#item, this.depth--];
    if (!item) return;
    const colon = tag.indexOf(":");
    const [prefix, name] = [tag.slice(0, Math.max(colon, 0)), tag.slice(colon + 1)];
    if (depth === item.depth) {
      this.rows.push({ number: ++this.itemCount, names: item.names, values: item.values, problem: item.problem });
      this.#item = undefined;
    } else if (depth === item.depth + 1) {
      const value = COMPOUNDS.get(name)?.(this.#parts) || this.#text.trim();
      // An element that closes itself is implied too, but has no text of its own.
      if (isImplied && value && name !== "link") item.problem = `Its <${tag.slice(0, 30)}> is never closed.`;
      if (!value || (prefix && !this.#googlePrefixes.has(prefix))) return;
      const at = item.places.getOrInsert(name, item.names.length);
      // An attribute in Google's namespace wins over RSS's or Atom's own element of that name.
      if (at === item.names.length || (prefix && !item.prefixes[at])) {
        [item.names[at], item.values[at], item.prefixes[at]] = [name, value, prefix];
      } else if (name === "bulk_price") item.values[at] += `; ${value}`;
    } else this.#parts[name] = this.#text.slice(this.#partStart).trim();
  }
}
