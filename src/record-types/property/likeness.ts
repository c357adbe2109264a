import type { Likeness } from "../../extract/extractor.ts";
import { keywordsOf } from "../../parse/values/text.ts";
import type { Property } from "./fields.ts";

const nameOf = ({ data: { address, bedrooms, transaction } }: { data: Property }): string =>
  address ? [...keywordsOf(address), bedrooms, transaction].join(" ") : "";

export const PROPERTY_LIKENESS: Likeness<Property> = {
  nameOf,
  compare({ data: a }, { data: b }) {
    // One page may give more of the address than another.
    const [short, long] = [a, b].map(({ address = "" }) => keywordsOf(address)).sort((x, y) => x.size - y.size);
    const differs = (field: keyof Property): boolean => (a[field] ?? b[field]) !== (b[field] ?? a[field]);
    return short.isSubsetOf(long) && !differs("bedrooms") && !differs("transaction") ? "same" : "renamed";
  },
  fingerprint: nameOf,
};
