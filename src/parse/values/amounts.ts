// Amounts in a column, where one writer has used one decimal mark throughout.
import type { Money } from "../../core/records.ts";
import { currencyOf, type Locale } from "./currencies.ts";
import { BARE_PENCE, inPounds, tidy } from "./money.ts";

export type DecimalMark = "." | ",";

export interface Amount {
  /** What it is under each mark that can be its decimal one. `1,250` has two readings, and `4,50` has one. */
  readings: Partial<Record<DecimalMark, Money>>;
  currency?: string;
  /** The words around it, such as `pcm` or `ex VAT`. */
  words: string;
}

const NUMBER = /^(\D*?)((?:\d|(?<![\p{L}.])[.,](?=\d))(?:[\d.,'’ ]*\d)?)(?:[.,]-)?(\D*)$/u;
const FORMS: Record<DecimalMark, RegExp> = {
  ".": /^(\d{0,13}|[1-9]\d{0,2}(?:[,'’ ]\d{3}){1,4})(?:\.(\d+))?$/,
  ",": /^(\d{0,13}|[1-9]\d{0,2}(?:[.'’ ]\d{3}){1,4})(?:,(\d+))?$/,
};
/** A sign, a scale or a share would make it another amount. */
const ALTERED = /^\s*\(.*\)\s*$|[-−–]\s*\D{0,4}\d|\d\s*(?:[-−–%]\s*$|(?:k|m|million|thousand)\b)/i;

/** Undefined unless the text holds exactly one amount, of 0 or more. */
export function readAmount(cell: string, locale: Locale = {}): Amount | undefined {
  // A spreadsheet may write 4.50E+00.
  const text = cell.normalize("NFKC").replace(
    /^\d[.,]\d+E[+-]0\d$/i,
    (power) => Number(power.replace(",", ".")).toFixed(6).replace(/\.0+$/, ""),
  );
  const match = text.length <= 100 && !ALTERED.test(text) && NUMBER.exec(text);
  if (!match) return undefined;
  const readings: Amount["readings"] = {};
  for (const mark of [".", ","] as const) {
    const [, whole, fraction] = FORMS[mark].exec(match[2]) ?? [];
    if (whole !== undefined) readings[mark] = tidy(whole.replace(/\D/g, ""), fraction);
  }
  const words = `${match[1]} ${match[3]}`.trim();
  const pence = /^\S+p(?= |$)/.exec(text.trim())?.[0] ?? "";
  if (BARE_PENCE.test(pence)) return { readings: { ".": inPounds(pence) }, currency: "GBP", words: words.slice(2) };
  return readings["."] ?? readings[","] ? { readings, currency: currencyIn(words, locale), words } : undefined;
}

/** `GBP` for `Price (£)` or `gbp`. Among other words, a code must be in capitals: `all` and `top` are codes too. */
export function currencyIn(words: string, locale: Locale = {}): string | undefined {
  const whole = currencyOf(words, locale);
  if (whole || !/[A-Z]{3}|gbp|eur|usd|\p{Sc}/u.test(words)) return whole;
  const signs = [...words.match(/\b[A-Z]{3}\b|\b(?:gbp|eur|usd)\b/g) ?? [], ...words.match(/\p{Sc}/gu) ?? []];
  return signs.values().map((sign) => currencyOf(sign, locale)).find(Boolean);
}

/** 1250 for "1,250 in stock". */
export function firstCount(text: string): number | undefined {
  const digits = /\d{1,3}(?:[,. ]\d{3}){1,2}(?!\d)|\d{1,9}/.exec(text)?.[0];
  return digits === undefined ? undefined : Number(digits.replace(/\D/g, ""));
}
