import type { Property } from "../../model/records.ts";
import type { Page } from "../../parse/page.ts";
import { Draft, type Extractor, type ReadOptions } from "../extractor.ts";
import { advertOf } from "./advert.ts";
import { firmIdentity, offerAdvertiser } from "./advertiser.ts";
import { offerAuction } from "./auction.ts";
import { offerBranchPhone } from "./branch-phone.ts";
import { offerDescription } from "./description.ts";
import { offerEmbedded } from "./embedded.ts";
import { readField } from "./fields.ts";
import { offerMarkup } from "./markup.ts";
import { offering } from "./offers.ts";
import { galleryOf, MAX_PHOTOS, offerPhotos } from "./photos.ts";
import { offerPlace } from "./place.ts";
import { plotsOf } from "./plots.ts";
import { offerShownPrices } from "./price.ts";
import { keepPromises } from "./promises.ts";
import { isAdvert } from "./recognition.ts";
import { uniqueReference } from "./reference.ts";
import { forgetSharedBedrooms, offerRooms } from "./rooms.ts";

/** Adverts for sales, lettings, auction lots and new-build plots. */
export const propertyExtractor: Extractor<Property> = {
  type: "property",
  version: 2,
  fields: {
    price: { onConflict: "report" },
    currency: { follows: "price" },
    priceQualifier: { follows: "price" },
    rentPeriod: { follows: "price" },
    transaction: { follows: "price" },
    advertiser: { identity: firmIdentity },
    imageUrls: { gathers: MAX_PHOTOS, identity: (url) => url },
  },
  read,
  accepts: (item, page) => isAdvert(item, advertOf(page)),
  key: (_, page) => uniqueReference(advertOf(page)),
  readField,
  keepPromises,
};

function read(page: Page, { structuredOnly }: ReadOptions): Draft<Property>[] {
  const advert = advertOf(page);

  const draft = new Draft<Property>();
  const isPriceWithheld = !structuredOnly && offerShownPrices(advert, draft);
  offerMarkup(advert, draft, isPriceWithheld);
  if (structuredOnly) return [draft];
  offerEmbedded(advert, draft, isPriceWithheld);

  const offer = offering(draft, "text");
  const hiddenCodes = draft.candidates.filter(({ field }) => field === "postcode").map(({ value }) => value);
  offerDescription(advert, offer);
  offerRooms(advert, offer);
  offerPlace(advert, new Set(hiddenCodes), offer);
  offerAuction(advert, offer);
  offerAdvertiser(advert, offer);
  offerBranchPhone(advert, offer);
  offerPhotos(draft, galleryOf(advert), page.base, "text");
  forgetSharedBedrooms(advert, draft);
  const plots = plotsOf(advert, draft);
  return plots.length > 0 ? plots : [draft];
}
