/** Reads a name or a contact detail from a few words, wherever they came from. */
import { parse } from "tldts";
import { countryOf, type PageText } from "../../extract/region.ts";
import { findPhones, parsePhone } from "../../parse/values/phones.ts";
import { anyOf, phrases } from "../../parse/values/phrases.ts";
import { type Postcode, postcodeOfAddress } from "../../parse/values/postcodes-v1.ts";
import { LEGAL_FORM, nameWords, TRAILING_LEGAL_FORM } from "./identities-v1.ts";

const MAX_LENGTH = 70;
const MAX_WORDS = 8;
/** What a page is called on any site. None of these is a business's name or one of its services. */
const STOCK_PAGE = anyOf(`home(?: ?page)?, main(?: page| menu)?, index, default, untitled(?: document| page)?,
  welcome(?: to (?:our|my) .{1,15})?, start(?:seite)?, willkommen, accueil, inicio, welkom, kontakt, impressum,
  about(?: .{1,30})?, contact(?:s|ing)?(?: .{1,30})?, get in touch, (?:how to )?find us, visit(?: us)?,
  (?:our )?locations?, (?:maps?|hours|locations?) (?:&|and) \\w+, (?:driving )?directions, maps?,
  (?:opening |business |office |store )?(?:hours|times), (?:our |the |latest )?(?:blog|news)(?: .{1,12})?, articles?,
  (?:\\w+ )?galler(?:y|ies), photos?, videos?, portfolio, (?:our |recent )?(?:work|projects), case studies,
  (?:\\w+ )?(?:testimonials?|reviews?), feedback, faq['’]?s?, frequently asked questions, help, support, resources,
  (?:useful |quick )?links, careers?, jobs?, vacancies, employment,
  (?:our |the |meet )(?:the |our )?(?:team|staff|story|people), team, staff, history, who we are, why .{1,30},
  meet .{1,30}, (?:our |all |other |more )?(?:services?|products?|treatments), what we do,
  (?:our )?(?:prices?|pricing|rates|fees)(?: list)?, (?:our )?menus?, shop, store, (?:shopping )?(?:cart|basket),
  checkout, (?:my )?account, (?:\\w+ )?log ?(?:in|out), sign (?:in|up), register, search, site ?map,
  (?:privacy|cookies?|terms|legal|accessibility|copyright|disclaimer)(?: .{1,25})?, .{1,25} policy, enquir(?:y|ies),
  (?:special |current )?(?:offers?|specials|promotions?|deals), coupons, financ(?:e|ing),
  gift (?:cards?|vouchers?|certificates?), events?, tags, (?:our )?partners, overview, more, back, top, close, next,
  previous, (?:page )?not found, error, 404, thank you, customer (?:services?|care), facebook, twitter, instagram,
  linkedin, youtube, pinterest, google\\+?, yelp, tiktok, rss, (?:site |company |header |footer |main )?logo, image,
  banner, header, my (?:site|website|blog)(?: \\d+)?, mysite, wordpress, all rights reserved`);
const IS_STOCK_PAGE = new RegExp(`^${STOCK_PAGE}$`, "i");
const LEAD_IN = anyOf(`welcome to, contact(?:ing)?(?: us| details| information| info)?(?: at| for|:)?, about(?: us)?,
  home(?: ?page)? of, logo (?:of|for), (?:directions|back|return) to`);
const TAIL = anyOf(`(?:company |header |footer |white |main )?logo\\b.{0,20}, home ?page, web ?site,
  contact(?: us| page| details| information)?`);
const PAGE_WORDS_BEFORE = new RegExp(`^${LEAD_IN} `, "i");
const PAGE_WORDS_AFTER = new RegExp(`(?:['’]s)?[ _-]${TAIL}$`, "i");
const FILE_OR_ADDRESS = /\.(?:png|jpe?g|gif|svg|webp|html?|php)\b|^www\.|https?:|@|_|\d{3}[ .-]?\d{3,4}/i;

export function isStockPage(text: string): boolean {
  return text.length <= MAX_LENGTH && IS_STOCK_PAGE.test(text);
}

