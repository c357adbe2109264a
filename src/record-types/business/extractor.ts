import type { Fields, Season } from "../../core/records.ts";
import { isoTime } from "../../core/time.ts";
import type { Cues } from "../../extract/candidates.ts";
import type { Extractor, FieldTraits, ReadOptions } from "../../extract/extractor.ts";
import { readDeclared } from "../../extract/fields.ts";
import { type Labelled, labelledValues, offerLabelled } from "../../extract/labels.ts";
import type { ItemRegion } from "../../extract/region.ts";
import { resolve } from "../../extract/resolver.ts";
import type { Page } from "../../parse/page.ts";
import type { Hours } from "../../parse/values/hours/schedules.ts";
import { postcodeOfAddress } from "../../parse/values/postcodes-v1.ts";
import { type Address, foldedAddresses, MAX_ADDRESS, offerAddresses, STREET_START } from "./addresses.ts";
import { offerBranches } from "./branches.ts";
import { offerEmails, offerPhones } from "./contacts.ts";
import { type Business, BUSINESS_FIELDS } from "./fields.ts";
import { offerHours } from "./hours.ts";
import { hoursKey, IDENTITIES_V1, nameKey } from "./identities-v1.ts";
import { placeKey } from "./locations.ts";
import { offerMarkup, ownBusinesses } from "./markup.ts";
import { offerNames } from "./names.ts";
import { businessRegion, siteCountry } from "./region.ts";
import { offerServices } from "./services/offer.ts";
import { serviceSlot } from "./services/price-lists.ts";
import { BusinessDraft, type Cue } from "./weights.ts";

const YEARS_AHEAD = 6;
const MAX_TURNS = 12;
const HOURS: FieldTraits<Business, Hours> = { identity: hoursKey, onConflict: "prefer-visible" };

/** What one page says about the business whose site it is on. The store merges a site's pages into one fact sheet. */
export const businessExtractor: Extractor<Business> = {
  type: "business",
  version: 4,
  fields: {
    name: { identity: nameKey },
    phones: { gathers: 6, onConflict: "prefer-visible" },
    emails: { gathers: 6, onConflict: "prefer-visible" },
    postcode: { identity: IDENTITIES_V1.postcode, onConflict: "prefer-visible" },
    address: { follows: "postcode" },
    hours: HOURS,
    locations: { gathers: 40, identity: placeKey },
    services: { gathers: 100, identity: serviceSlot },
  },
  read,
  accepts: ({ data }) => Object.keys(data).length > 0,
  key: (_data, page) => page.url.hostname,
  readField: (field, words, page) => ({
    ...readDeclared(BUSINESS_FIELDS, field, words, page),
    ...field === "address" && { postcode: postcodeOfAddress(words)?.code },
  }),
};

function read(page: Page, { structuredOnly }: ReadOptions): BusinessDraft[] {
  const draft = new BusinessDraft(isoTime(Date.now()).slice(0, 10));
  const marked = offerMarkup(draft, page, structuredOnly ? undefined : siteCountry(page));
  offerHours(draft, page, ownBusinesses(page), structuredOnly);
  const addresses = structuredOnly ? [] : offerShown(draft, businessRegion(page));
  const hasBranches = offerBranches(draft, page, addresses, marked);
  if (draft.turns.size > 0 && !hasBranches) draft.seasons = seasonsOf(draft, page, structuredOnly);
  return [draft];
}

function offerShown(draft: BusinessDraft, site: ItemRegion): Address[] {
  const addresses = offerAddresses(draft, site);
  const lines = addresses.map(({ first }) => first);
  offerLabelled(draft, labelledValues<Business>(site, BUSINESS_FIELDS), (value) => cuesOfLabel(value, draft));
  offerNames(draft, site, lines);
  offerPhones(draft, site, lines);
  offerEmails(draft, site);
  offerServices(draft, site);
  return addresses.length > 0 ? [...addresses, ...foldedAddresses(site.page)] : [];
}

/** The hours that the page will give on each day when a season starts or ends, since it need not change to do so. */
function seasonsOf({ today, turns }: BusinessDraft, page: Page, structuredOnly: boolean): Season[] {
  const years = Array.from({ length: YEARS_AHEAD }, (_, ahead) => parseInt(today) + ahead);
  const days = years.flatMap((year) => [...turns].slice(0, MAX_TURNS).map((turn) => `${year}-${turn}`));
  return days.filter((day) => day > today).sort().map((day) => {
    const then = new BusinessDraft(day);
    offerHours(then, page, ownBusinesses(page), structuredOnly);
    const { data, evidence } = resolve(then.candidates, { hours: HOURS as FieldTraits<Fields, unknown> });
    return { from: Date.parse(day), field: "hours", value: data.hours, evidence: evidence.hours };
  });
}

/** An address is taken from its label only where none was found by its postcode. */
function cuesOfLabel({ field, value, isHidden }: Labelled<Business>, draft: BusinessDraft): Cues<Cue> {
  if (field !== "address") return ["labelled as a fact"];
  const isFirst = draft.valuesOf("postcode").length + draft.valuesOf("address").length === 0;
  return isFirst && !isHidden && STREET_START.test(value) && value.length < MAX_ADDRESS ? ["labelled as a fact"] : [];
}
