import type { Sighting } from "../../../extract/candidates.ts";
import { rawTextOf } from "../../../parse/html/elements.ts";
import type { Page } from "../../../parse/page.ts";
import { currencyOf, type Locale } from "../../../parse/values/currencies.ts";
import { machineAmount } from "../../../parse/values/money.ts";
import { cleanName, type Identifier, readIdentifier } from "../identifiers.ts";
import { availabilityTerm } from "../vocabulary/schema.ts";
import type { Cue, ProductDraft } from "../weights.ts";

const TAGS: [Identifier, Cue, string][] = [
  ["sku", "a term of sale in a meta tag", "product:sku og:sku sku"],
  ["sku", "a loose meta tag", "product:retailer_item_id product:retailer_part_no"],
  ["mpn", "a maker's detail in a meta tag", "product:mfr_part_no product:mpn mpn"],
  [
    "gtin",
    "a maker's detail in a meta tag",
    "product:gtin product:ean product:upc product:isbn og:upc og:isbn book:isbn",
  ],
  ["brand", "a maker's detail in a meta tag", "product:brand og:brand og:product:brand brand"],
];

/** Reads Open Graph's product tags. */
export function offerMeta(draft: ProductDraft, page: Page, locale: Locale): void {
  const first = (names: string): string | undefined => names.split(" ").map((name) => page.meta(name)).find(Boolean);
  const at = (text: string | undefined): Sighting => ({ source: "meta", text });

  const amount = first("product:sale_price:amount product:price:amount og:price:amount og:product:price:amount");
  const code = first("product:price:currency og:price:currency product:sale_price:currency");
  const currency = currencyOf(code ?? "", locale);
  const price = machineAmount(amount, { ...locale, currency });
  if (Number(price) > 0) draft.offer({ price, currency }, at(amount), "a term of sale in a meta tag");
  const term = first("product:availability og:availability");
  draft.offer({ availability: availabilityTerm(term) }, at(term), "a term of sale in a meta tag");
  for (const [field, cue, names] of TAGS) draft.offer(readIdentifier(field, first(names)), at(first(names)), cue);
  draft.offer({ name: cleanName(first("og:title")) }, at(first("og:title")), "a loose meta tag");
}

const CURRENCY_SETTING = /currency(?:_?code)?["']?\s?[:=]\s?(?:\{"active":)?["']([A-Z]{3})["']/i;
const MAX_SCRIPT = 20_000;

/** The currency that the page's tags or small scripts name, which says what a bare `$` means. */
export function declaredCurrency(page: Page): string | undefined {
  const code = page.meta("product:price:currency") ?? page.meta("og:price:currency") ??
    page.byTag("script").values().map(rawTextOf).filter(({ length }) => length <= MAX_SCRIPT)
      .map((script) => CURRENCY_SETTING.exec(script)?.[1]).find(Boolean);
  return currencyOf(code ?? "");
}
