/** Reads contact details from a few words, wherever they came from. */
import { parse } from "tldts";
import { countryOf, type PageText } from "../../extract/region.ts";
import { findPhones, parsePhone } from "../../parse/values/phones.ts";
import { type Postcode, postcodeOfAddress } from "../../parse/values/postcodes-v1.ts";
import { PLACEHOLDER_EMAIL } from "./vocabulary.ts";

export const MAX_EMAILS = 100;
const AT = "@| @ | ?[[({] ?(?:at|@) ?[\\])}] ?| at (?=[a-z\\d-]{1,63} dot )";
const DOT = " ?[[({] ?(?:dot|\\.) ?[\\])}] ?| dot ";
const EMAIL = new RegExp(
  `(?<![\\w.+%'-])([a-z\\d][\\w.+'-]{0,63})(?:${AT})([a-z\\d-]{1,63}(?:(?:\\.|${DOT})[a-z\\d-]{1,63}){1,5})`,
  "gi",
);
const SPELLED_DOT = new RegExp(DOT, "gi");

/** The addresses in a text, also those written as "name [at] host [dot] com". */
export function findEmails(text: string): string[] {
  return locateEmails(text).map(({ email }) => email);
}

export function locateEmails(text: string): { email: string; index: number }[] {
  return [...text.matchAll(EMAIL).take(MAX_EMAILS)].flatMap(({ 1: mailbox, 2: written, index }) => {
    const host = written.replace(SPELLED_DOT, ".").toLowerCase();
    const email = `${mailbox.toLowerCase()}@${host}`;
    const isHost = (parse(host).isIcann || /\.(?:example|test)$/.test(host)) && !host.startsWith("www.");
    return isHost && !PLACEHOLDER_EMAIL.test(email) ? [{ email, index }] : [];
  });
}

/** The numbers in words that are known to give some. */
export function phonesIn(words: string, page: PageText): string[] {
  const country = countryOf(page);
  const found = findPhones(words, country).filter(({ kind }) => kind !== "fax");
  return (found.length > 0 ? found : [parsePhone(words, country)]).flatMap((phone) => phone?.number ?? []);
}

/** People type postcodes in small letters too, and a district counts only at the end: "Unit B1" is none. */
export function postcodeIn(address: string): Postcode | undefined {
  const [written, raised] = [address, address.replace(/[a-z]/g, (letter) => letter.toUpperCase())].map(
    postcodeOfAddress,
  );
  const found = raised?.form === "unit" ? raised : written ?? raised;
  return found?.form !== "outward" || found.end === address.length ? found : undefined;
}
