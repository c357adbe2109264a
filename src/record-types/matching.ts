// How a record type tells that records are of one thing. A group only links them: no field moves between them.
import type { CrawlRecord } from "../core/records.ts";

export interface Matchable<Data> extends Pick<CrawlRecord<Data>, "site" | "key" | "url" | "data"> {
  /** It came in a feed, not from a page. */
  isFed: boolean;
}

/**
 * Only records that have the same key in the same place are ever compared, but the third to the sixth count as one
 * place. The seventh is weak: it counts only while few records have it. Each starts with its kind: `gtin …`.
 */
export type MatchKeys = (string | undefined)[];

/** What the policy says and the other records have shown. */
export interface Known {
  /** A maker's other names, by the key of each name. */
  makerNames: ReadonlyMap<string, readonly string[]>;
  /** Their SKUs are makers' part numbers. */
  numberedSites: ReadonlySet<string>;
}

export interface Matcher<Data, Traits = unknown> {
  /** It runs whenever a record is saved with new data, so it must be cheap. */
  keys(record: Matchable<Data>): MatchKeys;
  /** What the other two need of a record, worked out once. */
  traits(record: Matchable<Data>): Traits;
  /** Whether two records that share a key may be one thing. */
  links(a: Traits, b: Traits, known: Known): boolean;
  /** The groups among records that links connect. Whatever is in doubt is left out. */
  groups(linked: readonly Traits[], known: Known): Traits[][];
}

/** Items that are joined into sets, each of which starts as one item. */
export class DisjointSets<Item> {
  readonly #sets = new Map<Item, Item[]>();

  /** The same array for all the items of one set. */
  of(item: Item): readonly Item[] {
    return this.#sets.get(item) ?? this.#sets.set(item, [item]).get(item)!;
  }

  join(...items: Item[]): void {
    for (const item of items) {
      const [first, own] = [this.of(items[0]), this.of(item)] as Item[][];
      if (first === own) continue;
      const [small, large] = first.length <= own.length ? [first, own] : [own, first];
      for (const moved of small) this.#sets.set(moved, large);
      large.push(...small);
    }
  }

  /** The sets of more than one. */
  all(): Item[][] {
    return [...new Set(this.#sets.values())].filter((set) => set.length > 1);
  }
}
