/** Readers name the cues that they saw, and each type's table says what a cue is worth. */
import type { Element } from "domhandler";
import type { Fields, Season, Signs, Source } from "../core/records.ts";
import type { Item } from "../parse/structured/item.ts";
import { isQuote, type Quote } from "../parse/values/phrases.ts";
import type { ItemRegion } from "./region.ts";

/** Weights and scores run from 0 to 1: how often such a reading is right on its own. These are their thresholds. */
const LEVELS = { believed: 0.3, stated: 0.4, clear: 0.5, prominent: 0.6, decisive: 0.9 };
export type Level = keyof typeof LEVELS;

export function reaches(weight: number, level: Level): boolean {
  return weight >= LEVELS[level];
}

/** A number is added to the weight so far, once for each of the cue's amount. A function gives the new weight. */
export type Worth = number | ((weight: number, amount: number) => number);
export type Weights<Cue extends string> = Readonly<Record<Cue, Worth>>;
/** In order, the main one first. A cue may have an amount, such as a distance. */
export type Cues<Cue> = readonly (Cue | readonly [Cue, amount: number] | false | undefined)[];

export const atMost = (limit: number): Worth => (weight) => Math.min(weight, limit);
export const times = (factor: number): Worth => (weight) => weight * factor;
/** For a cue whose amount counts only up to `limit`. */
export const each = (step: number, limit: number): Worth => (weight, amount) => weight + step * Math.min(amount, limit);

export function weigh<Cue extends string>(weights: Weights<Cue>, cues: Cues<Cue>, weight = 0): number {
  for (const cue of cues) {
    if (!cue) continue;
    const worth = weights[typeof cue === "string" ? cue : cue[0]];
    const amount = typeof cue === "string" ? 1 : cue[1];
    weight = typeof worth === "number" ? weight + worth * amount : worth(weight, amount);
  }
  return weight;
}

/** Where values were read. A `Line` is one. */
export interface Sighting {
  /** The visible text, unless told. */
  source?: Source;
  /** The words that were read, which become the evidence. A `Quote` brings its own. */
  text?: string;
  /** The element that holds them. JSON-LD, meta tags and scripts have none. */
  element?: Element;
  /** For `extract --explain`: the label, property or selector. */
  detail?: string;
  /** What the values describe, where that is offered apart from them: the price, for its qualifier. */
  beside?: Fields;
}

export function sightingOf(item: Item, property: string): Sighting {
  return { source: item.source, text: item.text(property), element: item.elementOf(property), detail: property };
}

/** One source's reading of one field. For a field that gathers, of one entry. */
export interface Candidate {
  field: string;
  value: unknown;
  source: Source;
  text: string;
  element?: Element;
  weight: number;
  /** Its cues, for `extract --explain`. */
  reason: string;
  /** All the values that were read with it. */
  together: Readonly<Fields>;
}

export type Offered<T> = { [Field in keyof T]?: T[Field] | Quote<T[Field]> };

/** One item on a page, as the candidates for its fields. */
export class Draft<T, Cue extends string = string> {
  candidates: Candidate[] = [];
  /** Where it was read, for a page that shows it alone. */
  region?: ItemRegion;
  /** In place of its region's. */
  signs?: Signs;
  seasons?: Season[];

  /** `variant` tells this item from the page's others, and is added to a key that is not its own id. */
  constructor(private readonly weights: Weights<Cue>, public variant?: string) {}

  /** Offers fields that were read together, such as a price and its currency. Undefined and `""` are skipped. */
  offer(values: Offered<T> | undefined, sighting: Sighting, ...cues: Cues<Cue>): void {
    let together: Fields | undefined;
    for (const field in values) {
      const offered: unknown = values[field];
      const isQuoted = isQuote(offered);
      const value = isQuoted ? offered.value : offered;
      if (value === undefined || value === "") continue;
      const { source = "text", element, detail, beside } = sighting;
      const text = (isQuoted ? offered.text : sighting.text) ?? "";
      (together ??= beside ? { ...beside } : {})[field] = value;
      // A later cue whose amount is 0 did nothing.
      const names = cues.map((cue, at) => typeof cue === "object" ? (cue[1] || !at) && cue[0] : cue).filter(Boolean);
      const reason = names.join(", ") + (detail ? ` (${detail})` : "");
      this.candidates.push({
        field,
        value,
        source,
        text,
        element,
        weight: weigh(this.weights, cues),
        reason,
        together,
      });
    }
  }

  /** Takes over another draft's candidates, with any cues that they have in common. */
  adopt(candidates: readonly Candidate[], ...cues: Cues<Cue>): void {
    for (const one of candidates) this.candidates.push({ ...one, weight: weigh(this.weights, cues, one.weight) });
  }

  /** The values on offer for a field, in order. */
  valuesOf<Field extends keyof T>(field: Field, level?: Level): NonNullable<T[Field]>[] {
    return this.candidates.filter((one) => one.field === field && (!level || reaches(one.weight, level)))
      .map(({ value }) => value as NonNullable<T[Field]>);
  }

  has(level: Level, ...fields: (keyof T)[]): boolean {
    return this.candidates.some(({ field, weight }) => fields.includes(field as keyof T) && reaches(weight, level));
  }
}
