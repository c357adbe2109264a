// The smaller metadata sets cannot tell a mobile from a landline, or a real number from an order code of its length.
import { type CountryCode, isSupportedCountry, parsePhoneNumberFromString } from "libphonenumber-js/max";

export type Country = CountryCode;

export interface Phone {
  /** E.164. */
  number: string;
  /** In North America only a label tells a mobile from a landline. */
  kind: "phone" | "mobile" | "fax";
  /** Introduced by a word such as "Tel" or "Call". */
  isLabelled: boolean;
  /** The number as it was written, and where in the text it starts. */
  text: string;
  index: number;
}

/** It ends at a line that starts a number of its own, or a list's third number would be cut in two. */
const DIGIT_RUN =
  /(?<![\d£$€])(?:\(?\+ ?)?\(?\d(?:(?!\n(?:0\d\d|\(?\d{3}\W{1,2}\d{3}\W\d{4}))[\s().\/·•\u2010-\u2015-]{0,3}\d){6,24}/g;
const LETTERED = /\b(?:1[ .-])?\(?[2-9]\d\d(?:\) ?|[.-])(?=[\dA-Z-]{0,7}[A-Z])(?:[\dA-Z]-?){6}[\dA-Z]\b/g;
const KEYPAD = "22233344455566677778889999";
const DATE =
  /^(?:\d\d?[./-]\d\d?[./-](?:19|20)\d\d|(?:19|20)\d\d[./-]\d\d[./-]\d\d)\b|^\d\d?\.\d\d\s?[–-]\s?\d\d?\.\d\d$/;
/** Page numbers or sizes, "1 2 3" or "21 22 23". A number written in pairs starts with a zero or a plus. */
const COUNTING = /^[1-9]\d?(?:\s{1,3}[1-9]\d?){4}/;
const LABEL_REACH = 40;
const MAX_RUNS = 300;

const labelBefore = (words: string): RegExp =>
  new RegExp(
    `(?<![\\p{L}'’])(?:${words})(?:\\.? ?(?:no|nr|number|us|now|today|on|at|line)\\b){0,3}[^\\p{L}\\d]{0,6}$`,
    "iu",
  );
const PHONE_LABEL = labelBefore(
  "t|p|ph|tel|tél|telephone|téléphone|tele?fon|teléfono|phone|freephone|call|ring|office",
);
const SHARED_LINE_LABEL = /\b(?:tel|telephone|phone|t|ph)\.? ?(?:\/|&|and|or) ?f(?:ax)?\b[^\p{L}\d]{0,6}$/iu;
const FAX_LABEL = labelBefore("f|fx|fax|telefax|facsimile|télécopie");
const MOBILE_LABEL = labelBefore("m|mob|mobile|mobil|cell|cell ?phone|mobile phone|whatsapp|handy");
const FAX_AFTER = /^ {0,2}(?:\((?:fax|f)\)|[–-]? ?fax\b(?!\.? ?(?:no|number)?[^\p{L}\d]{0,6}\d))/iu;
const OTHER_NUMBER_LABEL = labelBefore(
  "vat|reg|registered|registration|company|charity|licen[cs]e|lic|ref|reference|order|account|isbn|sku|ean|abn|acn|npi|id",
);

/** Every number in the text, in order and with repeats. Without a country only international forms are found. */
export function findPhones(text: string, country: Country | undefined): Phone[] {
  const runs = [...text.matchAll(DIGIT_RUN).take(MAX_RUNS)].flatMap((run) => splitRun(run[0], run.index, country));
  const lettered = country === "US" || country === "CA" ? [...text.matchAll(LETTERED).take(MAX_RUNS)] : [];
  return [...runs, ...lettered.map((run) => ({ text: run[0], index: run.index }))]
    .sort((a, b) => a.index - b.index)
    .flatMap((run) => readInContext(text, run, country) ?? []);
}

/** Reads a value that is known to be a phone number, such as a `tel:` link or a `telephone` property. */
export function parsePhone(value: string, country: Country | undefined): Phone | undefined {
  const written = value.slice(0, 100).replace(/^\s*(?:tel|callto):\/*/i, "").replace(/%20/g, " ").replace(/%2b/gi, "+");
  // Sites often put a plus before a national number, or leave it off an international one.
  const spellings = [written, written.replace(/^\s*\+/, ""), `+${written}`];
  const phones = spellings.values().flatMap((spelling) => findPhones(`Tel: ${spelling}`, country).slice(0, 1));
  const phone = phones.next().value;
  return phone && { ...phone, text: written.trim(), index: 0 };
}

type Run = Pick<Phone, "text" | "index">;

/** A run of digits may hold a number beside a ZIP code, a time or a second number. */
function splitRun(text: string, index: number, country: Country | undefined): Run[] {
  const groups = [...text.matchAll(/(?:\(?\+ ?)?\(?\d+/g)];
  const runs: Run[] = [];
  const isBreak = (group: number): boolean =>
    group === 0 || group === groups.length || /[\s/]/.test(text.slice(endOf(groups[group - 1]), groups[group].index));
  for (let first = 0; first < groups.length; first++) {
    for (let last = groups.length - 1; last >= first && isBreak(first); last--) {
      const part = text.slice(groups[first].index, endOf(groups[last]));
      if (!isBreak(last + 1) || !parse(part, country)?.isValid()) continue;
      runs.push({ text: part, index: index + groups[first].index });
      first = last;
      break;
    }
  }
  return runs.length > 0 ? runs : [{ text, index }];
}

function endOf(match: RegExpExecArray): number {
  return match.index + match[0].length;
}

function readInContext(text: string, run: Run, country: Country | undefined): Phone | undefined {
  const before = text.slice(Math.max(0, run.index - LABEL_REACH), run.index);
  const after = text.slice(run.index + run.text.length, run.index + run.text.length + LABEL_REACH);
  const isFax = (FAX_LABEL.test(before) && !SHARED_LINE_LABEL.test(before)) || FAX_AFTER.test(after);
  const isMobile = MOBILE_LABEL.test(before);
  const isLabelled = isMobile || PHONE_LABEL.test(before) || FAX_LABEL.test(before);
  const parsed = parse(run.text, country);
  if (!parsed || OTHER_NUMBER_LABEL.test(before)) return undefined;
  // A label vouches for a number in a range that is newer than the metadata, but not for a template's 123-456-7890.
  const isPlausible = parsed.isPossible() && parsed.nationalNumber.length >= 10 && !/^\+1[01]/.test(parsed.number);
  if (!parsed.isValid() && !(isLabelled && isPlausible)) return undefined;
  if (!isLabelled && COUNTING.test(run.text)) return undefined;
  if (!isLabelled && (/[\p{L}/=_]$/u.test(before) || /^\d{1,10}$/.test(run.text.replace(/^0/, "+")))) return undefined;
  const hasMobileRange = parsed.getType() === "MOBILE" || parsed.number.startsWith("+447");
  return {
    number: parsed.number,
    kind: isFax ? "fax" : isMobile || hasMobileRange ? "mobile" : "phone",
    isLabelled,
    ...run,
  };
}

/** Where a national number is always written with its leading zero. */
const TRUNK_ZERO = new Set(["GB", "IE", "NZ", "ZA", "DE", "AT", "CH", "FR", "BE", "NL", "SE", "FI"]);

function parse(written: string, country: Country | undefined): ReturnType<typeof parsePhoneNumberFromString> {
  const digits = written.replace(/^\(?(\+|00) ?(\d{1,3})\)?[ .-]?\(0\)/, "+$2")
    .replace(/[A-Z]/g, (letter) => KEYPAD[letter.charCodeAt(0) - 65]).replace(/[^\d+]/g, "").replace(/^00/, "+");
  if (digits.length < 8 || digits.length > 16 || DATE.test(written)) return undefined;
  if (country && TRUNK_ZERO.has(country) && !/^(?:[+0]|44|1800|18[59]0)/.test(digits)) return undefined;
  return parsePhoneNumberFromString(digits, country);
}

/** Country domains that are sold to the whole world. */
const BORROWED_DOMAINS = new Set(["AI", "CC", "CO", "FM", "IO", "LY", "ME", "TO", "TV", "WS"]);
const DOMAIN_COUNTRIES: Record<string, string> = { UK: "GB", LONDON: "GB", SCOT: "GB", WALES: "GB", CYMRU: "GB" };
const MAX_CLUE_TEXT = 200_000;

/** How addresses, prices and phone numbers look in a country, each with its weight. */
const SIGNS: [Country, RegExp, number][] = [
  ["GB", /\b[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}\b/, 3],
  ["GB", /£ ?\d/, 2],
  ["GB", /\b0(?:[1-3]\d\d \d{3} ?\d{4}|[17]\d{3} ?\d{3} ?\d{3}|2\d \d{4} ?\d{4}|8\d\d \d{3} ?\d{3,4})\b/, 2],
  ["US", /\b(?!WA \d{4}\b)[A-Z]{2}\.?,? \d{5}\b/, 3],
  ["US", /(?<![\d+])\(?[2-9]\d\d(?:\) ?|[.-])[2-9]\d\d[ .-]\d{4}\b/, 3],
  ["US", /\$ ?\d/, 1],
  ["CA", /\b[ABCEGHJ-NPRSTVXY]\d[A-Z] \d[A-Z]\d\b/, 6],
  ["AU", /\b(?:NSW|VIC|QLD|WA|SA|TAS|ACT|NT),? \d{4}\b/, 5],
  ["AU", /\bABN\b|\(0[2378]\) \d{4} \d{4}\b|\b1300 \d{3} \d{3}\b/, 3],
  ["IE", /\b(?:[AC-FHKNPRTV-Y]\d\d|D6W) [AC-FHKNPRTV-Y][\dAC-FHKNPRTV-Y]{3}\b|\bDublin \d\d?\b/, 4],
  ["NZ", /\bNew Zealand\b|\bNZD\b/, 2],
  ["ZA", /\bR ?\d{1,3}[ ,]\d{3}\b/, 2],
  ["IN", /₹|\bRs\.? ?\d/, 3],
];

/** The country whose national numbers a page would show. */
export function guessCountry(page: { host: string; language?: string; text: string }): Country | undefined {
  const { host, language, text } = page;
  const suffix = host.slice(host.lastIndexOf(".") + 1).toUpperCase();
  const ofDomain = DOMAIN_COUNTRIES[suffix] ?? suffix;
  if (isSupportedCountry(ofDomain) && !BORROWED_DOMAINS.has(ofDomain)) return ofDomain;

  const votes = new Map<Country, number>();
  const vote = (country: string | undefined, weight: number): void => {
    if (country && isSupportedCountry(country)) votes.set(country, (votes.get(country) ?? 0) + weight);
  };
  const sample = text.length > MAX_CLUE_TEXT ? text.slice(0, MAX_CLUE_TEXT / 2) + text.slice(-MAX_CLUE_TEXT / 2) : text;
  for (const [country, sign, weight] of SIGNS) if (sign.test(sample)) vote(country, weight);
  const international = /\+\d[\d ().-]{7,18}\d/.exec(sample);
  vote(international ? parse(international[0], undefined)?.country : undefined, 3);
  // American English is what site builders declare unless told otherwise.
  const ofLanguage = regionOf(language ?? "");
  vote(ofLanguage, ofLanguage === "US" ? 0.5 : 2.5);
  return [...votes].sort((a, b) => b[1] - a[1])[0]?.[0];
}

function regionOf(language: string): string | undefined {
  const tag = /^[a-z]{2,3}(?:[-_][a-z]{2})?\b/i.exec(language.trim());
  return tag ? new Intl.Locale(tag[0].replace("_", "-")).maximize().region : undefined;
}
