/** The phones and emails that a page gives as the business's own. */
import { unescape } from "node:querystring";
import type { Element } from "domhandler";
import { decodeHTML } from "entities/decode";
import { siteOf } from "../../core/site.ts";
import { type Cues, weigh } from "../../extract/candidates.ts";
import { domainWordOf, type ItemRegion } from "../../extract/region.ts";
import { rawTextOf } from "../../parse/html/elements.ts";
import type { Line } from "../../parse/html/lines.ts";
import { findPhones, parsePhone, type Phone } from "../../parse/values/phones.ts";
import {
  anchorsOf,
  hiddenText,
  isInPost,
  isQuoted,
  isSomeoneElses,
  type JoinedLines,
  shownText,
  siteCountry,
} from "./region.ts";
import { BACK_OFFICE, CREDIT, FRONT_DESK, SIDE_LINE } from "./vocabulary.ts";
import { type BusinessDraft, type Cue, WEIGHTS } from "./weights.ts";
import { findEmails, locateEmails, MAX_EMAILS } from "./wording.ts";

interface PhoneMention {
  phone: Phone;
  element: Element;
  cues: Cues<Cue>;
}

const LINES_FROM_ADDRESS = 8;

/** The main number is the one that the page makes most of: labelled, linked, repeated, at the top or by the address. */
export function offerPhones(draft: BusinessDraft, site: ItemRegion, addresses: Line[]): void {
  const links = anchorsOf(site.page).filter(({ href }) => /^(?:tel|callto):/i.test(href)).slice(0, 50).flatMap(
    (anchor) => {
      const phone = parsePhone(anchor.href, siteCountry(site.page));
      return phone ? [{ ...anchor, phone }] : [];
    },
  );
  const linked = new Set(links.map(({ phone }) => phone.number));
  const shown = phonesOn(shownText(site.page), site, addresses);
  // Where a link's words are a number, they are what the visitor takes away, whatever the link dials.
  const buttons = links.filter(({ text, element }) => !/\d{3}/.test(text) && site.owns(element))
    .map(({ phone, element }): PhoneMention => ({ phone, element, cues: ["a hidden or linked number"] }));
  const hidden = shown.length > 0 ? [] : phonesOn(hiddenText(site.page), site, []);

  for (const [number, mentions] of Map.groupBy([...shown, ...buttons, ...hidden], ({ phone }) => phone.number)) {
    const isVoice = mentions.some(({ phone }) => phone.kind !== "fax" && phone.isLabelled);
    if (!isVoice && mentions.some(({ phone }) => phone.kind === "fax")) continue;
    const [{ phone, element, cues }, ...repeats] = mentions.filter(({ phone }) => phone.kind !== "fax")
      .sort((a, b) => weigh(WEIGHTS, b.cues) - weigh(WEIGHTS, a.cues));
    const stress: Cues<Cue> = [["a repeated number", repeats.length], linked.has(number) && "also linked"];
    const isShown = cues[0] === "a number on the page";
    draft.offer({ phones: [number] }, { text: phone.text, element }, ...cues, ...isShown ? stress : []);
  }
}

function phonesOn(joined: JoinedLines, site: ItemRegion, addresses: Line[]): PhoneMention[] {
  return findPhones(joined.text, siteCountry(site.page)).flatMap((phone, rank): PhoneMention[] => {
    const { line, offset } = joined.locate(phone.index);
    if (isSomeoneElses(joined, line, offset)) return [];
    const { element } = line;
    if (isInPost(site.page, element)) return [{ phone, element, cues: ["a number in a post"] }];
    if (joined.isHidden) return [{ phone, element, cues: ["a hidden or linked number"] }];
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
    return [{ phone, element, cues }];
  });
}

interface EmailMention {
  email: string;
  cue: Cue;
  element?: Element;
}

const JOOMLA_PART = /\baddy[\da-f]{1,40} ?=((?:'[^']{0,400}'|[^';]){1,200});/g;

export function offerEmails(draft: BusinessDraft, site: ItemRegion): void {
  const shown = [...emailsOn(shownText(site.page), site), ...linkedEmails(site), ...cloakedEmails(site)];
  const mentions = shown.length > 0 ? shown : emailsOn(hiddenText(site.page), site);
  for (const [email, group] of Map.groupBy(mentions, ({ email }) => email)) {
    const [{ cue, element }] = group.sort((a, b) => weigh(WEIGHTS, [b.cue]) - weigh(WEIGHTS, [a.cue]));
    const word = domainWordOf(site.page.url);
    const isOwnDomain = siteOf(email.split("@")[1]) === siteOf(site.page.url.hostname) ||
      (word.length > 3 && email.replace(/[.-]/g, "").includes(word));
    const mailbox = FRONT_DESK.test(email) ? "a public mailbox" : BACK_OFFICE.test(email) && "an internal mailbox";
    const cues: Cues<Cue> = [cue, isOwnDomain && "at the site's domain", mailbox, [
      "a repeated email",
      group.length - 1,
    ]];
    draft.offer({ emails: [email] }, { text: email, element }, ...cues);
  }
}

function emailsOn(joined: JoinedLines, site: ItemRegion): EmailMention[] {
  return locateEmails(joined.text).flatMap(({ email, index }) => {
    const { line, offset } = joined.locate(index);
    if (isSomeoneElses(joined, line, offset)) return [];
    const cue = joined.isHidden ? "a hidden email" : "an email on the page";
    return [{ email, cue: isInPost(site.page, line.element) ? "an email in a post" : cue, element: line.element }];
  });
}

/** Links whose words, such as "Email us", do not show the address. */
function linkedEmails(site: ItemRegion): EmailMention[] {
  const links = anchorsOf(site.page).filter(({ href, text }) =>
    /^mailto:/i.test(href) && findEmails(text).length === 0
  );
  return links.slice(0, MAX_EMAILS).flatMap(({ element, href, text }) => {
    const before = element.prev && "data" in element.prev ? element.prev.data.slice(-60) : "";
    if (CREDIT.test(`${before} ${text}`) || isQuoted(element)) return [];
    const cue = isInPost(site.page, element) ? "an email in a post" : "a mailto link";
    return findEmails(unescape(href.slice(0, 500).split("?")[0])).map((email) => ({ email, cue, element }));
  });
}

/** Addresses that Cloudflare and Joomla scramble in the markup and restore in the visitor's browser. */
function cloakedEmails(site: ItemRegion): EmailMention[] {
  const { page } = site;
  const cloudflare = page.elements.flatMap((element) => {
    const hex = element.attribs["data-cfemail"] ?? element.attribs.href?.split("/email-protection#")[1];
    return hex && site.owns(element) ? [unmask(hex).split("?")[0]] : [];
  });
  const scripts = page.byTag("script").map(rawTextOf).filter((code) => code.length < 3000 && code.includes("var addy"));
  const joomla = scripts.map((code) => [...code.matchAll(JOOMLA_PART)].map(([, sum]) => joinLiterals(sum)).join(""));
  return findEmails([...cloudflare, ...joomla].join("\n")).map((email) => ({ email, cue: "an email on the page" }));
}

/** The first byte is a key, and each later one is a character XORed with it. */
function unmask(hex: string): string {
  const [key, ...bytes] = (hex.slice(0, 600).match(/../g) ?? []).map((pair) => parseInt(pair, 16));
  return String.fromCharCode(...bytes.map((byte) => byte ^ key));
}

function joinLiterals(sum: string): string {
  return decodeHTML(sum.split("'").filter((_, index) => index % 2 === 1).join(""));
}
