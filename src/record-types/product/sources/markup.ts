/** Reads schema.org products and offers, whether in JSON-LD, microdata or RDFa, and Open Graph's tags. */
import { type Sighting, sightingOf } from "../../../extract/candidates.ts";
import { once } from "../../../extract/region.ts";
import { rawTextOf } from "../../../parse/html/elements.ts";
import type { Page } from "../../../parse/page.ts";
import type { Item } from "../../../parse/structured/item.ts";
import { currencyOf, type Locale } from "../../../parse/values/currencies.ts";
import { machineAmount, readPrice } from "../../../parse/values/money.ts";
import type { Product } from "../fields.ts";
import { cleanName, type Identifier, readIdentifier } from "../identifiers.ts";
import { quotedScale } from "../terms/arithmetic.ts";
import { readCondition, readUnit } from "../terms/words.ts";
import type { Cue, ProductDraft } from "../weights.ts";
import { availabilityTerm } from "../wording.ts";

const MAX_OFFERS = 250;
const MAX_SPECIFICATIONS = 40;

const GTIN_PROPERTIES = ["gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn", "ean", "upc"];

/** Price types that are not what the buyer pays. */
const NOT_THE_PRICE = /list|strike|msrp|srp|regular|minimumadvertised|installment|subscription|downpayment/i;
/** Those of them that it pays when a sale is over. */
const REGULAR_PRICE = /list|strike|regular/i;

/** A product's offers. Those inside an aggregate come before the aggregate itself. */
export const offersOf: (product: Item) => Item[] = once((product) => {
  const offers = [...product.items("offers"), ...product.items("offerDetails")].slice(0, MAX_OFFERS);
  if (product.parent?.property === "itemoffered") offers.push(product.parent.item);
  return offers.flatMap((offer) => [...offer.items("offers").slice(0, MAX_OFFERS), offer]).slice(0, MAX_OFFERS);
});

/** The name, brand and codes. An offer can carry them too. */
export function offerIdentity(draft: ProductDraft, item: Item, { isVariant = false } = {}): void {
  const identify = (field: Identifier, property: string, cue: Cue, holder = item): void => {
    const values = readIdentifier(field, holder.text(property));
    if (values) draft.offer(values, sightingOf(holder, property), cue);
  };
  if (!isVariant && !item.is("Offer", "AggregateOffer")) {
    draft.offer({ name: cleanName(item.text("name")) }, sightingOf(item, "name"), "in the markup");
  }
  identify("sku", "sku", "in the markup");
  const id = item.text("productID");
  if (!/^(?:mpn|isbn|upc|ean|gtin\d*):/i.test(id ?? "")) identify("sku", "productID", "a loose code in the markup");
  // Search engines ask for an MPN, so many shops repeat their own code there.
  const repeatsOwnCode = [item.text("sku"), id].includes(item.text("mpn"));
  identify("mpn", "mpn", repeatsOwnCode ? "an MPN that repeats the shop's code" : "in the markup");
  if (/^\S{0,30}\d\S{0,30}$/.test(item.text("model") ?? "")) identify("mpn", "model", "a loose code in the markup");
  for (const property of GTIN_PROPERTIES) identify("gtin", property, "a barcode or a scale in the markup");
  identify("brand", "brand", "in the markup");
  identify("brand", "manufacturer", "the markup's manufacturer");
  draft.offer({ condition: conditionOf(item) }, sightingOf(item, "itemCondition"), "at second hand, in the markup");

  const [offer, ...others] = offersOf(item);
  const isOnlyCode = offer && others.length === 0 && !isVariant && !item.text("sku");
  if (isOnlyCode) identify("sku", "sku", "a loose code in the markup", offer);
  const group = item.item("isVariantOf");
  if (group) identify("brand", "brand", "at second hand, in the markup", group);
  const codes = group ? [sightingOf(group, "sku"), sightingOf(group, "productGroupID")] : [];
  const at = [...codes, sightingOf(item, "inProductGroupWithID")].find(({ text }) => text);
  if (at) draft.offer({ groupSku: readIdentifier("sku", at.text)?.sku }, at, "at second hand, in the markup");
}

const conditionOf = (item: Item): Product["condition"] => readCondition(item.text("itemCondition") ?? "");
const isForAll = (item: Item): boolean => item.values("validForMemberTier").length === 0;

