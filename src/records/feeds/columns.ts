// Finds a record type's columns among a sender's headings.
import { LRUCache } from "lru-cache";
import { UsageError } from "../../core/errors.ts";
import type { Fields } from "../../core/records.ts";
import { type Columns, type FeedMapping, quoted } from "../../record-types/feed-mapping.ts";

/** What a heading may add to a price's name: `Price ex VAT`, `Rent pcm`, `Price GBP`. */
const PRICE_NOTES = /(?:(?:ex|excl?|excluding|incl?|including|with|without|plus)?(?:vat|tax)|gbp|eur|usd|pcm|pw)+$/;

interface Meaning {
  column: string;
  /** Between two headings for one column, the lower wins. */
  rank: number;
}

/** A row by column, with the heading that each value stood under. */
export interface NamedRow {
  values: Columns;
  headings: Columns;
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

  checkDistinct(headings: readonly string[]): void {
    const twice = headings.find((heading, index) => this.columnOf(heading) && headings.indexOf(heading) < index);
    if (twice) throw new UsageError(`Two of the feed's columns are headed ${quoted(twice)}. Rename or remove one.`);
  }

  name(cells: ReadonlyMap<string, string>): NamedRow {
    const row: NamedRow = { values: {}, headings: {} };
    const ranks: Record<string, number> = {};
    for (const [heading, value] of cells) {
      const column = this.columnOf(heading);
      if (!column) continue;
      const rank = this.#meanings.memo(heading).rank!;
      if (column in ranks && this.mapping.listColumns?.includes(column)) row.values[column] += `\n${value}`;
      else if (rank < (ranks[column] ?? Infinity)) {
        [row.values[column], row.headings[column], ranks[column]] = [value, heading, rank];
      }
    }
    return row;
  }

  #lookUp(heading: string): Meaning | undefined {
    const name = squeezed(heading.replace(/^g:|[([].*/gi, ""));
    const listed = this.#spellings.get(name.replace(/\d+$/, ""));
    const priced = this.#spellings.get(name.replace(PRICE_NOTES, ""));
    return this.#spellings.get(name) ?? (listed && this.mapping.listColumns?.includes(listed.column) ? listed : priced);
  }
}

/** A shop's export may give a product's name and state only on the row of its first variant. */
export class Families {
  #first?: Columns;

  constructor(private readonly mapping: FeedMapping<Fields>) {}

  /** Undefined for a row that adds nothing that we read, such as one more photograph. */
  completed(row: NamedRow): NamedRow | undefined {
    const { values } = row;
    if (!values.family || values.family !== this.#first?.family) this.#first = values;
    else if (Object.keys(values).length === 1) return undefined;
    else for (const column of this.mapping.familyColumns ?? []) values[column] ??= this.#first[column];
    return row;
  }
}

function squeezed(heading: string): string {
  return heading.normalize("NFKD").toLowerCase().replace(/[^a-z\d]/g, "");
}
