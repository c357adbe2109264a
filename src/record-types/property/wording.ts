/** Reads one fact from a few words, wherever they came from. */
import { longPattern } from "../../core/long-pattern.ts";
import { countryOf, type PageText } from "../../extract/region.ts";
import { isTooLong, webAddress } from "../../parse/html/address.ts";
import { parsePhone } from "../../parse/values/phones.ts";
import { firstTerm, type Quote } from "../../parse/values/phrases.ts";
import {
  BARE_TRANSACTIONS,
  ENDINGS,
  EXTRAS,
  HOUSE_STYLE,
  NUMBER_WORDS,
  OTHER_ROOM_WORDS,
  PROPERTY_TYPES,
  ROOM_ADJECTIVES,
  ROOM_WORDS,
  STATUSES,
  TENURES,
  TRANSACTIONS,
} from "./vocabulary/facts.ts";
import { NOT_A_PHOTO } from "./vocabulary/layout.ts";

export type RoomField = keyof typeof ROOM_WORDS;
export const ROOM_FIELDS: readonly RoomField[] = ["bedrooms", "bathrooms"];

type Transaction = typeof TRANSACTIONS[number][0];
type PropertyType = typeof PROPERTY_TYPES[number][0];

/** The second half of a postcode: "YO7 6BR" has no bedrooms, and "BA1 2BA" no bathrooms. */
const INWARD_CODE = "(?<=\\b[a-z]{1,2}\\d[a-z\\d]? )\\d[a-z]{2}\\b";
// "2 and 3 bedroom homes" is a development's range, not a count.
const COUNT = `(?<![\\w.,/£$€]|\\b\\d (?:and|&|or|to) )(?!${INWARD_CODE})` +
  `(\\d{1,2}(?:\\.[05]0?|\\.[27]5)?|${NUMBER_WORDS.join("|")})`;
const END = "(?![a-zà-ž])";

function forEachRoom(source: (words: string) => string): Record<RoomField, RegExp> {
  return {
    bedrooms: new RegExp(source(ROOM_WORDS.bedrooms), "i"),
    bathrooms: new RegExp(source(ROOM_WORDS.bathrooms), "i"),
  };
}

const COUNT_FIRST = forEachRoom((words) => `${COUNT}(?:\\+\\d?)?[ -]{0,2}(?:${ROOM_ADJECTIVES} ){0,2}${words}${END}`);
// "Bedroom 2" heads one room's description, so a singular label needs its colon.
const LABEL_FIRST = forEachRoom((words) =>
  `(?<![a-z]|half )${words}(?: ?: ?|(?<!room|bed|bath|chambre|dormitorio)\\.? (?:x ?)?)${COUNT}` +
  `(?![\\d'’]|[.,]\\d| ?(?:m|ft|x|and|&)${END})`
);
const ANY_ROOM = `(?:${ROOM_WORDS.bedrooms}|${ROOM_WORDS.bathrooms}|${OTHER_ROOM_WORDS})${END}`;
const OPENS_WITH_LABEL = new RegExp(`^\\D{0,40}?(?<![a-z])${ANY_ROOM} ?:? ?\\d`, "i");
const COUNTED = new RegExp(`${COUNT}[ -]?${ANY_ROOM}`, "i");
export const ROOM_LABEL = forEachRoom((words) =>
  `^(?:(?:no\\.?|number) of |total |full |(?:nombre|nb\\.?|n[º°]|n[uú]mero) (?:de |di )?|aantal |anzahl )?` +
  `${words}(?: total)?\\.? ?:?$`
);

/** "3 beds", "three-bedroom" or "Bedrooms: 3". In a row of counts, the first shows which side the numbers are on. */
export function readRooms(field: RoomField, text: string): Quote<number> | undefined {
  const labelled = LABEL_FIRST[field].exec(text);
  const isLabelFirst = labelled?.[0].includes(":") ||
    OPENS_WITH_LABEL.test(text) && !COUNTED.test(text.slice(0, text.search(/\d/)));
  const match = isLabelFirst ? labelled : COUNT_FIRST[field].exec(text);
  return match ? { value: countOf(match[1]), text: match[0] } : undefined;
}

const LEADING_COUNT = new RegExp(`^${COUNT}(?![\\w'’]|[.,]\\d| ?(?:m|m²|ft|sq|x)${END})`, "i");

/** A value that is known to be a number of rooms. */
export function readCount(field: RoomField, text: string): Quote<number> | undefined {
  const match = LEADING_COUNT.exec(text.replace(/^[x×] ?/, ""));
  if (match) return readRooms(field, text) ?? { value: countOf(match[1]), text: match[0] };
  return field === "bedrooms" && /^studio$/i.test(text) ? { value: 0, text } : readRooms(field, text);
}

function countOf(written: string): number {
  return NUMBER_WORDS.indexOf(written.toLowerCase()) + 1 || Number(written);
}

