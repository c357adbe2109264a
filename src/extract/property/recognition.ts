/** Tells an advert from a list of adverts, an agent's home page and an article. */
import type { Property } from "../../model/records.ts";
import type { Resolved } from "../extractor.ts";
import type { Advert } from "./advert.ts";
import { listingItems } from "./markup.ts";
import { readRooms, readStatedType } from "./phrases.ts";
import { readAddress } from "./place.ts";
import { referenceOf } from "./reference.ts";
import { EDITORIAL_PATH, RESULTS_HEADLINE, TITLE_SEPARATOR } from "./vocabulary/layout.ts";

/** What a fact must score to count as stated, rather than mentioned in passing. */
const STATED = 0.45;

export function isEditorial({ page }: Advert): boolean {
  return EDITORIAL_PATH.test(page.url.pathname) ||
    page.itemsOfType("BlogPosting", "NewsArticle").some((item) => !item.parent);
}

export function isAdvert({ data, confidence, evidence }: Resolved<Property>, advert: Advert): boolean {
  const isStated = (field: keyof Property): boolean => (confidence[field] ?? 0) >= STATED;
  const count = (...fields: (keyof Property)[]): number => fields.filter(isStated).length;
  const heading = advert.titles[0]?.split(TITLE_SEPARATOR)[0] ?? "";
  const isPriced = isStated("price") || data.priceQualifier === "POA";
  const hasShownPrice = isPriced && (evidence.price ?? evidence.priceQualifier).source === "text";
  const hasOwnRecord = referenceOf(advert) !== undefined ||
    listingItems(advert).some((item) => !item.is("Product", "Offer", "AggregateOffer") && item.types.length > 0);

  if (RESULTS_HEADLINE.test(heading) && !readAddress(heading)?.match(/\d|road|street|lane/i)) {
    const isOneHome = hasShownPrice && (readRooms("bedrooms", heading) || advert.cards.length === 0 && hasOwnRecord);
    if (
      !isOneHome && !(hasShownPrice && count("bedrooms", "bathrooms", "postcode") === 3 && advert.cards.length === 0)
    ) return false;
  }
  const isNamed = advert.titles.some((title) =>
    readRooms("bedrooms", title) || readStatedType(title) || readAddress(title)
  );
  if (advert.page.url.pathname === "/" && !advert.page.url.search && !hasOwnRecord && !readAddress(heading)) {
    return false;
  }
  const facts = count("propertyType", "bedrooms", "bathrooms", "tenure", "auctionDate");
  const isPlaced = count("address", "postcode") > 0;
  if (!isPriced) {
    return (isNamed || hasOwnRecord) && facts + Number(isPlaced) + count("status") >= 3 || !!data.price && facts >= 2;
  }
  return data.transaction !== undefined
    ? facts >= 2 || (facts === 1 || "propertyType" in data) && (isNamed || isPlaced || hasOwnRecord) ||
      isPlaced && isNamed
    : facts >= 2 && (isPlaced || hasOwnRecord);
}
