/** Reads one fact from a few words: in English, then Spanish, Portuguese, Italian, French, German and Dutch. */
import { longPattern } from "../../core/long-pattern.ts";
import { countryOf, type PageText } from "../../extract/region.ts";
import { isTooLong, webAddress } from "../../parse/html/address.ts";
import { parsePhone } from "../../parse/values/phones.ts";
import { firstTerm, looselyAnyOf, phrases, type Quote, terms } from "../../parse/values/phrases.ts";
import { NOT_A_PHOTO } from "./vocabulary/layout.ts";

const NUMBER_WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
const ROOM_WORDS = {
  bedrooms: looselyAnyOf(`bed room(?:s|ed|\\(s\\))?, bed(?:s|ded|\\(s\\))?, bdrms?, bdr, bds?, br, bhk, dormitorios?,
    dorm, habitaci[oó]n(?:es)?, habs?, rec[aá]maras?, quartos?, camer[ae](?: da letto)?, chambre(?:s|\\(s\\))?,
    schlafzimmer, slaapkamers?`),
  bathrooms: looselyAnyOf(`bath room(?:s|\\(s\\))?, bath(?:s|\\(s\\))?, ba, ba[ñn]os?, casas? de banho, banheiros?,
    bagn[oi], salle(?:s|\\(s\\))? (?:de bain(?:s|\\(s\\))?|d.eau), badezimmer, b[aä]der, badkamers?`),
};
/** Counted beside bedrooms and bathrooms, in the same row. */
const OTHER_ROOM_WORDS = looselyAnyOf("receptions?(?: rooms?)?, living rooms?, garages?, cars?, parking");
const ROOM_ADJECTIVES = looselyAnyOf(
  "double, large, spacious, good sized?, generous, full, total, modern, luxury, x",
);

export type RoomField = keyof typeof ROOM_WORDS;
export const ROOM_FIELDS: readonly RoomField[] = ["bedrooms", "bathrooms"];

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

const TRANSACTIONS = terms({
  sale: `for sale, to buy, sale in, sold stc, sstc, sale agreed, by auction, ^auction$, en venta, venta de, se vende,
    [àa] venda, para venda, in vendita, vendesi, [àa] vendre, vente, achat, zu verkaufen, zum kauf, kaufen, te koop`,
  let: `to let, to rent, for rent, for lease, to lease, rent in, let agreed, house share, flat share, en alquiler,
    alquiler de, se alquila, en renta, para arrendar, para alugar, in affitto, affittasi, [àa] louer,
    location (?:appartement|maison|studio), zu vermieten, zur miete, mieten, te huur`,
});
/** Enough in a URL, a labelled value or a script, though not in a sentence. */
const BARE_TRANSACTIONS = terms({
  sale: "sales?, resale, buy, sell, venta, comprar, venda, vendita, vente, acheter, kauf, koop",
  let: "let, lettings?, rent, rentals?, lease, alquiler, alquilar, arrendar, affitto, louer, miete, huur",
});
type Transaction = typeof TRANSACTIONS[number][0];

/** Nothing where both are named, as in "Homes for sale and to let". */
export function readTransaction(text: string): Quote<Transaction> | undefined {
  return TRANSACTIONS.every(([, pattern]) => pattern.test(text)) ? undefined : firstTerm(TRANSACTIONS, text);
}

/** A value that is known to be a transaction, or a URL's path. */
export function readBareTransaction(text: string): Quote<Transaction> | undefined {
  return readTransaction(text) ??
    (BARE_TRANSACTIONS.every(([, pattern]) => pattern.test(text)) ? undefined : firstTerm(BARE_TRANSACTIONS, text));
}

