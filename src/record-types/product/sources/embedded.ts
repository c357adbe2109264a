/** Finds the page's product in framework state and analytics events. */
import type { Sighting } from "../../../extract/candidates.ts";
import type { ItemRegion } from "../../../extract/region.ts";
import { rawTextOf } from "../../../parse/html/elements.ts";
import type { Page } from "../../../parse/page.ts";
import { isJsonObject, type Json, type JsonObject, objectsIn } from "../../../parse/structured/json.ts";
import { firstCount } from "../../../parse/values/amounts.ts";
import { currencyOf, type Locale } from "../../../parse/values/currencies.ts";
import { machineAmount } from "../../../parse/values/money.ts";
import type { Quote } from "../../../parse/values/phrases.ts";
import { coverage, keywordsOf, likeness, matchesIn } from "../../../parse/values/text.ts";
import type { Product } from "../fields.ts";
import { cleanName, type Identifier, IDENTIFIERS, readIdentifier } from "../identifiers.ts";
import { type PriceBreaks, quotedScale } from "../terms/arithmetic.ts";
import { type Cue, ProductDraft } from "../weights.ts";
import { availabilityTerm } from "../wording.ts";

const keys = (list: string): readonly string[] => list.split(/\s+/);

/** Keys in scripts' data, the likeliest first: in lower case, without `_`, `-` or a leading "product" or "item". */
const KEYS = {
  sku: keys("sku skucode articlenumber articleno artnr stockcode ordernumber reference code number"),
  id: keys("id ids prodid"),
  mpn: keys("mpn manufacturerpartnumber mfrpartnumber mfgpartnumber manufacturernumber manufacturersku modelnumber"),
  gtin: keys("gtin gtin13 ean ean13 upc barcode isbn"),
  brand: keys("brand brandname manufacturer manufacturername vendor make"),
  price: keys(`finalprice saleprice specialprice currentprice sellingprice offerprice displayprice priceamount price
    unitprice prices pricing priceinfo pricerange`),
  amount: keys("current now sale sales final minvariantprice minimumprice value amount gross raw min cost"),
  currency: keys("currency currencycode pricecurrency currencyiso"),
  availability: keys("availability stockstatus availabilitystatus inventorystatus"),
  inStock: keys("instock isinstock available isavailable availableforsale"),
  stock: keys("stockquantity inventoryquantity quantityavailable availablequantity stocklevel stockcount stock"),
  from: keys(`minquantity minimumquantity minqty qtymin fromquantity quantityfrom qtyfrom breakquantity breakqty
    priceqty quantity qty from min minimum start ladder threshold`),
  minQuantity: keys(`minorderquantity minimumorderquantity minorderqty minsaleqty minpurchase minimalquantity minqty
    moq`),
  quantityStep: keys("ordermultiple quantitystep qtyincrements quantityincrement purchasesteps"),
};

const SCALE_KEY = /tier|break|ladder|pric/;
/** A variable or an attribute that holds nothing but the breaks. */
const SCALE_NAME = /price[-_]?(?:breaks|tiers)|(?:tier(?:ed)?|volume|bulk|quantity)[-_]?(?:pric|breaks)/i;
const OTHER_PRODUCTS_KEY = /impression|related|recommend|similar|upsell|crosssell|breadcrumb|review/i;