/** The name in "Welcome to Smith & Son!" or "Smith & Son logo", if what is left can be one. */
export function cleanName(written: string): string | undefined {
  if (written.length > 2 * MAX_LENGTH) return undefined;
  const name = written.replace(/[®™©]/g, "").trim().replace(PAGE_WORDS_BEFORE, "").replace(PAGE_WORDS_AFTER, "")
    .replace(/^[^\p{L}\d]+|[^\p{L}\d)'’+]+$/gu, "");
  const isName = name.length >= 2 && name.length <= MAX_LENGTH && /\p{L}/u.test(name) &&
    name.split(" ").length <= MAX_WORDS && !isStockPage(name) && !FILE_OR_ADDRESS.test(name) &&
    !/^(?:us|me|our|page|form|details|info(?:rmation)?)\b(?! [A-Z]\w+ [A-Z])/i.test(name.replace(/^US\b/, "U.S."));
  return isName ? name : undefined;
}

/** The parts of a title such as "Contact | Smith & Son - Plumbers in Leeds". */
export function partsOf(title: string): string[] {
  return title.slice(0, 300).split(/ ?(?:[|»«•·›>~]|::) ?| [-–—/]{1,2} |[:–—] |- (?=[A-Z])/).filter(Boolean);
}

/** Words written for a search engine: "Plumber in Leeds", "Best Tires Reno NV". */
export function isSlogan(name: string): boolean {
  return !hasLegalForm(name) &&
    (/^(?:best|cheap|affordable|local|emergency|your|trusted|top.rated) | (?:in|near|serving) /i.test(name) ||
      /\p{Ll},? (?!UK|MD|PC|PA)[A-Z]{2}$/u.test(name));
}

export function hasLegalForm(name: string): boolean {
  return TRAILING_LEGAL_FORM.test(name);
}

/** From 0 to 1: how well a name accounts for a domain's word, by whole words or by initials. */
export function likenessToDomain(name: string, domainWord: string): number {
  const words = nameWords(name);
  const initials = words.map((word) => word[0]).join("");
  if (initials.length >= 3 && (domainWord.startsWith(initials) || domainWord.endsWith(initials))) return 0.7;
  // A domain often cuts its last word short: "physio".
  const shortened = (word: string): string =>
    [8, 7, 6, 5, 4].map((length) => word.slice(0, length)).find((stem) => domainWord.endsWith(stem)) ?? word;
  const forms = words.map((word) => domainWord.includes(word) ? word : shortened(word));
  const used = forms.filter((word) => word.length > 1 ? domainWord.includes(word) : domainWord.startsWith(words[0]));
  const domainShare = Math.min(1, used.join("").length / Math.max(1, domainWord.replace(/^the|and/g, "").length));
  const leads = used[0] === forms[0] ? 1 : 0.5;
  return domainShare * leads * (0.5 + 0.5 * used.length / Math.max(1, words.length));
}

/** Introduces whoever made or hosts the site. */
export const CREDIT = phrases(`(?:designed|developed|powered|hosted|created|site (?:built|maintained|managed|made)) by,
  (?:web ?site|site|design|development|marketing|seo|theme|template|photos?|photography|hosting) by,
  web ?design(?:ers?)?, website design, webmaster(?!@)`);
const COPYRIGHT_MARK = /©|\(c\)|\bcopyright\b/i;
const YEARS = "(?<!\\d)(?:19|20)\\d\\d(?: ?[-–] ?(?:\\d{2,4}|present))?";
const COPYRIGHT_NOISE = new RegExp(
  `©|\\(c\\)|(?:\\b(?:all |site |website )?(?:contents? )?copyright(?:ed)?|${YEARS})\\b(?: by)?`,
  "gi",
);
const SMALL_PRINT = anyOf(
  `proudly, privacy, terms, site ?map, registered, company (?:no|reg), tel, phone, is a, t/a, trading as`,
);
const COPYRIGHT_END = new RegExp(
  `\\ball rights(?: \\w+)?|[|•·]| [-–—/l] |(?<=[\\p{L})]{3})\\. | \\d{2,6} |\\b${SMALL_PRINT}\\b[^|]*|` +
    `,(?! ${LEGAL_FORM}\\b)|(?<= ${LEGAL_FORM}\\.?) (?!${LEGAL_FORM})`,
  "iu",
);

/** The name after a copyright mark, or failing that the one before it. */
export function copyrightHolders(text: string): string[] {
  const mark = COPYRIGHT_MARK.exec(text);
  if (!mark || text.length > 400) return [];
  if (/openstreetmap|map data|google|shutterstock/i.test(text.slice(0, mark.index + 30))) return [];
  const phrasesOf = (words: string): string[] =>
    words.split(CREDIT)[0].replace(COPYRIGHT_NOISE, "|").split(COPYRIGHT_END).map((part) => part.trim()).filter(
      cleanName,
    );
  const [before, after] = [text.slice(0, mark.index), text.slice(mark.index)];
  if (CREDIT.test(before)) return [];
  const holder = phrasesOf(after.split(/all rights/i)[0])[0] ?? phrasesOf(before).at(-1) ?? phrasesOf(after)[0];
  return holder && /[\p{Lu}\d]/u.test(holder.slice(0, 4)) ? [holder] : [];
}

export const MAX_EMAILS = 100;
const AT = "@| @ | ?[[({] ?(?:at|@) ?[\\])}] ?| at (?=[a-z\\d-]{1,63} dot )";
const DOT = " ?[[({] ?(?:dot|\\.) ?[\\])}] ?| dot ";
const EMAIL = new RegExp(
  `(?<![\\w.+%'-])([a-z\\d][\\w.+'-]{0,63})(?:${AT})([a-z\\d-]{1,63}(?:(?:\\.|${DOT})[a-z\\d-]{1,63}){1,5})`,
  "gi",
);
const SAMPLE_MAILBOX = anyOf(`no-?reply, you, your-?(?:name|email), name, user(?:name)?, someone, example,
  email(?=@example), filler, john\\.?doe`);
const SAMPLE_HOST = anyOf(`(?:your|my)-?(?:domain|site|website|company|email)\\.[a-z.]+,
  (?:domain|address|company|website|mailservice)\\.com`);
/** Left in by a template, or shown in a form as an example. */
const PLACEHOLDER_EMAIL = new RegExp(`^${SAMPLE_MAILBOX}@|@${SAMPLE_HOST}$`);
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
  const raised = postcodeOfAddress(address.replace(/[a-z]/g, (letter) => letter.toUpperCase()));
  const found = raised?.form === "unit" ? raised : postcodeOfAddress(address) ?? raised;
  return found?.form !== "outward" || found.end === address.length ? found : undefined;
}
