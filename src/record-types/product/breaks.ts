import { firstCount } from "../../parse/values/amounts.ts";
import type { Locale } from "../../parse/values/currencies.ts";
import { findPrices } from "../../parse/values/money.ts";
import type { Quote } from "../../parse/values/phrases.ts";
import type { Product } from "./fields.ts";

export type PriceBreaks = NonNullable<Product["priceBreaks"]>;

const MAX_BREAKS = 30;

/** The tiers in order of quantity, if they make a scale: one price for each quantity, and none dearer than the last. */
export function asScale(tiers: PriceBreaks): PriceBreaks | undefined {
  const scale = tiers.toSorted((a, b) => a.minQuantity - b.minQuantity);
  const isScale = scale.every(({ minQuantity, price }, index) =>
    Number.isSafeInteger(minQuantity) && minQuantity > (scale[index - 1]?.minQuantity ?? 0) && Number(price) > 0 &&
    (index === 0 || Number(price) <= Number(scale[index - 1].price))
  );
  return isScale && scale.length <= MAX_BREAKS && scale.some(({ minQuantity }) => minQuantity > 1) ? scale : undefined;
}

/** A scale from data, which has no words of its own to quote. */
export function quotedScale(tiers: PriceBreaks): Quote<PriceBreaks> | undefined {
  const value = asScale(tiers);
  return value && { value, text: value.map(({ minQuantity, price }) => `${minQuantity}+ ${price}`).join(", ") };
}

/** Quantities and prices in turn: "10+ £4.20, 100+ £3.90". */
export function breaksIn(text: string, locale: Locale): PriceBreaks | undefined {
  const tiers = findPrices(text, locale).flatMap(({ amount, start }, index, prices) => {
    const minQuantity = firstCount(text.slice(prices[index - 1]?.end ?? 0, start).replace(/\d{1,3} ?%/g, ""));
    return minQuantity ? { minQuantity, price: amount } : [];
  });
  return asScale(tiers);
}
