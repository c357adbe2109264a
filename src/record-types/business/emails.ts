import { unescape } from "node:querystring";
import type { Element } from "domhandler";
import { decodeHTML } from "entities/decode";
import { siteOf } from "../../core/site.ts";
import { type Cues, weigh } from "../../extract/candidates.ts";
import { domainWordOf, type ItemRegion } from "../../extract/region.ts";
import { rawTextOf } from "../../parse/html/elements.ts";
import { anchorsOf, hiddenText, isInPost, isQuoted, isSomeoneElses, type JoinedLines, shownText } from "./region.ts";
import { BACK_OFFICE, CREDIT, FRONT_DESK } from "./vocabulary.ts";
import { type BusinessDraft, type Cue, WEIGHTS } from "./weights.ts";
import { findEmails, locateEmails, MAX_EMAILS } from "./wording.ts";

interface Mention {
  email: string;
  cue: Cue;
  element?: Element;
}

const JOOMLA_PART = /\baddy[\da-f]{1,40} ?=((?:'[^']{0,400}'|[^';]){1,200});/g;
export function offerEmails(draft: BusinessDraft, site: ItemRegion): void {
  const shown = [...writtenOn(shownText(site.page), site), ...linked(site), ...cloaked(site)];
  const mentions = shown.length > 0 ? shown : writtenOn(hiddenText(site.page), site);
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

function writtenOn(joined: JoinedLines, site: ItemRegion): Mention[] {
  return locateEmails(joined.text).flatMap(({ email, index }) => {
    const { line, offset } = joined.locate(index);
    if (isSomeoneElses(joined, line, offset)) return [];
    const cue = joined.isHidden ? "a hidden email" : "an email on the page";
    return [{ email, cue: isInPost(site.page, line.element) ? "an email in a post" : cue, element: line.element }];
  });
}

/** Links whose words, such as "Email us", do not show the address. */
function linked(site: ItemRegion): Mention[] {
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
function cloaked(site: ItemRegion): Mention[] {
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
