// Finds a record type's columns among a sender's headings.
import { LRUCache } from "lru-cache";
import { UsageError } from "../../core/errors.ts";
import type { Fields } from "../../core/records.ts";
import type { FeedRow } from "../../parse/feeds/feed.ts";
import { type FeedMapping, type NamedRow, quoted } from "../../record-types/feed-mapping.ts";
import type { ColumnNote } from "./report.ts";

/** What a heading may add to a price's name: `Price ex VAT`, `Rent pcm`, `Price GBP`, `Price per 100`. */
const PRICE_NOTES =
  /(?:(?:ex|excl?|excluding|incl?|including|with|without|plus)?(?:vat|tax)|gbp|eur|usd|pcm|pw|pa|per[a-z\d]{1,12})+$/;
/** `Price (cost)` and `Price (£000s)` are not the price. */
const OTHER_FIGURE = /[([](?:.*\b(?:cost|was|old|previous)\b|\W*(?:000s?|k)\W*$|\p{Sc}m\W*$)/iu;

interface Meaning {
  column: string;
  /** Between two headings for one column, the lower wins. */
  rank: number;
}

export class ColumnNames {
  readonly #spellings = new Map<string, Meaning>();
  readonly #meanings = new LRUCache<string, Partial<Meaning>>({
    max: 1000,
    memoMethod: (heading) => this.#lookUp(heading) ?? {},
  });

  constructor(private readonly mapping: FeedMapping<Fields>) {
    for (const [column, others] of Object.entries(mapping.headings)) {
      [column, ...others.split(",")].map(squeezed).filter(Boolean)
        .forEach((spelling, rank) => this.#spellings.set(spelling, { column, rank }));
    }
  }

  columnOf(heading: string): string | undefined {
    return heading.length <= 100 ? this.#meanings.memo(heading).column : undefined;
  }

  /** The columns that a table has. */
  among(headings: readonly string[]): Set<string> {
    return new Set(headings.flatMap((heading) => this.columnOf(heading) ?? []));
  }

  /** How each heading is read, for the report. */
  explain(headings: readonly string[]): ColumnNote[] {
    const named = headings.filter(Boolean).slice(0, 500).map((heading) => ({
      heading,
      readAs: this.columnOf(heading) ?? null,
    }));
    return named.map(({ heading, readAs }, _, all) => {
      const rankOf = (note: { heading: string }): number => this.#meanings.memo(note.heading).rank!;
      const rivals = readAs && !this.#isList(readAs) ? all.filter((other) => other.readAs === readAs) : [];
      const first = rivals.sort((a, b) => rankOf(a) - rankOf(b))[0]?.heading ?? heading;
      return { heading: heading.slice(0, 100), readAs, ...first !== heading && { ifEmpty: first } };
    });
  }

  name({ cells, values, number }: FeedRow, headings?: readonly string[]): NamedRow {
    const row: NamedRow = { values: {}, headings: {} };
    const ranks: Record<string, number> = {};
    for (const [heading, value] of headings?.map((heading, at) => [heading, values![at]?.trim()]) ?? cells) {
      const column = value && this.columnOf(heading);
      if (!column) continue;
      const rank = this.#meanings.memo(heading).rank!;
      if (column in ranks && this.#isList(column)) row.values[column] += `\n${value}`;
      else if (value !== cells.get(heading)) {
        throw new UsageError(
          `Two of the feed's columns are headed ${quoted(heading)}, and differ in row ${number}. Rename or remove one.`,
        );
      } else if (rank < (ranks[column] ?? Infinity)) {
        [row.values[column], row.headings[column], ranks[column]] = [value, heading, rank];
      }
    }
    return row;
  }

  #isList(column: string): boolean {
    return this.mapping.listColumns?.includes(column) ?? false;
  }

  #lookUp(heading: string): Meaning | undefined {
    const column = this.mapping.columnOf?.(heading);
    if (column || OTHER_FIGURE.test(heading)) return column ? { column, rank: 0 } : undefined;
    const name = squeezed(
      heading.replace(/^g:|[([][^)\]]*/gi, "").replace(/\/ ?(?=\d|(?:m|kg|unit|each)\b)/i, " per "),
    );
    const listed = this.#spellings.get(name.replace(/\d+/, ""));
    const priced = this.#spellings.get(name.replace(PRICE_NOTES, ""));
    return this.#spellings.get(name) ?? (listed && this.#isList(listed.column) ? listed : undefined) ??
      (priced && /price|charge|rent|deposit/i.test(priced.column) ? { ...priced, rank: priced.rank + 0.5 } : undefined);
  }
}

function squeezed(heading: string): string {
  return heading.normalize("NFKD").toLowerCase().replace(/[^a-z\d]/g, "");
}
