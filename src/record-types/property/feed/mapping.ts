// An agent's feed, as adverts. No description is read, and the full address only so that takedowns can be checked.
import { currencyIn } from "../../../parse/values/amounts.ts";
import { firstTerm } from "../../../parse/values/phrases.ts";
import { coarsePoint } from "../../../parse/values/points.ts";
import { districtOf, normalisePostcode, postcodeOfAddress } from "../../../parse/values/postcodes-v1.ts";
import { readStreetAddress } from "../../../parse/values/street-address-v1.ts";
import { wordsOf } from "../../../parse/values/text.ts";
import { declaredColumns, type FeedMapping, type Listing, quoted } from "../../feed-mapping.ts";
import { mayKeepPin, readDistrict, readTown } from "../addresses.ts";
import { LETTING_FIELDS } from "../derived.ts";
import { type Property, PROPERTY_FIELDS } from "../fields.ts";
import { CHARGE_PERIODS } from "../particulars.ts";
import { MAX_PHOTOS } from "../sources/photos.ts";
import { fromBlm, fromMessage } from "./rightmove.ts";

const COLUMNS = declaredColumns(PROPERTY_FIELDS);
const ZERO = /^0(?:\.0+)?$/;
const NO = /^(?:0|n|no|false)$/i;
/** What exporters write where they have no value. */
const BLANKS: Record<string, RegExp | undefined> = {
  councilTaxBand: /^(?:tbc|deleted|exempt)$/i,
  leaseYears: ZERO,
  sharePercent: /^(?:0|100)(?:\.0+)?%?$/,
  deposit: ZERO,
  previousPrice: ZERO,
  newBuild: NO,
  retirement: NO,
};
/** Rightmove's qualifiers that the extractor has no words for. */
const OWN_QUALIFIERS = /^(?:tender|shared equity)$/i;
const IN_WORDS = /\d\s*(?:k|m|million)\b|\d.*(?:\p{Sc}\s*\d|\d ?%)/iu;

export const PROPERTY_FEED: FeedMapping<Property> = {
  headings: {
    ...COLUMNS,
    key:
      `agent ref, agent reference, property ref, property reference, reference, ref, ref no, our ref, id, property id,
      listing id, advert id, lot number, lot`,
    url: "link, property url, listing url, advert url, page url, web address",
    branch: "branch id, branch code, office",
    published: "published flag, visible",
    transaction: `transaction type, sale or let, sale or rent, sale let, sale rent, sales lettings, for sale to let,
      buy or rent, listing type, department, channel, tenancy`,
    price: "asking price, sale price, guide price, rent, monthly rent, weekly rent",
    currency: "currency code",
    priceQualifier: "qualifier, price prefix, price type",
    rentPeriod: "rent frequency, frequency, period",
    rentPerPerson: "per person",
    displayAddress: "public address, advertised address, display location",
    address: "property address, full address, location, street address, street, address 1, address line 1",
    addressLine2: "address 2",
    addressLine3: "address 3",
    flatNumber: "flat no, flat, apartment number",
    houseName: "building name",
    houseNumber: "house no, house name number, house name or number, house number name, door number, building number",
    town: "city",
    latitude: "lat",
    longitude: "lon, lng, long",
    floorArea: "internal area, size, area, sq ft, sq m, floor area sq ft, floor area sq m, size sq ft, size sq m",
    postcode: "postal code, zip, zip code, outcode, postcode 1",
    imageUrls: "image url, image link, images, image, photo urls, photo url, photos, photo, pictures, picture",
  },
  keyColumns: ["key", "url"],
  listColumns: ["imageUrls"],
  likeness: ["address", "transaction", "bedrooms"],
  senderField: "advertiser",
  formats: { blm: fromBlm, rightmove: fromMessage },

  read(row) {
    row.take("transaction");
    const status = row.peek("status")?.match(/^(?:for sale|to let|to rent|for rent)$/i)?.[0];
    row.set({ transaction: row.valueIn("transaction", status) }, status);
    readPrice(row);
    readParticulars(row);
    readPhotos(row, readPlace(row));
  },
};

