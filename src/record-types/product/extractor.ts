import type { Extractor, ReadOptions } from "../../extract/extractor.ts";
import type { Page } from "../../parse/page.ts";
import { localeOf } from "../../parse/values/currencies.ts";
import { type Product, readField } from "./fields.ts";
import { cleanName } from "./identifiers.ts";
import { IDENTITIES_V1 } from "./identities-v1.ts";
import { PRODUCT_LIKENESS } from "./likeness.ts";
import { confirmsMarkup, declaresProduct, findMarkedProduct, showsProduct } from "./page-kind.ts";
import { findHeading, productRegion } from "./region.ts";
import { dropFallbacks, offerAddressId, offerAttributes } from "./sources/attributes.ts";
import { nameInData, offerEmbedded, offerMentionedBrand } from "./sources/embedded.ts";
import { familyVariants } from "./sources/family.ts";
import { offerIdentifiers } from "./sources/labelled.ts";
import { declaredCurrency, offerIdentity, offerMeta, offersOf, offerTerms } from "./sources/markup.ts";
import { offerShownPrice } from "./sources/shown-price.ts";
import { buyButtons, offerDelivery, offerStock } from "./sources/stock.ts";
import { markedVariants, optionVariants, platformVariants } from "./sources/variants.ts";
import { settleTerms, TERM_TRAITS } from "./terms/reconcile.ts";
import { findScales, pricedLinesOf } from "./terms/scales.ts";
import { offerNamedPack, offersChoiceOfPacks, offerStatedTerms } from "./terms/stated.ts";
import { draftsOf, mergeVariants, sharedSkus } from "./variants.ts";
import { ProductDraft } from "./weights.ts";

/** The SKUs that several of a page's variants have. As keys they would move to whichever variant came first. */
const ambiguousSkus = new WeakMap<Page, ReadonlySet<string>>();

const TERMS = ["currency", "priceIncludesTax", "priceIsFrom", "taxRate"];

export const productExtractor: Extractor<Product> = {
  type: "product",
  version: 5,
  fields: {
    sku: { onConflict: "prefer-visible" },
    ...TERM_TRAITS,
    condition: { onConflict: "prefer-visible" },
    availability: { onConflict: "prefer-visible" },
    gtin: { identity: IDENTITIES_V1.gtin },
    delivery: { identity: IDENTITIES_V1.delivery },
  },

  read(page, options) {
    const drafts = readProduct(page, options);
    if (drafts.length > 1) ambiguousSkus.set(page, sharedSkus(drafts));
    return drafts.map(withoutLoneTerms);
  },
  accepts: ({ data }) => [data.name, data.sku, data.mpn, data.gtin, data.price].some((value) => value !== undefined),
  key: ({ sku }, page) => sku && !ambiguousSkus.get(page)?.has(sku) ? sku : undefined,
  likeness: PRODUCT_LIKENESS,
  readField,
};

/** Markup first, then what lies around the heading. Nothing, if the page is not a product's own. */
function readProduct(page: Page, { structuredOnly, isItem }: ReadOptions): ProductDraft[] {
  const place = localeOf(page.url, page.language);
  const marked = findMarkedProduct(page);
  const draft = new ProductDraft();
  for (const item of marked?.items.slice(0, 4) ?? []) {
    offerIdentity(draft, item);
    offerTerms(draft, offersOf(item), place);
  }
  offerMeta(draft, page, place);
  const inMarkup = marked ? markedVariants(marked.items, page, place) : [];
  if (structuredOnly) {
    offerNamedPack(draft);
    const isProduct = marked ? confirmsMarkup(page, marked) : declaresProduct(page) && draft.has("believed", "price");
    return isProduct ? settleTerms(draftsOf(draft, mergeVariants([inMarkup]), page.url)) : [];
  }

  const markup = draft.candidates.concat(...inMarkup.map(({ draft }) => draft.candidates));
  const prices: Product[] = markup.filter(({ field }) => field === "price").map(({ together }) => together);
  const currency = markup.find(({ field }) => field === "currency")?.value as string ?? declaredCurrency(page);
  const markedName = cleanName(marked?.items[0].text("name"));
  const heading = findHeading(page, markedName);
  const region = productRegion(page, heading, { ...place, currency });
  const drawn = marked || heading ? undefined : nameInData(page);
  draft.offer({ name: drawn }, { source: "embedded", text: drawn }, "in the page's data");
  const name = markedName ?? heading?.text ?? drawn ?? draft.valuesOf("name")[0] ?? page.title ?? "";
  const buttons = buyButtons(region);
  const family = familyVariants(region);
  // A family's codes, stock and prices would pass for quantity breaks.
  const scales = family.length > 1 ? [] : findScales(region);
  const headingCue = heading?.isDeclared ? "the page's heading" : "a line that repeats the title";
  draft.offer({ name: cleanName(heading?.text) }, { element: heading?.line.element, text: heading?.text }, headingCue);
  const figures = { scales, ...offerShownPrice(draft, region, prices, pricedLinesOf(scales)) };
  offerStatedTerms(draft, region, figures);
  offerStock(draft, region, buttons);
  offerDelivery(draft, region);
  offerIdentifiers(draft, region, markup.some(({ field }) => field === "sku"));
  offerAttributes(draft, region, name);
  offerEmbedded(draft, region, name);
  if (marked) dropFallbacks(draft, page, name, offersOf(marked.items[0])[0]?.text("seller"));
  const variants = mergeVariants([inMarkup, platformVariants(region, name), family, optionVariants(region)]);

  const hasBreaks = draft.has("stated", "priceBreaks") || scales.some(({ isTable }) => isTable);
  const signs = { region, draft, buttons, hasBreaks, hasVariants: variants.length > 1 };
  if (!isItem && !drawn && !(marked ? confirmsMarkup(page, marked, signs) : showsProduct(page, signs))) return [];
  draft.offer({ currency }, { source: "embedded", text: currency }, "the page's currency");
  if (!draft.has("stated", "brand")) offerMentionedBrand(draft, page, name);
  if (!draft.has("believed", "sku")) offerAddressId(draft, page);
  draft.region = region;
  const hasPackChoice = variants.length < 2 && offersChoiceOfPacks(region);
  return settleTerms(draftsOf(draft, variants, page.url), { ...figures, hasPackChoice });
}

/** A currency, or a word about tax or a range, says nothing without a price. */
function withoutLoneTerms(draft: ProductDraft): ProductDraft {
  if (draft.has("believed", "price")) return draft;
  draft.candidates = draft.candidates.filter(({ field }) => !TERMS.includes(field));
  return draft;
}
