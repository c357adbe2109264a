/** What the property is, and on what terms: type, transaction, tenure and status. */
import { longPattern } from "../../../core/long-pattern.ts";
import type { Cues } from "../../../extract/candidates.ts";
import { type Labelled, offerLabelled } from "../../../extract/labels.ts";
import type { ItemRegion } from "../../../extract/region.ts";
import { resolve } from "../../../extract/resolver.ts";
import type { Quote } from "../../../parse/values/phrases.ts";
import { STREET } from "../../../parse/values/streets.ts";
import { isBranchAddress } from "../addresses.ts";
import type { Property } from "../fields.ts";
import { isControl, proseOf, remoteness, titleSighting } from "../region.ts";
import { NUMBERED_ADDRESS } from "../vocabulary/layout.ts";
import type { Cue, PropertyDraft } from "../weights.ts";
import {
  HOUSE_STYLE,
  readBareTransaction,
  readNotice,
  readStatedType,
  readStatus,
  readTenure,
  readTransaction,
  readType,
} from "../wording.ts";

const OPENS_WITH_TYPE = /^(?:(?:flat|apartment) \d|(?:building|development) (?:plot|site|land)\b)/i;
const TRANSACTION_OF: Record<string, Property["transaction"]> = {
  "sold": "sale",
  "sold STC": "sale",
  "under offer": "sale",
  "let": "let",
  "let agreed": "let",
};
/** Words that only place or praise a home, so that "Ground Floor Flat" is still just a type. */
const TYPE_ADJECTIVES = longPattern("i")`
  ^(?:(?:an?|ground|first|second|third|top|upper|lower|floor|garden|purpose|built|converted|period|modern|new
  |retirement|victorian|edwardian|georgian|extended|spacious|luxury|residential)[ -]){1,4}`;
const RESULT_REACH = 3;
const MAX_BADGE = 45;
/** Badges further from the headline belong to something else. */
const BADGE_REACH = 50;
const NOTICE_REACH = 20;
const MAX_NOTICE = 300;

export function offerDescription(draft: PropertyDraft, advert: ItemRegion, labelled: Labelled<Property>[]): void {
  offerTitles(draft, advert);
  const offer = (values: Labelled<Property>[]): void => offerLabelled(draft, values, (one) => cuesOfLabel(one, advert));
  offer(labelled.filter(({ field }) => field !== "rentPeriod"));
  offerBadges(draft, advert);
  offerNotice(draft, advert);
  offerProse(draft, advert);
  const path = advert.page.url.pathname.replace(/[/_+-]|%20/g, " ").slice(0, 300);
  draft.offer({ transaction: readBareTransaction(path) }, {}, "a transaction in the URL");
  draft.offer({ propertyType: readStatedType(path) }, {}, "a type in the URL");
  const folder = advert.page.url.pathname.split("/").find((name) => isAll(readType(name), name, 0.7));
  draft.offer({ propertyType: readType(folder ?? "") }, {}, "a folder of the URL");
  // An advert that has ended often shows no price.
  for (const status of draft.valuesOf("status", "stated").slice(0, 1)) {
    draft.offer({ transaction: TRANSACTION_OF[status] }, { text: status }, "follows from the status");
  }
  // A sale's details often carry a rent's period too, as a default.
  const periods = labelled.filter(({ field }) => field === "rentPeriod");
  if (periods.length > 0 && resolve(draft.candidates, {}).data.transaction !== "sale") offer(periods);
}

function offerTitles(draft: PropertyDraft, advert: ItemRegion): void {
  for (const title of advert.titles) {
    const at = titleSighting(advert, title);
    draft.offer({ transaction: readTransaction(title) }, at, "the transaction or place in the headline");
    draft.offer({ transaction: readBareTransaction(title) }, at, "hinted in the headline");
    draft.offer({ propertyType: readStatedType(title) }, at, "stated in the headline");
    const mention = OPENS_WITH_TYPE.test(title) ? "opens the headline" : "a word in the headline";
    // "12 Braemar Villas" names a street.
    if (!NUMBERED_ADDRESS.test(title) || OPENS_WITH_TYPE.test(title)) {
      draft.offer({ propertyType: readType(title) }, at, mention);
    }
    draft.offer({ tenure: readTenure(title) }, at, "mentioned in the headline");
    const status = readStatus(title);
    const isStatus = status && (/[ _-]|sstc/i.test(status.text) || title.startsWith(status.text.toUpperCase()));
    if (isStatus) draft.offer({ status }, at, "stated in the headline");
  }
}

