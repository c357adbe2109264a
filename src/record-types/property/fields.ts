import type { Money } from "../../core/records.ts";
import {
  AMOUNT,
  COUNT,
  CURRENCY,
  DATE,
  type Field,
  type FieldsOf,
  FLAG,
  matching,
  objectSchema,
  oneOf,
  POSTCODE,
  readFlag,
  STRINGS_SCHEMA,
  STRUCTURED,
  TEXT,
} from "../../extract/fields.ts";
import { localeOfPage } from "../../extract/region.ts";
import { currencyOf } from "../../parse/values/currencies.ts";
import { parsePhone } from "../../parse/values/phones.ts";
import { exactly, firstTerm, looselyAnyOf, verbatim } from "../../parse/values/phrases.ts";
import type { Point } from "../../parse/values/points.ts";
import { readAddress, readDistrict, readTown } from "./addresses.ts";
import { PER_PERSON, QUALIFIERS, readAsking, RENT_PERIODS } from "./asking.ts";
import {
  readBand,
  readCharge,
  readFloorArea,
  readFurnishing,
  readLeaseYears,
  readRecentDay,
  readShare,
  readSum,
} from "./particulars.ts";
import { NAMES } from "./vocabulary/particulars.ts";
import {
  readBareTransaction,
  readCount,
  readKnownStatus,
  readKnownType,
  readPhone,
  readPhoto,
  readTenure,
  ROOM_LABEL,
  type RoomField,
  STATUSES,
} from "./wording.ts";

export interface Property {
  transaction?: "sale" | "let";
  price?: Money;
  currency?: string;
  priceQualifier?: string;
  rentPeriod?: "week" | "month" | "quarter" | "year";
  propertyType?: "house" | "flat" | "bungalow" | "land" | "room" | "commercial" | "other";
  bedrooms?: number;
  bathrooms?: number;
  tenure?: string;
  status?: string;
  auctionDate?: string;
  address?: string;
  postcode?: string;
  advertiser?: string;
  branchPhone?: string;
  imageUrls?: string[];
  rentPerPerson?: boolean;
  monthlyRent?: Money;
  town?: string;
  district?: string;
  point?: Point;
  reference?: string;
  councilTaxBand?: string;
  epcRating?: string;
  floorAreaSqM?: number;
  leaseYears?: number;
  sharePercent?: number;
  serviceCharge?: Money;
  groundRent?: Money;
  deposit?: Money;
  furnishing?: "furnished" | "part furnished" | "unfurnished";
  newBuild?: boolean;
  retirement?: boolean;
  listedOn?: string;
  newOn?: string;
  previousPrice?: Money;
  priceChangedOn?: string;
}

function rooms(field: RoomField, headings: string): Field<number> {
  return { ...COUNT, most: 99, labels: ROOM_LABEL[field], headings, fromWords: (words) => readCount(field, words) };
}

/** A label may go on to give a unit or a period: "Floor area (sq ft)". */
function labelled(names: string): RegExp {
  return new RegExp(`^\\W{0,3}${looselyAnyOf(names)}(?: ?\\((?!est|pot)[^()]{1,15}\\))?\\W{0,3}$`, "i");
}

function named(field: keyof typeof NAMES, headings: string): Pick<Field, "labels" | "headings"> {
  return { labels: labelled(NAMES[field]), headings };
}

const PLACE = ["address", "postcode"];
const RECENT_DATE: Field<string> = {
  ...DATE,
  fromWords: (words, page) => readRecentDay(words, Date.now()) ?? DATE.fromWords!(words, page),
};
const YES: Field<boolean> = {
  ...FLAG,
  about: "`true`, or left out",
  onlyTrue: true,
  fromWords: (words) => readFlag(words) || undefined,
};

