import type { ItemRegion } from "../../../extract/region.ts";
import { folded } from "../../../parse/values/text.ts";
import { ALL_PRICES, WITH_TAX, WITH_TAX_CLASS, WITHOUT_TAX, WITHOUT_TAX_CLASS } from "../vocabulary/prices.ts";
import type { ProductDraft } from "../weights.ts";

const FOOTER_LINES = 25;

/** Whether folded words say that tax is included. Nothing if they say neither, or both. */
export function taxInWords(words: string): boolean | undefined {
  const without = WITHOUT_TAX.exec(words);
  const included = WITH_TAX.test(without ? words.replace(without[0], "") : words);
  return included === (without !== null) ? undefined : included;
}

export function taxInClasses(names: string): boolean | undefined {
  return WITHOUT_TAX_CLASS.test(names) ? false : WITH_TAX_CLASS.test(names) || undefined;
}

/** A notice for the whole shop, such as "All prices include VAT", near the product or at the foot of the page. */
export function offerTaxNotice(draft: ProductDraft, { lines, page }: ItemRegion): void {
  for (const line of [...lines, ...page.lines.slice(-FOOTER_LINES)]) {
    const words = line.text.length < 200 && /pr[ei]|cen|цен/i.test(line.text) ? folded(line.text) : "";
    if (ALL_PRICES.test(words)) draft.offer({ priceIncludesTax: taxInWords(words) }, line, "said of all prices");
  }
}
