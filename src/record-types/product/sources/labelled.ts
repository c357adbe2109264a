/** Reads the codes and the brand, whose many labels each have their own worth. */
import type { Cues } from "../../../extract/candidates.ts";
import { hiddenPairsOf, pairsAround } from "../../../extract/labels.ts";
import { domainWordOf, type ItemRegion } from "../../../extract/region.ts";
import { type Line, runAt } from "../../../parse/html/lines.ts";
import type { Pair } from "../../../parse/html/pairs.ts";
import { folded, matchesIn } from "../../../parse/values/text.ts";
import type { Product } from "../fields.ts";
import { type Identifier, leadingCode, meaningsOf, readIdentifier } from "../identifiers.ts";
import type { Cue, ProductDraft } from "../weights.ts";
import { availabilityIn } from "../wording.ts";

/** One that is within a line has no `kind`. */
type Labelled = Omit<Pair, "kind"> & Partial<Pair>;

const NEAR = 25;
const MAX_INLINE = 100;
const MAX_LABEL_WORDS = 4;
const MAX_CODE_WORDS = 8;
const OWN_CODE: Cue[] = ["labelled as the SKU", "labelled as the shop's code"];
/** Another label, a price, a sentence or an instruction. */
const RUNS_ON =
  /[:#£$€%]|\.$|\b(?:ean|upc|mpn|mfr|brand|by|is|when|select|choose|see|please|varies|loading)\b| [-–/] /i;
/** A word with a digit in it, not glued to a label's `#` or `.`. */
const CODE_START = /(?<=[ #№]|[a-z]{2}\.)(?=[^\s#.]{0,20}\d)[\p{L}\d]/gu;

const BRACKETED = /^\[([A-Z][A-Z\d./-]{2,31})\]$/;

/** "Part 2" of a standard or a series. */
const SECTION = /^part \d{1,3}(?:[.-]\d{1,2})?(?![\w/-]|\.\d| \d)/i;

/** A code far down the page may be an accessory's, so it never overrules one in the markup. */
export function offerIdentifiers(draft: ProductDraft, region: ItemRegion, hasMarkedSku: boolean): void {
  const { page, lines, owns, distanceOf } = region;
  const shop = domainWordOf(page.url);
  const seen = { sku: 0, mpn: 0, gtin: 0, brand: 0 };
  const offer = ({ label, value, element, line, kind }: Labelled, isNear: boolean, ...doubts: Cues<Cue>): boolean =>
    meaningsOf(label, shop).some(({ field, cue }) => {
      const whole = OWN_CODE.includes(cue) && (kind || line.text.startsWith(label)) && wholeCode(line, value, kind);
      const values = whole || (SECTION.test(`${label} ${value}`) ? undefined : valueFor(field, value, cue));
      // A value that is a label itself comes from a row of headings or a list of filters.
      if (!values || meaningsOf(value, shop).length > 0 || !owns(element)) return false;
      const limit = field === "sku" && hasMarkedSku && !isNear && "too unsure to contradict the markup";
      const sighting = { text: `${label}: ${value}`, element, detail: label };
      draft.offer(values, sighting, cue, ...doubts, ["after others of its kind", seen[field]++], limit);
      if (cue === "labelled as the model" && kind === "colon" && !hasMarkedSku) {
        draft.offer({ sku: values.mpn }, sighting, "a model, where the shop has no other code");
      }
      return true;
    });
  const isNear = (line: Line): boolean => Math.abs(distanceOf(line)) <= NEAR;

  for (const line of lines) {
    // Some shops put their code in brackets under the name, inside the heading.
    const code = distanceOf(line) === 1 && !hasMarkedSku && BRACKETED.exec(line.text)?.[1];
    if (code) offer({ label: "code", value: code, line, element: line.element }, true);
    for (const { labels, value } of inlineLabels(line)) {
      labels.some((label) => offer({ label, value, line, element: line.element }, isNear(line), "within a line"));
    }
  }
  for (const pair of pairsAround(region)) {
    const above = distanceOf(pair.line) < -NEAR && "far above the heading";
    offer(pair, isNear(pair.line), pair.kind === "sibling" && "labelled by layout alone", above);
  }
  for (const pair of hiddenPairsOf(region)) offer(pair, false, "hidden");
}

/** Each code on a line, with the words before it that may be its label, longest first: "Item # 4471 | MFR # AB-12". */
function inlineLabels({ text }: Line): { labels: string[]; value: string }[] {
  if (text.length > MAX_INLINE || !/\d/.test(text)) return [];
  return matchesIn(text, CODE_START, 4).map(({ index }) => {
    const words = text.slice(0, index).split(/[|•·,(] ?|\d\S{0,40} /).at(-1)!.replace(/[: ]+$/, "").trim().split(" ");
    const labels = words.map((_, skipped) => words.slice(skipped).join(" ")).slice(-MAX_LABEL_WORDS);
    // In the middle of a sentence, one plain word such as "item" is no label.
    const standsAlone = words.length === 1 && !/\d\S* \p{Ll}+ $/u.test(text.slice(0, index));
    return {
      labels: labels.filter((label) => standsAlone || !/^\p{L}\p{Ll}*$/u.test(label)),
      value: text.slice(index),
    };
  });
}

/** A shop's code may be several words. It ends with its element, unless other words are plainly run on. */
function wholeCode(line: Line, value: string, kind?: Pair["kind"]): Product | undefined {
  const start = line.text.indexOf(value);
  const [code] = value.slice(0, runAt(line, start).end - start).split(/ ?[|•·(;]|, /, 1);
  const isCode = /\d/.test(code) || kind !== undefined && kind !== "sibling";
  const isWhole = start >= 0 && isCode && !RUNS_ON.test(code) && !availabilityIn(folded(code));
  return isWhole && code.split(" ").length <= MAX_CODE_WORDS ? readIdentifier("sku", code) : undefined;
}

function valueFor(field: Identifier, text: string, cue: Cue): Product | undefined {
  const value = text.replace(/^[\s:\u200e\u200f]+/, "");
  if (field === "gtin") {
    return readIdentifier(field, /^\d[\d -]{6,16}\d/.exec(value)?.[0]) ??
      readIdentifier(field, value.split(/[ ,]/, 1)[0]);
  }
  if (field === "brand") {
    const brand = value.split(/ [|•·(]|[,;] /, 1)[0];
    return brand.split(" ").length <= 5 && !/^#|\d{4}/.test(brand) ? readIdentifier(field, brand) : undefined;
  }
  const code = leadingCode(value);
  // Under a vague label such as "Model", only a value that is a code and nothing else is believed.
  const isVague = cue === "labelled as some code" || cue === "labelled as the model";
  const isPlain = code && code.length >= 3 && /\d/.test(code) && !/^\d+\.\d\d?$/.test(code) &&
    (field !== "mpn" || code === value);
  return isPlain || !isVague ? readIdentifier(field, code) : undefined;
}
