// Finds which record type a feed holds, and that type's columns among the sender's headings.
import { LRUCache } from "lru-cache";
import { UsageError } from "../../core/errors.ts";
import type { Fields } from "../../core/records.ts";
import type { Feed, FeedRow } from "../../parse/feeds/feed.ts";
import type { Policy } from "../../policy/policy.ts";
import { type FeedMapping, type NamedRow, quoted } from "../../record-types/feed-mapping.ts";
import type { RecordType } from "../../record-types/record-type.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import type { ColumnNote } from "./report.ts";

/** What a heading may add to a price's name: `Price ex VAT`, `Rent pcm`, `Price GBP`, `Price per 100`. */
const PRICE_NOTES =
  /(?:(?:ex|excl?|excluding|incl?|including|with|without|plus)?(?:vat|tax)|gbp|eur|usd|pcm|pw|pa|per[a-z\d]{1,12})+$/;
/** `Price (cost)` and `Price (£000s)` are not the price. */
const OTHER_FIGURE = /[([](?:.*\b(?:cost|was|old|previous)\b|\W*(?:000s?|k)\W*$|\p{Sc}m\W*$)/iu;

export interface Reader {
  type: RecordType;
  mapping: FeedMapping<Fields>;
  names: ColumnNames;
}

export async function allReaders(): Promise<Reader[]> {
  const readers: Reader[] = [];
  for (const type of RECORD_TYPES.values()) {
    const mapping = await type.feeds?.loadMapping();
    if (mapping) readers.push({ type, mapping, names: new ColumnNames(mapping) });
  }
  return readers;
}

/** A table is of the type that has most of its columns. */
export function readerFor({ format, headings }: Feed, readers: Reader[], { collect }: Policy): Reader {
  const isCollected = ({ type }: Reader): boolean => collect.some((name) => name === type.name);
  const fit = (reader: Reader): number =>
    headings
      ? reader.names.among(headings).size + 1.5 * Number(isCollected(reader))
      : Number(format in reader.mapping.formats);
  const [best] = readers.toSorted((a, b) => fit(b) - fit(a));
  if (isCollected(best)) return best;
  throw new UsageError(`The feed holds ${best.type.name} records, which this bot's policy does not collect.`);
}

interface Meaning {
  column: string;
  /** Between two headings for one column, the lower wins. */
  rank: number;
}

class ColumnNames {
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
    if (heading.length <= 100) return (this.#meanings.get(heading) ?? this.#meanings.memo(heading)).column;
  }

  /** The columns that a table has. */
  among(headings: readonly string[]): Set<string> {
    return new Set(headings.flatMap((heading) => this.columnOf(heading) ?? []));
  }

  /** How each heading is read, for the report. */
  explain(headings: readonly string[]): ColumnNote[] {
    return headings.filter(Boolean).slice(0, 500).map((heading, _, all) => {
      const readAs = this.columnOf(heading) ?? null;
      const rivals = readAs && !this.#isList(readAs) ? all.filter((other) => this.columnOf(other) === readAs) : [];
      const [first = heading] = rivals.sort((a, b) => this.#rankOf(a) - this.#rankOf(b));
      return { heading: heading.slice(0, 100), readAs, ...first !== heading && { ifEmpty: first } };
    });
  }

  name(row: FeedRow): NamedRow {
    const { values, headings }: NamedRow = { values: {}, headings: {} };
    row.names.forEach((heading, at) => {
      const column = this.columnOf(heading);
      const value = column && row.values[at]?.trim();
      if (!value) return;
      const rival = headings[column];
      if (rival && this.#isList(column)) values[column] += `\n${value}`;
      else if (rival === heading && value !== values[column]) {
        throw new UsageError(
          `Two of the feed's columns are headed ${
            quoted(heading)
          }, and differ in row ${row.number}. Rename or remove one.`,
        );
      } else if (!rival || this.#rankOf(heading) < this.#rankOf(rival)) {
        values[column] = value;
        headings[column] = heading;
      }
    });
    return { values, headings };
  }

  #rankOf(heading: string): number {
    return this.#meanings.memo(heading).rank!;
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
