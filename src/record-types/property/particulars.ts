/** Reads the further facts that searchers filter by, from words that are known to state one. */
import type { Money } from "../../core/records.ts";
import { readFlag } from "../../extract/fields.ts";
import { localeOfPage, type PageText } from "../../extract/region.ts";
import { findPrices } from "../../parse/values/money.ts";
import { firstTerm, type Quote } from "../../parse/values/phrases.ts";
import { AREA, AREA_UNITS, CHARGE_PERIODS, FURNISHINGS, GUESS, TIMES_A_YEAR } from "./vocabulary/particulars.ts";

const SQ_M_IN_SQ_FT = 0.092903;
const LEAST_FLOOR_AREA = 6;
/** A smaller service charge that names no period may well be a month's. */
const LEAST_YEARLY_CHARGE = 400;
/** Not the article or the pronoun, a part of a word or one end of a range. */
const LETTER = "(?![AI] [a-z])([A-I])(?![A-Za-z'’]\\w|[A-Za-z]| ?(?:[/&–-]|to|or) ?[A-I]\\b)";
const BAND = new RegExp(`(?:^(?:\\d{1,3}\\b)?|\\b(?:[Bb]and(?:ing)?|BAND|[Rr]ating|[Cc]urrent))\\W{0,4}${LETTER}`);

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
    /holding|includ|option|under|over|than|[.|] [A-Z]/.test(text.slice(0, sum.start))
  ) {
    return;
  }
  const rest = text.slice(sum.end, next?.start).slice(0, 35);
  return next && /^ ?(?:-|–|to) ?$/.test(rest) ? undefined : { value: money(Number(sum.amount)), text: sum.text, rest };
}

function money(amount: number): Money {
  return amount.toFixed(2).replace(/\.00$/, "");
}

export function readSum(words: string, page: PageText): Quote<Money> | undefined {
  const sum = openingSum(words, page);
  return sum && Number(sum.value) > 0 ? { value: sum.value, text: sum.text } : undefined;
}

/** A service charge or a ground rent, for a year. */
export function readCharge(words: string, page: PageText, label = ""): Quote<Money> | undefined {
  const nothing = /^(?:an? )?(?:peppercorn|nil|zero|none)\b/i.exec(words)?.[0];
  if (nothing) return { value: "0", text: nothing };
  const sum = openingSum(words, page);
  if (!sum || /^ ?(?:per|\/) ?(?:sq|m2|m²)|^ ?psf/i.test(sum.rest)) return undefined;
  const period = firstTerm(CHARGE_PERIODS, sum.rest.split(/[|;]|\. [A-Z]|\b(?:paid|payable|review)/)[0]) ??
    firstTerm(CHARGE_PERIODS, `${label} ${words.split(sum.text, 1)[0]}`);
  const amount = Number(sum.value);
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