/** How much state one page may have parsed, in characters. */
const BUDGET = 1_500_000;
const SHELL_LINES = 20;
const OWN_PRODUCT_KEY = /^(?:current)?_?product_?(?:data|details?)?$/i;
const MAX_OBJECTS = 4;
const BRAND_SETTING =
  /(?:[bB]rand|[mM]anufacturer)(?:_?[nN]ame)?\\?["']?\]? ?[:=] ?(?:\[|\{"name":)?\\?["']([^"'\\]{2,40})\\?["']/g;
const NAME_KEYS = keys("name title productName product_name item_name displayName content_name productTitle NAME");

/** An object's values by plain key: `product_Brand` and `brand` are one, and a list of one is its entry. */
type Entries = Map<string, Json>;

export function offerEmbedded(draft: ProductDraft, { page, locale, owns }: ItemRegion, name: string): void {
  const words = keywordsOf(name);
  const probe = name.match(/[A-Za-z\d]{3,}/g)?.sort((a, b) => b.length - a.length)[0] ?? "";
  let [budget, found] = [BUDGET, 0];
  for (const state of page.state) {
    const { source, name: detail, element } = state;
    if (SCALE_NAME.test(detail) && (element.name === "script" || owns(element))) {
      draft.offer({ priceBreaks: scaleOf(state.value, locale) }, { source: "embedded", detail }, "in the page's data");
    }
    if (source.length > budget || !source.includes(probe) || !/price|sku|brand/i.test(source)) continue;
    budget -= source.length;
    for (const { key, object } of objectsIn(state.value)) {
      const own = nameOf(object);
      if (!own?.includes(probe) || OTHER_PRODUCTS_KEY.test(key)) continue;
      const ownWords = keywordsOf(cleanName(own) ?? "");
      const like = likeness(ownWords, words);
      if (like < 0.85 && (like < 0.7 || coverage(ownWords, words) < 1)) continue;
      const { candidates } = readObject(object, state.name, locale);
      draft.adopt(candidates, ["after other objects", found], ["under a name that differs", 1 - like]);
      if (candidates.length > 0 && ++found >= MAX_OBJECTS) return;
    }
  }
}

/** The name of the one product in the data of a page that shows next to nothing until its scripts run. */
export function nameInData(page: Page): string | undefined {
  if (page.lines.length > SHELL_LINES) return undefined;
  const names = page.state.filter(({ source }) => source.length <= BUDGET && /price/i.test(source))
    .flatMap(({ value }) => [...objectsIn(value).filter(({ key }) => OWN_PRODUCT_KEY.test(key))])
    .flatMap(({ object }) => pick(fieldsOf(object), KEYS.price) ? nameOf(object) ?? [] : []);
  return new Set(names).size === 1 ? cleanName(names[0]) : undefined;
}

function nameOf(object: JsonObject): string | undefined {
  for (const key of NAME_KEYS) {
    const name = Object.hasOwn(object, key) && scalar(object[key]);
    if (name) return name;
  }
}

/** A brand that a script names and that the product's name contains. It finds those in data too odd to parse. */
export function offerMentionedBrand(draft: ProductDraft, page: Page, name: string): void {
  const words = keywordsOf(name);
  const settings = page.byTag("script").values().flatMap((script) => matchesIn(rawTextOf(script), BRAND_SETTING, 20));
  const [text, brand] = settings.find(([, brand]) => coverage(keywordsOf(brand), words) === 1) ?? [];
  draft.offer(readIdentifier("brand", brand), { source: "embedded", text }, "in a script, and in the name");
}

/** Reads an object that is known to describe the product, or one variant of it. */
export function readObject(object: JsonObject, detail: string, locale: Locale): ProductDraft {
  const [draft, fields] = [new ProductDraft(), fieldsOf(object)];
  const at = (text?: string): Sighting => ({ source: "embedded", text, detail });
  const identify = (field: Identifier, keys: readonly string[], cue: Cue): void => {
    const value = pick(fields, keys);
    const text = scalar(isJsonObject(value) ? value.name ?? value.title : value);
    draft.offer(readIdentifier(field, text), at(text), cue);
  };
  const term = "a term of sale in the page's data";
  const exact = "a barcode, a scale or an option in the page's data";
  for (const field of IDENTIFIERS) identify(field, KEYS[field], field === "gtin" ? exact : "in the page's data");

  const price = priceOf(fields, locale, 0);
  // Many storefronts count in cents without saying so, and only the page can tell 1999 from 19.99.
  const mayBeCents = /^\d{4,}$/.test(price?.price ?? "") &&
    /^(?:EUR|GBP|USD|CHF)$/.test(price?.currency ?? locale.currency ?? "");
  draft.offer(price, at(price?.price), mayBeCents ? "a whole number that may be cents" : term);
  if (price) identify("sku", KEYS.id, "an id in a form or the page's data");
  draft.offer({ priceBreaks: breaksOf(fields, locale) }, at(), exact);
  for (const field of ["minQuantity", "quantityStep"] as const) {
    const count = Number(scalar(pick(fields, KEYS[field])));
    if (Number.isSafeInteger(count) && count > 1) draft.offer({ [field]: count }, at(`${field}: ${count}`), term);
  }

  const [state, flag, stock] = [KEYS.availability, KEYS.inStock, KEYS.stock].map((keys) => pick(fields, keys));
  const availability = availabilityTerm(scalar(state)) ??
    (typeof flag === "boolean" ? flag ? "InStock" : "OutOfStock" : undefined);
  draft.offer({ availability }, at(scalar(state) ?? `available: ${flag}`), term);
  // Shops that do not count their stock leave a zero there.
  const stockQuantity = /^[1-9]\d{0,8}$/.test(scalar(stock) ?? "") ? Number(stock) : undefined;
  draft.offer({ stockQuantity }, at(scalar(stock)), "in an attribute or a count in the page's data");
  return draft;
}

function fieldsOf(object: JsonObject): Entries {
  return new Map(
    Object.entries(object).slice(0, 300).filter(([, value]) => value !== null && value !== "").map(([key, value]) => [
      key.toLowerCase().replace(/[_-]/g, "").replace(/^(?:product|item|ecomm|content)(?=..)/, ""),
      Array.isArray(value) && value.length === 1 && !isJsonObject(value[0]) ? value[0] : value,
    ]),
  );
}

function pick(fields: Entries, keys: readonly string[]): Json | undefined {
  return fields.get(keys.find((key) => fields.has(key)) ?? "");
}

export function scalar(value: Json | undefined): string | undefined {
  if (Array.isArray(value) && value.length === 1 && !Array.isArray(value[0])) return scalar(value[0]);
  return typeof value === "string" || typeof value === "number" ? String(value) : undefined;
}

/** A price is a number, or an object that holds one further down: `{ price: { current: { value, currency } } }`. */
function priceOf(fields: Entries, locale: Locale, depth: number): Product | undefined {
  const currency = currencyOf(scalar(pick(fields, KEYS.currency)) ?? "", locale);
  const cents = fields.get("centamount");
  const value = typeof cents === "number"
    ? cents / 10 ** Number(fields.get("fractiondigits") ?? 2)
    : pick(fields, KEYS.price) ?? (depth > 0 ? pick(fields, KEYS.amount) : undefined);
  if (isJsonObject(value)) {
    const inner = depth < 3 ? priceOf(fieldsOf(value), locale, depth + 1) : undefined;
    return inner && { ...inner, currency: inner.currency ?? currency };
  }
  const price = machineAmount(value, { ...locale, currency });
  return Number(price) > 0 ? { price, currency } : undefined;
}

/** A list of quantities with their prices, in the object or further down under its prices. */
function breaksOf(fields: Entries, locale: Locale, depth = 0): Quote<PriceBreaks> | undefined {
  return fields.entries().filter(([key]) => SCALE_KEY.test(key)).map(([, value]) =>
    isJsonObject(value) && depth < 2 ? breaksOf(fieldsOf(value), locale, depth + 1) : scaleOf(value, locale)
  ).find(Boolean);
}

function scaleOf(tiers: Json | undefined, locale: Locale): Quote<PriceBreaks> | undefined {
  if (!Array.isArray(tiers)) return undefined;
  return quotedScale(
    tiers.slice(0, 50).filter(isJsonObject).map(fieldsOf).map((tier) => ({
      minQuantity: firstCount(scalar(pick(tier, KEYS.from)) ?? "") ?? NaN,
      price: priceOf(tier, locale, 1)?.price ?? "",
    })),
  );
}
