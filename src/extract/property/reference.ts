import type { Advert } from "./advert.ts";
import { isPortal } from "./advertiser.ts";
import { REFERENCE_LABEL } from "./vocabulary/facts.ts";

const LABELLED = new RegExp(
  `(?<![a-z]|(?:planning|application|certificate|epc|grid|title|licence|external|tax) )${REFERENCE_LABEL}` +
    `(?: ?(?:number|no|#))?\\.?[\\s:#]{1,4}([a-z\\d][\\w/-]{1,29})(?![\\w/-])`,
  "i",
);

/** The reference that the advert shows for itself. */
export function referenceOf(advert: Advert): string | undefined {
  const { page } = advert;
  const reference = advert.lines.values()
    .filter(({ text }) => /ref|r[ié]f|id\b|code|n[or]|number|mls/i.test(text.slice(0, 60)))
    .map(({ text, index }) =>
      text.length < 30 ? `${text}\n${page.lines[index + 1]?.text.slice(0, 40)}` : text.slice(0, 120)
    )
    .map((text) => LABELLED.exec(text)?.[1])
    .find((reference) => reference !== undefined && /\d/.test(reference));
  // On a portal, two agents can use the same reference. Only the portal's own is in the URL.
  return reference && (!isPortal(advert) || page.url.href.includes(reference)) ? reference : undefined;
}
