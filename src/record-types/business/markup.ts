import type { Source } from "../../core/records.ts";
import { siteOf } from "../../core/site.ts";
import { type Sighting, sightingOf } from "../../extract/candidates.ts";
import { readFlag } from "../../extract/fields.ts";
import { countryOf, once } from "../../extract/region.ts";
import type { Page } from "../../parse/page.ts";
import type { Item } from "../../parse/structured/item.ts";
import { wordSet } from "../../parse/urls/url-parts.ts";
import { machineAmount } from "../../parse/values/money.ts";
import { type Country, parsePhone } from "../../parse/values/phones.ts";
import { anyOf } from "../../parse/values/phrases.ts";
import { normalisePostcode, postcodeOfAddress } from "../../parse/values/postcodes-v1.ts";
import type { Business } from "./fields.ts";
import { markedHours } from "./hours.ts";
import { type Location, locationOf } from "./locations.ts";
import { type PriceTerms, termsAtStart } from "./services/prices.ts";
import { namesAmong } from "./services/vocabulary.ts";
import type { BusinessDraft, Cue } from "./weights.ts";
import { cleanName, findEmails, isSlogan, partsOf } from "./wording.ts";

const MAX_ITEMS = 200;
const MAX_BUSINESSES = 40;
const TYPE_ENDING = anyOf(`Organization, Business, Corporation, Store, Shop, Restaurant, Salon, Contractor, Agency,
  Clinic, Dentist, Plumber, Electrician, Attorney, Physician, Locksmith,
  (?:Legal|Professional|Accounting|Financial|Emergency)Service, Bakery, BarOrPub, Brewery, Distillery, Winery,
  Establishment, Hotel, Motel, Hostel, BedAndBreakfast, Campground, Resort, Auto(?:Dealer|Repair|Rental|Wash),
  Motorcycle(?:Dealer|Repair), DaySpa, HealthClub, ExerciseGym, Parlor, HousePainter, MovingCompany, RealEstateAgent,
  Notary, Optician, Pharmacy, VeterinaryCare, Florist, ChildCare, DryCleaningOrLaundry, SelfStorage`);
/** How the names of schema.org's business types end. Any other type counts if it has an address, a phone or hours. */
const BUSINESS_TYPE = new RegExp(`${TYPE_ENDING}$`, "i");
const NOT_A_BUSINESS = wordSet(
  "Person Event Product Offer PostalAddress ContactPoint Service JobPosting WebPage WebSite",
);
/** An item held by one of these properties is the site's own business. Under `brand` or `author` it may be anyone. */
const OWN_ROLES = wordSet(
  "publisher provider mainentity about itemreviewed seller copyrightholder location department suborganization worksfor",
);

export const ownBusinesses: (page: Page) => Item[] = once((page) =>
  page.items.filter((item) => isOwnBusiness(item, page)).slice(0, MAX_BUSINESSES)
);

/**
 * Offers what JSON-LD, microdata, RDFa and meta tags say, but for the hours, and gives the premises that they describe.
 * `seenCountry` is what the visible text suggests.
 */
export function offerMarkup(draft: BusinessDraft, page: Page, seenCountry: Country | undefined): MarkedLocation[] {
  const businesses = ownBusinesses(page);
  const addresses = page.itemsOfType("PostalAddress").filter((item) => !item.parent).slice(0, 10);
  const markedText = businesses.map((item) => `${addressOf(item)?.address} ${item.text("telephone")}`).join("\n");
  const country = seenCountry ?? countryOf({ url: page.url, language: page.language, text: markedText });

  for (const item of businesses) offerBusiness(draft, item, country);
  for (const item of addresses) offerAddress(draft, postalAddress(item), item);
  const [site] = page.itemsOfType("WebSite");
  if (site) offerName(draft, sightingOf(site, "name"), "the markup's name for the website");
  const siteName = { source: "meta", text: page.meta("og:site_name") } as const;
  offerName(draft, siteName, "a contact point or the site's name in the markup");
  offerMetaContacts(draft, page, country);
  offerServices(draft, page.items.filter(isService).slice(0, MAX_ITEMS));
  // A plain organisation's address is often its head or registered office.
  return businesses.filter((item) => !item.types.every((type) => /^(?:Organization|Corporation)$/i.test(type)))
    .flatMap((item) => {
      const { address, postcode } = addressOf(item) ?? {};
      const phones = item.texts("telephone").slice(0, 5).flatMap((text) => parsePhone(text, country)?.number ?? []);
      const [name, hours] = [item.text("name"), markedHours(item, draft)?.value];
      return address ? { ...locationOf({ name, address, postcode, phones, hours }), source: item.source } : [];
    });
}

export type MarkedLocation = Location & { source: Source };

function isOwnBusiness(item: Item, page: Page): boolean {
  const hasPremises = ["address", "telephone", "openingHours", "openingHoursSpecification"]
    .some((name) => item.values(name).length > 0) && !item.is(...NOT_A_BUSINESS);
  if (!hasPremises && !item.types.some((type) => BUSINESS_TYPE.test(type))) return false;
  if (!item.parent) return true;
  const home = URL.parse(item.text("url") ?? "");
  const isElsewhere = home && siteOf(home.hostname) !== siteOf(page.url.hostname);
  return OWN_ROLES.has(item.parent.property) && !isElsewhere &&
    !item.parent.item.types.some((type) => type.endsWith("Event"));
}

