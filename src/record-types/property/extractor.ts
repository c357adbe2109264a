import type { Extractor, ReadOptions } from "../../extract/extractor.ts";
import { readDeclared } from "../../extract/fields.ts";
import { labelledValues } from "../../extract/labels.ts";
import { localeOfPage } from "../../extract/region.ts";
import type { Page } from "../../parse/page.ts";
import { derive } from "./derived.ts";
import { type Property, PROPERTY_FIELDS } from "./fields.ts";
import { PROPERTY_LIKENESS } from "./history.ts";
import { firmIdentity } from "./identities-v1.ts";
import { keepPromises } from "./promises.ts";
import { isAdvert } from "./recognition.ts";
import { advertOf } from "./region.ts";
import { isSideView } from "./side-views.ts";
import { offerAdvertiser, offerBranchPhone } from "./sources/advertiser.ts";
import { offerDescription } from "./sources/description.ts";
import { offerEmbedded } from "./sources/embedded.ts";
import { offerMarkup } from "./sources/markup.ts";
import { offerAuction, offerParticulars, uniqueReference } from "./sources/particulars.ts";
import { galleryOf, MAX_PHOTOS, offerPhotos } from "./sources/photos.ts";
import { offerPin } from "./sources/pin.ts";
import { offerPlace } from "./sources/place.ts";
import { plotsOf } from "./sources/plots.ts";
import { offerShownPrices, readTerms } from "./sources/price.ts";
import { offerRooms } from "./sources/rooms.ts";
import { PropertyDraft } from "./weights.ts";

/** Adverts for sales, lettings, auction lots and new-build plots. */
export const propertyExtractor: Extractor<Property> = {
  type: "property",
  version: 6,
  fields: {
    price: { onConflict: "report" },
    currency: { follows: "price", survivesRule: true },
    priceQualifier: { follows: "price" },
    rentPeriod: { follows: "price" },
    rentPerPerson: { follows: "price" },
    transaction: { follows: "price" },
    advertiser: { identity: firmIdentity },
    imageUrls: { gathers: MAX_PHOTOS, identity: (url) => url },
  },
  read,
  accepts: (item, page) => isAdvert(item, advertOf(page)) && !isSideView(advertOf(page)),
  key: ({ reference }, page) => uniqueReference(advertOf(page), reference),
  likeness: PROPERTY_LIKENESS,
  readField: (field, words, page) =>
    field === "price" ? readTerms(words.trim(), localeOfPage(page)) : readDeclared(PROPERTY_FIELDS, field, words, page),
  keepPromises,
  derive,
};

function read(page: Page, { structuredOnly }: ReadOptions): PropertyDraft[] {
  const [advert, draft] = [advertOf(page), new PropertyDraft()];
  const labelled = structuredOnly ? [] : labelledValues<Property>(advert, PROPERTY_FIELDS);
  const isRent = labelled.some(({ field }) => field === "rentPeriod");
  const isPriceWithheld = !structuredOnly && offerShownPrices(draft, advert, isRent);
  offerMarkup(draft, advert, isPriceWithheld);
  offerPin(draft, advert, structuredOnly);
  if (structuredOnly) return [draft];
  offerEmbedded(draft, advert, isPriceWithheld);
  offerDescription(draft, advert, labelled);
  offerRooms(draft, advert);
  offerPlace(draft, advert);
  offerParticulars(draft, advert);
  offerAuction(draft, advert);
  offerAdvertiser(draft, advert);
  offerBranchPhone(draft, advert);
  offerPhotos(draft, galleryOf(advert), page.base, "text");
  draft.region = advert;
  return plotsOf(advert, draft);
}
