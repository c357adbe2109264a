import { longPattern } from "../../core/long-pattern.ts";
import type { Money } from "../../core/records.ts";
import { currencyOf, isDoubtfulSign, isSign, type Locale, SIGNS } from "./currencies.ts";

export interface Price {
  amount: Money;
  /** ISO 4217. Left out where it cannot be told. */
  currency?: string;
}

/** A price and where it stands in the text that was searched. */
export interface FoundPrice extends Price {
  /** The amount with its sign, as written. */
  text: string;
  start: number;
  end: number;
}

// Every repeat is bounded, so that a page full of digits is still read in linear time.
const GROUPED = String
  .raw`\d{1,3}(?:(?:\s\d{3}){1,4}|(?:['’]\d{3}){1,4}|(?:\.\d{3}){1,4}|(?:,\d\d){0,3}(?:,\d{3}){1,4})`;
const FRACTION = String.raw`[.,]\d{1,20}|\s?[.,]\s\d\d(?![.,]?\d)(?!\s[a-z]{3})`;
const NUMBER = new RegExp(
  String.raw`(?<!\d)(?:(?:${GROUPED}|\d{1,13})(?!\d)(?:${FRACTION})?|(?:(?<![\wа-я])\.|(?<![^\s€]),)\d\d)(?!\d)`,
  "g",
);

const LETTER = /[A-Za-zÀ-žА-я]/;
/** These may touch a word, as in "from£5". Any other sign stands apart. */
const SYMBOL = /^[£$€¥₹₽]$/;
const ANY_SIGN = new RegExp(
  `[£$€¥₹₽]|\\dp\\b|(?<!${LETTER.source})(?:${SIGNS.map(RegExp.escape).join("|")})(?!${LETTER.source})`,
);
const WORD_BEFORE = /(?<=([^\s\d]{1,9})(\s{0,2}))/y;
const WORD_AFTER = /((?:[.,]\s?[-–—]{1,2})?\s{0,2})([^\s\d]{1,9})/y;
const CODE_BEFORE = /(?<=\b([A-Z]{3}) )/y;
const SCALE = /(?:[kK]|[mM]|\s?[mM]illion)\b|\s?万/y;
/** The cents of `35€ 99`, as French shops write them. */
const CENTS_AFTER_SIGN = /(?:\d\d(?![\d.,])|\s\d\d$)/y;
const NEXT_NUMBER = /\s?\d[\d.,]{0,20}/y;

/** "45p" is also a frame rate or a count of poles, so among other words it takes those of a price. */
const PENCE = longPattern("y")`
  (?<![\w.,/£-])(?:(?<=(?:[Pp]rice:?|^(?:Only|Just|From)|\b(?:[Ww]as|[Nn]ow|[Ss]ave)|RRP:?|\d\+|or more|\d for) )
  |(?=[\d.]{1,6}p ?(?:[Ee]a(?:ch)?\b|(?:\/ ?|per )(?!min|call|text|mile|day)(?:[a-z]|10+\b)|\(?(?:[Ee]x|[Ii]nc|\+|plus)\S{0,7} ?(?:VAT|[Vv]at))))
  \d\d?(?:\.\d{1,3})?p\b`;
/** Pence and nothing else, which is a price only in a place for one. */
export const BARE_PENCE = /^\d{1,3}(?:\.\d{1,3})?p$/;

const THREE_DECIMALS = new Set(["KWD", "BHD", "OMR", "JOD", "TND"]);
/** Currencies whose unit is large enough for small parts to be priced in thousandths. */
const FINELY_PRICED = new Set(["GBP", "USD", "EUR", "CHF", "CAD", "AUD", "NZD", "SGD", "CNY"]);
const POINT_LANGUAGES = new Set(["en", "ja", "zh", "ko", "th", "he", "ms", "hi"]);

