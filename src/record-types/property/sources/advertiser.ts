/** The firm that placed the advert, and its branch's phone: the firm credited on a portal, or else the site's owner. */
import type { Element } from "domhandler";
import { longPattern } from "../../../core/long-pattern.ts";
import type { Cues, Sighting } from "../../../extract/candidates.ts";
import { pairsOf } from "../../../extract/labels.ts";
import { countryOf, type ItemRegion, type PageText } from "../../../extract/region.ts";
import { closest, isInNamed } from "../../../parse/html/elements.ts";
import type { Page } from "../../../parse/page.ts";
import { findPhones, parsePhone, type Phone } from "../../../parse/values/phones.ts";
import { exactly, looselyAnyOf, phrases, type Quote, verbatim } from "../../../parse/values/phrases.ts";
import { normalisePostcode } from "../../../parse/values/postcodes-v1.ts";
import { wordsOf } from "../../../parse/values/text.ts";
import { COORDINATE, PHONE_LIKE, readAddress } from "../addresses.ts";
import { isSpelledByHost, kindOfSite, MAX_TITLE, proseOf, remoteness } from "../region.ts";
import { PROSE, TITLE_SEPARATOR } from "../vocabulary/layout.ts";
import { FIRM_LABEL, JOB_TITLE, TRADE } from "../vocabulary/people.ts";
import type { Cue, PropertyDraft } from "../weights.ts";

const MAX_NAME = 60;
const MAX_IMAGES = 300;
const COPYRIGHT =
  /(?:©|\(c\)|copyright)(?:[\s©,.–-]|\d{4}|copyright){0,12}([^|©.]{3,60}?)(?: \d{4}|[.|]| all rights| [-–] |$)/i;

const LEGAL_FORM = /\b(?:ltd|limited|llp|plc|llc|inc)\b/i;
const HONORIFIC = /^(?:mr|mrs|ms|miss|mx|dr|herr|frau|mme|sra?)\b/i;
/** Words of `TRADE` that also join people's names or are surnames, and so are no sign of a firm by themselves. */
const ALSO_PERSONAL = / (?:and|&|land|sales|son)(?= |$)/gi;
/** Follows a firm's name where a page gives it in full. */
const FIRM_ENDING = /^,? (?:ltd|limited|llp|& co|estates|(?:estate|letting) agen(?:ts|cy)|lettings|real estate)\b/i;
/** Stands where a name would, and is not one. */
const NOT_A_NAME = phrases(`by$, whatsapp, ^visit, ^see, website, private, owner, landlord, particular,
  privat[eo]?, contact, email, e-mail, phone, logo, continue, close, send, submit, next, back, details, profile,
  request, enquire, more, view, share, save, unknown, null, n/a, for sale, to rent, to let, bed(?:room)?s?`);
