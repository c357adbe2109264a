import type { ItemRegion } from "../../../extract/region.ts";
import { kindOfSite } from "../site.ts";
import { REFERENCE_LABEL } from "../vocabulary/facts.ts";
import { plotRows } from "./plots.ts";

const LABELLED = new RegExp(
  `(?<![a-z]|(?:planning|application|certificate|epc|grid|title|licence|external|tax) )${REFERENCE_LABEL}` +
    `(?: ?(?:number|no|#))?\\.?[\\s:#]{1,4}([a-z\\d][\\w/-]{1,29})(?![\\w/-])`,
  "i",
);

/** The reference that the advert shows for itself. */
export function shownReference({ page, lines }: ItemRegion): string | undefined {
  return lines.values()
    .filter(({ text }) => /r[eéi]f|id\b|code|n[or]\b|number|mls/i.test(text.slice(0, 60)))
    .map(({ text, index }) => text.length < 30 ? `${text}\n${page.lines[index + 1]?.text ?? ""}` : text)
    .map((text) => LABELLED.exec(text.slice(0, 120))?.[1])
    .find((reference) => reference !== undefined && /\d/.test(reference));
}

/** On a portal, two agents can use the same reference. Only the portal's own, which is in the URL, is unique. */
export function uniqueReference(advert: ItemRegion): string | undefined {
  const reference = shownReference(advert);
  // A development's reference is shared by all its plots.
  if (reference && plotRows(advert).length > 0) return undefined;
  return reference && (kindOfSite(advert.page) === "own" || advert.page.url.href.includes(reference))
    ? reference
    : undefined;
}
