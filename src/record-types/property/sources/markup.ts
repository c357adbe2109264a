/** What schema.org items and meta tags say about the advert. */
import { type Offered, type Sighting, sightingOf } from "../../../extract/candidates.ts";
import { quoteField } from "../../../extract/fields.ts";
import { type ItemRegion, once } from "../../../extract/region.ts";
import { Page } from "../../../parse/page.ts";
import { Item, shortName } from "../../../parse/structured/item.ts";
import { wordSet } from "../../../parse/urls/url-parts.ts";
import { currencyOf } from "../../../parse/values/currencies.ts";
import { machineAmount } from "../../../parse/values/money.ts";
import { firstTerm, verbatim } from "../../../parse/values/phrases.ts";
import { districtOf, normalisePostcode } from "../../../parse/values/postcodes-v1.ts";
import { isAddressLike, readTown } from "../addresses.ts";
import { readAskings } from "../asking.ts";
import { type Property, PROPERTY_FIELDS } from "../fields.ts";
import { isShell, kindOfSite, MAX_TITLE } from "../region.ts";
import type { Cue, PropertyDraft } from "../weights.ts";
import { readPhone, readRooms, readStatedType, readTransaction, readType, ROOM_FIELDS } from "../wording.ts";
import { readFirm } from "./advertiser.ts";
import { offerPhotos } from "./photos.ts";
import { postcodeOfTitle } from "./place.ts";
import { offerAsking } from "./price.ts";

const HOME_TYPES: Record<string, Property["propertyType"]> = {
  House: "house",
  SingleFamilyResidence: "house",
  Apartment: "flat",
  Room: "room",
};
const LISTING_TYPES = [
  ...Object.keys(HOME_TYPES),
  ...wordSet("RealEstateListing Residence Accommodation Product Offer"),
];
const FIRM_TYPES = ["RealEstateAgent", "LocalBusiness", "Organization", "HomeAndConstructionBusiness"];
const PARTS = ["mainEntity", "about", "itemOffered", "offers", "priceSpecification"];
/** UN/CEFACT's codes, and the words that sites write in their place. */
const PERIOD_CODES = [["month", /mon/i], ["week", /wee/i], ["year", /ann|yea/i], ["quarter", /qan|^qua/i]] as const;
const AREA_CODES: Record<string, string> = { MTK: "sq m", FTK: "sq ft" };
/** The properties that are read as a labelled value is. */
const STATED: [keyof Property, string, Cue][] = [
  ["bedrooms", "numberOfBedrooms", "in the markup"],
  ["bedrooms", "numberOfRooms", "loosely, in the markup"],
  ["bathrooms", "numberOfBathroomsTotal", "in the markup"],
  ["bathrooms", "numberOfBathrooms", "in the markup"],
  ["bathrooms", "numberOfFullBathrooms", "the markup's full bathrooms"],
  ["floorAreaSqM", "floorSize", "in the markup's name, category or offer"],
  ["listedOn", "datePosted", "in the markup's name, category or offer"],
];
const MAX_ITEMS = 12;

/** The items that describe the page's own property. */
export const listingItems: (advert: ItemRegion) => Item[] = once(({ page, owns }) => {
  const isElsewhere = (item: Item): boolean => {
    const url = item.text("url");
    const path = url && page.resolve(url)?.pathname.replace(/\/$/, "");
    return !!path && ![page.url, page.canonical].some((own) => own?.pathname.replace(/\/$/, "") === path);
  };
  const tops = page.items.filter((item) =>
    item.is(...LISTING_TYPES) && (!item.element || owns(item.element)) &&
    (!item.parent || item.parent.property === "mainentity")
  );
  const own = tops.filter((item) => !isElsewhere(item));
  const items = new Set(own.length === 0 && tops.length === 1 ? tops : own.slice(0, 3));
  for (const item of items) {
    for (const part of PARTS) if (items.size < MAX_ITEMS && item.item(part)) items.add(item.item(part)!);
  }
  return [...items];
});

export function offerMarkup(draft: PropertyDraft, advert: ItemRegion, isPriceWithheld: boolean): void {
  const { page, locale } = advert;
  for (const item of listingItems(advert)) {
    offerHome(draft, page, item);
    draft.offer(readSummary(item.text("name")), sightingOf(item, "name"), "in the markup's name, category or offer");
    draft.offer(readSummary(item.text("description")), sightingOf(item, "description"), "loosely, in the markup");
    if (!isPriceWithheld) offerPrice(draft, advert, item);
    const images = [...item.values("image"), ...item.values("photo")]
      .flatMap((image) => image instanceof Item ? image.text("url") ?? image.text("contentUrl") ?? [] : image);
    offerPhotos(draft, images, page.base, item.source);
    for (const role of ["seller", "offeredBy", "provider", "broker", "agent"]) {
      offerFirm(draft, advert, item.item(role), "in the markup");
    }
  }
  const isOwnSite = kindOfSite(page) === "own";
  for (const firm of page.itemsOfType(...FIRM_TYPES).slice(0, 4)) {
    if (firm.is("RealEstateAgent")) offerFirm(draft, advert, firm, "an agent in the markup");
    else if (isOwnSite) offerFirm(draft, advert, firm, "a firm in the markup");
  }

  const at: Sighting = { source: "meta" };
  const summaries = [page.meta("og:title"), page.meta("description") ?? page.meta("og:description")];
  summaries.forEach((summary, index) => {
    // A title that the page also shows has been counted already.
    if (!summary || summary === page.title && advert.lines.length > 0) return;
    draft.offer(readSummary(summary), at, index === 0 ? "in the page's shared title" : "in the page's summary");
    // An empty page shows a visitor nothing but this summary, in search results and previews. Its district is safe.
    const code = isShell(advert) && index === 0 ? postcodeOfTitle(summary.slice(0, MAX_TITLE)) : undefined;
    draft.offer({ postcode: verbatim(code && districtOf(code)) }, at, "in the page's shared title");
    const [asking] = isPriceWithheld ? [] : readAskings(summary.slice(0, MAX_TITLE), locale);
    if (asking) offerAsking(draft, asking, at, "a price in the page's summary");
  });
  offerPhotos(draft, page.metas("og:image"), page.base, "meta");
}

