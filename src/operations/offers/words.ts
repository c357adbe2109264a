// An offer in words, for the command's table and the console's.
import { priceText } from "../../parse/values/money.ts";
import type { Offer } from "../../records/matching/offers.ts";

export interface OfferWords {
  part: string;
  each: string;
  total: string;
  tax: string;
  stock: string;
  delivery: string;
}

const NOT_IN_STOCK: Record<string, string> = {
  OutOfStock: "out of stock",
  PreOrder: "pre-order",
  BackOrder: "back order",
  Discontinued: "discontinued",
};

export function offerInWords(
  { unitPrice, currency, pieces, total, tax, vatRemoved, inStock, record }: Offer,
): OfferWords {
  const { brand, mpn, gtin, name, priceIsFrom, packSize = 1, availability = "", stockQuantity, delivery } = record.data;
  const money = (price: string | null): string =>
    priceText({ price: price ?? undefined, currency: currency ?? undefined }) ?? "";
  const held = stockQuantity === undefined ? undefined : (stockQuantity * packSize).toLocaleString("en");
  const taxWords = { excluded: "ex VAT", included: "inc VAT, rate unknown", unknown: "tax unknown" }[tax];
  return {
    part: [brand, mpn ?? name ?? gtin, packSize > 1 && `(pack of ${packSize})`].filter(Boolean).join(" "),
    each: unitPrice === null ? "no price" : `${priceIsFrom ? "from " : ""}${money(unitPrice)}`,
    total: total === null ? "" : `${money(total)} for ${pieces.toLocaleString("en")}`,
    tax: unitPrice === null ? "" : vatRemoved === undefined ? taxWords : `${taxWords} (${vatRemoved}% taken off)`,
    stock: NOT_IN_STOCK[availability] ??
      (inStock === null ? "not stated" : `${inStock ? "" : "only "}${held ?? ""} in stock`.trim()),
    delivery: delivery?.text ?? "",
  };
}
