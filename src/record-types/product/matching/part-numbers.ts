// One spelling for each part number, brand and GTIN. Records keep keys made from these, so a change needs new keys.
import { longPattern } from "../../../core/long-pattern.ts";

/** A short number with one mark in it is a size: 1.5K is not 15K, and 1/2 is not 12. */
const SIZE_MARK = /(?<=(?<![\d.,/])\d{1,2})[.,/](?=\d{1,3}(?![\d.,/]))/g;
const COMPANY_WORDS = longPattern("")`
  (?: (?:ltd|limited|plc|llc|inc|incorporated|corp|corporation|co|company|gmbh|kg|ag|ab|as|sa|spa|srl|bv|nv|oy|group
  |uk|usa|europe|international|bearings?|tools|electronics?))+$`;
const NO_BRAND = new Set(["generic", "oem", "unbranded", "budget", "economy", "various", "ownbrand", "aftermarket"]);

function plain(text: string): string {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

/** `S.K.F.`, `skf` and `SKF (UK) Ltd` are one. Empty where the words name no maker. */
export function brandKey(brand: string = ""): string {
  const words = plain(brand.replace(/[®™.'’]/g, "")).replace(/[^\p{L}\d]+/gu, " ").trim();
  const key = words.replace(/^the | and\b/g, "").replace(COMPANY_WORDS, "").replaceAll(" ", "");
  return NO_BRAND.has(key) ? "" : key;
}

/** `6205-2RS`, `6205 2RS`, `62052rs` and, for that brand, `SKF 6205-2RS` are one. Every letter and digit counts. */
export function partKey(mpn: string = "", brand: string = ""): string {
  const key = plain(mpn).replace(SIZE_MARK, (mark) => mark === "/" ? "÷" : "·").replace(/[^\p{L}\d+÷·]/gu, "");
  const rest = key.slice(brand.length);
  return /\p{L}/u.test(brand) && key.startsWith(brand) && /\d/.test(rest) ? rest : key;
}

/** A UPC is an EAN with a leading zero. Empty for the numbers that GS1 leaves to each shop's own use. */
export function gtinKey(gtin: string = ""): string {
  const digits = gtin.replace(/[\s-]/g, "").padStart(14, "0");
  return /^\d{14}$/.test(digits) && !/^0(?:2|0[24])|^0{6}[02]/.test(digits) ? digits : "";
}
