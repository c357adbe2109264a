/** Reads words that a user's rule or the model gave for a field. */
import type { PageText } from "../../extract/extractor.ts";
import { FLAG } from "../../extract/fields.ts";
import { localeOfPage } from "../../extract/region.ts";
import { currencyOf } from "../../parse/values/currencies.ts";
import { firstTerm, type Quote, verbatim } from "../../parse/values/phrases.ts";
import { normalisePostcode, postcodeOfAddress } from "../../parse/values/postcodes-v1.ts";
import type { Property } from "./fields.ts";
import { readDate } from "./sources/auction.ts";
import { readPhone } from "./sources/branch-phone.ts";
import { readPhoto } from "./sources/photos.ts";
import { readAddress } from "./sources/place.ts";
import { readAsking, readPoa } from "./sources/price.ts";
import { PER_PERSON, QUALIFIERS, RENT_PERIODS } from "./vocabulary/facts.ts";
import { readBareTransaction, readCount, readKnownStatus, readKnownType, readTenure } from "./wording.ts";

const MAX_TEXT = 2000;

export function readField(field: keyof Property, words: string, page: PageText): Property | undefined {
  const text = words.trim().slice(0, MAX_TEXT);
  if (field === "price") {
    const asking = readAsking(text, localeOfPage(page));
    if (!asking) return readPoa(text) && { priceQualifier: "POA" };
    const { price, currency, qualifier, period, perPerson } = asking;
    return {
      price,
      currency,
      priceQualifier: qualifier?.value,
      rentPeriod: period?.value,
      ...perPerson && { rentPerPerson: true },
    };
  }
  const reading = readWords(field, text, page);
  return reading && { [field]: reading.value };
}

/** A field's value, and the few words of the text that state it. */
export function readWords(field: keyof Property, text: string, page: PageText): Quote<unknown> | undefined {
  const locale = localeOfPage(page);
  switch (field) {
    case "price": {
      const asking = readAsking(text, locale);
      return asking && { value: asking.price, text: asking.text };
    }
    case "currency":
      return verbatim(currencyOf(text, locale) ?? readAsking(text, locale)?.currency);
    case "priceQualifier":
      return firstTerm(QUALIFIERS, text);
    case "rentPeriod":
      return firstTerm(RENT_PERIODS, text) ?? firstTerm(RENT_PERIODS, `per ${text}`);
    case "rentPerPerson": {
      const value = FLAG.read(text);
      return value === undefined ? firstTerm([[true, PER_PERSON]], text) : { value, text };
    }
    case "transaction":
      return readBareTransaction(text);
    case "propertyType":
      return readKnownType(text);
    case "bedrooms":
    case "bathrooms":
      return readCount(field, text);
    case "tenure":
      return readTenure(text);
    case "status":
      return readKnownStatus(text);
    case "auctionDate":
      return readDate(text, locale);
    case "address":
      return verbatim(readAddress(text) ?? text);
    case "postcode":
      return verbatim(normalisePostcode(text) ?? postcodeOfAddress(text)?.code);
    case "advertiser":
      return verbatim(text);
    case "branchPhone":
      return readPhone(text, page);
    case "imageUrls": {
      const url = /\s/.test(text) ? undefined : readPhoto(text, page.url);
      return url ? { value: [url], text: "image addresses" } : undefined;
    }
  }
}
