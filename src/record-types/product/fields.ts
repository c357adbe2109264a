import type { Money } from "../../core/records.ts";
import {
  AMOUNT,
  COUNT,
  CURRENCY,
  type Field,
  type FieldsOf,
  FLAG,
  matching,
  objectSchema,
  oneOf,
  readDeclared,
  readFlag,
  STRUCTURED,
  TEXT,
} from "../../extract/fields.ts";
import type { PageText } from "../../extract/region.ts";
import { currencyOf, type Locale, localeOf } from "../../parse/values/currencies.ts";
import { readPrice } from "../../parse/values/money.ts";
import { exactly } from "../../parse/values/phrases.ts";
import { folded } from "../../parse/values/text.ts";
import { cleanName, type Identifier, isLabel, readIdentifier } from "./identifiers.ts";
import type { PriceBreaks } from "./terms/arithmetic.ts";
import {
  breaksIn,
  type Condition,
  FROM,
  readCondition,
  readPackCount,
  readRate,
  readUnit,
  taxInWords,
  type Unit,
} from "./terms/words.ts";
import { type Availability, availabilityIn, availabilityTerm, type Delivery, deliveryIn } from "./wording.ts";

export interface Product {
  name?: string;
  brand?: string;
  mpn?: string;
  sku?: string;
  gtin?: string;
  price?: Money;
  currency?: string;
  priceIncludesTax?: boolean;
  priceBreaks?: PriceBreaks;
  availability?: Availability;
  stockQuantity?: number;
  delivery?: Delivery;
  groupSku?: string;
  priceIsFrom?: boolean;
  packSize?: number;
  minQuantity?: number;
  quantityStep?: number;
  taxRate?: number;
  unit?: Unit;
  condition?: Condition;
}

const localeIn = ({ url, language }: PageText): Locale => localeOf(url, language);

/** A rule's selector may take in the label too. */
function identifier(kind: Identifier): Field<string> {
  const bare = (words: string): string => words.replace(/^([^:]*):/, (all, label) => isLabel(label) ? "" : all);
  return { ...TEXT, fromWords: (words) => readIdentifier(kind, bare(words))?.[kind] };
}

export const PRODUCT_FIELDS: FieldsOf<Product> = {
  name: { ...TEXT, fromWords: cleanName },
  brand: {
    ...identifier("brand"),
    headings: "brand name, brands, manufacturer, manufacturer name, make, maker, mfr, vendor",
  },
  mpn: {
    ...identifier("mpn"),
    about: "The manufacturer's part number",
    label: "MPN",
    headings: `manufacturer part number, manufacturers part number, manufacturer part no, mfr part number, mfr part no,
      mfg part number, mfg part no, manufacturer part, mfr part, mfg part, mfr no, manufacturer code, part number,
      part no, part, model number, model no, model`,
  },
  sku: {
    ...identifier("sku"),
    about: "The shop's own code",
    label: "SKU",
    headings: `variant sku, stock code, product code, item code, order code, item number, item no, article number, code,
      reference, ref`,
  },
  gtin: { ...identifier("gtin"), ...matching(/^(?:\d{8}|\d{12,14})$/, "8, 12, 13 or 14 digits"), label: "GTIN" },
  price: { ...AMOUNT, about: "The main item's current price" },
  currency: {
    ...CURRENCY,
    fromWords: (words, page) => currencyOf(words, localeIn(page)) ?? readPrice(words, localeIn(page))?.currency,
  },
  priceIncludesTax: { ...FLAG, fromWords: (words) => readFlag(words) ?? taxInWords(folded(words)) },
  priceBreaks: {
    ...STRUCTURED,
    about: "`[{minQuantity, price}]`",
    jsonSchema: { type: "array", items: objectSchema({ minQuantity: "number", price: "string" }) },
    multiline: true,
    fromWords: (words, page) => breaksIn(words, localeIn(page)),
    describe: ({ minQuantity, price }: { minQuantity: number; price: Money }) =>
      minQuantity ? `${minQuantity}+ at ${price}` : undefined,
  },
  availability: {
    ...oneOf("InStock", "OutOfStock", "PreOrder", "BackOrder", "Discontinued"),
    fromWords: (words) => availabilityTerm(words) ?? availabilityIn(folded(words)),
  },
  stockQuantity: COUNT,
  delivery: {
    ...STRUCTURED,
    about: "`{minDays, maxDays, text}`",
    jsonSchema: objectSchema({ text: "string" }, { minDays: "number", maxDays: "number" }),
    describe: ({ text }: { text: string }) => text,
    fromWords: (text) => deliveryIn(text) ?? (text ? { text } : undefined),
  },
  groupSku: {
    ...identifier("sku"),
    about: "On a variant, the code of the product that it belongs to",
    label: "Group SKU",
    headings: "item group id, parent sku, parent id, parent",
  },
  priceIsFrom: {
    ...FLAG,
    about: "`true` where the price is only the lowest of a range",
    headings: "",
    fromWords: (words) => readFlag(words) ?? (FROM.test(folded(words).split(/\p{Sc}|\d/u, 1)[0]) || undefined),
  },
  packSize: {
    ...COUNT,
    about: "How many pieces the price buys, where the page says so",
    labels: exactly(`(?:pack|pkg\\.?|package|box|bag|case|carton) (?:size|quantity|qty\\.?|count|of), pack,
      item package quantity, (?:quantity|qty\\.?|pieces|pcs|units|items) (?:per|in|/) (?:pack|box|bag|case),
      number in pack, sold (?:as|in|per), unit of (?:sale|issue), (?:sales|selling) unit, verpackungseinheit, vp?e,
      (?:packungs)?inhalt, conditionnement`),
    fromWords: readPackCount,
  },
  minQuantity: {
    ...COUNT,
    about: "The least that can be ordered. It counts what is sold: packs, where there is a `packSize`",
    headings: `minimum quantity, minimum order quantity, minimum order, min order qty, min order, min qty, moq,
      minimum purchase quantity, order minimum quantity, minimal quantity, min cart qty`,
  },
  quantityStep: {
    ...COUNT,
    about: "Orders are in multiples of this, counted in the same way",
    headings: "order multiple, multiple, multiples, order increment, quantity increment, qty increments",
  },
  taxRate: {
    kind: "number",
    about: "A number, in per cent, where the page gives it or shows both prices",
    expects: "a rate in per cent, such as 20",
    headings: "vat rate, vat percent, tax percent",
    read: readRate,
  },
  unit: {
    ...oneOf("m", "m2", "kg", "l"),
    about: "For goods that are sold by measure, what the price buys one of",
    headings: "",
    fromWords: readUnit,
  },
  condition: {
    ...oneOf("new", "used", "refurbished"),
    labels: exactly("(item |product )?condition, (artikel)?zustand, état"),
    headings: "item condition",
    fromWords: readCondition,
  },
};

/** A price's words give its currency and its tax too. */
export function readField(field: keyof Product, words: string, page: PageText): Product | undefined {
  if (field !== "price") return readDeclared(PRODUCT_FIELDS, field, words, page);
  const price = readPrice(words.trim(), localeIn(page));
  return price && { price: price.amount, currency: price.currency, priceIncludesTax: taxInWords(folded(words)) };
}
