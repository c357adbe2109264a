import type { Cues, Sighting } from "../../../extract/candidates.ts";
import { countryOf, type ItemRegion, type PageText } from "../../../extract/region.ts";
import { findPhones, parsePhone, type Phone } from "../../../parse/values/phones.ts";
import { PHONE_LIKE } from "../addresses.ts";
import { remoteness } from "../region.ts";
import { kindOfSite } from "../site.ts";
import { JOB_TITLE, OFFICE_LINE, PERSONAL_LINE } from "../vocabulary/people.ts";
import type { Cue, PropertyDraft } from "../weights.ts";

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
    const place = [
      isBelow ? "a number in the advert" : "the site's number",
      isBelow ? remoteness(advert, line) : 1,
    ] as const;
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
