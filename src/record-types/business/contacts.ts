/** The phones and emails that a page gives as the business's own. */
import { unescape } from "node:querystring";
import type { Element } from "domhandler";
import { decodeHTML } from "entities/decode";
import { siteOf } from "../../core/site.ts";
import { type Cues, weigh } from "../../extract/candidates.ts";
import { domainWordOf, type ItemRegion } from "../../extract/region.ts";
import { rawTextOf } from "../../parse/html/elements.ts";
import type { Line } from "../../parse/html/lines.ts";
import { Page } from "../../parse/page.ts";
import { findPhones, parsePhone, type Phone } from "../../parse/values/phones.ts";
import { anyOf, phrases } from "../../parse/values/phrases.ts";
import { anchorsOf, hiddenText, isInPost, isQuoted, type JoinedLines, shownText, siteCountry } from "./region.ts";
import { type BusinessDraft, type Cue, WEIGHTS } from "./weights.ts";
import { CREDIT, findEmails, locateEmails, MAX_EMAILS } from "./wording.ts";

/** One of the places where a page gives a phone or an email. */
interface Mention<Value> {
  value: Value;
  element?: Element;
  cues: Cues<Cue>;
}

function surestFirst<Value>(mentions: Mention<Value>[]): Mention<Value>[] {
  return mentions.sort((a, b) => weigh(WEIGHTS, b.cues) - weigh(WEIGHTS, a.cues));
}

/** A line for one purpose, which is not the main number. */
const SIDE_LINE = phrases(`emergenc(?:y|ies), out of hours, after.hours, accounts, billing, careers, press,
  media, text, sms, tty, tdd, pager, home, evenings?, direct, international, overseas`);
const LINES_FROM_ADDRESS = 8;

/** The main number is the one that the page makes most of: labelled, linked, repeated, at the top or by the address. */
export function offerPhones(draft: BusinessDraft, site: ItemRegion, addresses: Line[]): void {
  const { page } = site;
  const links = anchorsOf(page).filter(({ href }) => /^(?:tel|callto):/i.test(href)).slice(0, 50)
    .map((anchor) => ({ ...anchor, value: parsePhone(anchor.href, siteCountry(page)) }));
  const linked = new Set(links.map(({ value }) => value?.number));
  const shown = phonesOn(shownText(page), page, addresses);
  // Where a link's words are a number, they are what the visitor takes away, whatever the link dials.
  const buttons = links.flatMap(({ value, text, element }): Mention<Phone>[] =>
    value && !/\d{3}/.test(text) && site.owns(element) ? [{ value, element, cues: ["a hidden or linked number"] }] : []
  );
  const hidden = shown.length > 0 ? [] : phonesOn(hiddenText(page), page, []);

  for (const [number, mentions] of Map.groupBy([...shown, ...buttons, ...hidden], ({ value }) => value.number)) {
    const voice = mentions.filter(({ value }) => value.kind !== "fax");
    if (voice.length < mentions.length && !voice.some(({ value }) => value.isLabelled)) continue;
    const [{ value: { text }, element, cues }, ...repeats] = surestFirst(voice);
    const stress: Cues<Cue> = [["a repeated number", repeats.length], linked.has(number) && "also linked"];
    draft.offer({ phones: [number] }, { text, element }, ...cues, ...cues[0] === "a number on the page" ? stress : []);
  }
}

function phonesOn(joined: JoinedLines, page: Page, addresses: Line[]): Mention<Phone>[] {
  return findPhones(joined.text, siteCountry(page)).flatMap((phone, rank): Mention<Phone>[] => {
    const line = joined.ownLineAt(phone.index);
    if (!line) return [];
    const mention = { value: phone, element: line.element };
    if (isInPost(page, line.element)) return [{ ...mention, cues: ["a number in a post"] }];
    if (joined.isHidden) return [{ ...mention, cues: ["a hidden or linked number"] }];
    const before = joined.text.slice(Math.max(0, phone.index - 30), phone.index);
    const label = before.split(/\d{3}/).at(-1)!.trimEnd().split("\n").at(-1)!;
    const cues: Cues<Cue> = [
      "a number on the page",
      phone.isLabelled && "labelled",
      rank === 0 && "the page's first",
      addresses.some(({ index }) => Math.abs(line.index - index) <= LINES_FROM_ADDRESS) && "by the address",
      line.region !== "main" && "outside the main text",
      phone.kind === "mobile" && "a mobile",
      SIDE_LINE.test(label) && !/\bcall\b/i.test(label) && "a line for one purpose",
    ];
    return [{ ...mention, cues }];
  });
}

