import { type Cues, type Sighting, weigh } from "../../../extract/candidates.ts";
import type { ItemRegion } from "../../../extract/region.ts";
import type { Line } from "../../../parse/html/lines.ts";
import type { Locale } from "../../../parse/values/currencies.ts";
import { findPrices, type FoundPrice, readPrice } from "../../../parse/values/money.ts";
import { firstTerm, type Quote } from "../../../parse/values/phrases.ts";
import type { Property } from "../fields.ts";
import { isControl, MAX_FACT_LINE, remoteness } from "../region.ts";
import { LABELS, OTHER_SUM, OTHER_SUM_AFTER, PER_PERSON, QUALIFIERS, RENT_PERIODS } from "../vocabulary/facts.ts";
import { type Cue, type PropertyDraft, WEIGHTS } from "../weights.ts";
import { readTransaction } from "../wording.ts";
import { COORDINATE, PHONE_LIKE } from "./place.ts";

/** A price with what is said around it. */
interface Asking {
  price: string;
  currency?: string;
  text: string;
  qualifier?: Quote<string>;
  period?: Quote<NonNullable<Property["rentPeriod"]>>;
  perPerson?: Quote<true>;
  isLabelled?: boolean;
}

/** Smaller sums are fees. */
const LEAST_RENT = 30;
const LEAST_PRICE = 200;
/** Hardly any home is let for this much, in a currency of like worth to the pound. */
const LEAST_SURE_SALE = 25_000;

const LIKE_WORTH = new Set([undefined, "GBP", "EUR", "USD", "CAD", "AUD", "NZD", "CHF"]);

const INDIAN_SCALE = /^ ?(?:(lakhs?|lacs?|l)|crores?|cr)\b/i;
const UNSIGNED_RENT = /(?<![\d,.£$€])(\d[\d,]{1,6}) ?(?=(?:pp)?(?:pcm|pw)\b)/i;
const HARMLESS = /under offer|fees (?:may )?apply|\b(?:no|zero) \w+|council tax band:? \w\b/gi;
const CONTEXT = 45;

interface Setting {
  /** Short lines that may qualify a sum. */
  above?: string;
  below?: string;
  /** Something else says that a small sum is no fee. */
  mayBeRent?: boolean;
}

