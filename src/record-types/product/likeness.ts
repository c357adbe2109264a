import { ITEM_PARAMETERS } from "../../extract/cards.ts";
import type { Likeness, Listed } from "../../extract/extractor.ts";
import { folded, keywordsOf, wordsOf } from "../../parse/values/text.ts";
import type { Product } from "./fields.ts";

const nameOf = ({ data }: Listed<Product>): string => wordsOf(folded(data.name ?? "")).join(" ");

/** The shop's id for the page, and the maker's codes. */
function codesOf({ url, data: { gtin, mpn } }: Listed<Product>): (string | undefined)[] {
  const { searchParams } = new URL(url);
  const id = ITEM_PARAMETERS.map((name) => searchParams.get(name)).find(Boolean) ?? undefined;
  return [id, gtin?.padStart(14, "0"), mpn && wordsOf(mpn).join("")];
}

export const PRODUCT_LIKENESS: Likeness<Product> = {
  nameOf,
  compare(a, b) {
    const others = codesOf(b);
    const [hasSameId, ...agreed] = codesOf(a).map((code, at) => code && others[at] ? code === others[at] : undefined);
    if (hasSameId) return "same";
    if (hasSameId === false || agreed.includes(false)) return "distinct";
    const names = [nameOf(a), nameOf(b)];
    // Each colour's page may list all of a product's variants under its own name.
    const { groupSku, sku, price } = a.data;
    if (names[0] === names[1] || names.includes("") || groupSku && groupSku !== sku && groupSku === b.data.groupSku) {
      return "same";
    }
    // At one price, a name with words added is a rewording, such as a category after it.
    const [short, long] = names.map(keywordsOf).sort((x, y) => x.size - y.size);
    const isReworded = agreed[0] || short.size < long.size && short.isSubsetOf(long);
    return isReworded && price !== undefined && Number(price) === Number(b.data.price) ? "same" : "renamed";
  },
  fingerprint: (item) => JSON.stringify([nameOf(item), ...codesOf(item)]),
};
