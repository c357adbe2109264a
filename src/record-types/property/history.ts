/** One home over time: whether two pages show it, and when it was listed, reduced or listed again. */
import type { Likeness } from "../../extract/extractor.ts";
import { readStreetAddress } from "../../parse/values/street-address-v1.ts";
import { keywordsOf } from "../../parse/values/text.ts";
import type { History } from "../record-type.ts";
import { mayKeepPin } from "./addresses.ts";
import { isPriceChange } from "./derived.ts";
import type { Property } from "./fields.ts";
import { isListedAgain } from "./matching.ts";
import { readRecentDay } from "./particulars.ts";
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

const TERMS = ["transaction", "currency", "rentPeriod", "rentPerPerson", "sharePercent"] as const;

export const HOME_HISTORY: History<Property> = {
  relists: (fresh, earlier, isGone) =>
    earlier.data.status !== "sold" && earlier.data.status !== "let" && isListedAgain(fresh, earlier, isGone),

  carry({ data, evidence }, { earlier, isNew, today }) {
    function set(field: "listedOn" | "newOn" | "previousPrice" | "priceChangedOn", value: string | undefined): void {
      if (value === undefined || data[field] !== undefined) return;
      data[field] = value;
      evidence[field] = { source: evidence.price?.source ?? "text", text: `history: ${value}` };
    }
    const was = earlier?.data ?? {};
    // "Today" is the day when the page was seen. A badge that is left standing is no second reduction.
    for (const field of ["listedOn", "priceChangedOn"] as const) {
      const day = data[field] && readRecentDay(evidence[field].text, Date.parse(today));
      if (day) data[field] = was.price === data.price && was[field] || day.value;
    }
    // A relisted advert gives a later date, and a reduced one often gives none.
    if (was.listedOn! < data.listedOn! && evidence.listedOn.source !== "rule") data.listedOn = undefined;
    set("listedOn", was.listedOn);
    set("newOn", data.listedOn ?? (isNew ? today : was.newOn));
    if (!data.price || TERMS.some((term) => was[term] !== data[term])) return;
    // A rule or a correction changes how the price is read, and not the price.
    const isReread = (earlier?.evidence.price?.source === "rule") !== (evidence.price?.source === "rule");
    const isChanged = !isReread && isPriceChange(was.price, data.price);
    if (!isChanged && Number(was.price) !== Number(data.price)) return;
    set("previousPrice", isChanged ? was.price : was.previousPrice);
    set("priceChangedOn", isChanged ? today : was.priceChangedOn);
  },
};
