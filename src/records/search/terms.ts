// What a record is found by. A term runs from the start of a word or a number to the end of its value, without spaces
// or punctuation, so `6204-2RS`, `6204 2RS` and `62042rs` all begin the same term.
import type { CrawlRecord } from "../../core/records.ts";
import { findPostcodes } from "../../parse/values/postcodes-v1.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";

/** Longer terms are cut to this in the index, and checked against the record. */
export const TERM_LENGTH = 14;
const MOST_TERMS = 600;
const MOST_WORDS = 8;
const LONGEST_VALUE = 400;

/** Chinese and Japanese put no spaces between words, so each character starts one. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]`;
const PIECE = new RegExp(String.raw`\p{N}+|[a-z]+(?!\p{L})|${UNSPACED}|(?:(?!${UNSPACED})\p{L})+`, "gu");

type Worded = Pick<CrawlRecord, "type" | "key" | "url" | "data">;

/** Whether the record holds all the words. A district is never the start of another: CB2 is not CB24, nor CB2 4AB. */
export function hasWords(record: Worded, typed: string): boolean {
  const terms = termsOf(record);
  const begins = (word: string): boolean => terms.some((term) => term.startsWith(word));
  if (!readingsOf(typed).some((words) => words.every(begins))) return false;
  if (!record.data.postcode && !record.data.district) return true;
  const words = new Set(leavesOf([record.key, record.data]).flatMap((text) => text.toUpperCase().split(/[^\w]+/)));
  const districts = findPostcodes(typed.toUpperCase()).filter(({ form }) => form === "outward");
  return districts.every(({ code }) => words.has(code) || words.values().some((word) => isWithin(word, code)));
}

/** SW1A is a part of SW1, and a postcode may have been written without its space. */
function isWithin(word: string, district: string): boolean {
  return word.startsWith(district) && /^[A-Z]?(?:\d[A-Z]{2})?$/.test(word.slice(district.length));
}

export function termsOf({ type, key, url, data }: Worded): string[] {
  const fields = RECORD_TYPES.get(type)?.fields;
  const values = Object.entries(data).flatMap(([name, value]) => {
    const { kind, reviewedByEntry } = fields?.[name] ?? {};
    // Hours, price breaks and pictures would fill the index with what nobody looks for. An amount is one word.
    if (kind === "json" && !reviewedByEntry) return [];
    return kind === "decimal" ? String(value).replace(".", "") : leavesOf(value);
  });
  // A key that is the page's address would make the shop's name match all that it sells.
  const terms = new Set([pathTerm(url)]);
  for (const value of URL.canParse(key) && key.includes("/") ? values : [key, ...values]) {
    let term = "";
    for (const piece of piecesOf(value).reverse()) terms.add(term = piece + term);
  }
  return [...terms].slice(0, MOST_TERMS);
}

export function indexedForm(term: string): string {
  // The ends of paths tell them apart, so they are kept longer.
  return term.slice(0, term[0] === "/" ? 6 * TERM_LENGTH : TERM_LENGTH).replace(/\p{Surrogate}/u, "");
}

/** The ways to read what was typed: word by word, and as one code. Each word must begin one of a record's terms. */
export function readingsOf(typed: string): string[][] {
  const words = typed.split(/\s+/).map((word) => isAddress(word) ? pathTerm(word) : piecesOf(word).join(""))
    .filter(Boolean).slice(0, MOST_WORDS);
  // "Bolt-M4" may be two words in the record, and in another order.
  const parts = typed.split(/[^\p{L}\p{M}\p{N}'’]+/u).map((part) => piecesOf(part).join("")).filter(Boolean);
  const isWords = parts.length > words.length && parts.length <= MOST_WORDS && !words.some(isAddress) &&
    parts.every((part) => /\p{L}{3}/u.test(part));
  return words.length === 0 ? [] : [words, ...words.length > 1 ? [[words.join("")]] : [], ...isWords ? [parts] : []];
}

/** The host of a pasted page, which the index does not hold. */
export function hostIn(typed: string): string | undefined {
  const address = typed.split(/\s+/).find((word) => isAddress(word) && word[0] !== "/");
  return address && urlOf(address)?.hostname;
}

function isAddress(word: string): boolean {
  return /^(?:\/|https?:\/\/|[\w.-]+\.[a-z]{2,}(?::\d+)?\/)/i.test(word);
}

function urlOf(address: string): URL | null {
  return URL.parse(/^(?:\/|https?:)/i.test(address) ? address : `//${address}`, "https://site.invalid/");
}

function pathTerm(address: string): string {
  const { pathname = "", search = "" } = urlOf(address) ?? {};
  return `${pathname.replace(/\/?$/, "/")}${search}`.toLowerCase().replace(/^\/?/, "/");
}

function piecesOf(text: string): string[] {
  return text.slice(0, LONGEST_VALUE).normalize("NFKD").replace(/[\p{M}'’]/gu, "").toLowerCase().match(PIECE) ?? [];
}

function leavesOf(value: unknown): string[] {
  if (typeof value === "object") return Object.values(value ?? {}).flatMap(leavesOf);
  return typeof value === "boolean" ? [] : [String(value)];
}
