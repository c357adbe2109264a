// The one reader of labelled values. A field declares its `labels`, and its type says what such a reading is worth.
import type { Line } from "../parse/html/lines.ts";
import { findPairs, MAX_LABEL, type Pair, pairAbove } from "../parse/html/pairs.ts";
import type { Quote } from "../parse/values/phrases.ts";
import type { Cues, Draft, Offered } from "./candidates.ts";
import type { FieldOf } from "./extractor.ts";
import { type Field, type FieldsOf, quoteField } from "./fields.ts";
import { type ItemRegion, once } from "./region.ts";

const MAX_PAIRS = 1500;
/** A fact is stated at the start of its value. */
const MAX_VALUE = 160;

export interface Labelled<T> extends Pair {
  field: FieldOf<T>;
  quote: Quote<unknown>;
  /** It is in a closed tab. */
  isHidden: boolean;
}

const isMain = ({ region }: Line): boolean => region === "main";

/** The labelled values on the region's lines and in the rest of the page's main text. */
export const pairsAround: (region: ItemRegion) => Pair[] = once(({ page, lines }) => {
  const own = new Set(lines.filter((line) => !isMain(line)));
  return findPairs(page.lines, (line) => isMain(line) || own.has(line), MAX_PAIRS);
});

/** Those on the region's own lines. */
export const pairsOf: (region: ItemRegion) => Pair[] = once((region) => {
  const own = new Set(region.lines.map(({ index }) => index));
  return pairsAround(region).filter(({ line }) => own.has(line.index));
});

/** Those in closed tabs, where the layout is no guide. */
export const hiddenPairsOf: (region: ItemRegion) => Pair[] = once(({ page }) =>
  findPairs(page.hiddenLines, isMain, MAX_PAIRS).filter(({ kind }) => kind !== "sibling")
);

/** A type's fields that have labels, and one pattern for all of those. */
const labelsOf = once((fields: object) => {
  const declared = Object.entries(fields).filter(([, { labels }]) => labels) as [string, Field][];
  return { declared, any: new RegExp(declared.map(([, { labels }]) => labels!.source).join("|"), "i") };
});

/** Each value that the item labels as one of these fields, and that can be read as it. */
export function labelledValues<T>(region: ItemRegion, fields: Partial<FieldsOf<T>>): Labelled<T>[] {
  const { declared, any } = labelsOf(fields);
  const read = (pairs: Pair[], isHidden: boolean): Labelled<T>[] =>
    pairs.filter(({ label }) => any.test(label)).flatMap((pair) =>
      declared.filter(([, { labels }]) => labels!.test(pair.label)).flatMap(([field, declaration]) => {
        const quote = quoteField(declaration, pair.value.slice(0, MAX_VALUE), region.page, pair.label);
        return quote ? [{ ...pair, field: field as FieldOf<T>, quote, isHidden }] : [];
      })
    );
  const isLabel = ({ text }: Line): boolean => text.length <= MAX_LABEL && any.test(text);
  const captioned = region.lines.filter(isLabel).flatMap((line) => pairAbove(region.page.lines, line) ?? []);
  // A caption is no label for what follows it.
  const shown = pairsOf(region).filter(({ kind, line }) =>
    kind !== "sibling" || !captioned.some((above) => above.line.index === line.index - 2)
  );
  // A closed tab is still the item's, but a closed form is not.
  const tabbed = read(hiddenPairsOf(region), true).filter(({ element }) =>
    element.name !== "option" && region.owns(element)
  );
  return [...read([...shown, ...captioned], false), ...tabbed];
}

/** `cuesOf` refuses a value by giving no cues. */
export function offerLabelled<T, Cue extends string>(
  draft: Draft<T, Cue>,
  values: Labelled<T>[],
  cuesOf: (labelled: Labelled<T>) => Cues<Cue>,
): void {
  for (const labelled of values) {
    const { field, quote, element, label } = labelled;
    const cues = cuesOf(labelled);
    if (cues.length > 0) draft.offer({ [field]: quote } as Offered<T>, { element, detail: label }, ...cues);
  }
}
