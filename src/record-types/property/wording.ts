/** Reads one fact from a few words, wherever they came from. */
import { MONTHS } from "../../core/dates.ts";
import { longPattern } from "../../core/long-pattern.ts";
import type { Money } from "../../core/records.ts";
import { DAY, isoTime } from "../../core/time.ts";
import { readFlag } from "../../extract/fields.ts";
import { countryOf, localeOfPage, type PageText } from "../../extract/region.ts";
import { isTooLong, webAddress } from "../../parse/html/address.ts";
import { findPrices } from "../../parse/values/money.ts";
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
import {
  AREA,
  AREA_UNITS,
  CHARGE_PERIODS,
  FURNISHINGS,
  GUESS,
  RECENT_DAY,
  SEVERAL_PAYMENTS,
  TIMES_A_YEAR,
} from "./vocabulary/particulars.ts";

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

const SQ_M_IN_SQ_FT = 0.092903;
const LEAST_FLOOR_AREA = 6;
/** A smaller service charge that names no period may well be a month's. */
const LEAST_YEARLY_CHARGE = 400;
/** Not the article or the pronoun, a part of a word or one end of a range. */
const LETTER = "(?![AI] [a-z])([A-I])(?![A-Za-z'’]\\w|[A-Za-z]| ?(?:[/&–-]|to|or) ?[A-I]\\b)";
const BAND = new RegExp(`(?:^(?:\\d{1,3}\\b|an? )?|\\b(?:[Bb]and(?:ing)?|BAND|[Rr]ating|[Cc]urrent))\\W{0,4}${LETTER}`);

/** "D", "Band D (£2,100)" or "72 C, potential B". */
export function readBand(words: string, letters: RegExp): Quote<string> | undefined {
  const [current] = words.replace(/^[a-i](?=$|[.,;])/, (letter) => letter.toUpperCase()).split(/potential/i, 1);
  const match = BAND.exec(current);
  if (!match || !letters.test(match[1]) || isGuess(current, match.index + match[0].length)) return undefined;
  return { value: match[1], text: match[1] };
}

/** Whether the words up to the value's end, or the few after it, call it an estimate. */
function isGuess(words: string, end: number): boolean {
  return GUESS.test(words.slice(0, end) + /^\W*\w*/.exec(words.slice(end))![0].split(/[.|;]/)[0]);
}

/** Square metres, where both are given. The unit may be in the label. */
export function readFloorArea(words: string, _: PageText, label = ""): Quote<number> | undefined {
  const text = /^[\d,.]+$/.test(words) ? `${words} ${firstTerm(AREA_UNITS, label)?.text}` : words;
  const areas = [...text.matchAll(new RegExp(AREA, "gi"))].slice(0, 2).map(([text, figure, unit]) => {
    const isMetric = firstTerm(AREA_UNITS, unit)?.value === "metres";
    // "1.200 m²" has no decimals, and "85,5 m²" has.
    const amount = Number(figure.replace(/[.,](?=\d{3}\b)/g, "").replace(",", "."));
    return { value: Math.round(amount * (isMetric ? 1 : SQ_M_IN_SQ_FT)), text, isMetric };
  });
  const [first] = areas;
  if (!first || first.value < LEAST_FLOOR_AREA || isGuess(text, text.indexOf(first.text) + first.text.length)) return;
  const { value, text: quoted } = areas.find((area) => area.isMetric && Math.abs(area.value - first.value) < 3) ??
    first;
  return { value, text: quoted };
}

/** "125 years from 2005" is the whole term, and not what is left of it. */
export function readLeaseYears(words: string): Quote<number> | undefined {
  const match = /\b(\d{1,4}) ?(?:years?|yrs?)?\W{0,2}(?:remain\w*|left|unexpired)/i.exec(words) ??
    /^\D{0,20}?(\d{1,3})\b(?! ?(?:years?|yrs?)?(?: lease)?\W{0,3}(?:from|commenc|start|less)|[/.,]\d|\w| [A-Z][a-z]+ \d)/
      .exec(words.replace(/\byears?\b/i, "years"));
  return match && Number(match[1]) > 0 ? { value: Number(match[1]), text: `${match[1]} years` } : undefined;
}

export function readShare(words: string, _: PageText, label = ""): Quote<number> | undefined {
  // "Share" also heads a row of buttons.
  if (/^share$/i.test(label) && !words.includes("%")) return undefined;
  const match = /^\D{0,25}?([1-9]\d?)(?:\.\d+)?(?: ?%(?! ?(?:-|–|to) ?\d)|$)/.exec(words);
  return match ? { value: Number(match[1]), text: `${match[1]}%` } : undefined;
}

/** The sum that opens the words, with or without its sign, and the words after it. */
function openingSum(words: string, page: PageText): Quote<Money> & { rest: string } | undefined {
  const text = words.replace(/^(?=[\d,]+(?:\.\d+)?(?:$| ?(?:p[acmqw]|per|\w+ly|annual)))/i, "£");
  const [sum, next] = findPrices(text, localeOfPage(page));
  if (
    !sum || sum.start > 35 || isGuess(text, sum.end) ||
    /holding|includ|option|alternat|replac|under|over|than|[.|] [A-Z]/.test(text.slice(0, sum.start))
  ) {
    return;
  }
  const rest = text.slice(sum.end, next?.start).slice(0, 50);
  // Neither a range nor the sums of several years give one value.
  if (next && /^ ?(?:-|–|to) ?$|^[;,] 20\d\d[/-]\d+:? $/.test(rest)) return;
  return { value: money(Number(sum.amount)), text: sum.text, rest };
}

