// Between a field's value and the spots that show it.
import type { Fields } from "../../core/records.ts";
import { type Candidate, reaches } from "../../extract/candidates.ts";
import type { ItemType } from "../../extract/extractor.ts";
import { identityOf, MARKUP_SOURCES, type Resolution } from "../../extract/resolver.ts";
import type { Page } from "../../parse/page.ts";
import { findPrices } from "../../parse/values/money.ts";
import { isFirm, type Places, type Row, type Spot } from "./places.ts";

/** A field as the page gives it when read alone. */
export interface OwnValue {
  value: unknown;
  score: number;
  /** Markup states it. */
  isSure: boolean;
  /** Where a visitor sees it, and those of the spots there that read as it and are the only one in their place. */
  rows: Row[];
  spots: Spot[];
}

/** What a spot says of a field, with all that comes with it, such as a price's currency. */
export interface Reading {
  spot: Spot;
  values: Fields;
}

const MAX_ROWS = 3;
/** A number in a longer text could be of anything. */
const MAX_NUMBERED = 60;
const MAX_PRICE_WORDING = 40;

/** Reads the spots of one page as the fields of one type. */
export class FieldReader {
  constructor(readonly type: ItemType, readonly page: Page, readonly places: Places) {}

  read(field: string, spot: Spot | undefined): Reading | undefined {
    const { kind } = this.type.fields[field];
    if (!spot || (kind === "integer" && spot.text.length > MAX_NUMBERED)) return undefined;
    const values = this.type.extractor.readField(field, spot.text, this.page);
    const isRead = values?.[field] !== undefined && (kind !== "decimal" || isAmount(spot.text, values[field]));
    return isRead ? { spot, values } : undefined;
  }

  agree(field: string, a: unknown, b: unknown): boolean {
    const traits = this.type.extractor.fields[field] ?? {};
    return identityOf(a, traits) === identityOf(b, traits);
  }

  ownValue(field: string, { data, judgements }: Resolution): OwnValue | undefined {
    const backing = judgements.filter(({ candidate, outcome }) =>
      candidate.field === field && (outcome === "won" || outcome === "agreed")
    );
    if (backing.length === 0) return undefined;
    const [{ score }] = backing;
    const value = data[field];
    const shows = (spot: Spot): boolean => {
      const reading = this.read(field, spot);
      return reading !== undefined && this.agree(field, reading.values[field], value);
    };
    const seen = backing.flatMap(({ candidate: { element, text } }) =>
      element ? this.places.rowsOf(element, text) : []
    );
    const isSure = backing.some(({ candidate }) => isStated(candidate));
    const found = seen.length > 0 || !isSure ? seen : this.#rowsLike(value).filter(({ spots }) => spots.some(shows));
    const rows = [...new Set(found)].slice(0, MAX_ROWS);
    const spots = rows.flatMap((row) => row.spots).filter((spot) => this.places.at(spot.place) && shows(spot));
    return { value, score, isSure, rows, spots: spots.some(isFirm) ? spots.filter(isFirm) : spots };
  }

  #rowsLike(value: unknown): Row[] {
    const bare = (text: string): string => text.toLowerCase().replace(/[\s.,'’]/g, "");
    const wanted = bare(String(value).replace(/^(\d+)\.\d+$/, "$1"));
    return this.places.rows.filter(({ line, spots }) => spots.length > 0 && bare(line.text).includes(wanted));
  }
}

export function isStated({ source, weight }: Candidate): boolean {
  return (MARKUP_SOURCES.has(source) || source === "embedded") && reaches(weight, "clear");
}

/** Where a price should be, "Call 0800 123 456" and "Back in 2 weeks" are none. */
function isAmount(text: string, amount: unknown): boolean {
  const letters = text.match(/\p{L}/gu)?.length ?? 0;
  return Number(amount) > 0 && (letters < 3 || (letters <= MAX_PRICE_WORDING && findPrices(text).length > 0));
}
