// Brings what a site has taught to bear on the candidates of one page.
import type { Fields } from "../../core/records.ts";
import { atMost, type Candidate, Draft, reaches } from "../../extract/candidates.ts";
import type { FieldReader, OwnValue, Reading } from "./fields.ts";
import { isUsual, overrules, placesOf, type Template } from "./memory.ts";
import { areBeside, type Row } from "./places.ts";

const WEIGHTS = {
  "where the site's other pages show it": 0.7,
  "the heading below the site's own": 0.45,
  "but every page repeats it": atMost(0.1),
  "but the site's other pages show something else there": atMost(0.1),
};

/** What stands in a template's places on this page, by field, the best first. */
export function readTemplate(
  template: Template,
  reader: FieldReader,
  isInFrame: (row: Row) => boolean,
): Map<string, Reading[]> {
  const readings = Object.keys(template.fields).map((field): [string, Reading[]] => {
    const all = placesOf(template, field).learnt.flatMap(({ id, isPartial }) => {
      const reading = reader.read(field, reader.places.at(id));
      // A heading that has held an address among other words may have none here.
      const isGuess = isPartial && reading?.values[field] === reading?.spot.text;
      return reading && !isGuess && !isInFrame(reading.spot.row) ? [reading] : [];
    });
    const usualness = ({ spot }: Reading): number => Number(isUsual(template, spot.row.mark));
    return [field, all.sort((a, b) => usualness(b) - usualness(a))];
  });
  return new Map(readings.filter(([, all]) => all.length > 0));
}

/** Discounts the candidates that were read from the frame. Says whether there were any. */
export function discountFrame(
  draft: Draft<Fields>,
  fields: readonly string[],
  { places }: FieldReader,
  isInFrame: (row: Row) => boolean,
): boolean {
  return discount(draft, "but every page repeats it", ({ field, source, element, text }) => {
    const rows = source === "text" && element && fields.includes(field) ? places.rowsOf(element, text) : [];
    return rows.length > 0 && rows.every(isInFrame);
  });
}

/** Offers the template's reading of a field where the page's own is missing, weak or misplaced, and returns it. */
export function applyTemplate(
  draft: Draft<Fields>,
  field: string,
  own: OwnValue | undefined,
  readings: readonly Reading[],
  template: Template,
  reader: FieldReader,
): Reading | undefined {
  const near = readings.filter(({ spot }) => areBeside(spot.row, readings[0].spot.row));
  if (own?.isSure || (own && near.some(({ values }) => reader.agree(field, values[field], own.value)))) {
    return undefined;
  }
  // Of two prices that the site shows together, the lower is the one to pay.
  const [best] = reader.type.fields[field].kind === "decimal"
    ? near.toSorted((a, b) => Number(a.values[field]) - Number(b.values[field]))
    : near;
  // A notice that an advert has ended stands apart from the usual place, and is meant to overrule it.
  const isMisplaced = own !== undefined && !draft.has("decisive", field) && misplaced(own, field, best, template);
  if (isMisplaced) {
    discount(
      draft,
      "but the site's other pages show something else there",
      (one) => one.field === field && one.source === "text" && reader.agree(field, one.value, own.value),
    );
  }
  const isWeak = !own || (own.rows.length === 0 && !reaches(own.score, "clear"));
  if (!best || !(isMisplaced || isWeak)) return undefined;
  offer(draft, best, "where the site's other pages show it");
  return best;
}

/** Where the main heading is the site's own name, the item's is the last heading before its facts. */
export function offerHeading(
  draft: Draft<Fields>,
  field: string,
  firstFact: Row,
  reader: FieldReader,
  isInFrame: (row: Row) => boolean,
): void {
  const headings = reader.places.rows.filter(({ line }) =>
    line.index < firstFact.line.index && /^h[1-3]$/.test(line.element.name)
  );
  const heading = headings.findLast((row) => !isInFrame(row));
  const isLogo = (row: Row): boolean => row.line.element.name === "h1" && isInFrame(row);
  const reading = heading && headings.some(isLogo) && reader.read(field, heading.spots.find(({ by }) => !by));
  if (reading) offer(draft, reading, "the heading below the site's own");
}

function offer(draft: Draft<Fields>, { values, spot: { text, element } }: Reading, cue: keyof typeof WEIGHTS): void {
  const offered = new Draft<Fields>(WEIGHTS);
  offered.offer(values, { source: "template", text, element }, cue);
  draft.adopt(offered.candidates);
}

/** A value beside the usual place is left alone unless it is in a known decoy: it may be a sale price. */
function misplaced({ rows, spots }: OwnValue, field: string, best: Reading | undefined, template: Template): boolean {
  if (rows.length === 0) return false;
  const places = placesOf(template, field);
  const decoys = places.decoys.filter(({ id }) => spots.some(({ place }) => place === id));
  const isInDecoy = spots.length > 0 && spots.every(({ place }) => decoys.some(({ id }) => id === place));
  if (!best) return isInDecoy && decoys.every(({ isApart }) => isApart);
  const isStray = rows.every((row) =>
    !areBeside(row, best.spot.row) && (spots.length === 0 || !isUsual(template, row.mark))
  );
  return isInDecoy || (isStray && places.learnt.some((one) => one.id === best.spot.place && overrules(template, one)));
}

function discount(draft: Draft<Fields>, cue: keyof typeof WEIGHTS, test: (candidate: Candidate) => boolean): boolean {
  const doubted = draft.candidates.filter(test);
  const discounted = new Draft<Fields>(WEIGHTS);
  discounted.adopt(doubted.map((one) => ({ ...one, reason: `${one.reason}, ${cue}` })), cue);
  draft.candidates = [...draft.candidates.filter((one) => !doubted.includes(one)), ...discounted.candidates];
  return doubted.length > 0;
}
