import type { Money } from "../../core/records.ts";
import {
  AMOUNT,
  COUNT,
  CURRENCY,
  DATE,
  type Field,
  type FieldsOf,
  FLAG,
  oneOf,
  POSTCODE,
  STRINGS_SCHEMA,
  STRUCTURED,
  TEXT,
} from "../../extract/fields.ts";
import { parsePhone } from "../../parse/values/phones.ts";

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
  /** The rent is what each tenant pays. */
  rentPerPerson?: boolean;
}

const ROOMS: Field<number> = { ...COUNT, most: 99 };

export const PROPERTY_FIELDS: FieldsOf<Property> = {
  transaction: oneOf("sale", "let"),
  price: AMOUNT,
  currency: CURRENCY,
  priceQualifier: TEXT,
  rentPeriod: oneOf("week", "month", "quarter", "year"),
  propertyType: oneOf("house", "flat", "bungalow", "land", "room", "commercial", "other"),
  bedrooms: ROOMS,
  bathrooms: ROOMS,
  tenure: oneOf<string>("freehold", "share of freehold", "leasehold", "commonhold"),
  status: oneOf<string>(
    "available",
    "coming soon",
    "under offer",
    "reserved",
    "sold STC",
    "sold",
    "let agreed",
    "let",
    "withdrawn",
  ),
  auctionDate: DATE,
  address: TEXT,
  postcode: POSTCODE,
  advertiser: TEXT,
  branchPhone: {
    kind: "text",
    expects: "a number with its country code",
    read: (typed) => parsePhone(typed, undefined)?.number,
  },
  imageUrls: { ...STRUCTURED, jsonSchema: STRINGS_SCHEMA, holdsLinks: true },
  rentPerPerson: FLAG,
};