function at(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** The longest sign on one side of a number, and its length with the space between them. */
function signAt(side: RegExp, text: string, index: number): { sign: string; length: number } | undefined {
  const match = at(side, text, index);
  const isBefore = side === WORD_BEFORE;
  const word = match?.[isBefore ? 1 : 2] ?? "";
  for (let length = word.length; length > 0; length--) {
    const sign = isBefore ? word.slice(-length) : word.slice(0, length);
    const touchesWord = length < word.length && LETTER.test(word.at(isBefore ? -length - 1 : length)!);
    if (touchesWord ? SYMBOL.test(sign) : isSign(sign)) {
      return { sign, length: length + match![isBefore ? 2 : 1].length };
    }
  }
}

/**
 * Every amount in the text that has a currency sign or code beside it, in order.
 *
 * `findPrices("£400 (€452)")` gives 400 GBP, then 452 EUR.
 */
export function findPrices(text: string, locale: Locale = {}): FoundPrice[] {
  const prices: FoundPrice[] = [];
  if (!/\d/.test(text) || !ANY_SIGN.test(text)) return prices;
  let from = 0;
  for (let number = at(NUMBER, text, from); number; number = at(NUMBER, text, from)) {
    const price = priceAround(number, text, prices.at(-1)?.end ?? 0, locale) ?? penceAt(number.index, text, locale);
    if (price) prices.push(price);
    from = price?.end ?? number.index + number[0].length;
  }
  return prices;
}

/** Reads text that is known to be a price: its first amount, with or without a sign. */
export function readPrice(text: string, locale: Locale = {}): Price | undefined {
  const [price] = findPrices(text, locale);
  if (price) return { amount: price.amount, ...(price.currency && { currency: price.currency }) };
  if (BARE_PENCE.test(text) && mayBeBritish(locale)) return { amount: inPounds(text), currency: "GBP" };
  const number = at(NUMBER, text, 0);
  if (!number || /^\s?%/.test(text.slice(number.index + number[0].length))) return undefined;
  return { amount: decimal(number[0], locale.currency, locale) };
}

/** Reads a value from markup or JSON, where a point is a decimal point unless the value is written for people. */
export function machineAmount(value: unknown, locale: Locale = {}): Money | undefined {
  if (typeof value !== "string" && typeof value !== "number") return undefined;
  const text = String(value).trim();
  if (text.length > 100 || /^-|\de[-+]\d/.test(text)) return undefined;
  const plain = /^(\d{1,13})(?:\.(\d+))?$/.exec(text);
  const mayBeThousands = typeof value === "string" && plain?.[2]?.length === 3 && locale.currency !== undefined &&
    !FINELY_PRICED.has(locale.currency);
  return plain && !mayBeThousands ? tidy(plain[1], plain[2]) : readPrice(text, locale)?.amount;
}

function priceAround(number: RegExpExecArray, text: string, taken: number, locale: Locale): FoundPrice | undefined {
  let digits = number[0];
  const isMoney = (sign: string): boolean => !isDoubtfulSign(sign, locale) || /\d[\s,.]\d{3}|[.,]\d\d$/.test(digits);
  const before = signAt(WORD_BEFORE, text, number.index);
  let start = number.index - (before?.length ?? 0);
  const leading = before && start >= taken && isMoney(before.sign) ? before.sign : undefined;
  if (!leading) start = number.index;
  // "£5 100 in stock": those who write pounds and dollars seldom group with a space.
  if ((leading === "£" || leading === "$") && /^\d+ (?!000)\d{3}$/.test(digits)) digits = digits.slice(0, -4);
  let end = number.index + digits.length;

  const scale = at(SCALE, text, end)?.[0];
  const scaled = scale && (leading || scale.endsWith("万")) ? scale : "";
  end += scaled.length;

  const after = signAt(WORD_AFTER, text, end);
  const afterEnd = end + (after?.length ?? 0);
  const cents = after?.sign === "€" && after.length === 1 && /^\d+$/.test(digits)
    ? at(CENTS_AFTER_SIGN, text, afterEnd)?.[0] ?? ""
    : "";
  const trailing = after && isMoney(after.sign) && (cents || !opensNextPrice(after.sign, text, afterEnd))
    ? after.sign
    : undefined;
  if (!leading && !trailing) return undefined;
  // Beside a sign, a code only says which dollar is meant: "$5 CAD", "NZD $5".
  const trailingCode = trailing && /^[A-Z]{3}$/.test(trailing) ? trailing : undefined;
  if (!leading || trailingCode) end = afterEnd + cents.length;
  const code = trailingCode ?? at(CODE_BEFORE, text, start)?.[1];
  const hints = code && isSign(code) ? { ...locale, currency: code } : locale;
  const currency = currencyOf(leading ?? trailing!, hints);

  const amount = scaled
    ? scaleUp(digits, scaled)
    : decimal(cents && !leading ? `${digits}.${cents.trim()}` : digits, currency, locale);
  return { amount, ...(currency && { currency }), text: text.slice(start, end), start, end };
}

function penceAt(start: number, text: string, locale: Locale): FoundPrice | undefined {
  const pence = mayBeBritish(locale) && at(PENCE, text, start)?.[0];
  if (pence) return { amount: inPounds(pence), currency: "GBP", text: pence, start, end: start + pence.length };
}

function mayBeBritish({ language = "en", currency = "GBP" }: Locale): boolean {
  return language === "en" && currency === "GBP";
}

export function inPounds(pence: string): Money {
  const [whole, fraction] = (parseFloat(pence) / 100).toFixed(6).split(".");
  return tidy(whole, fraction);
}

/** In "10 £4.20" the sign belongs to the second number; in "10 € 12 €" each has its own. */
function opensNextPrice(sign: string, text: string, index: number): boolean {
  const next = at(NEXT_NUMBER, text, index)?.[0];
  if (!next || signAt(WORD_AFTER, text, index + next.length)) return false;
  return /^\d/.test(next) || sign === "£" || sign === "$" ||
    (/[.,]\d\d$/.test(next) && !/[.,]\d\d\s?\D{1,4}$/.test(text.slice(Math.max(0, index - 8), index)));
}

function scaleUp(digits: string, scale: string): Money {
  const factor = /^k$/i.test(scale) ? 1e3 : scale.endsWith("万") ? 1e4 : 1e6;
  return (Number(digits.replace(/\s|,(?=\d{3})/g, "").replace(",", ".").replace(/[^\d.]|\.(?=.*\.)/g, "")) * factor)
    .toFixed(0);
}

function decimal(written: string, currency: string | undefined, locale: Locale): Money {
  if (/^[1-9]\d*(?:\.\d\d)?$/.test(written)) return written;
  const digits = written.replace(/[\s'’]/g, "");
  const last = Math.max(digits.lastIndexOf("."), digits.lastIndexOf(","));
  if (last < 0) return tidy(digits);
  const [whole, mark, tail] = [digits.slice(0, last), digits[last], digits.slice(last + 1)];
  const grouped = tail.length === 3 &&
    (whole.includes(mark) ||
      (/^[1-9]\d{0,2}$/.test(whole) && !marksThousandths(whole, mark, tail, { ...locale, currency })));
  const units = whole.replace(/[.,]/g, "");
  return grouped ? tidy(units + tail) : tidy(units, tail);
}

/** Settles `3.350`: 3.35 on a British parts shop, and 3350 on a German one. */
function marksThousandths(whole: string, mark: string, tail: string, { currency, language, country }: Locale): boolean {
  if (currency && THREE_DECIMALS.has(currency)) return true;
  if (currency && !FINELY_PRICED.has(currency)) return false;
  if (whole.length === 3 && tail === "000") return false;
  const english = language === undefined ? currency !== undefined : POINT_LANGUAGES.has(language);
  if (mark === ",") return currency === "EUR" && language !== undefined && !english && whole.length === 1;
  if (currency === "EUR") {
    return country === "ie" || country === "gb" || (language === "en" && whole.length === 1 && !country);
  }
  return currency === "GBP" || (english && (currency !== undefined || [undefined, "gb", "us"].includes(country)));
}

/** Drops floating-point noise and spare zeros, keeping two decimal places where there were any. */
export function tidy(whole: string, fraction: string = ""): Money {
  if (fraction.length > 6) [whole, fraction] = Number(`${whole || 0}.${fraction}`).toFixed(6).split(".");
  const units = whole.replace(/^0+/, "") || "0";
  return fraction ? `${units}.${fraction.replace(/0+$/, "").padEnd(2, "0")}` : units;
}

/** `£1,250.00`, with the decimals that the site gave. */
export function priceText({ price, currency }: { price?: Money; currency?: string }): string | undefined {
  if (price === undefined || !/^\d{1,15}(\.\d{1,10})?$/.test(price) || !/^[A-Z]{3}$/.test(currency ?? "")) return price;
  const [whole, decimals] = String(price).split(".");
  const sign = { GBP: "£", EUR: "€" }[currency!] ?? `${currency} `;
  return `${sign}${Number(whole).toLocaleString("en")}${decimals ? `.${decimals}` : ""}`;
}
