/** The sums that a page's figures must satisfy, allowing for how they were rounded. */
import type { Money } from "../../../core/records.ts";
import type { Quote } from "../../../parse/values/phrases.ts";

export type PriceBreaks = { minQuantity: number; price: Money }[];

const MAX_BREAKS = 30;
/** The rates of VAT and GST that goods commonly bear, in per cent. */
const TAX_RATES = [5, 5.5, 6, 7, 7.7, 8, 8.1, 9, 10, 13, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 25.5, 27];

/** Half of the last decimal place. */
function roundingOf(amount: Money): number {
  return 0.5001 / 10 ** Math.max(2, amount.split(".")[1]?.length ?? 0);
}

/** Whether `amount` times `factor` is `product`, where either was worked out from the other and rounded. */
export function agrees(amount: Money, factor: number, product: Money): boolean {
  const rounding = Math.max(roundingOf(amount) * factor, roundingOf(product), Number(product) / 2000);
  return Math.abs(Number(amount) * factor - Number(product)) <= rounding;
}

/** With two decimal places, or up to six where it needs them. */
export function asMoney(amount: number): Money {
  return amount.toFixed(6).replace(/0{1,4}$/, "");
}

/** The rates that would turn an amount with tax into its twin without, or the reverse. Small amounts fit several. */
export function ratesOf(amount: Money, includesTax: boolean, twin: Money): number[] {
  const [net, gross] = includesTax ? [twin, amount] : [amount, twin];
  return Number(net) < Number(gross) ? TAX_RATES.filter((rate) => agrees(net, 1 + rate / 100, gross)) : [];
}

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
