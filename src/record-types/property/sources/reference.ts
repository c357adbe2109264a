import type { ItemRegion } from "../../../extract/region.ts";
import type { Line } from "../../../parse/html/lines.ts";
import { pairAbove } from "../../../parse/html/pairs.ts";
import { kindOfSite } from "../site.ts";
import { REFERENCE_LABEL } from "../vocabulary/facts.ts";
import { plotRows } from "./plots.ts";

const CODE = "[a-z\\d][\\w/-]{1,29}";
/** After a number that is a size or a count, and so no reference. */
const MEASURE = "(?:sq|square|m²|m2|ft|acres?\\b|(?:bed|bath)(?:room)?s?\\b)";
const LABELLED = new RegExp(
  `(?<![a-z]|(?:planning|application|certificate|epc|grid|title|licence|external|tax) )${REFERENCE_LABEL}` +
    `(?: ?(?:number|no|#))?\\.?[\\s:#]{1,4}(${CODE})(?![\\w/-]|[.,]\\d| ${MEASURE})`,
  "i",
);
const LABEL_ALONE = new RegExp(`^${REFERENCE_LABEL}(?: (?:number|no\\.?|#))?$`, "i");
const CODE_ALONE = new RegExp(`^${CODE}$`, "i");
const CODE_FIRST = new RegExp(`^(?=\\S*\\d)(${CODE}) ${REFERENCE_LABEL}$`, "i");

/** The reference that the advert shows for itself. */
export function shownReference({ page, lines }: ItemRegion): string | undefined {
  return lines.values()
    .filter(({ text }) => /r[eéi]f|id\b|code|n[or]\b|number|mls/i.test(text.slice(0, 60)))
    .map((line) => referenceOn(line, page.lines))
    .find((reference) => reference !== undefined && /\d/.test(reference));
}

function referenceOn(line: Line, lines: readonly Line[]): string | undefined {
  const { text, index } = line;
  const above = LABEL_ALONE.test(text) && pairAbove(lines, line);
  if (above && /\d/.test(above.value)) return CODE_ALONE.exec(above.value)?.[0];
  const words = text.length < 30 ? `${text}\n${lines[index + 1]?.text ?? ""}` : text;
  return (CODE_FIRST.exec(text) ?? LABELLED.exec(words.slice(0, 120)))?.[1];
}

/** On a portal, two agents can use the same reference. Only the portal's own, which is in the URL, is unique. */
export function uniqueReference(advert: ItemRegion, reference = shownReference(advert)): string | undefined {
  // A development's reference is shared by all its plots.
  if (reference && plotRows(advert).length > 0) return undefined;
  return reference && (kindOfSite(advert.page) === "own" || advert.page.url.href.includes(reference))
    ? reference
    : undefined;
}
