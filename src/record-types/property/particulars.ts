/** Reads the further facts that searchers filter by, from words that are known to state them. */
import { MONTHS } from "../../core/dates.ts";
import type { Money } from "../../core/records.ts";
import { DAY, isoTime } from "../../core/time.ts";
import { readFlag } from "../../extract/fields.ts";
import { localeOfPage, type PageText } from "../../extract/region.ts";
import { findPrices } from "../../parse/values/money.ts";
import { firstTerm, looselyAnyOf, phrases, type Quote, terms } from "../../parse/values/phrases.ts";
import { YEARLY } from "./asking.ts";

/** Words that make a value someone's estimate, and not the advert's fact. */
export const GUESS = phrases(
  "estimat~, est, predict~, potential, expected, anticipated, likely, average, typical, tbc",
);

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

const SQUARE_FEET = "sq\\.? f(?:ee)?t, square f(?:ee|oo)t(?:age)?, ft[²2]";
const SQUARE_METRES = "sq\\.? m(?:et(?:re|er)s?|trs?|t)?, square met(?:re|er)s?, m[²2]";
const AREA_UNITS = terms({ feet: SQUARE_FEET, metres: SQUARE_METRES });
/** A figure and its unit. It is no price, and no end of a range. */
export const AREA = `(?<![\\w.,£$€]|\\b\\d (?=\\d{3} )|\\d(?: ?sq\\.? ?ft)? ?(?:-|–|to) ?(?=[\\d,]{3,6} ?sq\\.? ?f))` +
  `(\\d[\\d,.]{0,8}) ?(${
    looselyAnyOf(`${SQUARE_FEET}, ${SQUARE_METRES}`)
  })(?![a-z]|(?<=ft) ?(?:-|–|to) ?[\\d,]+ ?sq\\.? ?f)`;
/** What else has an area. */
export const OTHER_AREA = phrases(`gardens?, plot, site, land, grounds, garages?, terrace(?! house), balcony, patio,
  out buildings?, workshop, annexe?, barn, cellar, loft, extension, kitchen, lounge, (?<!\\w )bedroom, room, per, from,
  (?:ground|first|second|top) floor(?=(?: area)?[\\s:(–-]+(?:approx\\w*\\W*)?\\d[\\d,.]+ ?(?:sq|m|ft))`);
const SQ_M_IN_SQ_FT = 0.092903;
const LEAST_FLOOR_AREA = 6;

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

export const SHARED_OWNERSHIP = phrases("shared ownership, part buy\\W{1,3}part rent");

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
  if (!sum || sum.start > 35 || isGuess(text, sum.end)) return;
  if (/holding|includ|option|alternat|replac|under|over|than|[.|] [A-Z]/.test(text.slice(0, sum.start))) return;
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

export const TIMES_A_YEAR = { "week": 52, "month": 12, "quarter": 4, "half year": 2, "year": 1 };
export const CHARGE_PERIODS = terms({
  "week": "pw, (?:per|a|/) week, (?<!(?:bi|two|four|\\d)\\W?)weekly",
  "month": "pcm, pm, p/m, (?:per|a|/|each|every) (?:calendar )?(?:month|mth), (?<!(?:bi|two|2)\\W?)monthly",
  "quarter":
    `pq, (?:per|a|/|each|every) (?:quarter|qtr), quarterly, (?:3|three) monthly, (?:per|each|every) (?:3|three) months,
    (?:4|four) times (?:a|per|each) (?:year|annum)`,
  "half year": `half year(?:ly)?, (?:6|six) month(?:s|ly), (?:bi|semi) annual(?:ly)?,
    (?:twice|(?:2|two) times) (?:(?:a|per|each) (?:year|annum)|yearly|annually)`,
  "year": `pa, p\\.a, p/a, ${YEARLY}`,
});
/** Any other way to say that a sum may be only one of a year's payments. */
const SEVERAL_PAYMENTS = phrases(`instal~, twice, times, fortnight~, (?:bi|two|2|four|4) (?:month|week)ly,
  every (?:\\w+ )?(?:month|week)s, ^ [x×] \\d, \\d [x×] $, payments of,
  (?:${MONTHS.join("|")})[a-z]* (?:and|&)`);
/** A smaller service charge that names no period may well be a month's. */
const LEAST_YEARLY_CHARGE = 400;
/** What follows is about something else, such as the "weekly cleaning" that a charge includes. */
const OTHER_MATTER =
  /[|;]|\. (?!Pa(?:id|yable))[A-Z]|\b(?:review|doubl|ris|increas|(?:includ|cover)\w* (?!.{0,20}\b(?:per|p\.?a)\b))/;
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
  const [said] = sum.rest.split(OTHER_MATTER);
  const [own, schedule = ""] = said.split(SCHEDULE);
  const [after, before, payments] = [own, lead, schedule].map((text) => firstTerm(CHARGE_PERIODS, text));
  const period = /\bpaid\b/i.test(own) ? before ?? after : after ?? before;
  const amount = Number(sum.value);
  // "£1,200 payable quarterly" may be the year's charge or one payment, but "in quarterly instalments" is the year's.
  const mayBePayment = (payments && payments.value !== "year" || SEVERAL_PAYMENTS.test(said)) &&
    !/\b(?:in|by) .*instal/i.test(said);
  if (SEVERAL_PAYMENTS.test(lead) && (!period || period.value === "year")) return undefined;
  if (!period && (mayBePayment || isForPartOfYear(words.split(/\||\. [A-Z][a-z]{3}/)[0]))) return undefined;
  if (!period && /service|maint/i.test(label) && amount > 0 && amount < LEAST_YEARLY_CHARGE) return undefined;
  const value = money(amount * TIMES_A_YEAR[period?.value ?? "year"]);
  return { value, text: `${sum.text} ${period?.text ?? ""}`.trim() };
}

const FURNISHINGS = terms({
  "part furnished": "(?:part(?:ly|ially)?|semi) furnished, ^part(?:ly)?$",
  "unfurnished": "un furnished, not furnished",
  "furnished": "furnished",
});

type Furnishing = typeof FURNISHINGS[number][0];

/** Nothing where the tenant may choose. */
export function readFurnishing(words: string, _: PageText, label = ""): Quote<Furnishing> | undefined {
  const flag = /^furnished/i.test(label) ? readFlag(words) : undefined;
  if (flag !== undefined) return { value: flag ? "furnished" : "unfurnished", text: words };
  const term = firstTerm(FURNISHINGS, words);
  return term && !/furnished|optional|flexible/i.test(words.replace(term.text, "")) ? term : undefined;
}

export const RECENT_DAY = "(?:today|yesterday|\\d\\d? days? ago)\\b";
const OPENS_WITH_RECENT_DAY = new RegExp(`^${RECENT_DAY}`, "i");

/** "Today", "yesterday" or "3 days ago", as of `now`. */
export function readRecentDay(words: string, now: number): Quote<string> | undefined {
  const text = OPENS_WITH_RECENT_DAY.exec(words)?.[0];
  if (!text) return undefined;
  const daysAgo = /yesterday/i.test(text) ? 1 : parseInt(text) || 0;
  return { value: isoTime(now - daysAgo * DAY).slice(0, 10), text };
}
