import type { Product } from "../../model/records.ts";
import { localeOf } from "../currencies.ts";
import { Draft, type Extractor } from "../extractor.ts";
import { readPrice } from "../money.ts";
import { findMarkedProduct } from "./main-item.ts";
import { offersOf, readIdentity, readOffers } from "./markup.ts";
import { readMeta } from "./meta.ts";

export const productExtractor: Extractor<Product> = {
  type: "product",
  version: 1,
  fields: { currency: { follows: "price" }, priceIncludesTax: { follows: "price" } },
  read(page) {
    const product = findMarkedProduct(page);
    if (!product) return [];
    const locale = localeOf(page.url, page.language);
    const draft = new Draft<Product>();
    const readings = product.items.flatMap((item) => [...readIdentity(item), ...readOffers(offersOf(item), locale)]);
    for (const { values, ...basis } of [...readings, ...readMeta(page, locale)]) draft.offer(values, basis);
    return [draft];
  },
  accepts: ({ data }) => Object.keys(data).length > 0,
  key: ({ sku }) => sku,
  readField(field, text, page) {
    if (field !== "price") return { [field]: text };
    const price = readPrice(text, localeOf(page.url, page.language));
    return price && { price: price.amount, currency: price.currency };
  },
};