export function readSummary(summary: string | undefined): Offered<Property> {
  const text = summary?.slice(0, MAX_TITLE) ?? "";
  const [bedrooms, bathrooms] = ROOM_FIELDS.map((field) => readRooms(field, text));
  return { transaction: readTransaction(text), propertyType: readStatedType(text), bedrooms, bathrooms };
}

function offerHome(draft: PropertyDraft, page: Page, item: Item): void {
  const { source } = item;
  const type = Object.keys(HOME_TYPES).find((type) => item.is(type));
  const typeCue = "the markup's type, which templates seldom change";
  if (type) draft.offer({ propertyType: HOME_TYPES[type] }, { source, text: type }, typeCue);
  const category = readType(item.text("accommodationCategory")?.slice(0, 60) ?? "");
  draft.offer({ propertyType: category }, { source }, "in the markup's name, category or offer");
  for (const [field, name, cue] of STATED) {
    const quantity = item.item(name);
    const unit = name === "floorSize" && (AREA_CODES[quantity?.text("unitCode") ?? ""] ?? quantity?.text("unitText"));
    const words = `${quantity?.text("value") ?? item.text(name) ?? ""} ${unit || ""}`;
    draft.offer({ [field]: quoteField(PROPERTY_FIELDS[field], words, page) }, sightingOf(item, name), cue);
  }
  const text = shortName(item.text("businessFunction") ?? "");
  const transaction = /^sell$/i.test(text) ? "sale" : /^leaseout$/i.test(text) ? "let" : undefined;
  draft.offer({ transaction }, { source, text }, "the markup's business function");
  const postal = item.item("address");
  const parts = ["streetAddress", "addressLocality", "addressRegion", "postalCode"].map((name) => postal?.text(name));
  const written = postal ? [...new Set(parts.filter(Boolean))].join(", ") : item.text("address") ?? "";
  const address = isAddressLike(written) ? verbatim(written) : undefined;
  const [town, postcode] = [readTown(parts[1] ?? ""), normalisePostcode(parts[3] ?? "")].map(verbatim);
  draft.offer({ address, town, postcode }, { source }, "the markup's address");
}

function offerPrice(draft: PropertyDraft, { locale }: ItemRegion, item: Item): void {
  const written = item.text("price") ?? item.text("lowPrice");
  const currency = currencyOf(item.text("priceCurrency") ?? "", locale);
  const price = machineAmount(written, { ...locale, currency })?.replace(/\.00$/, "");
  if (!price || Number(price) < 30) return;
  const unit = item.text("unitCode") ?? item.text("unitText") ?? item.item("referenceQuantity")?.text("unitCode") ?? "";
  const code = firstTerm(PERIOD_CODES, unit);
  const period = code && { ...code, text: unit.slice(0, 12) };
  const asking = { price, currency, period, text: price };
  offerAsking(draft, asking, sightingOf(item, "price"), "in the markup's name, category or offer");
}

function offerFirm(draft: PropertyDraft, { page }: ItemRegion, item: Item | undefined, cue: Cue): void {
  const firm = item?.item("worksFor") ?? item?.item("parentOrganization") ?? item;
  if (!firm || firm.is("Person") || firm.text("jobTitle") || firm.text("givenName")) return;
  // Sites mark up their staff as `RealEstateAgent` too, with a portrait or a mobile where a firm has a logo.
  const isPersonal = firm.values("logo").length === 0 &&
    (firm.values("image").length > 0 || /^(?:\+44 ?|0)7/.test(firm.text("telephone") ?? ""));
  const isSurelyFirm = firm.is("Organization") || firm.is(...FIRM_TYPES) && !isPersonal;
  const advertiser = readFirm(firm.text("name"), page, isSurelyFirm);
  draft.offer({ advertiser }, sightingOf(firm, "name"), cue);
  const branchPhone = advertiser && readPhone(firm.text("telephone"), page);
  draft.offer({ branchPhone }, sightingOf(firm, "telephone"), "a firm in the markup");
}