/** Nothing where both are named, as in "Homes for sale and to let". */
export function readTransaction(text: string): Quote<Transaction> | undefined {
  return TRANSACTIONS.every(([, pattern]) => pattern.test(text)) ? undefined : firstTerm(TRANSACTIONS, text);
}

/** A value that is known to be a transaction, or a URL's path. */
export function readBareTransaction(text: string): Quote<Transaction> | undefined {
  return readTransaction(text) ??
    (BARE_TRANSACTIONS.every(([, pattern]) => pattern.test(text)) ? undefined : firstTerm(BARE_TRANSACTIONS, text));
}

/** The first type that the text mentions. */
export function readType(text: string): Quote<PropertyType> | undefined {
  const subject = text.replace(EXTRAS, "");
  const style = HOUSE_STYLE.exec(subject)?.[0];
  return firstTerm(PROPERTY_TYPES, subject) ?? (style ? { value: "house", text: style } : undefined);
}

/** A value that is labelled as the type, where "Room" and "Other" need no more words. */
export function readKnownType(text: string): Quote<PropertyType> | undefined {
  return /^(?:room|other)$/i.test(text) ? { value: text.toLowerCase() as PropertyType, text } : readType(text);
}

const WORD_END = / (?:in|at|on|en|à|for|to) |[,|(.]| [-–] /i;

/**
 * A type that the wording ties to the property: "3 bed cottage", "Shop to let", "Land at…". A bare mention may be
 * part of a name, as in "Mill House" or "Woodland Road".
 */
export function readStatedType(text: string): Quote<PropertyType> | undefined {
  const share = firstTerm(PROPERTY_TYPES.filter(([type]) => type === "room"), text);
  if (share && text.length < 150) return share;
  const rooms = COUNT_FIRST.bedrooms.exec(text);
  const afterRooms = rooms && text.slice(rooms.index + rooms[0].length, rooms.index + 80).replaceAll(",", " ");
  const home = afterRooms ? readType(afterRooms.split(WORD_END, 1)[0]) : undefined;
  if (home && home.value !== "land" && home.value !== "commercial") return home;
  const deal = readTransaction(text)?.text;
  const [before, after] = deal ? text.split(deal) : [];
  const named = before?.split(/[,|:]| [-–] /).findLast((part) => part.trim())?.slice(-50);
  const opening = /^(.{3,40}?) (?:at|in|off|adjacent|adjoining|en|à) /i.exec(before?.trim() ? text : after ?? text);
  return readType(named ?? "") ?? readType(opening?.[1] ?? "");
}

export function describesHome(text: string): boolean {
  return COUNT_FIRST.bedrooms.test(text) || readTransaction(text) !== undefined;
}

export function readTenure(text: string): Quote<string> | undefined {
  return /leasehold/i.test(text) && /share (?:of|in)/i.test(text)
    ? firstTerm(TENURES.slice(0, 1), text)
    : firstTerm(TENURES, text);
}

export function readStatus(text: string): Quote<string> | undefined {
  return firstTerm(STATUSES, text.replace(/\b(?:to let|not (?:currently |yet )?\w+)/gi, ""));
}

const NOTICE = longPattern("i")`
  (?:^|[.!:,–-] |that )(?:this|the) (?:property|home|house|flat|apartment|listing|advert(?:isement)?|ad|lot|plot|room)
  (?: you[\w' ]{3,25}?)? (?:is|has)(?: now)?(?: been)?(?: now)? ([^.!]{3,60})`;

/** "This property is no longer on the market", or just its last words. */
export function readNotice(text: string): Quote<string> | undefined {
  const rest = NOTICE.exec(text)?.[1] ??
    /^(?:(?:property|listing) )?((?:no longer|not currently) [^.!]{3,25})\W*$/i.exec(text)?.[1];
  const ending = rest ? firstTerm(ENDINGS, rest) : undefined;
  return ending && rest!.startsWith(ending.text) ? ending : undefined;
}

/** A value that is known to be the status. There, "For sale" means that it can still be had. */
export function readKnownStatus(text: string): Quote<string> | undefined {
  if (/^(?:(?:contracts? )?exchanged|(?:sale )?completed)$/i.test(text.trim())) return { value: "sold", text };
  const offered = /^(?:for sale|to let|to rent|for rent|on the market)$/i.test(text.trim());
  const stated = readNotice(text) ?? readNotice(`This home is ${text}`) ?? readStatus(text);
  return stated ?? (offered ? { value: "available", text } : undefined);
}

/** A value that is known to be a phone number, in E.164. */
export function readPhone(text: string | undefined, page: PageText): Quote<string> | undefined {
  const phone = text ? parsePhone(text, countryOf(page)) : undefined;
  return phone && phone.kind === "phone" ? { value: phone.number, text: phone.number } : undefined;
}

export function readPhoto(address: string, base: URL): string | undefined {
  const url = address.trim() && webAddress(address, base.href);
  return url && !isTooLong(url) && !NOT_A_PHOTO.test(url.slice(url.indexOf("/", 8))) ? url : undefined;
}
