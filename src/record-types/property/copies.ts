/** A working copy must not hold what its record may not: the exact pin, or the part of an address that is not shown. */
import type { Page } from "../../parse/page.ts";
import { anyOf } from "../../parse/values/phrases.ts";
import { STREET_WORDS } from "../../parse/values/streets.ts";

// These search a page's whole source, so each looks behind only once it has met a digit.
/** It is no part of a date, a version or a file's name. */
const DECIMAL = /\d(?<=(?:[^\d.]|%20)\d)\d{0,2}\.\d{3,}(?!\d|\.\d|[\w-]{0,40}\.(?:jpe?g|png|webp))/g;
/** With only three places, it is otherwise as likely a price. */
const BEFORE_DEGREES = /(?:l(?:at|ng|on)|geo|coord|cent[er]|map|marker|\d\.\d{3}[,;%])\D{0,40}(?:[\d.]+\W{1,3})?$/i;
const INWARD_CODE = /[ +]?\d[ABD-HJLNP-UW-Z]{2}\b(?<=\b[A-Z]{1,2}\d[A-Z\d]?[ +]?\d..)(?![\w-]*\.\w)/g;
const STREET = `(?:[a-z'.]{2,20} ){1,3}${anyOf(STREET_WORDS)}`;
const DOOR = new RegExp(`\\d(?<=(?:["'>] ?|, )\\d)\\d{0,3}[a-z]?,? (?=(${STREET})\\b)`, "gi");
/** A key of the page's data whose value names one house. */
const HOUSE_KEY = anyOf(
  "(?:house|building|flat|door|street)_?(?:name|number|no){1,2}, (?:street|full)_?address, address_?(?:line_?)?1",
);
const HOUSE = new RegExp(`(${HOUSE_KEY}\\\\?["']: ?\\\\?["'])([^"'\\\\]{1,130})`, "gi");

export function withoutHiddenPlace(source: string, page: Page): string {
  const shown = `${page.title} ${page.text}`.toLowerCase();
  const isShown = (words: string): boolean => shown.includes(words.toLowerCase());
  const isDegrees = (decimal: string, at: number): boolean =>
    /\.\d{4}/.test(decimal) || BEFORE_DEGREES.test(source.slice(Math.max(0, at - 70), at));
  return source
    .replace(DECIMAL, (decimal, at) => isDegrees(decimal, at) ? Number(decimal).toFixed(2) : decimal)
    .replace(INWARD_CODE, (code) => isShown(code.slice(-3)) ? code : "")
    .replace(DOOR, (door, street) => isShown(door + street) ? door : "")
    .replace(HOUSE, (both, key, house) => /[a-z]{3}/i.test(house) && isShown(house) ? both : key);
}
