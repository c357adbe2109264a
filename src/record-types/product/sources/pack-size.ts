/** How many pieces the price buys. */
import type { Labelled } from "../../../extract/labels.ts";
import { type ItemRegion, pricesOn } from "../../../extract/region.ts";
import type { Line } from "../../../parse/html/lines.ts";
import { anyOf, type Quote } from "../../../parse/values/phrases.ts";
import { folded } from "../../../parse/values/text.ts";
import type { Product } from "../fields.ts";
import { isOption } from "../region.ts";
import type { ProductDraft } from "../weights.ts";

const COUNT = String.raw`(?<![\d.,x×/-])(\d{1,2}[,.]\d{3}|[1-9]\d{0,4})(?![.,]?\d)`;
const PACK = anyOf(`(?:multi-?)?pack(?:et|age)?, pk, box, bag, case, carton, tub, reel, strip, set, lot, bundle, boite,
  sachet, paquete, caja, confezione, pacco, doos, packung`);
const PIECES = anyOf("pcs?, pieces?, units?, count, ct, stuck, stk, stuks, unidades, uds, pezzi, szt, шт");
/** "Box of 500 g" and "pack of 2 m" are measures. */
const NO_MEASURE = String.raw`(?! ?(?:[mck]?[mlg]|ft|oz|lbs?|in|litres?|metres?|["%])(?![a-z])|[a-z]{1,2}\b|/)`;

/** For folded text. The first group is the count. */
const FORMS = [
  `(?<![a-z])${PACK}s?(?: (?:of|de|da|van|mit|a) |/)${COUNT}(?:${NO_MEASURE}|(?= ?${PIECES}))`,
  `(?<![a-z])${COUNT}(?:er)?(?:[ -]?| per | ?/ ?)(?:pack|pk|box)(?![a-z]| (?:of|section|spanner|file))`,
  // A "42 piece socket set" is one set.
  `(?<![a-z])${COUNT} ?${PIECES}(?![a-z]|.*\\b(?:set|kit|suite|puzzle|jigsaw)\\b)(?<!piece|unit)`,
  `(?<![a-z])${COUNT} ?[x×] ?[\\d.,]{1,5} ?(?:ml|cl|l|g|kg)(?![a-z])`,
  `(?<![a-z])pk ?${COUNT}(?![a-z-])`,
].map((source) => new RegExp(source));

const PER_COUNT = new RegExp(
  `^[ (]{0,2}(?:per|/|for|pro|je) ?${COUNT}(?: ?${PIECES}\\b|(?! ?[a-z+%-])|(?= (?:ex|inc)))`,
);
const BARE_COUNT = new RegExp(`^${COUNT}(?: ?${PIECES}\\.?)?$`);
const STATEMENT =
  /^\(?(?:(?:sold|supplied|priced?|comes) (?:is )?(?:in|as|per|for) (?:a )?|per )?(?:pack|box|bag|case)s? of \d/;
const REACH_LINES = 30;

function countIn(pattern: RegExp, text: string): Quote<number> | undefined {
  const match = pattern.exec(text);
  return match ? { value: Number(match[1].replace(/\D/g, "")), text: match[0].trim() } : undefined;
}

/** "Pack of 100", "10-pack" or "50 pcs", in a name. */
export function readPackSize(text: string): Quote<number> | undefined {
  const words = /\d/.test(text) ? folded(text.slice(0, 300)) : "";
  return FORMS.values().map((form) => countIn(form, words)).find((count) => count && count.value > 1);
}

/** "£6.00 per 100" and "Box of 50: £9". "Each, in a pack of 10" prices one piece. */
export function packBeside(label: string, sequel: string): Quote<number> | undefined {
  if (/\b(?:each|ea)\b|in stock|available|left|min|\bor\b|\bbuy\b/.test(`${label} ${sequel}`)) return undefined;
  const counted = countIn(PER_COUNT, sequel) ?? countIn(PER_COUNT, label.replace(/^price/, ""));
  return counted && counted.value > 1 ? counted : readPackSize(sequel) ?? readPackSize(label);
}

function linesNear({ lines, distanceOf }: ItemRegion): Line[] {
  return lines.filter((line) => distanceOf(line) > 0 && distanceOf(line) <= REACH_LINES && !isOption(line));
}

function isPricedSingly(region: ItemRegion): boolean {
  return linesNear(region).some(({ text }) => text.length <= 60 && /\d ?(?:each|ea)\b|price each/i.test(text));
}

export function offerPackSize(draft: ProductDraft, region: ItemRegion): void {
  const { heading, titles, locale } = region;
  if (heading) draft.offer({ packSize: readPackSize(titles[0]) }, heading, "a pack in the name");
  const statements = linesNear(region).filter(({ text }) => text.length <= 40 && STATEMENT.test(text.toLowerCase()));
  // Several are a choice of packs.
  if (statements.length === 1 && !isPricedSingly(region) && !pricesOn(statements[0], locale).length) {
    draft.offer({ packSize: readPackSize(statements[0].text) }, statements[0], "a pack in the name");
  }
}

/** Whether a labelled size is what the price buys. "500 g" is a measure, and a closed tab may give the carton's. */
export function isPricedPack({ value, isHidden }: Labelled<Product>, region: ItemRegion): boolean {
  return (BARE_COUNT.test(folded(value)) || readPackSize(value) !== undefined) && !isHidden && !isPricedSingly(region);
}