export const PROPERTY_FIELDS: FieldsOf<Property> = {
  transaction: {
    ...oneOf("sale", "let"),
    labels: exactly(`(?:property |listing )?status, (?:listing|offer|sale|transaction) type, department, purpose,
      availability, contratto, operaci[oó]n`),
    fromWords: readBareTransaction,
  },
  price: {
    ...AMOUNT,
    about: "An advert that says POA has none",
    fromWords(words, page) {
      const asking = readAsking(words, localeOfPage(page));
      return asking && { value: asking.price, text: asking.text };
    },
  },
  currency: {
    ...CURRENCY,
    fromWords: (words, page) =>
      verbatim(currencyOf(words, localeOfPage(page)) ?? readAsking(words, localeOfPage(page))?.currency),
  },
  priceQualifier: {
    ...TEXT,
    about: QUALIFIERS.map(([qualifier]) => `\`${qualifier}\``).join(", "),
    fromWords: (words) => firstTerm(QUALIFIERS, words),
  },
  rentPeriod: {
    ...oneOf("week", "month", "quarter", "year"),
    labels: exactly("(?:rent(?:al)?|price|payment) (?:period|frequency|basis), rent (?:paid|payable|per)"),
    fromWords: (words) => firstTerm(RENT_PERIODS, words) ?? firstTerm(RENT_PERIODS, `per ${words}`),
  },
  propertyType: {
    ...oneOf("house", "flat", "bungalow", "land", "room", "commercial", "other"),
    labels: exactly(`(?:property|home|house|building|dwelling) (?:sub )?(?:type|style), type(?: of property)?,
      style, tipo(?: de (?:inmueble|propiedad|vivienda))?, tipologia, type de bien, objekt(?:art|typ), soort woonhuis`),
    headings: "property style, house type, type, style",
    fromWords: readKnownType,
  },
  bedrooms: rooms("bedrooms", "beds, bed, bedroom, no of bedrooms, number of bedrooms, num bedrooms"),
  bathrooms: rooms("bathrooms", "baths, bath, bathroom, no of bathrooms, number of bathrooms, num bathrooms"),
  tenure: {
    ...oneOf<string>("freehold", "share of freehold", "leasehold", "commonhold"),
    labels: exactly("tenure(?: type)?, ownership"),
    headings: "tenure type",
    fromWords: readTenure,
  },
  status: {
    ...oneOf(...STATUSES.map(([status]): string => status)),
    labels: exactly("(?:property |listing |sale |lot )?status, availability"),
    headings: "availability, listing status",
    fromWords: readKnownStatus,
  },
  auctionDate: { ...DATE, about: "`YYYY-MM-DD`", headings: "date of auction" },
  address: {
    ...TEXT,
    about: "As precise as a visitor sees it",
    fromWords: (words) => verbatim(readAddress(words) ?? words),
  },
  postcode: { ...POSTCODE, about: "As precise as a visitor sees it" },
  advertiser: { ...TEXT, headings: "agent, agency, agent name, estate agent, company", fromWords: verbatim },
  branchPhone: {
    kind: "text",
    expects: "a number with its country code",
    read: (typed) => parsePhone(typed, undefined)?.number,
    headings: "branch telephone, office phone, phone, phone number, telephone, tel",
    fromWords: readPhone,
  },
  imageUrls: {
    ...STRUCTURED,
    about: "A list of addresses",
    jsonSchema: STRINGS_SCHEMA,
    holdsLinks: true,
    fromWords(words, page) {
      const url = /\s/.test(words) ? undefined : readPhoto(words, page.url);
      return url ? { value: [url], text: "image addresses" } : undefined;
    },
  },
  rentPerPerson: {
    ...FLAG,
    about: "`true` where the rent is what each tenant pays",
    fromWords: (words) => readFlag(words) ?? firstTerm([[true, PER_PERSON]], words),
  },
  monthlyRent: { ...AMOUNT, about: "Any rent, for a calendar month, to the pound", restsOn: ["price", "rentPeriod"] },
  town: {
    ...TEXT,
    about: "The town or village that the advert shows",
    labels: exactly("(?:post )?town(?: / city)?, city(?: / town)?, village, suburb"),
    fromWords: (words) => verbatim(readTown(words)),
    restsOn: PLACE,
  },
  district: {
    ...TEXT,
    expects: "the first half of a postcode",
    about: "Such as `CB7`",
    read: readDistrict,
    restsOn: PLACE,
  },
  point: {
    ...STRUCTURED,
    about: "`{lat, lon}`, to two decimal places: about a kilometre",
    jsonSchema: objectSchema({ lat: "number", lon: "number" }),
    describe: ({ lat, lon }: Point) => `${lat}, ${lon}`,
    restsOn: PLACE,
  },
  reference: { ...matching(/^\w[\w/.-]{0,39}$/, "a code such as AB1234"), about: "The advertiser's own" },
  councilTaxBand: {
    ...oneOf(..."ABCDEFGHI"),
    ...named("councilTaxBand", "council tax, tax band"),
    fromWords: (words) => readBand(words, /[A-I]/),
  },
  epcRating: {
    ...oneOf(..."ABCDEFG"),
    ...named("epcRating", "epc, epc band, current epc rating, energy rating"),
    label: "EPC rating",
    about: "The current one, never an estimate",
    fromWords: (words) => readBand(words, /[A-G]/),
  },
  floorAreaSqM: {
    ...COUNT,
    labels: labelled(NAMES.floorAreaSqM),
    label: "Floor area (m²)",
    about: "Whole square metres",
    fromWords: readFloorArea,
  },
  leaseYears: {
    ...COUNT,
    ...named("leaseYears", "lease remaining, lease years remaining, years remaining, unexpired years, lease length"),
    about: "How many are left",
    most: 9999,
    fromWords: readLeaseYears,
  },
  sharePercent: {
    ...COUNT,
    ...named("sharePercent", "shared ownership percentage, share percentage, share"),
    about: "The share that the price buys, under shared ownership",
    most: 99,
    fromWords: readShare,
  },
  serviceCharge: {
    ...AMOUNT,
    ...named("serviceCharge", "annual service charge"),
    about: "For a year",
    fromWords: readCharge,
  },
  groundRent: { ...AMOUNT, ...named("groundRent", "annual ground rent"), about: "For a year", fromWords: readCharge },
  deposit: { ...AMOUNT, ...named("deposit", "security deposit, bond"), about: "A tenancy's", fromWords: readSum },
  furnishing: {
    ...oneOf("furnished", "part furnished", "unfurnished"),
    ...named("furnishing", "furnished, furnish type, furnished type"),
    fromWords: readFurnishing,
  },
  newBuild: { ...YES, labels: exactly("new (?:build|home)"), headings: "new home" },
  retirement: {
    ...YES,
    labels: exactly("retirement(?: home| property)?"),
    headings: "retirement home, retirement property",
  },
  listedOn: {
    ...RECENT_DATE,
    ...named("listedOn", "date listed, listed, date added, added on, listing date, create date, date created"),
    about: "When the advertiser says that it was first listed",
  },
  newOn: {
    ...DATE,
    about: "`listedOn`, or else the day it appeared on a site that was already known. Old stock has none",
    restsOn: ["listedOn"],
  },
  previousPrice: {
    ...AMOUNT,
    ...named("previousPrice", "old price, original price, was price"),
    about: "From the advert, or from a change that the bot saw",
    fromWords: readSum,
    restsOn: ["price"],
  },
  priceChangedOn: {
    ...RECENT_DATE,
    ...named("priceChangedOn", "reduced on, date reduced"),
    about: "Likewise",
    restsOn: ["price"],
  },
};
