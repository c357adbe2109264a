/** The firm that placed the advert: the one credited on a portal, or else the site's owner. */
import { siteOf } from "../../model/site.ts";
import type { PageText } from "../extractor.ts";
import { normalisePostcode } from "../postcodes.ts";
import { type Advert, fading, MAX_TITLE, proseOf, wordsOf } from "./advert.ts";
import { type Offer, verbatim } from "./offers.ts";
import { COORDINATE, PHONE_LIKE, readAddress } from "./place.ts";
import { PROSE, TITLE_SEPARATOR } from "./vocabulary/layout.ts";
import {
  BY_FIRM,
  CREDIT,
  FIRM_LABEL,
  FIRST_NAME,
  HONORIFIC,
  JOB_TITLE,
  LEGAL_FORM,
  NOT_A_NAME,
  PORTAL,
  PRESENTS,
  TRADE,
} from "./vocabulary/people.ts";
import type { Reading } from "./vocabulary/terms.ts";

const MAX_NAME = 60;
const COPYRIGHT =
  /(?:©|\(c\)|copyright)(?:[\s©,.–-]|\d{4}|copyright){0,12}([^|©.]{3,60}?)(?: \d{4}|[.|]| all rights| [-–] |$)/i;

/** A firm's name without its branch, slogan or address. `label` is what introduced it. */
export function readFirm(text: string | undefined, page: PageText, label = ""): Reading<string> | undefined {
  const parts = (text ?? "").slice(0, 200).split(/, (?!ltd|llc|inc|llp)| [|–—•·-] | \(| (?:of|at|with) (?=\p{Lu})/iu);
  // "Jane Doe of Acme Realty" names the firm second.
  return parts.slice(0, 3).values().map((part, index) => {
    const name = part.trim().replace(/(?<!\b(?:co|inc|ltd))[.,:]$/i, "");
    const isName = name.length > 1 && name.length <= MAX_NAME && /\p{L}{2}/u.test(name) && wordsOf(name).length <= 7 &&
      !PROSE.test(name.replace(/^your /i, "")) && !NOT_A_NAME.test(name) && !/[@:£$€_]/.test(name) &&
      !PHONE_LIKE.test(name) && !COORDINATE.test(name) && !(/\d/.test(name) && readAddress(name)) &&
      !normalisePostcode(name);
    if (!isName || index > 0 && (!TRADE.test(name) || JOB_TITLE.test(name))) return undefined;
    return mayBePerson(name, label, page) ? undefined : verbatim(name);
  }).find(Boolean);
}

/** Many firms bear a founder's name, so a name shaped like a person's passes only where the page shows it is a firm's. */
function mayBePerson(name: string, label: string, page: PageText): boolean {
  const words = name.split(" ");
  if (HONORIFIC.test(name) && !TRADE.test(name) || JOB_TITLE.test(name) && !LEGAL_FORM.test(name)) return true;
  if (TRADE.test(name) || /\d/.test(name) || words.length > 4 || isSpelledByHost(name, page.url, true)) return false;
  if (words.length === 1) return FIRST_NAME.test(name);

  const mentions = page.text.split(name, 12).slice(0, 11);
  const isStaff = mentions.slice(1).some((after) => JOB_TITLE.test(after.slice(0, 30)));
  const isFirm =
    mentions.slice(1).some((after) => /^ (?:ltd|limited|llp|& co|estate|letting|real estate)/i.test(after)) ||
    mentions.slice(0, -1).some((before) => /©[\s\d–-]{0,14}$/.test(before.slice(-16)));
  if (isFirm || FIRM_LABEL.test(label) && !isStaff) return false;
  return isStaff || FIRST_NAME.test(words[0]) || !/marketed|presented|about|site/i.test(label);
}

/** Whether the site's domain is made from the name: all of it, or just its first word or its initials. */
function isSpelledByHost(name: string, url: URL, wholly = false): boolean {
  const domain = siteOf(url.hostname).split(".")[0].replaceAll("-", "");
  const words = wordsOf(name).filter((word) => word !== "the");
  if (wholly) return [words, wordsOf(name.replace("&", "and"))].some((all) => domain.includes(all.join("")));
  return words.length > 0 && (domain.startsWith(words[0]) && words[0].length > 2 || domain.includes(words.join("")) ||
    words.length > 1 && domain.startsWith(words.map((word) => word[0]).join("")));
}

export function isPortal({ page }: Advert): boolean {
  return page.lines.some(({ text }) => text.length < 200 && PORTAL.test(text));
}

/** What tells one firm from another, whatever its branch or legal form. */
export function firmIdentity(name: string): string {
  return wordsOf(name).find((word) => word !== "the") ?? name;
}

export function offerAdvertiser(advert: Advert, offer: Offer): void {
  const { page } = advert;
  const onPortal = isPortal(advert);
  const offerCredit = (firm: Reading<string> | undefined, weight: number, reason: string): void => {
    if (!(onPortal && firm && isSpelledByHost(firm.value, page.url, true))) offer("advertiser", firm, weight, reason);
  };
  for (const { label, value, kind } of advert.pairs) {
    // On an agent's own site, "Office" and "Branch" give a town.
    const namesTown = /office|branch/i.test(label) && !TRADE.test(value);
    if (kind !== "sibling" && FIRM_LABEL.test(label) && !namesTown) {
      offerCredit(readFirm(value, page, label), 0.75, "labelled as the firm");
    }
  }
  for (const line of advert.lines) {
    if (line.text.length > 200) continue;
    const credit = CREDIT.exec(line.text)?.[0];
    if (credit) {
      const following = page.lines.slice(line.index + 1, line.index + 4).filter(({ runs }) =>
        runs[0].element.name !== "button"
      ).map(({ text }) => text);
      const firms = [line.text.slice(credit.length), ...following].filter(Boolean)
        .map((text) => readFirm(text, page, credit.replace(/[ :]{1,3}$/, "")));
      const firm = firms[0] ?? firms.find((firm) => firm && TRADE.test(firm.value));
      // Portals also credit their mortgage and map suppliers, with these vaguer words.
      offerCredit(firm, /provided|offered|presented|built/i.test(credit) ? 0.5 : 0.7, "credited with the advert");
    }
    const byline = /^(?:by|about|contact|more (?:properties )?from) (?=\p{Lu})/iu.exec(line.text)?.[0];
    const firm = byline ? readFirm(line.text.slice(byline.length), page) : undefined;
    if (firm && /^\p{Lu}\S+ /u.test(firm.value) && TRADE.test(firm.value) && !/^(?:the|this|our) /i.test(firm.value)) {
      offerCredit(firm, fading(advert, line, /^by/i.test(byline!) ? 0.6 : 0.4, 0.3), "in a byline");
    }
  }
  for (const summary of [page.meta("description"), ...proseOf(advert).slice(0, 2)]) {
    const firm = readFirm(PRESENTS.exec(summary ?? "")?.[1], page, "presented by");
    offerCredit(firm, 0.45, "presents the property");
  }
  const summarised = readFirm(BY_FIRM.exec(page.meta("description")?.slice(0, 300) ?? "")?.[1], page);
  if (summarised && TRADE.test(summarised.value)) offerCredit(summarised, 0.4, "credited in the summary");
  if (onPortal) offerLogos(advert, offerCredit);
  else offerSiteOwner(advert, offer);
}

function offerLogos(
  advert: Advert,
  offer: (firm: Reading<string> | undefined, weight: number, reason: string) => void,
): void {
  const { page } = advert;
  const logo = page.byTag("img").find((image) =>
    /(?:agen|broker|branch|advertiser).{0,20}logo/i.test(Object.values(image.attribs).join(" ").slice(0, 400)) &&
    image.attribs.alt && advert.owns(image)
  );
  const name = logo?.attribs.alt.replace(/(?:(?:estate )?agen(?:t|cy) )?logo(?: of| for)?:?/i, "");
  offer(readFirm(name, page), 0.36, "on the agent's logo");
}

function offerSiteOwner({ page }: Advert, offer: Offer): void {
  const offerOwner = (text: string | undefined, weight: number, reason: string): void => {
    const firm = readFirm(text, page, "site");
    if (!firm) return;
    const isSpelled = isSpelledByHost(firm.value, page.url);
    if (isSpelled || TRADE.test(firm.value) || reason === "the site's name") {
      offer("advertiser", firm, weight + (isSpelled ? 0.15 : 0), reason);
    }
  };
  offerOwner(page.meta("og:site_name"), 0.42, "the site's name");
  const [opening = "", ...rest] = page.title?.slice(0, MAX_TITLE).split(TITLE_SEPARATOR) ?? [];
  if (opening && isSpelledByHost(opening, page.url, true)) offerOwner(opening, 0.36, "opens the title");
  for (const part of rest) {
    if (isSpelledByHost(part, page.url) || /\b(?:estates?|lettings|homes|realty|&)\b/i.test(part)) {
      offerOwner(part, 0.36, "ends the title");
    }
  }
  const notice = page.lines.slice(-60).map(({ text }) => COPYRIGHT.exec(text.slice(0, 300))?.[1]).find(Boolean);
  offerOwner(notice, 0.34, "holds the copyright");
  const logo = page.byTag("img").slice(0, 5).find(({ attribs }) =>
    /logo/i.test(`${attribs.src} ${attribs.class} ${attribs.alt}`)
  );
  offerOwner(logo?.attribs.alt?.replace(/\blogo\b/i, ""), 0.3, "on the site's logo");
}
