// A part's number in any spelling, and the numbers that a product's name gives as its own.
import { longPattern } from "../../../core/long-pattern.ts";

/** A short number with one mark in it is a size: 1.5K is not 15K, and 1/2 is not 12. */
const SIZE_MARK = /(?<=(?<![\d.,/])\d{1,2})[.,/](?=\d{1,3}(?![\d.,/]))/g;

/** The numbers after these words are another product's. */
const OTHER_PRODUCT = longPattern("i")`
  (?:^|[\s(,])(?:for|fits?|suits?|replaces|replacing|supersedes|compatible (?:with|w|to)|(?:works|use) with|same as
  |(?:equivalent|equiv\.?|alternative|similar) (?:to|of)|instead of|für|passend|ersetzt|pour|remplace|para|voor)[\s:]`;
const EXTRAS = /\s(?:with|w\/|w(?! \d{3})|incl\.?|including|includes|mit|avec|\+)\s/i;
/** With one of these, even a number that comes first may be the original's. */
const IMITATION =
  /\b(?:compatible|kompatibel|equivalent|alternative|aftermarket|non[- ]?(?:oem|genuine)|replacement$)\b/i;

/** A measure, a count, a thread or a standard, which many parts share. */
const MEASURE = longPattern("i")`
  ^(?:(?:\d{1,3}0?(?:[.,/]\d+)?-?(?:[kmgtcµunp]?(?:m|g|l|w|v|a|b|f|hz|ah|wh|va|bps|ohms?)|v[ad]c|in|ft|lbs?|oz|mp|hp|rpm
  |dpi|psi|bar|awg|btu|pcs?|pk|ct|st|nd|rd|th|[pk"']|-[a-z]{4,}|inch|pack|piece|watts?|volts?|amps?|pin|way|port)?
  (?:[x×*/-]|$)){1,3}|\d*x\d+|m\d{1,2}(?:x[\d.]+(?:mm)?){0,2}|\d+-in-\d|ip\d\d|usb\d?(?:\.\d)?|cat\d[ae]?|rj-?\d\d|ddr\d
  |rs-?232|mp\d|802\.11.*|(?:din|iso)\d+)$`;
const UNIT = /^(?:[kmgtc]?(?:m|g|w|v|b|hz|ah|va)|x|in|inch|ft|lbs?|rpm|dpi|pcs?|pack|pieces?|watts?|volts?)$/i;
/** Figures, perhaps in groups, which only the words beside them can show to be a measure. */
const FIGURES = /^\d+(?:-\d+)*$|^\d{3,}\/\d+$|^\d+(?:\.\d+){2,}$/;
const YEAR = /^20[0-3]\d$/;
/** A code with no digit: words do not start with four consonants. */
const UNSPOKEN = /^(?=.{6})(?!sch)(?:[^\Waeiouy]-?){4}/i;
const LONG_ENOUGH = /^.{4}|^[a-z]\d./;
/** A word this long is a number by itself, and not a suffix of the one before it. */
const WHOLE = 5;

export function plain(text: string): string {
  return (/[^ -~]/.test(text) ? text.normalize("NFKD").replace(/\p{M}/gu, "") : text).toLowerCase();
}

/** `6205-2RS`, `6205 2RS`, `62052rs` and, for that maker, `SKF 6205-2RS` are one. Every letter and digit counts. */
export function numberKey(text: string = "", maker: string = ""): string {
  const key = plain(text).replace(SIZE_MARK, (mark) => mark === "/" ? "÷" : "·").replace(/[^\p{L}\d+÷·]/gu, "");
  const rest = key.slice(maker.length);
  return key.startsWith(maker) && /\p{L}/u.test(maker) && /\d/.test(rest) ? rest : key;
}

/** A UPC is an EAN with a leading zero. Empty for the numbers that GS1 leaves to each shop's own use. */
export function gtinKey(gtin: string = ""): string {
  const digits = gtin.replace(/[\s-]/g, "").padStart(14, "0");
  return /^\d{14}$/.test(digits) && !/^0(?:2|0[24])|^0{6}[02]/.test(digits) ? digits : "";
}

/** Letters and digits together are seldom the same by chance. */
export function isDistinctive(number: string): boolean {
  return number.length >= WHOLE && /\d/.test(number) && /\p{L}/u.test(number);
}

export interface Name {
  /** What it says before it turns to what the product fits or comes with. */
  own: string;
  /** The keys of the numbers there, the likeliest first. */
  numbers: string[];
  /** A number that ends the name after other products are named. It may be its own, or theirs. */
  last?: string;
  fitsOthers: boolean;
  isImitation: boolean;
}