function money(amount: number): Money {
  return amount.toFixed(2).replace(/\.00$/, "");
}

export function readSum(words: string, page: PageText): Quote<Money> | undefined {
  const sum = openingSum(words, page);
  return sum && Number(sum.value) > 0 ? { value: sum.value, text: sum.text } : undefined;
}

const MONTH = `(?:\\b(${MONTHS.join("|")})[a-z]*|\\b\\d\\d?[/.](\\d\\d?)(?=[/.]\\d\\d))`;
const SPAN = new RegExp(`${MONTH}[\\d/., ]{0,8}(?:[-–—]|to|until) ?(?:\\d\\d?(?:st|nd|rd|th)? )?${MONTH}`, "i");

/** "1 Jan - 30 Jun" is one bill, which does not say what the year's others come to. */
function isForPartOfYear(words: string): boolean {
  const [from, to] = SPAN.exec(words)?.slice(1).filter(Boolean)
    .map((month) => Number(month) || MONTHS.indexOf(month.toLowerCase()) + 1) ?? [];
  return from ? (to - from + 12) % 12 % 11 > 0 : /\bfor (?:the \w+ )?(?:[1-9]|three|four|nine) months/i.test(words);
}

/** Opens the words that say when a sum is paid. In "£125 paid twice yearly", they say what it is paid for too. */
const SCHEDULE =
  /\b(?:paid(?! (?:twice|\w+ times|each|every|per)\b)|payable|billed|collected|due|(?:in|by)(?= .*instal))\b(.*)/i;

/** A service charge or a ground rent, for a year. */
export function readCharge(words: string, page: PageText, label = ""): Quote<Money> | undefined {
  const nothing = /^(?:an? )?(?:peppercorn|nil|zero|none)\b/i.exec(words)?.[0];
  if (nothing) return { value: "0", text: nothing };
  const sum = openingSum(words, page);
  if (!sum || /^ ?(?:per|\/) ?(?:sq|m2|m²)|^ ?psf/i.test(sum.rest)) return undefined;
  const lead = `${label} ${words.split(sum.text, 1)[0]}`;
  const [said] = sum.rest.split(/[|;]|\. (?!Pa(?:id|yable))[A-Z]|\b(?:review|doubl|ris|increas)/);
  const [own, schedule = ""] = said.split(SCHEDULE);
  const periods = [own, lead].map((text) => firstTerm(CHARGE_PERIODS, text));
  const period = /\bpaid\b/i.test(own) ? periods[1] ?? periods[0] : periods[0] ?? periods[1];
  const amount = Number(sum.value);
  // "£1,200 payable quarterly" may be the year's charge or one payment.
  const isOnePayment = (firstTerm(CHARGE_PERIODS, schedule)?.value ?? "year") !== "year";
  const isTotal = /^[^\d£]*\b(?:in|by) .*instal/i.test(said);
  if (SEVERAL_PAYMENTS.test(lead) && (period?.value ?? "year") === "year") return undefined;
  if (!period && !isTotal && (isOnePayment || SEVERAL_PAYMENTS.test(said))) return undefined;
  if (!period && isForPartOfYear(words.split(/\||\. [A-Z][a-z]{3}/)[0])) return undefined;
  if (!period && /service|maint/i.test(label) && amount > 0 && amount < LEAST_YEARLY_CHARGE) return undefined;
  return {
    value: money(amount * TIMES_A_YEAR[period?.value ?? "year"]),
    text: `${sum.text} ${period?.text ?? ""}`.trim(),
  };
}

/** Nothing where the tenant may choose. */
export function readFurnishing(
  words: string,
  _: PageText,
  label = "",
): Quote<typeof FURNISHINGS[number][0]> | undefined {
  const flag = /^furnished/i.test(label) ? readFlag(words) : undefined;
  if (flag !== undefined) return { value: flag ? "furnished" : "unfurnished", text: words };
  const term = firstTerm(FURNISHINGS, words);
  return term && !/furnished|optional|flexible/i.test(words.replace(term.text, "")) ? term : undefined;
}

/** For a field that is `true` or left out. */
export function readYes(words: string): true | undefined {
  return readFlag(words) || undefined;
}

const OPENS_WITH_RECENT_DAY = new RegExp(`^${RECENT_DAY}`, "i");

/** "Today", "yesterday" or "3 days ago", as of `now`. */
export function readRecentDay(words: string, now: number): Quote<string> | undefined {
  const text = OPENS_WITH_RECENT_DAY.exec(words)?.[0];
  if (!text) return undefined;
  const daysAgo = /yesterday/i.test(text) ? 1 : parseInt(text) || 0;
  return { value: isoTime(now - daysAgo * DAY).slice(0, 10), text };
}