/** The terms on which one product is sold: by its first offer that is new, in stock and priced, with others as tiers. */
export function offerTerms(draft: ProductDraft, all: readonly Item[], locale: Locale): void {
  const offers = withoutUsed(all);
  const prices = offers.filter(isForAll).flatMap((offer) => pricesOf(offer, locale));
  const singles = prices.filter(({ minQuantity = 1 }) => minQuantity <= 1);
  const local = singles.filter(({ values }) => values.currency === currencyOf(singles[0].values.currency ?? ""));
  const tiers = prices.filter(({ minQuantity }) => minQuantity !== undefined);
  const price = local.find(({ offer }) => availabilityTerm(offer.text("availability")) === "InStock") ?? singles[0] ??
    tiers.toSorted((a, b) => a.minQuantity! - b.minQuantity!)[0];
  const offer = price?.offer ?? offers[0];
  if (!offer) return;
  const { source } = offer;
  const secondHand = "at second hand, in the markup";

  if (price) draft.offer(price.values, price.sighting, price.isLowest ? secondHand : "in the markup");
  draft.offer({ condition: conditionOf(offer) }, sightingOf(offer, "itemCondition"), "in the markup");
  const minQuantity = singles.length === 0 ? price?.minQuantity : undefined;
  draft.offer({ minQuantity }, sightingOf(offer, "eligibleQuantity"), secondHand);
  if (tiers.length > 0) {
    const first = price.minQuantity === undefined && !price.isLowest && !tiers.some((tier) => tier.minQuantity === 1);
    const priceBreaks = quotedScale(
      [...(first ? [price] : []), ...tiers].filter(({ values }) => values.currency === price.values.currency)
        .map(({ minQuantity = 1, values }) => ({ minQuantity, price: values.price! })),
    );
    draft.offer({ priceBreaks }, { source }, "a barcode or a scale in the markup");
  }
  const stock = sightingOf([offer, ...offers].find((one) => one.text("availability")) ?? offer, "availability");
  draft.offer({ availability: availabilityTerm(stock.text) }, stock, "in the markup");
  const text = offer.item("inventoryLevel")?.text("value") ?? offer.text("inventoryLevel");
  if (/^\d{1,9}$/.test(text ?? "")) draft.offer({ stockQuantity: Number(text) }, { source, text }, "in the markup");
  const delivery = deliveryOf(offer);
  draft.offer({ delivery }, { source, text: delivery?.text }, secondHand);
}

/** Used goods are another offer, unless they are the only one. */
export function withoutUsed(offers: readonly Item[]): readonly Item[] {
  const others = offers.filter((offer) => (conditionOf(offer) ?? "new") === "new");
  return others.some((offer) => !offer.is("AggregateOffer")) ? others : offers;
}

interface MarkedPrice {
  offer: Item;
  values: Product;
  sighting: Sighting;
  minQuantity?: number;
  /** The bottom of a range. */
  isLowest: boolean;
}

function pricesOf(offer: Item, locale: Locale): MarkedPrice[] {
  const items = pricedItems(offer);
  const specifications = items.filter((item) => item !== offer);
  return items.flatMap((item) => {
    const property = ["price", "lowPrice", "minPrice"].find((name) => /[1-9]/.test(item.text(name) ?? ""));
    if (!property) return [];
    const text = item.text(property)!.slice(0, 200);
    const code = [item, offer, offer.parent?.item, specifications[0]]
      .map((holder) => holder?.text("priceCurrency") ?? holder?.text("currency")).find(Boolean);
    const currency = currencyOf(code ?? "", locale) ?? readPrice(text, locale)?.currency;
    const hints = { ...locale, currency };
    const element = item.elementOf(property);
    const isShown = element !== undefined && element.attribs.content === undefined;
    const price = isShown ? readPrice(text, hints)?.amount : machineAmount(text, hints);
    if (!price) return [];
    const taxed = item.text("valueAddedTaxIncluded") ??
      specifications.find((other) => [undefined, text].includes(other.text("price")))?.text("valueAddedTaxIncluded");
    const highest = machineAmount(item.text("highPrice") ?? item.text("maxPrice"), hints);
    const priceIsFrom = property !== "price" && Number(highest) > Number(price) || undefined;
    const reference = item.item("referenceQuantity");
    const pieces = reference && isCounted(reference) ? Number(reference.text("value")) : 1;
    const packSize = Number.isSafeInteger(pieces) && pieces > 1 ? pieces : undefined;
    const priceIncludesTax = taxed === undefined ? undefined : /true$|^1$/i.test(taxed);
    const quantity = item.item("eligibleQuantity") ?? offer.item("eligibleQuantity");
    return [{
      offer,
      values: { price, currency, priceIncludesTax, priceIsFrom, packSize, unit: reference && unitOf(reference) },
      sighting: { ...sightingOf(item, property), text },
      minQuantity: Number(quantity?.text("minValue") ?? quantity?.text("value")) || undefined,
      isLowest: property !== "price",
    }];
  });
}

/** The offer and those of its specifications that give what a buyer pays today. */
function pricedItems(offer: Item): Item[] {
  const all = offer.items("priceSpecification").slice(0, MAX_SPECIFICATIONS)
    .filter((item) => isForAll(item) && !item.is("DeliveryChargeSpecification", "PaymentChargeSpecification"));
  const typeOf = (item: Item): string => `${item.text("priceType")} ${item.text("priceComponentType")}`;
  const selling = all.filter((item) => !NOT_THE_PRICE.test(typeOf(item)));
  const whole = selling.filter(isForItem);
  // A price by the metre is the price, if there is no other.
  const byMeasure = (item: Item): boolean => unitOf(item.item("referenceQuantity")!) !== undefined;
  const items = [offer, ...whole.length > 0 || offer.text("price") ? whole : selling.filter(byMeasure)];
  const lapsed = new Set(items.filter(isOutOfDate).map((item) => Number(item.text("price"))));
  if (lapsed.size === 0) return items;
  // Out of a sale's dates the regular price holds. With no other price, the dates have only been neglected.
  const current = [...items, ...all.filter((item) => REGULAR_PRICE.test(typeOf(item)))]
    .filter((item) => item.text("price") && !isOutOfDate(item) && !lapsed.has(Number(item.text("price"))));
  return current.length > 0 ? current : items;
}