export function readName(name: string, maker: string): Name {
  const [before] = name.split(OTHER_PRODUCT, 1);
  const [own] = before.split(EXTRAS, 1);
  const numbers = numbersIn(own, maker)
    .sort((a, b) => Number(isDistinctive(b)) - Number(isDistinctive(a)) || b.length - a.length);
  const rest = name.slice(own.length).trim().split(" ");
  const last = rest.length > 2 ? numbersIn(rest.slice(-2).join(" "), maker).at(-1) : undefined;
  return { own, numbers, last, fitsOthers: before !== name, isImitation: IMITATION.test(before) };
}

/** `6205 2RS C3` is one number, so `6205` is not among those that it gives. */
function numbersIn(text: string, maker: string): string[] {
  const words = text.replace(/^new-/i, "").replace(/ \/ (?=\w{1,3}(?: |$))/g, "/")
    .match(/[^\s()[\];:|#]*[^\s()[\];:|#,.]|[()[\];:|,]/g) ?? [];
  const isCased = /\p{Ll}/u.test(text);
  const isLetters = (word = ""): boolean =>
    (isCased && /^[A-Z]{1,4}$/.test(word) || /^[^\Waeiouy\d]{2,3}$/i.test(word)) && !UNIT.test(word) &&
    plain(word) !== maker;
  const isSuffix = (run: string, at: number): boolean => {
    if (!isCode(words, at)) return /^\d+$/.test(run) && isLetters(words[at]);
    if (/^\d+$/.test(words[at])) return /^(?:\d{1,4} )+\d{3}$/.test(`${run} ${words[at]}`);
    const isShort = words[at].length < WHOLE && /[a-z]/i.test(words[at]) && /^\d|\d$/.test(run);
    return isShort || /^\d+ \d[a-z]{2}|^[A-Z]{2}\d [A-Z]\d/i.test(`${run} ${words[at]}`);
  };
  const runs: string[] = [];
  for (let at = 0; at < words.length; at++) {
    if (!isCode(words, at)) continue;
    const isPrefix = isLetters(words[at - 1]) ||
      (/^[A-WYZ]$/.test(words[at - 1] ?? "") && !/\d/.test(words[at - 2] ?? ""));
    const prefix = isPrefix && /^\d/.test(words[at]) ? words[at - 1] : "";
    // `NU 205` is a number, but `SKF 6205` is a maker and a number.
    const mayStandAlone = prefix !== "" && (/[a-z]/i.test(words[at]) || (at === 1 && prefix.length > 2));
    let run = words[at];
    while (isSuffix(run, at + 1)) run += ` ${words[++at]}`;
    runs.push(prefix + run, ...mayStandAlone ? [run] : []);
  }
  return [...new Set(runs.map((run) => numberKey(run, maker)))].filter((key) => LONG_ENOUGH.test(key));
}

function isCode(words: string[], at: number): boolean {
  const [before = "", word = "", after = ""] = [words[at - 1], words[at], words[at + 1]];
  if (!/\d/.test(word)) return UNSPOKEN.test(word);
  if (/^series$/i.test(after)) return false;
  if (!FIGURES.test(word)) return !MEASURE.test(word);
  return !YEAR.test(word) && !UNIT.test(after) && !/^(?:x|of|din|iso)$/i.test(before);
}

/** A number without what shops put before it: their short form of the maker, a word of the name, or zeros. */
export function bareNumber(number: string, maker: string, words: readonly string[]): string {
  const [prefix = ""] = /^[a-z]{2,3}(?=\d{5})/.exec(number) ?? [];
  const range = words.find((word) => /^[a-z]{4,}$/.test(word) && number.startsWith(word));
  const bare = number.slice(range?.length ?? (abbreviates(prefix, maker) ? prefix.length : 0)).replace(/^0+/, "");
  return /\d/.test(bare) && bare.length > 2 ? bare : number;
}

/** The other ways to write a number that ends in a code for one of these colours: `X100BK` as `X100` and `X100B`. */
export function uncoloured(number: string, colours: readonly string[]): string[] {
  const [letters = ""] = colours.length > 0 && /(?<=..\d)[a-z]+$/.exec(number) || [];
  const code = Array.from(letters, (_, start) => letters.slice(start))
    .find((tail) => colours.some((colour) => abbreviates(tail, colour) || (tail === "k" && colour === "black")));
  return code ? [number.slice(0, -code.length), number.slice(0, -code.length) + code[0]] : [];
}

function abbreviates(letters: string, word: string): boolean {
  let at = 0;
  return letters[0] === word[0] && [...letters].every((letter) => (at = word.indexOf(letter, at) + 1) > 0);
}
