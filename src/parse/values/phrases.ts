// Vocabularies are lists of phrases between commas. Each phrase is a pattern, and one that ends in `~` is a stem.
import { unaccented } from "./text.ts";

/** A value, and the words that stated it. */
export interface Quote<Value> {
  value: Value;
  text: string;
}

export function isQuote(offered: unknown): offered is Quote<unknown> {
  return typeof offered === "object" && offered !== null && "value" in offered && "text" in offered;
}

/** Values with the phrases that mean them. */
export type Terms<Value> = readonly (readonly [Value, RegExp])[];

/** Scripts without an alphabet have no word boundaries. */
const LETTER = "[a-z\\u00df-\\u024f\\u0370-\\u052f]";
const EDGE = `(?!(?<=${LETTER})${LETTER})`;

/** The list as part of a larger pattern. */
export function anyOf(list: string): string {
  return `(?:${list.trim().split(/,\s+/).join("|")})`;
}

/** The same, but each space also stands for a hyphen, an underscore or nothing, and accents may be left out. */
export function looselyAnyOf(list: string): string {
  const spellings = new Set(list.trim().split(/,\s+/).flatMap((phrase) => [phrase, unaccented(phrase)]));
  return `(?:${[...spellings].map((phrase) => phrase.replace(/ (?![^[]*\])\??/g, "[\\s_-]?")).join("|")})`;
}

/** Finds any of the phrases as whole words, in any letter case. */
export function phrases(list: string): RegExp {
  return new RegExp(EDGE + looselyAnyOf(list.replace(/~(?=,|\s*$)/g, `${LETTER}{0,30}`)) + EDGE, "i");
}

/** Matches a text that is one of the phrases and no more, as a label is. */
export function exactly(list: string): RegExp {
  return new RegExp(`^\\W{0,3}${looselyAnyOf(list)}\\W{0,3}$`, "i");
}

export function terms<Value extends string>(table: Record<Value, string>): Terms<Value> {
  return (Object.keys(table) as Value[]).map((value) => [value, phrases(table[value])]);
}

/** The term that the text mentions first. Of two that start together, the longer wording. */
export function firstTerm<Value>(table: Terms<Value>, text: string): Quote<Value> | undefined {
  const [first] = table.flatMap(([value, pattern]) => {
    const match = pattern.exec(text);
    return match ? [{ value, text: match[0], index: match.index }] : [];
  }).sort((a, b) => a.index - b.index || b.text.length - a.text.length);
  return first && { value: first.value, text: first.text };
}

/** A value that is its own evidence. */
export function verbatim(value: string | undefined): Quote<string> | undefined {
  return value ? { value, text: value } : undefined;
}
