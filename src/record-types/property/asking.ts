/** Reads an asking price and its terms from a few words, wherever they came from. */
import type { Locale } from "../../parse/values/currencies.ts";
import { findPrices, type FoundPrice, readPrice } from "../../parse/values/money.ts";
import { exactly, firstTerm, phrases, type Quote, terms } from "../../parse/values/phrases.ts";
import { COORDINATE, PHONE_LIKE } from "./addresses.ts";

export const QUALIFIERS = terms({
  "POA": `poa, p\\.o\\.a, (?:price|rent|guide) (?:up)?on (?:application|request), contact (?:agent|us) for (?:a )?price,
    ask for price, precio a consultar, prix sur demande, preis auf anfrage, prijs op aanvraag, trattativa riservata`,
  "guide price": "guide price, price guide, guide, amv",
  "offers over": "offers? (?:over|above|from), o/o",
  "offers in excess of": "(?:offers? )?in excess of, oieo, oeo",
  "offers in the region of": "(?:offers? )?in (?:the )?region of, offers? around, oiro, oro",
  "offers invited": "offers? invited, or near(?:est)? offer, ono",
  "asking price": "asking price",
  "fixed price": "fixed price",
  "starting bid": "(?:starting|opening|minimum) bid",
  "shared ownership": "shared ownership, \\d\\d% share",
  "from": "from, starting at, (?:starting|base) price, desde, [àa] partir de, vanaf",
});
/** "Half yearly" and "four times a year" are no years. */
export const YEARLY =
  "(?<!(?:half|twice|times|bi|semi)\\W?)(?:(?:per|a|/|each) (?:annum|year|yr)|yearly|annual(?:ly)?)";
export const RENT_PERIODS = terms({
  week: "p?pp?w, p/w, p\\.w, (?:per|a|/) (?:week|wk), weekly, semana",
  month: `p?pcm, pppc?m, p\\.c\\.m, pm, p/m, (?:per|a|/) (?:calendar )?(?:month|mth|mo), monthly, m[eê]s, mese, mois,
    monat, maand, mnd, kaltmiete`,
  quarter: "pq, p\\.q, p/q, (?:per|a|/) (?:calendar )?(?:quarter|qtr), quarterly",
  year: `pax?, p\\.a, p/a, ${YEARLY}`,
});
export const PER_PERSON = phrases(
  "pppw, pppc?m, pp, p\\.p, (?:per|a|/) (?:person|tenant|student|head|occupant|sharer)",
);
/** Words beside a sum that is not what the property costs. */
const OTHER_SUM = phrases(`ground rent, service charges?, (?:estate|management|maintenance) charges?, deposit,
  bond(?! st), fees?, buyer.?s premium, council tax, tax(?:es)?, stamp duty, sdlt, rates, rateable, levy, levies, hoa,
  insurance, mortgage, repayments?, payments?, borrow, loan, own (?:this|it), est, estimated?, zestimate, valuation,
  valued, average, avg, median, income, producing, generating, let at, (?:current|passing) rent(?:al)?, rent reserved,
  yield, salary, was, previously, reduced (?:by|from), last sold, sold (?:in|on), save, saving, worth, cashback,
  contribution, incentives?, up to, max(?:imum)?, min, budget, under, price (?:cut|drop|reduction),
  (?:current|last|highest) bid, (?:per|/) (?:sq(?:ft|m)?|square|m2|m²|acre), full (?:market )?(?:value|price), costs?,
  comunidad, gastos, hipoteca, cuota, spese, mutuo, charges, honoraires, nebenkosten, hausgeld, kaution, provision,
  servicekosten`);
/** Those that also count after the sum: "£500 deposit". */
const OTHER_SUM_AFTER = phrases(`^ (?:holding |security )?deposit, ^ ground rent, ^ service charge,
  ^ (?:admin |reservation )?fee, ^ (?:off|cashback|towards|psf),
  ^ (?:per|/) (?:sq(?:ft|m)?|square|m2|m²|ft|acre|night)`);

export const PRICE_LABEL = exactly(`(?:asking |guide |sale |list(?:ing)? |purchase |rental |fixed )?price,
  (?:monthly |weekly |asking )?rent, precio, pre[cç]o, prezzo, prix, loyer, kaufpreis, kaltmiete, (?:vraag|huur|koop)?prijs`);

/** A price with what is said around it. */
export interface Asking {
  price: string;
  currency?: string;
  text: string;
  qualifier?: Quote<string>;
  period?: Quote<typeof RENT_PERIODS[number][0]>;
  perPerson?: Quote<true>;
  isLabelled?: boolean;
}

/** Smaller sums are fees. */
const LEAST_RENT = 30;
const LEAST_PRICE = 200;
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
export function readAskings(text: string, locale: Locale, setting: Setting = {}): Asking[] {
  const { above = "", below = "", mayBeRent } = setting;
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
    isLabelled: PRICE_LABEL.test(before.trim()) || /\b(?:price|rent) ?: ?$/i.test(before),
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

export function readPoa(text: string): Quote<string> | undefined {
  return firstTerm(QUALIFIERS.slice(0, 1), text);
}