function readPrice(row: Listing<Property>): void {
  const [cell, stated] = [row.text("price"), row.text("priceQualifier")];
  const qualifiers = [stated, cell?.replace(/[\d.,]{3,}/g, " "), row.heading("price").match(/guide/i)?.[0]];
  const meanings = qualifiers.map((words) =>
    OWN_QUALIFIERS.test(words ?? "") ? words!.toLowerCase() : row.valueIn("priceQualifier", words)
  );
  // A POA row still has a price, which is not even quoted.
  if (meanings.includes("POA")) return row.set({ priceQualifier: "POA" }, "POA");
  // "£1.2m", a range and "£950 pcm (£219 pw)" are read as they would be on the agent's page, which has a sign.
  const isSigned = /\p{Sc}/u.test(cell ?? "");
  const asked = cell && IN_WORDS.test(cell) ? row.valuesIn("price", isSigned ? cell : `£${cell}`) : undefined;
  // No rent or price has three decimal places, unless a spreadsheet has worked it out.
  const mark = cell?.includes(",") ? "." : /^\d+\.\d\d[1-46-8]$/.test(cell ?? "") ? undefined : ",";
  const price = asked?.price
    ? { amount: asked.price, currency: isSigned ? asked.currency : currencyIn(cell!), words: asked.rentPeriod ?? "" }
    : row.price("price", { mark });
  if (!price) return;
  // So are the words beside it, in the cell or the heading: "per sq ft" makes it no asking price, "pppw" a share.
  const beside = [
    price.words.replace(/\p{Sc}|\b[A-Z]{3} /gu, "").trim(),
    row.heading("price").replace(/^.*?(?:price|rent)[\s(\p{Sc}]*/iu, ""),
  ];
  const terms = beside.map((words) => /\p{L}/u.test(words) ? row.valuesIn("price", `£1000 ${words}`) : {});
  if (terms.includes(undefined)) return row.warn("Its price is for an area or a night, or is a fee, so it has none.");
  if (Number(price.amount) === 0) return row.warn("Its price is not above 0, so it has none.");

  const isSale = row.valueIn("transaction", row.text("transaction")) === "sale";
  const period = isSale ? undefined : row.text("rentPeriod");
  const rentPeriod = isSale ? undefined : (period ? [period] : [price.words, row.heading("price")])
    .map((words) => row.valueIn("rentPeriod", words)).find(Boolean);
  if (period && !rentPeriod) return row.warn(`Its rent period, ${quoted(period)}, is unknown, so it has no price.`);
  if (rentPeriod || /rent/i.test(row.heading("price"))) row.set({ transaction: "let" }, "let");
  row.set({ price: price.amount.replace(/\.00$/, "") }, cell);
  row.take("currency");
  row.set({ currency: price.currency }, cell);
  row.set({ priceQualifier: meanings.find(Boolean) }, stated ?? cell);
  row.set({ rentPeriod }, period ?? (price.words || row.heading("price")));
  if (!isSale) row.take("rentPerPerson");
  row.set({ rentPerPerson: [asked, ...terms].find((said) => said?.rentPerPerson)?.rentPerPerson }, cell);
}

function readParticulars(row: Listing<Property>): void {
  const reference = /ref|^key$/i.test(row.heading("key")) ? row.valueIn("reference", row.text("key")) : undefined;
  row.set({ reference }, reference);
  // The heading may give the unit or the period.
  const [area, heading] = [row.text("floorArea"), row.heading("floorArea")];
  const unit = /f(?:ee|oo)?t/i.test(heading) ? "sq ft" : /sq.*m|m[2²]/i.test(heading) ? "sq m" : "";
  row.set({ floorAreaSqM: row.valueIn("floorAreaSqM", area && `${area} ${unit}.`) }, area);
  for (const field of ["serviceCharge", "groundRent"] as const) {
    const [sum, period] = [row.text(field), firstTerm(CHARGE_PERIODS, row.heading(field))?.text ?? ""];
    row.set({ [field]: row.valueIn(field, sum && `${sum} ${period}`) }, sum);
  }
  const isSale = row.valueIn("transaction", row.text("transaction")) === "sale";
  const isGiven = (field: string): boolean =>
    !(isSale && LETTING_FIELDS.some((name) => name === field)) && !(BLANKS[field]?.test(row.peek(field) ?? ""));
  row.take(...Object.keys(COLUMNS).filter(isGiven) as (keyof Property)[]);
}

/** Gives the parts of the address that are not shown. */
function readPlace(row: Listing<Property>): string[] {
  const hasDisplay = row.has("displayAddress");
  const read = (column: string): string | undefined => hasDisplay ? row.peek(column) : row.text(column);
  const lines = joined(["address", "addressLine2", "addressLine3", "town"].map(read));
  // A number or a name in a column of its own is never shown.
  const [flat, ...house] = ["flatNumber", "houseName", "houseNumber"].map((column) => row.peek(column));
  const door = [flat?.replace(/^(?=\w{1,4}$)/, "Flat "), ...house].filter((part) => part && !hasWords(lines, part));
  const whole = lines && [...door, lines].join(", ");
  const code = normalisePostcode(read("postcode") ?? "");
  const address = hasDisplay ? row.text("displayAddress") : lines;
  const shown = postcodeOfAddress(address?.toUpperCase() ?? "")?.code;
  // With no display address the columns are public, but a full postcode would still point along a street.
  const postcode = hasDisplay || !code
    ? shown
    : shown === code || readStreetAddress(address ?? "").door
    ? code
    : districtOf(code);
  row.set({ address }, address);
  row.set({ postcode }, postcode);
  if (mayKeepPin({ address, postcode })) {
    const point = coarsePoint(Number(row.peek("latitude")), Number(row.peek("longitude")));
    row.set({ point }, `${point?.lat}, ${point?.lon}`);
    row.set({ district: readDistrict(code) }, "");
  }
  const town = readTown(row.peek("town") ?? "");
  if (town && (hasWords(address, town) || mayKeepPin({ address, postcode }))) row.set({ town }, town);
  if (whole) row.privateData = { address: whole, postcode: code };
  const parts = [...whole?.replace(/(?<=^\d+\w?),/, "").split(",").slice(0, 2) ?? [], code ?? ""].map(squeezed);
  return parts.filter((part) => part.length > 4 && !squeezed(`${address} ${postcode}`).includes(part));
}

/** A line that an earlier one holds already is left out. */
function joined(lines: (string | undefined)[]): string | undefined {
  return lines.reduce((sofar, line) => !line || hasWords(sofar, line) ? sofar : sofar ? `${sofar}, ${line}` : line);
}

function hasWords(text: string | undefined, words: string): boolean {
  return ` ${wordsOf(text ?? "").join(" ")} `.includes(` ${wordsOf(words).join(" ")} `);
}

/** A file's name in the zip is no address on the advertiser's site. A photograph is often named after the house. */
function readPhotos(row: Listing<Property>, privateWords: string[]): void {
  const urls = (row.peek("imageUrls") ?? "").split(/[\s,;|]+(?=https?:)|\n/i).slice(0, 2 * MAX_PHOTOS)
    .filter((url) => /^https?:\/\/[^\ufffd]+$/i.test(url))
    .flatMap((url) => row.valueIn("imageUrls", url.trim().replaceAll(" ", "%20")) ?? [])
    .filter((url) => !privateWords.some((words) => squeezed(url).includes(words)));
  if (urls.length > 0) row.set({ imageUrls: [...new Set(urls)].slice(0, MAX_PHOTOS) }, "image addresses");
}

function squeezed(text: string): string {
  return text.toLowerCase().replace(/%20|[^a-z\d]/g, "");
}