/** A trade with no name to it: "Estate Agents", "Our Agent". */
const NO_ONE = exactly(
  `(?:the |our |all |local |super )?(?:real )?(?:estate |letting |listing )?` +
    `(?:agents?|agency|brokers?|developers?|builders?)`,
);
const BETWEEN_NAMES = /, (?!ltd|llc|inc|llp)| [|/–—•·-] |: | \(| (?:on behalf of|of|at|with|from) (?=\p{Lu})/iu;

/**
 * A firm's name without its branch, slogan or address. `isFirmsPlace` says that it stands where only a firm's name
 * does, such as after "Company" or on a logo.
 */
export function readFirm(text: string | undefined, page: PageText, isFirmsPlace = false): Quote<string> | undefined {
  const parts = (text ?? "").slice(0, 200).split(BETWEEN_NAMES);
  // "Jane Doe of Acme Realty" names the firm second.
  return parts.slice(0, 3).values().map((part, index) => {
    const name = part.trim().replace(/(?<!\b(?:co|inc|ltd))[.,:]$/i, "");
    const isName = name.length > 1 && name.length <= MAX_NAME && /\p{L}{2}/u.test(name) && wordsOf(name).length <= 7 &&
      !PROSE.test(name.replace(/^your /i, "")) && !NOT_A_NAME.test(name) && !NO_ONE.test(name) &&
      !isPhrase(name) && !/[@:£$€_]/.test(name) && !PHONE_LIKE.test(name) && !COORDINATE.test(name) &&
      !(/\d/.test(name) && readAddress(name)) && !normalisePostcode(name);
    if (!isName || index > 0 && (!TRADE.test(name) || JOB_TITLE.test(name))) return undefined;
    return isFirm(name, page, isFirmsPlace) ? verbatim(name) : undefined;
  }).find(Boolean);
}

/** "Your local expert". A firm writes its words all with capitals, or all without. */
function isPhrase(name: string): boolean {
  const plain = name.split(" ").filter((word) => /^\p{Ll}{4}/u.test(word) && !TRADE.test(word));
  return /^\p{Lu}/u.test(name) && plain.length > 1;
}

/** "Tresize Rowe" and "Tariq Okafor" look alike, so a name is taken only on a sign that it is a firm's. */
function isFirm(name: string, page: PageText, isFirmsPlace: boolean): boolean {
  if (HONORIFIC.test(name) && !TRADE.test(name) || JOB_TITLE.test(name) && !LEGAL_FORM.test(name)) return false;
  if (isPlainlyFirm(name, page.url)) return true;
  const around = page.text.split(name, 12);
  const [before, after] = [around.slice(0, -1), around.slice(1)];
  if (before.some((text) => /©[\s\d–-]{0,14}$/.test(text.slice(-16)))) return true;
  return !after.some((text) => JOB_TITLE.test(text.slice(0, 30))) &&
    (isFirmsPlace || after.some((text) => FIRM_ENDING.test(text)));
}

/** The signs that need no page: a trade word, a number, the form "Smith & Jones", or the site's own domain. */
export function isPlainlyFirm(name: string, url: URL): boolean {
  return TRADE.test(name.replace(ALSO_PERSONAL, "")) || /\d|^\S+ & \S+$/.test(name) || isSpelledByHost(name, url, true);
}

/** Comes before the advertiser's name, on its line or the line above. */
const CREDIT = new RegExp(
  `^(?:this (?:property|home|listing) is )?${
    looselyAnyOf(
      `(?:marketed|listed|advertised|presented|offered|brokered|provided|built|developed|auctioned|managed) by,
      listing (?:provided )?(?:courtesy of|by), courtesy of, about (?:this|the) (?:agent|agency|developer|builder),
      (?:listing|selling|letting|estate|managing) agent(?=:|$), agent(?=:), advertiser(?=:|$),
      contact (?:the )?(?:agent|agency|dealer)(?=:|$),
      (?:agent|agency|dealer|broker|advertiser) (?:details|information)(?=:|$), anunciante, profesional, inserzionista,
      anbieter, aangeboden door, propos[eé] par`,
    )
  }(?![a-z]) ?:? ?`,
  "i",
);
const CREDIT_IN_PROSE = longPattern("u")`
  \b(?:materials?|information|advertisement|particulars) (?:is |are )?(?:provided
  |supplied)(?: and maintained)? by (\p{Lu}[^.]{2,80})`;
/** How a description or a summary opens: "Acme Homes are delighted to offer", "…for sale by Acme Homes". */
const PRESENTS = /^(.{3,50}?) (?:(?:are|is) (?:very )?(?:delighted|pleased|proud|excited) to|(?:proudly )?presents?) /i;
const BY_FIRM = / (?:by|from|with) (\p{Lu}[\p{L}&' ]{2,50})(?:[.,]|$)/u;
/** A part of a firm, which its own site names alone: "Thame Sales". */
const DEPARTMENT = /\b(?:sales|lettings|office|branch|team|department)$|^(?:find|meet|see|other|estate agents? in)\b/i;
/** The class of the box that presents the advertiser, and the path of its page on a portal. */
const AGENT_BOX = /agen(?:t|c)|broker|branch|advertiser|dealer|anunciante|makelaar/;
const AGENT_PAGE = longPattern("i")`
  \/(?:[a-z-]{0,15}(?:agents?|agenc(?:y|ies|es?)|brokers?)\/|pro\/|(?:inmobiliarias?|agenzie|makelaars?
  |anbieter)[/-])[^/]`;

type OfferFirm = (firm: Quote<string> | undefined, at: Sighting, ...cues: Cues<Cue>) => void;

export function offerAdvertiser(draft: PropertyDraft, advert: ItemRegion): void {
  const { page } = advert;
  const site = kindOfSite(page);
  const offer: OfferFirm = (advertiser, at, ...cues) => {
    const isThePortal = site === "portal" && advertiser && isSpelledByHost(advertiser.value, page.url, true);
    if (!isThePortal) draft.offer({ advertiser }, at, ...cues);
  };
  for (const { label, value, kind, element } of pairsOf(advert)) {
    // On an agent's own site, "Office" and "Branch" give a town.
    const namesTown = /office|branch/i.test(label) && !TRADE.test(value);
    if (kind !== "sibling" && FIRM_LABEL.test(label) && !namesTown) {
      offer(readFirm(value, page, true), { element, detail: label }, "credited with the advert");
    }
  }
  for (const line of advert.lines) {
    const named = CREDIT_IN_PROSE.exec(line.text.slice(0, 400))?.[1];
    offer(readFirm(named, page, true), line, "credited in the small print");
    if (line.text.length > 200) continue;
    const credit = CREDIT.exec(line.text)?.[0];
    if (credit) {
      const following = page.lines.slice(line.index + 1, line.index + 4)
        .flatMap(({ runs, text }) => runs[0].element.name === "button" ? [] : text);
      const firms = [line.text.slice(credit.length), ...following].filter(Boolean)
        .map((text) => readFirm(text, page, FIRM_LABEL.test(credit.replace(/[ :]{1,3}$/, ""))));
      const firm = firms[0] ?? firms.find((firm) => firm && TRADE.test(firm.value));
      // Portals also credit their mortgage and map suppliers, with these vaguer words.
      const isVague = /provided|offered|presented|built|contact|details|information/i.test(credit);
      // What follows "Contact the agent" is as often a form, a person or a desk.
      const isInvitation = /contact|details|information/i.test(credit);
      if (isInvitation && firm && (!TRADE.test(firm.value) || DEPARTMENT.test(firm.value))) continue;
      offer(firm, line, isVague ? "credited vaguely" : "credited with the advert");
    }
    const byline = /^(?:by|about|contact|more (?:properties )?from) (?=\p{Lu})/iu.exec(line.text)?.[0];
    const firm = byline ? readFirm(line.text.slice(byline.length), page) : undefined;
    if (firm && /^\p{Lu}\S+ /u.test(firm.value) && TRADE.test(firm.value) && !/^(?:the|this|our) /i.test(firm.value)) {
      offer(firm, line, [/^by/i.test(byline!) ? "in a byline" : "in an invitation", remoteness(advert, line)]);
    }
  }
  for (const summary of [page.meta("description"), ...proseOf(advert).slice(0, 2)]) {
    offer(readFirm(PRESENTS.exec(summary ?? "")?.[1], page), {}, "presents the property");
  }
  const summarised = readFirm(BY_FIRM.exec(page.meta("description")?.slice(0, 300) ?? "")?.[1], page);
  if (summarised && TRADE.test(summarised.value)) offer(summarised, {}, "credited in the summary");
  offerAgentBox(advert, site !== "own", offer);
  if (site !== "portal") offerSiteOwner(draft, page, site === "unsure");
}

/** A firm that no words credit, but that has a logo, a page or a box of its own beside the advert. */
function offerAgentBox(advert: ItemRegion, mayBePortal: boolean, offer: OfferFirm): void {
  const { page } = advert;
  const linksToAgent = (element: Element): boolean =>
    !!closest(element, ({ attribs }) => AGENT_PAGE.test(attribs.href?.slice(0, 200) ?? ""), 3);
  const isOther = (firm: Quote<string> | undefined): firm is Quote<string> =>
    !!firm && !isSpelledByHost(firm.value, page.url, true) && /^[\p{Lu}\d]/u.test(firm.value);

  for (const image of mayBePortal ? page.byTag("img").slice(0, MAX_IMAGES) : []) {
    const markup = Object.values(image.attribs).join(" ").slice(0, 400);
    if (!image.attribs.alt || !/logo/i.test(markup) || !advert.owns(image)) continue;
    if (!["main", "aside"].includes(page.regionOf(image))) continue;
    if (!AGENT_BOX.test(markup.toLowerCase()) && !linksToAgent(image) && !isInNamed(image, AGENT_BOX, 3)) continue;
    const name = image.attribs.alt.replace(/(?:(?:estate )?agen(?:t|cy) )?logo(?: of| for)?:?/i, "");
    const firm = readFirm(name, page, true);
    if (!isOther(firm)) continue;
    offer(firm, { element: image }, "on the agent's logo");
    break;
  }
  for (const line of advert.lines) {
    const { element, end } = line.runs[0];
    const isLinked = end <= MAX_NAME && linksToAgent(element);
    const isHeading = mayBePortal && /^h[2-5]$/.test(line.element.name) && isInNamed(element, AGENT_BOX, 3);
    // Such a box names the staff too, so only a trade's name will do.
    const firm = isLinked || isHeading ? readFirm(line.text.slice(0, end), page) : undefined;
    if (!isOther(firm) || DEPARTMENT.test(firm.value) || !TRADE.test(firm.value)) continue;
    return offer(firm, { element }, "in the agent's box");
  }
}

/** Where the site may be a portal, its owner is only the last resort. */
function offerSiteOwner(draft: PropertyDraft, page: Page, isLastResort: boolean): void {
  const offerOwner = (text: string | undefined, cue: Cue): void => {
    const advertiser = readFirm(text, page, true);
    const isSpelled = advertiser && isSpelledByHost(advertiser.value, page.url);
    if (!advertiser || !(isSpelled || TRADE.test(advertiser.value) || cue === "the site's name")) return;
    const doubt = isLastResort && "the owner of what may be a portal";
    draft.offer({ advertiser }, {}, cue, isSpelled && "spelled by the domain", doubt);
  };
  offerOwner(page.meta("og:site_name"), "the site's name");
  const namesOwner = (part: string, at: number): boolean =>
    at === 0
      ? isSpelledByHost(part, page.url, !TRADE.test(part) || /\d/.test(part))
      : isSpelledByHost(part, page.url) || /\b(?:estates?|lettings|homes|realty|&)\b/i.test(part);
  const parts = page.title?.slice(0, MAX_TITLE).split(TITLE_SEPARATOR) ?? [];
  for (const part of parts.filter(namesOwner)) offerOwner(part, "a firm in the title");
  const notice = page.lines.slice(-60).map(({ text }) => COPYRIGHT.exec(text.slice(0, 300))?.[1]).find(Boolean);
  offerOwner(notice, "holds the copyright");
  const logo = page.byTag("img").slice(0, 5).find(({ attribs }) =>
    /logo/i.test(`${attribs.src} ${attribs.class} ${attribs.alt}`)
  );
  offerOwner(logo?.attribs.alt?.replace(/\blogo\b/i, ""), "on the site's logo");
}

const OFFICE_LINE = phrases("office, branch, company, brokerage, main, switchboard, sales cent(?:re|er)");
const PERSONAL_LINE = phrases("direct, ddi, dd, agent phone, mobile, mob, cell, whatsapp, text");
const MAX_PHONE_LINES = 8;
const MAX_MENTIONS = 10;
/** On a portal, a line this far above the headline is the portal's own. */
const PORTAL_HEADER_GAP = 12;

/** Whether the number is a fixed line that the page does not give as one person's. */
export function isBranchLine(number: string, page: PageText): boolean {
  if (parsePhone(number, undefined)?.kind !== "phone") return false;
  const digits = new RegExp([...number.slice(-7)].join("[ ().-]{0,3}"), "g");
  const leads = [...page.text.matchAll(digits).take(MAX_MENTIONS)].map(({ index }) =>
    // The words since the last number, on this line or the one above.
    page.text.slice(Math.max(0, index - 45), index).replace(/[\d\s()+.-]{0,20}$/, "").split(/\d{3}|\n/).at(-1)!
  );
  if (leads.some((lead) => PERSONAL_LINE.test(lead) || /\b[mc] ?:$/i.test(lead))) return false;
  // A North American mobile looks like any other number, so only a label can clear it.
  return !number.startsWith("+1") || leads.some((lead) => OFFICE_LINE.test(lead));
}

export function offerBranchPhone(draft: PropertyDraft, advert: ItemRegion): void {
  const { page } = advert;
  const country = countryOf(page);
  const offerPhone = (phone: Phone | undefined, at: Sighting, ...cues: Cues<Cue>): void => {
    if (phone?.kind !== "phone" || !isBranchLine(phone.number, page)) return;
    draft.offer({ branchPhone: { value: phone.number, text: phone.text.slice(0, 24) } }, at, ...cues);
  };
  // A portal's header and footer give the portal's own number.
  const lines = kindOfSite(page) !== "own"
    ? advert.lines.filter((line) => line.index > (advert.heading?.index ?? 0) - PORTAL_HEADER_GAP)
    : new Set([...advert.lines, ...page.lines.slice(0, 60), ...page.lines.slice(-80)]);
  const withPhones = lines.values().filter(({ text }) => text.length < 300 && PHONE_LIKE.test(text));
  for (const [order, line] of [...withPhones.take(MAX_PHONE_LINES)].entries()) {
    const isBesideStaff = JOB_TITLE.test(page.lines[line.index - 1]?.text.slice(0, 60) ?? "");
    const isBelow = line.index > (advert.heading?.index ?? 0) && remoteness(advert, line) < Infinity;
    const place: Cues<Cue>[0] = isBelow ? ["a number in the advert", remoteness(advert, line)] : "the site's number";
    for (const [index, phone] of findPhones(line.text, country).slice(0, 2).entries()) {
      offerPhone(phone, line, place, isBesideStaff && "beside a job title", ["after others", order + index / 2]);
    }
  }
  const link = page.byTag("a").find((link) =>
    link.attribs.href?.startsWith("tel:") && advert.owns(link) && page.regionOf(link) !== "footer"
  );
  const linked = link && parsePhone(link.attribs.href, country);
  offerPhone(linked && { ...linked, text: linked.number }, { element: link }, "a link to call");
}