/** The sums in a text that could be the property's price. */
export function readAskings(
  text: string,
  locale: Locale,
  { above = "", below = "", mayBeRent }: Setting = {},
): Asking[] {
  const found = findPrices(text, locale).slice(0, 6);
  const unsigned = found.length === 0 && UNSIGNED_RENT.exec(text);
  if (unsigned) {
    const [start, amount] = [unsigned.index, unsigned[1].replaceAll(",", "")];
    found.push({ amount, currency: "GBP", text: unsigned[1], start, end: start + unsigned[1].length });
  }
  let isOtherSum = false;
  return found.flatMap((sum, index) => {
    const lead = text.slice(Math.max(found[index - 1]?.end ?? 0, sum.start - CONTEXT), sum.start);
    const tail = text.slice(sum.end, Math.min(found[index + 1]?.start ?? Infinity, sum.end + CONTEXT));
    const hasOwnLead = /\p{L}{3}/u.test(lead);
    const before = index === 0 && !hasOwnLead ? `${above} ${lead}` : lead;
    const after = index === found.length - 1 && !/\p{L}/u.test(tail) ? `${tail} ${below}` : tail;
    // The second sum of "Deposit £500 - £700" is no more the price than the first.
    isOtherSum = OTHER_SUM.test(before.split(/ [|–-] (?=.{3})/).at(-1)!.replace(HARMLESS, "")) ||
      OTHER_SUM_AFTER.test(tail) || isOtherSum && /^ ?(?:-|–|to|\() ?$/.test(lead);
    const asking = isOtherSum ? undefined : askingOf(sum, before, after);
    return asking && Number(asking.price) >= (asking.period || mayBeRent ? LEAST_RENT : LEAST_PRICE) ? [asking] : [];
  });
}

function askingOf(sum: FoundPrice, before: string, following: string): Asking {
  const perPerson = firstTerm([[true, PER_PERSON] as const], `${before.slice(-25)} | ${following.slice(0, 35)}`);
  // In "£120 per person per week", the period comes second.
  const after = perPerson && !/^ppp/i.test(perPerson.text) ? following.replace(perPerson.text, "") : following;
  const scale = sum.currency === "INR" ? INDIAN_SCALE.exec(after) : null;
  const price = scale ? (Number(sum.amount) * (scale[1] ? 1e5 : 1e7)).toFixed(0) : sum.amount.replace(/\.00$/, "");
  // "£425,000" may be followed by "Monthly repayments".
  const trailing = /^.{0,12} (?:re)?payment|^.{0,12} cost/i.test(after) ? undefined : firstTerm(RENT_PERIODS, after);
  const period =
    trailing && /^[^\p{L}\d]{0,4}(?:[CH]C[ /]{1,3})?(?:(?:per|al|par|pro) )?$/u.test(after.split(trailing.text, 1)[0])
      ? trailing
      : /rent|miete/i.test(before)
      ? firstTerm(RENT_PERIODS, before.slice(-25))
      : undefined;
  const closing = firstTerm(QUALIFIERS, after.slice(0, 30));
  const qualifier = firstTerm(QUALIFIERS.filter(([name]) => name !== "from"), before) ??
    firstTerm(QUALIFIERS, before.slice(-14)) ?? (closing?.value === "from" ? undefined : closing);
  return {
    price,
    currency: sum.currency,
    text: sum.text + (scale?.[0] ?? ""),
    period,
    perPerson,
    qualifier: qualifier?.value === "POA" ? undefined : qualifier,
    isLabelled: LABELS.price.test(before.trim()) || /\b(?:price|rent) ?: ?$/i.test(before),
  };
}

/** A value that is known to be the price, with or without a sign. */
export function readAsking(text: string, locale: Locale): Asking | undefined {
  const [asking] = readAskings(text, locale, { mayBeRent: true });
  if (asking || findPrices(text, locale).length > 0) return asking;
  const bare = /^\D{0,25}[1-9]/.test(text) && !PHONE_LIKE.test(text) && !COORDINATE.test(text)
    ? readPrice(text, locale)
    : undefined;
  if (!bare || Number(bare.amount) < LEAST_RENT) return undefined;
  const [before, digits, after] = text.split(/(\d[\d,. ]{0,15}\d)/);
  return askingOf({ ...bare, text: digits, start: 0, end: 0 }, before, after ?? "");
}

/** Offers the price, and with it all that holds only if that price wins. */
export function offerAsking(draft: PropertyDraft, asking: Asking, sighting: Sighting, ...cues: Cues<Cue>): void {
  const { price, currency, text, qualifier, period, perPerson } = asking;
  const at = (text: string): Sighting => ({ ...sighting, text, beside: { price } });
  draft.offer({ price, currency, priceQualifier: qualifier, rentPerPerson: perPerson }, at(text), ...cues);
  if (period) {
    draft.offer({ rentPeriod: period.value, transaction: "let" }, at(`${text} ${period.text}`), "has a rent's period");
  } else if (Number(price) >= LEAST_SURE_SALE) {
    const cue = LIKE_WORTH.has(currency) ? "too dear for a rent" : "a hint from the price";
    draft.offer({ transaction: "sale" }, at(text), cue);
  } else if (qualifier && qualifier.value !== "from") {
    draft.offer({ transaction: "sale" }, at(qualifier.text), "qualified like a sale");
  }
}

function readPoa(text: string): Quote<string> | undefined {
  return firstTerm(QUALIFIERS.slice(0, 1), text);
}

/** Offers the prices that a visitor sees. Returns whether the advert withholds its price instead. */
export function offerShownPrices(draft: PropertyDraft, advert: ItemRegion, mayBeRent: boolean): boolean {
  const { locale, titles } = advert;
  const isSale = titles.some((title) => readTransaction(title)?.value === "sale");
  const titled = titles.flatMap((title) => readAskings(title, locale).slice(0, 1));
  const inTitle = { at: {} as Sighting, cues: ["a price in the headline"] as Cues<Cue> };
  const offers = titled.map((asking) => ({ asking, ...inTitle }));
  let poa = titles.map(readPoa).map((words) => words && { words, ...inTitle }).find(Boolean);

  for (const line of advert.lines) {
    const isShort = line.text.length <= MAX_FACT_LINE;
    const prominent = ["a price that stands out", remoteness(advert, line)] as const;
    const words = isShort && !poa && readPoa(line.text);
    if (words) poa = { words, at: line, cues: [prominent] };
    askingsOn(advert, line, mayBeRent).forEach((asking, index) => {
      const isIntroduced = Boolean(asking.isLabelled || asking.qualifier || asking.period);
      // In a long line, only a price that opens it or is introduced as one.
      const standsOut = isShort || asking.isLabelled || line.unstruck.startsWith(asking.text);
      if (!standsOut && !isIntroduced) return;
      const cues: Cues<Cue> = [
        standsOut ? prominent : "a price in a sentence",
        titled.some(({ price }) => price === asking.price) && "also in the title",
        isIntroduced && "introduced as a price",
        /price/i.test(line.runs[0].element.attribs.class ?? line.element.attribs.class ?? "") && "classed as a price",
        ["after other sums", index],
        /k$/i.test(asking.text) && "rounded to thousands",
        isSale && asking.period && "a rent, in an advert for a sale",
      ];
      offers.push({ asking, at: line, cues });
    });
  }
  if (!poa || offers.some(({ cues }) => weigh(WEIGHTS, cues) >= weigh(WEIGHTS, poa.cues))) {
    for (const { asking, at, cues } of offers) offerAsking(draft, asking, at, ...cues);
    return false;
  }
  const at = { ...poa.at, text: poa.words.text };
  draft.offer({ priceQualifier: "POA" }, at, "in place of a price");
  draft.offer({ transaction: /^rent/i.test(at.text) ? "let" : "sale" }, at, "a hint from the price");
  return true;
}

function askingsOn({ page, locale, heading }: ItemRegion, line: Line, mayBeRent: boolean): Asking[] {
  if (!/\d/.test(line.unstruck)) return [];
  const neighbour = (step: number): string => {
    const text = page.lines[line.index + step]?.text ?? "";
    return text.length <= 32 && !/\d{2}/.test(text) ? text : "";
  };
  const above = page.lines[line.index - 1];
  const label = !above || above === heading || isControl(above) || /: \S/.test(above.text) ? "" : neighbour(-1);
  // Some sites give the sign a box of its own.
  const text = /^(?:\p{Sc}|[A-Z]{3})$/u.test(label) ? `${label} ${line.unstruck}` : line.unstruck.slice(0, 1500);
  const askings = readAskings(text, locale, { above: label, below: neighbour(1), mayBeRent });
  if (askings.length > 0 || text.length > 40) return askings;
  const [name, value] = text.includes(":") ? text.split(":") : [label, text];
  const bare = LABELS.price.test(name) ? readAsking(value.trim(), locale) : undefined;
  return bare ? [{ ...bare, isLabelled: true }] : [];
}

/** Words that are known to be the price, with all that they say of it. */
export function readTerms(words: string, locale: Locale): Property | undefined {
  const asking = readAsking(words, locale);
  if (!asking) return readPoa(words) && { priceQualifier: "POA" };
  const { price, currency, qualifier, period, perPerson } = asking;
  const terms = { price, currency, priceQualifier: qualifier?.value, rentPeriod: period?.value };
  return perPerson ? { ...terms, rentPerPerson: true } : terms;
}