function cuesOfLabel({ field, quote, value, kind, line, isHidden }: Labelled<Property>, advert: ItemRegion): Cues<Cue> {
  const [distance, isDoubtful] = [remoteness(advert, line), kind === "sibling" || isHidden];
  // A count stands above its word as often as below, and a closed search form asks for one too.
  if (field === "bedrooms" || field === "bathrooms") return isDoubtful ? [] : [["labelled as rooms", distance]];
  // A form asks for a town, and a branch has one.
  const isBranch = (): boolean => isBranchAddress(advert.page.lines.map(({ text }) => text), line.index);
  if (field === "town" && (isDoubtful || isBranch())) return [];
  // Many sites leave "Status: For sale" standing under a "Sold" ribbon.
  if (field === "status" && quote.value === "available" && !readStatus(value)) return ["labelled as on the market"];
  return [["labelled", distance], field === "tenure" && "a label with one meaning"];
}

/** A few words that stand alone: "Sold STC", "Freehold", "Semi-detached". */
function offerBadges(draft: PropertyDraft, advert: ItemRegion): void {
  for (const line of advert.lines) {
    if (line.text.length > 2 * MAX_BADGE || isControl(line)) continue;
    const [near, vague] = [["near the headline", remoteness(advert, line)], "a vague word near the headline"] as const;
    if (line.text.length <= MAX_BADGE) draft.offer({ tenure: readTenure(line.text) }, line, near);
    if (remoteness(advert, line) > BADGE_REACH) continue;
    draft.offer({ propertyType: readStatedType(line.text) }, line, near);
    // A builder's word for a house.
    const home = /\bbed(?:room)? home\b/i.exec(line.text)?.[0];
    if (home) draft.offer({ propertyType: "house" }, { ...line, text: home }, vague);
    draft.offer({ transaction: readTransaction(line.text) }, line, near, "may be another's transaction");
    // Further down, it is a row of the home's past sales.
    const result = remoteness(advert, line) <= RESULT_REACH && /^sold(?= (?:for|at):? \p{Sc}[\d,]+$)/iu.exec(line.text);
    if (result) draft.offer({ status: readStatus(result[0]) }, line, near);
    const runs = line.runs.map(({ start, end }) => line.text.slice(start, end));
    for (const badge of new Set([...line.text.split(/ [|•·–/-] /), ...runs])) {
      const status = readStatus(badge);
      if (isAll(status, badge, 0.75)) draft.offer({ status }, line, status.value === "available" ? vague : near);
      const type = readType(badge);
      // "Garage" and "Office" are as often features of a house.
      const isFeature = type?.value === "other" || type?.value === "commercial" || /^(?:paddock|studio)/i.test(badge);
      const isStyle = HOUSE_STYLE.test(badge) && !STREET.test(badge);
      const isType = isStyle || isAll(type, badge.replace(TYPE_ADJECTIVES, ""), 0.7);
      if (isType) draft.offer({ propertyType: type }, line, isFeature ? vague : near);
    }
  }
}

/** A banner over an ended advert outranks the details, which are left as they were, unless they say how it ended. */
function offerNotice(draft: PropertyDraft, { page, heading, owns }: ItemRegion): void {
  if (draft.valuesOf("status", "clear").some((status) => status === "sold" || status === "let")) return;
  const middle = heading?.index ?? 0;
  for (const line of page.lines.slice(Math.max(0, middle - BADGE_REACH), middle + NOTICE_REACH)) {
    if (line.text.length > MAX_NOTICE || line.region === "nav" || !owns(line.element) || isControl(line)) continue;
    draft.offer({ status: readNotice(line.text) }, line, "a notice that the advert has ended");
  }
}

function offerProse(draft: PropertyDraft, advert: ItemRegion): void {
  const prose = proseOf(advert);
  const first = <Value>(read: (text: string) => Quote<Value> | undefined): Quote<Value> | undefined =>
    prose.values().map(read).find(Boolean);
  // The description's subject: "this charming end-of-terrace cottage".
  const subject = (text: string): string => /\b(?:this|an?) ((?:[\w,-]{1,20} ){0,6}[\w-]{1,20})/i.exec(text)?.[1] ?? "";
  const homeOnly = (text: string): ReturnType<typeof readType> => {
    const type = readType(text);
    return type && ["house", "flat", "bungalow"].includes(type.value) ? type : undefined;
  };
  const type = first((text) => homeOnly(readStatedType(text)?.text ?? "") ?? readType(subject(text)));
  draft.offer({ propertyType: type }, {}, "the description's subject");
  draft.offer({ propertyType: first(homeOnly) }, {}, "in the description");
  draft.offer({ transaction: first(readTransaction) }, {}, "a transaction in the description");
  draft.offer({ tenure: first(readTenure) }, {}, "in the description");
}

/** Whether the reading takes up at least this share of the text. */
function isAll<Value>(reading: Quote<Value> | undefined, text: string, share: number): reading is Quote<Value> {
  return reading !== undefined && reading.text.length >= share * text.length;
}