const PROPERTY_TYPES = terms({
  room: `room (?:to|for) (?:rent|let), (?:double|single|en suite|furnished) room(?! (?:flat|apartment)), room in,
    room only, house share, flat share, shared (?:house|flat|accommodation), habitaci[oó]n en, wg zimmer, colocation`,
  bungalow: "(?:chalet )?bungalows?",
  flat: `flats?, apartments?, maisonettes?, penthouses?, studio, bedsit, condo apt, condos?, ^unit$, condominium, co op,
    duplex, piso, apartamento, [aá]tico, estudio, appartamento, attico, (?:mono|bi|tri|quadri)locale, appartement,
    (?:eigentums|etagen|dachgeschoss|erdgeschoss|miet)?wohnung, bovenwoning`,
  house: `houses?, town (?:house|home)s?, farm house, cottage, villas?, barn conversion, converted barn, mansion, manor,
    single family(?: residen(?:ce|tial)| home)?, family home, chalet, casa, adosad[oa], finca, cortijo, moradia,
    villetta, rustico, maison, ch[aâ]teau, (?:einfamilien|zweifamilien|reihen|reihenmittel|reihenend)?haus,
    doppelhaush[aä]lfte, (?:woon)?huis, (?:eengezins|tussen|hoek)woning`,
  land: `land(?! (?:rover|cruiser|registry|size|area)), (?:building|development) (?:plot|site),
    plot(?! (?:no\\.? )?\\d), residential development, paddock, woodland, farmland, vacant lot, terreno, parcela,
    terrain, grundst[uü]ck, bouwgrond`,
  commercial: `commercial, offices?, retail, shop, warehouse, industrial, workshop, restaurant, public house, pub,
    hotel, guest house, mixed use, business for sale, local comercial, oficina, negozio, ufficio, bureaux?, b[uü]ro,
    kantoor`,
  other: `garage, parking space, park home, mobile home, manufactured, house boat, mooring, beach hut, static caravan,
    block of (?:flats|apartments), garaje`,
});
type PropertyType = typeof PROPERTY_TYPES[number][0];
/** A house, unless a noun says otherwise: "detached bungalow". */
export const HOUSE_STYLE = phrases(
  "(?:semi |link )?detached, terraced, (?:end|mid) (?:of )?terraced?, semi d, mews (?:home|property)",
);
/** What a home comes with, rather than what it is. */
const EXTRAS = /\b(?:with|plus|including|set in|close to|near|con|avec|mit|met)\b.*/i;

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

const TENURES = terms({
  "share of freehold": "share (?:of|in) (?:the )?freehold, shared freehold",
  "freehold": "freehold, fee simple",
  "leasehold": "leasehold",
  "commonhold": "commonhold",
});

export function readTenure(text: string): Quote<string> | undefined {
  return /leasehold/i.test(text) && /share (?:of|in)/i.test(text)
    ? firstTerm(TENURES.slice(0, 1), text)
    : firstTerm(TENURES, text);
}

export const STATUSES = terms({
  "available": "available(?: now)?, active",
  "coming soon": "coming soon",
  "under offer": "under offer, under contract, (?:sale )?pending, contingent, offer accepted",
  "reserved": "reserved",
  "sold STC": "(?:sold|sale agreed) \\(?(?:stcm?|s\\.t\\.c|subject to contract)\\)?, sstc, sale agreed",
  "sold": "sold(?: prior| after| at auction)?, (?:contracts )?exchanged",
  "let agreed": "let agreed, let stc, let by",
  "let": "(?:now )?let, rented, leased",
  "withdrawn": "withdrawn(?: prior)?, no longer (?:on the market|available), off market",
});

export function readStatus(text: string): Quote<string> | undefined {
  return firstTerm(STATUSES, text.replace(/\b(?:to let|not (?:currently |yet )?\w+)/gi, ""));
}

const OFFERED = looselyAnyOf("available, on the market, for sale, to let, listed, advertised, marketed");
/** How a notice goes on after "This property is" or "has been". */
const ENDINGS = terms({
  "withdrawn":
    `(?:no longer|not currently|currently not) (?:being )?${OFFERED}(?! (?:for view|to view|to st|with|until)),
    (?:currently |temporarily )?(?:unavailable|off (?:the )?market), withdrawn, expired, archived,
    (?:removed|taken) (?:from|off) the market, removed(?= by|\\W*$), not (?:available|on the market)(?=\\W*$)`,
  "sold STC": "sold \\(?(?:stc|subject to contract)\\)?",
  "sold": "sold(?=\\W*$)",
  "under offer": "under offer",
  "let agreed": "let agreed",
  "let": "let(?=\\W*$)",
});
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
