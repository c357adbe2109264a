/** A working copy must not hold what its record may not: the exact pin, or the part of an address that is not shown. */
import type { Page } from "../../parse/page.ts";
import { anyOf } from "../../parse/values/phrases.ts";
import { STREET_WORDS } from "../../parse/values/streets.ts";

/** It is no part of a date, a version or a file's name. */
const DECIMAL = /(?<=[^\d.]|%20)\d{1,3}\.\d{3,}(?!\d|\.\d|[\w-]{0,40}\.(?:jpe?g|png|webp))/g;
/** With only three places, it is as likely a price. */
const BEFORE_DEGREES = /(?:l(?:at|ng|on)|geo|coord|cent[er]|map|marker|\d\.\d{3}[,;%])\D{0,40}(?:[\d.]+\W{1,3})?$/i;
const POSTCODE = /\b([A-Z]{1,2}\d[A-Z\d]?)(?:[ +-]|%20)?\d[ABD-HJLNP-UW-Z]{2}\b(?![\w-]*\.\w)/g;
const DOOR = new RegExp(
  `(?<=["'>] ?|, )(?:(?:flat|apartment) \\w{1,4},? )?\\d{1,4}[a-z]?,? (?=((?:[a-z'.]{2,20} ){1,3}${
    anyOf(STREET_WORDS)
  })\\b)`,
  "gi",
);
/** A key of the page's data whose value names one house. */
const HOUSE =
  /(?<=\b(?:(?:house|building|flat|door|street)_?(?:name|number|no){1,2}|street_?address|address_?(?:line_?)?1)\\?["']: ?\\?["'])[^"'\\]{1,80}/gi;

export function withoutHiddenPlace(source: string, page: Page): string {
  const shown = `${page.title} ${page.text}`.toLowerCase();
  const isShown = (words: string): boolean => shown.includes(words.toLowerCase());
  return source
    .replace(
      DECIMAL,
      (decimal, at) =>
        /\.\d{4}/.test(decimal) || BEFORE_DEGREES.test(source.slice(Math.max(0, at - 70), at))
          ? Number(decimal).toFixed(2)
          : decimal,
    )
    .replace(POSTCODE, (code, district) => isShown(code.slice(-3)) ? code : district)
    .replace(DOOR, (door, street) => isShown(door + street) ? door : "")
    .replace(HOUSE, (house) => /\D/.test(house) && isShown(house) ? house : "");
}
