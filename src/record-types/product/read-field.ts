import type { FieldOf, PageText } from "../../extract/extractor.ts";
import { FLAG } from "../../extract/fields.ts";
import { currencyOf, localeOf } from "../../parse/values/currencies.ts";
import { findPrices, readPrice } from "../../parse/values/money.ts";
import { folded } from "../../parse/values/text.ts";
import { asScale } from "./breaks.ts";
import type { Product } from "./fields.ts";
import { cleanName, readIdentifier } from "./identifiers.ts";
import { deliveryIn } from "./sources/delivery.ts";
import { readPackSize } from "./sources/pack-size.ts";
import { availabilityIn } from "./sources/stock.ts";
import { taxInWords } from "./sources/tax.ts";
import { meaningsOf } from "./vocabulary/labels.ts";
import { FROM } from "./vocabulary/prices.ts";
import { availabilityTerm } from "./vocabulary/schema.ts";

const MAX_TEXT = 2000;
const COUNT = /\d{1,3}(?:[,. ]\d{3}){1,2}(?!\d)|\d{1,9}/;

/** Reads the words that a user's rule or the model gave for a field. */
export function readField(field: FieldOf<Product>, given: string, page: PageText): Product | undefined {
  const text = given.slice(0, MAX_TEXT).trim();
  const words = folded(text);
  const locale = localeOf(page.url, page.language);
  const only = (value: unknown): Product | undefined => value === undefined ? undefined : { [field]: value };
  switch (field) {
    case "name":
      return only(cleanName(text));
    case "price": {
      const price = readPrice(text, locale);
      return price && { price: price.amount, currency: price.currency, priceIncludesTax: taxInWords(words) };
    }
    case "currency":
      return only(currencyOf(text, locale) ?? readPrice(text, locale)?.currency);
    case "priceIncludesTax":
      return only(/^(?:true|yes)$/.test(words) ? true : /^(?:false|no)$/.test(words) ? false : taxInWords(words));
    case "priceBreaks":
      return only(asScale(
        findPrices(text, locale).flatMap(({ amount, start }, index, prices) => {
          const minQuantity = countIn(text.slice(prices[index - 1]?.end ?? 0, start).replace(/\d{1,3} ?%/g, ""));
          return minQuantity ? { minQuantity, price: amount } : [];
        }),
      ));
    case "availability":
      return only(availabilityTerm(text) ?? availabilityIn(words));
    case "priceIsFrom":
      return only(FLAG.read(text) ?? (FROM.test(words.split(/\p{Sc}|\d/u, 1)[0]) || undefined));
    case "packSize":
      return only(readPackSize(text)?.value ?? countIn(text));
    case "stockQuantity":
      return only(countIn(text));
    case "delivery":
      return only(deliveryIn(text) ?? (text ? { text } : undefined));
    default: {
      const [label] = text.split(":", 1);
      const isLabelled = label !== text && meaningsOf(label, "").length > 0;
      const kind = field === "groupSku" ? "sku" : field;
      return only(readIdentifier(kind, isLabelled ? text.slice(label.length + 1) : text)?.[kind]);
    }
  }
}

function countIn(text: string): number | undefined {
  const digits = COUNT.exec(text)?.[0];
  return digits === undefined ? undefined : Number(digits.replace(/\D/g, ""));
}
