/** Tells an address from the words around it, wherever they came from. */
import { findPrices } from "../../parse/values/money.ts";
import { findPostcodes, postcodeOfAddress } from "../../parse/values/postcodes-v1.ts";
import { STREET } from "../../parse/values/streets.ts";
import { NOT_AN_ADDRESS, NUMBERED_ADDRESS, PROSE } from "./vocabulary/layout.ts";
import { BRANCH } from "./vocabulary/people.ts";
import { describesHome } from "./wording.ts";

export const MAX_ADDRESS = 130;
export const PHONE_LIKE = /(?<![\d£$€,])(?:\+\d|\(?0|\(?\d{3}[).-])[\d ().-]{7,16}\d/;
export const COORDINATE = /(?<![\w.])\d{1,3}\.(?:\d{4}|\d{3}(?:,|%2C) ?-?\d{1,3}\.\d{3})/;

/** The address in a headline or a line, without the words around it: "2 bed flat to rent in Mill Lane, Ely - £900". */
export function readAddress(text: string): string | undefined {
  if (text.length > 2 * MAX_ADDRESS) return undefined;
  const unpriced = findPrices(text).reduceRight(
    (rest, { start, end }) => `${rest.slice(0, start)}|${rest.slice(end)}`,
    text,
  );
  return unpriced.split(/\|| [–—·•-] (?<!\b\d{4,5} . )(?!\d{6}\b)/).map(withoutDescription).find((part) =>
    part.length <= MAX_ADDRESS && isAddressLike(part) &&
    (postcodeOfAddress(part) !== undefined || STREET.test(part) && /,|^\d/.test(part) || NUMBERED_ADDRESS.test(part) ||
      /^\p{Lu}[^,]+, \p{Lu}/u.test(part))
  );
}

export function namesStreet(text: string): boolean {
  return STREET.test(text) || NUMBERED_ADDRESS.test(text);
}

function withoutDescription(part: string): string {
  let rest = part.replace(/^\s*(?:address|location) ?:/i, "");
  const [, described, place] = /^(.+?) (?:in|at|on|en|à) (.+)$/i.exec(rest) ?? [];
  if (place && describesHome(`${described} in`)) rest = place;
  else if (describesHome(rest)) {
    const parts = rest.split(/,| (?=(?:\d+ bed|for sale|to let|to rent))|(?<=for sale|to rent|to let):? /i);
    rest = parts.filter((part) => !describesHome(part)).map((part) => part.trim()).join(", ");
  }
  // An English-language address ends at its postcode.
  const code = findPostcodes(rest).find(({ country, form, end }) =>
    country &&
    (form === "unit" || /^(?:$|\)| [A-Za-z]{4}| \d{3})/.test(rest.slice(end)) && rest.slice(0, end).includes(","))
  );
  if (code && code.start > 0) rest = rest.slice(0, code.end + Number(rest[code.end] === ")"));
  return rest.replace(/^[\s,:–-]{1,5}|[\s,:(–-]{1,5}$/g, "");
}

/** Not a sentence, and free of contact details and coordinates. */
export function isAddressLike(text: string): boolean {
  return text.length <= MAX_ADDRESS && /\p{L}{3}/u.test(text) && !PROSE.test(text) && !/[@!?]/.test(text) &&
    !PHONE_LIKE.test(text) && !COORDINATE.test(text) && !describesHome(text) && !NOT_AN_ADDRESS.test(text);
}

/** Whether the line at `index` is part of a branch's contact details. */
export function isBranchAddress(lines: readonly string[], index: number): boolean {
  const isContact = (text: string): boolean => text.length < 200 && (BRANCH.test(text) || PHONE_LIKE.test(text));
  // A branch's address may take several short lines below its name.
  const above = lines.slice(Math.max(0, index - 4), index);
  const block = above.slice(Math.max(0, above.findLastIndex((text) => text.length > 30 || /[£$€]/.test(text))));
  const below = lines.slice(index + 1, index + 4);
  const phone = below.findIndex((text) => PHONE_LIKE.test(text.slice(0, 40)));
  return [...block, lines[index]].some(isContact) ||
    phone >= 0 && below.slice(0, phone).every((text) => text.length <= 20 && !/[£$€]|bed/i.test(text));
}
