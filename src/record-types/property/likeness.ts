import type { Likeness } from "../../extract/extractor.ts";
import { readStreetAddress } from "../../parse/values/street-address-v1.ts";
import { keywordsOf } from "../../parse/values/text.ts";
import type { Property } from "./fields.ts";
import { mayKeepPin } from "./places.ts";
import { PLOT } from "./vocabulary/layout.ts";

/** A builder's pages word a development's address in several ways. */
function nameOf({ data: { address, town, district, bedrooms, transaction } }: { data: Property }): string {
  const plot = PLOT.exec(address ?? "")?.[1];
  return address
    ? [...keywordsOf(plot && `plot ${plot} ${town ?? district}` || address), bedrooms, transaction].join(" ")
    : "";
}

export const PROPERTY_LIKENESS: Likeness<Property> = {
  nameOf,
  compare({ data: a }, { data: b }) {
    // One page may give more of the address than another.
    const [short, long] = [a, b].map(({ address = "" }) => keywordsOf(address)).sort((x, y) => x.size - y.size);
    const differs = (field: keyof Property): boolean => (a[field] ?? b[field]) !== (b[field] ?? a[field]);
    return short.isSubsetOf(long) && !differs("bedrooms") && !differs("transaction") ? "same" : "renamed";
  },
  fingerprint: nameOf,
  replaces({ data: a, url }, { data: b }) {
    if (a.address === b.address) return false;
    const [here, there] = [a, b].map(({ address = "" }) => readStreetAddress(address));
    const isElsewhere = here.street !== there.street || (here.door ?? there.door) !== (there.door ?? here.door);
    // An agent may only have put the address right.
    const isOther = a.price !== b.price || a.auctionDate !== b.auctionDate || /\blots?\b/i.test(url);
    return isElsewhere && isOther && mayKeepPin(a) && mayKeepPin(b);
  },
};