function isOutOfDate(item: Item): boolean {
  // A date with no time lasts all day.
  const until = item.text("validThrough")?.replace(/^[\d-]{10}$/, "$&T23:59:59Z");
  return Date.parse(until ?? "") < Date.now() || Date.parse(item.text("validFrom") ?? "") > Date.now();
}

/** With a `valueReference`, the quantity is what the product holds, and the price is its own (Google's unit pricing). */
function isForItem(specification: Item): boolean {
  const reference = specification.item("referenceQuantity");
  return !reference || isCounted(reference) || reference.values("valueReference").length > 0;
}

function unitOf(quantity: Item): Product["unit"] {
  const isOne = Number(quantity.text("value") ?? 1) === 1 && quantity.values("valueReference").length === 0;
  return isOne ? readUnit(quantity.text("unitCode") ?? quantity.text("unitText") ?? "") : undefined;
}

/** Whether a quantity is in pieces, by its UN/CEFACT code or its name. */
function isCounted(quantity: Item): boolean {
  const unit = quantity.text("unitCode") ?? quantity.text("unitText");
  return unit === undefined || /^(?:C62|H87|EA|each|pcs?|pieces?|units?|items?|ct|stück|stk)\.?$/i.test(unit);
}

/** By the start of a unit's name or UN/CEFACT code. */
const DAYS_IN = Object.entries({ sec: 1 / 86_400, min: 1 / 1440, h: 1 / 24, "w(?!ork)": 7, mo: 30 })
  .map(([start, days]) => [new RegExp(`^${start}`, "i"), days] as const);

function deliveryOf(offer: Item): Product["delivery"] {
  const time = offer.item("shippingDetails")?.item("deliveryTime");
  const stages = [time?.item("handlingTime") ?? offer.item("deliveryLeadTime"), time?.item("transitTime")]
    .filter((stage) => stage !== undefined);
  if (stages.length === 0) return undefined;
  const total = (bound: string): number | undefined => {
    const days = stages.reduce((sum, stage) => {
      const unit = stage.text("unitCode") ?? stage.text("unitText") ?? "";
      const length = DAYS_IN.find(([name]) => name.test(unit))?.[1] ?? 1;
      return sum + Number(stage.text(bound) ?? stage.text("value")) * length;
    }, 0);
    return days >= 0 && days < 1000 ? Math.ceil(days) : undefined;
  };
  const [minDays, maxDays] = [total("minValue"), total("maxValue")];
  if (minDays === undefined && maxDays === undefined) return undefined;
  const span = [...new Set([minDays, maxDays])].filter((days) => days !== undefined).join("-");
  return { minDays, maxDays, text: `${span} ${span === "1" ? "day" : "days"}` };
}

/** Reads Open Graph's product tags. */
export function offerMeta(draft: ProductDraft, page: Page, locale: Locale): void {
  const first = (names: string): string | undefined => names.split(" ").map((name) => page.meta(name)).find(Boolean);
  const offer = (names: string, cue: Cue, read: (text: string) => Product | undefined): void => {
    const text = first(names);
    if (text) draft.offer(read(text), { source: "meta", text }, cue);
  };
  const identify = (field: Identifier, cue: Cue, names: string): void =>
    offer(names, cue, (text) => readIdentifier(field, text));
  const [term, detail] = ["a term of sale in a meta tag", "a maker's detail in a meta tag"] as const;

  offer("product:sale_price:amount product:price:amount og:price:amount og:product:price:amount", term, (text) => {
    const code = first("product:price:currency og:price:currency product:sale_price:currency");
    const currency = currencyOf(code ?? "", locale);
    const price = machineAmount(text, { ...locale, currency });
    return Number(price) > 0 ? { price, currency } : undefined;
  });
  offer("product:availability og:availability", term, (text) => ({ availability: availabilityTerm(text) }));
  offer("product:condition og:condition", term, (text) => ({ condition: readCondition(text) }));
  identify("sku", term, "product:sku og:sku sku");
  identify("sku", "a loose meta tag", "product:retailer_item_id product:retailer_part_no");
  identify("mpn", detail, "product:mfr_part_no product:mpn mpn");
  identify("gtin", detail, "product:gtin product:ean product:upc product:isbn og:upc og:isbn book:isbn");
  identify("brand", detail, "product:brand og:brand og:product:brand brand");
  offer("og:title", "a loose meta tag", (text) => ({ name: cleanName(text) }));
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
