// The promises about an advert's record, as far as the record itself shows them.
import type { Fault, OptionalPromise } from "../../core/promises.ts";
import type { CrawlRecord } from "../../core/records.ts";
import { count } from "../../core/text.ts";
import { parsePhone } from "../../parse/values/phones.ts";
import { COORDINATE, mayKeepPin } from "./addresses.ts";
import { type Property, PROPERTY_FIELDS } from "./fields.ts";

type Advert = CrawlRecord<Property>;

/** No fact, or the words that it was read from, runs to this length. */
const LONGEST_FACT = 300;
const EMAIL = /[\w.+-]@[a-z\d-]{1,63}\.[a-z]{2}/i;

export const ADVERT_CHECKS: readonly [OptionalPromise, (advert: Advert) => Fault | false][] = [
  ["facts-only", factsOnly],
  ["no-photos", noPhotos],
  ["address-precision", addressPrecision],
  ["branch-contacts", branchContacts],
];

/** Each field's value and evidence, photographs aside. */
function textsOf({ data, evidence }: Advert): { field: string; text: string }[] {
  return [
    ...Object.entries(data).map(([field, value]) => ({ field, text: String(value) })),
    ...Object.entries(evidence).map(([field, { text }]) => ({ field, text })),
  ].filter(({ field }) => field !== "imageUrls");
}

function factsOnly(advert: Advert): Fault | false {
  const owed = "the advert's facts and a link, and never its description";
  if (!/^https?:\/\//.test(advert.url)) return { owed, happened: "the record has no link to the advert" };
  const texts = textsOf(advert);
  const extra = texts.find(({ field }) => !Object.hasOwn(PROPERTY_FIELDS, field));
  if (extra) return { owed, happened: `the record has a field "${extra.field}"` };
  const long = texts.find(({ text }) => text.length > LONGEST_FACT);
  return !!long && { owed, happened: `${long.field} holds ${count(long.text.length, "character")}` };
}

function noPhotos({ data: { imageUrls = [] } }: Advert): Fault | false {
  return imageUrls.some((url) => !/^https?:\/\//.test(url)) &&
    { owed: "only the addresses of photographs", happened: "imageUrls holds something else" };
}

function addressPrecision(advert: Advert): Fault | false {
  const owed = "no place more precise than the advert shows";
  const { data: { address = "", postcode, point, imageUrls = [] }, evidence } = advert;
  const texts = [address, evidence.address?.text ?? "", ...imageUrls];
  if (texts.some((text) => COORDINATE.test(text)) || /\.\d{3}/.test(JSON.stringify([point, evidence.point]))) {
    return { owed, happened: "the record holds an exact coordinate" };
  }
  if (point && !evidence.point?.text.startsWith("centre of") && !mayKeepPin(advert.data)) {
    return { owed, happened: "the record has the advert's pin, but no street" };
  }
  const compact = (text: string): string => text.toUpperCase().replace(/[^A-Z\d]/g, "");
  const isUnread = postcode !== undefined && evidence.postcode?.source === "text" &&
    !compact(evidence.postcode.text).includes(compact(postcode));
  return isUnread && { owed, happened: "the postcode is not in the words that it was read from" };
}

function branchContacts(advert: Advert): Fault | false {
  const owed = "the branch's contact details only";
  const { branchPhone } = advert.data;
  if (branchPhone && parsePhone(branchPhone, undefined)?.kind === "mobile") {
    return { owed, happened: "branchPhone is a mobile" };
  }
  const email = textsOf(advert).find(({ text }) => EMAIL.test(text));
  return !!email && { owed, happened: `${email.field} holds an email address` };
}
