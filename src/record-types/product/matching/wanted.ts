// The part that a buyer asks for, and which listings are of it.
import type { Known } from "../../matching.ts";
import { makerKey, makerOf } from "./makers.ts";
import { KEYS } from "./matcher.ts";
import { gtinKey, isDistinctive, numberKey } from "./numbers.ts";
import { differ, type Part } from "./part.ts";

export const MATCHED_BY = ["gtin", "mpn", "sku", "name"] as const;
export type MatchedBy = typeof MATCHED_BY[number];

export interface PartQuery {
  /** The manufacturer's part number, in any spelling. Without `brand`, every maker's part of that number is given. */
  mpn?: string;
  gtin?: string;
  brand?: string;
}

/** A near number starts with this share of the one that was asked for. */
const NEAR_SHARE = 0.6;

export class Wanted {
  readonly #maker: string;
  readonly #number: string;
  readonly #gtin: string;

  constructor(private readonly query: PartQuery, private readonly known: Known) {
    this.#maker = makerOf(query.brand);
    this.#number = numberKey(query.mpn, makerKey(this.#maker));
    this.#gtin = gtinKey(query.gtin);
  }

  /** With no brand, a name such as `SKF 6205` or `6205 SKF` is read as one number. */
  get #spellings(): string[] {
    const [number, maker] = [this.#number, makerKey(this.#maker)];
    return number ? [number, maker + number, number + maker] : [];
  }

  /** What was typed may start with the maker's name too, so each of its first letters may start the number. */
  get keys(): string[] {
    const [letters] = this.#maker ? [""] : /^\p{L}*/u.exec(this.#number)!;
    const split = Array.from(letters, (_, last) => KEYS.part(this.#number.slice(last + 1), letters.slice(0, last + 1)));
    return [...this.#spellings.map(KEYS.number), ...split, ...this.#gtin ? [KEYS.gtin(this.#gtin)] : []];
  }

  get brandedKeys(): string[] {
    const makers = this.#maker ? [this.#maker, ...this.known.makerNames.get(makerKey(this.#maker)) ?? []] : [];
    return makers.map((maker) => KEYS.part(this.#number, maker));
  }

  /** Those of these listings that are of the part. One that only hints at it must be like one that says so. */
  among(parts: readonly Part[]): Part[] {
    const ways = Map.groupBy(parts, (part) => this.#isByMaker(part) && this.#wayOf(part));
    const [byGtin, byMpn, bySku, byName] = MATCHED_BY.map((way) => ways.get(way) ?? []);
    const sure = [...byGtin, ...byMpn];
    const hinted = [...bySku, ...byName];
    return [...sure, ...hinted.filter((part) => sure.length === 0 || sure.some((other) => !differ(part, other)))];
  }

  /** For the listings that `among` gave, with the rest of their groups. */
  waysOf(parts: readonly Part[]): MatchedBy[] {
    const shares = (part: Part, field: "gtin" | "mpn"): boolean =>
      part[field] !== "" && parts.some((other) => other !== part && other[field] === part[field]);
    const isSku = ({ sku }: Part): boolean => sku !== "" && parts.some(({ mpn }) => mpn === sku);
    return parts.map((part) =>
      this.#wayOf(part) ?? (shares(part, "gtin") ? "gtin" : shares(part, "mpn") ? "mpn" : isSku(part) ? "sku" : "name")
    );
  }

  #isByMaker(part: Part): boolean {
    if (!this.query.brand || (!part.maker && (!this.#maker || (part.gtin && part.gtin === this.#gtin)))) return true;
    return part.isBy(this.#maker, this.known);
  }

  #wayOf(part: Part): MatchedBy | undefined {
    const isWanted = (number: string): boolean =>
      number !== "" && (this.#spellings.includes(number) || makerKey(part.maker) + number === this.#number);
    if (this.#gtin && part.gtin === this.#gtin) return "gtin";
    if (isWanted(part.mpn)) return "mpn";
    if (part.hasMpn || (part.name.isImitation && !(this.#maker && part.maker))) return undefined;
    const isNamed = part.numbers.some(isWanted);
    // A shop's own code may be any part's number by chance, and its name may give a longer one.
    const isVouched = isNamed || this.known.numberedSites.has(part.site) ||
      (isDistinctive(part.sku) || (this.#maker !== "" && part.numbers.length === 0)) &&
        !part.numbers.some((number) => number.startsWith(part.sku));
    return isWanted(part.sku) && isVouched ? "sku" : isNamed ? "name" : undefined;
  }

  /** The keys around the number's own. */
  get nearRange(): Record<"key" | "from" | "to", string> | undefined {
    const from = KEYS.number(this.#number.slice(0, Math.max(3, Math.floor(NEAR_SHARE * this.#number.length))));
    return this.#number ? { key: KEYS.number(this.#number), from, to: `${from}\u{10ffff}` } : undefined;
  }

  /** Each different part once: this maker's first, and then those that start most like the number. */
  nearest(parts: readonly Part[]): PartQuery[] {
    const near = parts.map((part) => {
      const [number = part.sku] = part.numbers;
      let shared = part.name.numbers.includes(this.#number) ? this.#number.length : 0;
      while (shared < number.length && number[shared] === this.#number[shared]) shared++;
      const mpn = part.hasMpn ? part.data.mpn : number === part.sku ? part.data.sku : number.toUpperCase();
      return { key: KEYS.part(number, part.maker), isOwn: this.#isByMaker(part), shared, mpn, brand: part.data.brand };
    }).sort((a, b) => Number(b.isOwn) - Number(a.isOwn) || b.shared - a.shared);
    return [...Map.groupBy(near, ({ key }) => key).values()].map(([{ mpn, brand }]) => ({ mpn, brand }));
  }
}