const mailbox = (list: string): RegExp => new RegExp(`^${anyOf(list)}@`);
const FRONT_DESK = mailbox(`info, information, hello, hi, contact(?:us)?, [ei]nquir(?:y|ies), office, mail,
  reception, admin, sales, bookings?, service`);
const BACK_OFFICE = mailbox(`webmaster, privacy, dpo, gdpr, jobs, careers, recruitment, hr, press, media,
  accounts, billing, complaints, abuse`);
const JOOMLA_PART = /\baddy[\da-f]{1,40} ?=((?:'[^']{0,400}'|[^';]){1,200});/g;

export function offerEmails(draft: BusinessDraft, site: ItemRegion): void {
  const { page } = site;
  const shown = [...emailsOn(shownText(page), page), ...linkedEmails(page), ...cloakedEmails(site)];
  const mentions = shown.length > 0 ? shown : emailsOn(hiddenText(page), page);
  const word = domainWordOf(page.url);
  for (const [email, same] of Map.groupBy(mentions, ({ value }) => value)) {
    const [{ cues, element }, ...repeats] = surestFirst(same);
    const isOwnDomain = siteOf(email.split("@")[1]) === siteOf(page.url.hostname) ||
      (word.length > 3 && email.replace(/[.-]/g, "").includes(word));
    const mailbox = FRONT_DESK.test(email) ? "a public mailbox" : BACK_OFFICE.test(email) && "an internal mailbox";
    const stress: Cues<Cue> = [isOwnDomain && "at the site's domain", mailbox, ["a repeated email", repeats.length]];
    draft.offer({ emails: [email] }, { text: email, element }, ...cues, ...stress);
  }
}

function emailsOn(joined: JoinedLines, page: Page): Mention<string>[] {
  const cue = joined.isHidden ? "a hidden email" : "an email on the page";
  return locateEmails(joined.text).flatMap(({ email: value, index }) => {
    const element = joined.ownLineAt(index)?.element;
    return element ? { value, element, cues: [isInPost(page, element) ? "an email in a post" : cue] } : [];
  });
}

/** Links whose words, such as "Email us", do not show the address. */
function linkedEmails(page: Page): Mention<string>[] {
  const links = anchorsOf(page).filter(({ href, text }) => /^mailto:/i.test(href) && findEmails(text).length === 0);
  return links.slice(0, MAX_EMAILS).flatMap(({ element, href, text }) => {
    const before = element.prev && "data" in element.prev ? element.prev.data.slice(-60) : "";
    if (CREDIT.test(`${before} ${text}`) || isQuoted(element)) return [];
    const cues: Cues<Cue> = [isInPost(page, element) ? "an email in a post" : "a mailto link"];
    return findEmails(unescape(href.slice(0, 500).split("?")[0])).map((value) => ({ value, element, cues }));
  });
}

/** Addresses that Cloudflare and Joomla scramble in the markup and restore in the visitor's browser. */
function cloakedEmails({ page, owns }: ItemRegion): Mention<string>[] {
  const cloudflare = page.elements.flatMap((element) => {
    const hex = element.attribs["data-cfemail"] ?? element.attribs.href?.split("/email-protection#")[1];
    return hex && owns(element) ? [unmask(hex).split("?")[0]] : [];
  });
  const scripts = page.byTag("script").map(rawTextOf).filter((code) => code.length < 3000 && code.includes("var addy"));
  const joomla = scripts.map((code) => [...code.matchAll(JOOMLA_PART)].map(([, sum]) => joinLiterals(sum)).join(""));
  return findEmails([...cloudflare, ...joomla].join("\n")).map((value) => ({ value, cues: ["an email on the page"] }));
}

/** The first byte is a key, and each later one is a character XORed with it. */
function unmask(hex: string): string {
  const [key, ...bytes] = (hex.slice(0, 600).match(/../g) ?? []).map((pair) => parseInt(pair, 16));
  return String.fromCharCode(...bytes.map((byte) => byte ^ key));
}

function joinLiterals(sum: string): string {
  return decodeHTML(sum.split("'").filter((_, index) => index % 2 === 1).join(""));
}