function offerBusiness(draft: BusinessDraft, item: Item, country: Country | undefined): void {
  offerName(draft, sightingOf(item, item.text("name") ? "name" : "legalName"), "in the markup");
  const { source } = item;
  offerAddress(draft, addressOf(item), item);
  for (const holder of [item, ...item.items("address"), ...item.items("contactPoint")].slice(0, 10)) {
    const cue = holder === item ? "in the markup" : "a contact point or the site's name in the markup";
    for (const text of holder.texts("telephone").slice(0, 5)) {
      const phone = parsePhone(text, country);
      if (phone) draft.offer({ phones: [phone.number] }, { source, text }, cue);
    }
    for (const text of holder.texts("email").slice(0, 5)) {
      draft.offer({ emails: findEmails(text) }, { source, text }, cue);
    }
  }
}

/** A name field that holds a whole title, such as "Plumbers in Leeds | Smith & Son", leaves each part in doubt. */
function offerName(draft: BusinessDraft, at: Sighting, cue: Cue): void {
  partsOf(at.text ?? "").forEach((part, index, { length }) => {
    const share = length > 1 && (index === 0 ? "the first part of a title" : "a later part of a title");
    draft.offer({ name: cleanName(part) }, at, cue, share, isSlogan(part) && "like a slogan or a domain");
  });
}

type Place = Pick<Business, "address" | "postcode">;

function addressOf(business: Item): Place | undefined {
  const [address] = [...business.values("address"), ...business.item("location")?.values("address") ?? []];
  if (typeof address !== "string") return postalAddress(address ?? business);
  return { address: address.replace(/,?\s*\n\s*/g, ", "), postcode: postcodeOfAddress(address)?.code };
}

function postalAddress(item: Item): Place {
  const [street, town, region, code] = ["streetAddress", "addressLocality", "addressRegion", "postalCode"]
    .map((property) => item.text(property)?.slice(0, 200).replace(/,\s*$/, ""));
  const address = [street, town, [region, code].filter(Boolean).join(" ")].filter(Boolean).join(", ");
  return { address: street && address, postcode: normalisePostcode(code ?? "") ?? postcodeOfAddress(address)?.code };
}

function offerAddress(draft: BusinessDraft, place: Place | undefined, item: Item): void {
  draft.offer(place, { source: item.source, text: place?.address ?? place?.postcode }, "in the markup");
}

/** Open Graph's contact tags, in their old and new names. */
function offerMetaContacts(draft: BusinessDraft, page: Page, country: Country | undefined): void {
  const offer = (name: string, read: (text: string) => Business | undefined): void => {
    const text = page.meta(`business:contact_data:${name}`) ?? page.meta(`og:${name}`) ??
      page.meta(`og:${name.replace("_", "-")}`);
    if (text) draft.offer(read(text), { source: "meta", text }, "an Open Graph contact tag");
  };
  offer("phone_number", (text) => ({ phones: [parsePhone(text, country)?.number ?? []].flat() }));
  offer("email", (text) => ({ emails: findEmails(text) }));
  offer("postal_code", (text) => ({ postcode: normalisePostcode(text) }));
}

function isService(item: Item): boolean {
  const role = item.parent?.property;
  if (item.is("Offer")) return (role === "makesoffer" || role === "itemlistelement") && !item.item("itemOffered");
  return item.is("Service", "MenuItem", "MedicalProcedure", "MedicalTherapy") || role === "itemoffered" ||
    role === "availableservice";
}

function offerServices(draft: BusinessDraft, items: Item[]): void {
  const texts = items.map((item) => item.text("name") ?? item.text("serviceType") ?? item.text("itemOffered") ?? "");
  namesAmong(texts).forEach((name, at) => {
    if (!name) return;
    const item = items[at];
    const offer = item.item("offers") ?? (item.parent?.item.is("Offer") ? item.parent.item : item);
    const terms = termsOf(offer.item("priceSpecification") ?? offer);
    const cue = terms ? "a priced service in the markup" : "in the markup";
    draft.offer({ services: [{ name, ...terms }] }, { source: item.source, text: texts[at] }, cue);
  });
}

/** UN/CEFACT's codes for lengths of time. */
const UNIT_CODES: Record<string, string> = { HUR: "hour", DAY: "day", WEE: "week", MON: "month", ANN: "year" };

function termsOf(offer: Item): PriceTerms | undefined {
  const amount = (...names: string[]): string | undefined =>
    machineAmount(names.map((name) => offer.text(name)).find(Boolean));
  const [exact, least, most] = [amount("price"), amount("minPrice", "lowPrice"), amount("maxPrice", "highPrice")];
  const price = least ?? exact;
  if (!price) return undefined;
  const currency = offer.text("priceCurrency")?.match(/^[A-Z]{3}$/)?.[0];
  const unit = UNIT_CODES[offer.text("unitCode") ?? ""] ?? offer.text("unitText")?.replace(/^per /i, "");
  const priceIncludesTax = readFlag(offer.text("valueAddedTaxIncluded"));
  return {
    price,
    ...currency && { currency },
    ...Number(most) > Number(price) ? { priceMax: most } : least && !most && { priceIsFrom: true },
    ...termsAtStart(`per ${unit}`).terms,
    ...priceIncludesTax !== undefined && { priceIncludesTax },
  };
}
