import type { Cues } from "../../extract/candidates.ts";
import type { Extractor, ReadOptions } from "../../extract/extractor.ts";
import { readDeclared } from "../../extract/fields.ts";
import { type Labelled, labelledValues, offerLabelled } from "../../extract/labels.ts";
import type { Page } from "../../parse/page.ts";
import { postcodeOfAddress } from "../../parse/values/postcodes-v1.ts";
import { MAX_ADDRESS, offerAddresses, STREET_START } from "./addresses.ts";
import { offerEmails } from "./emails.ts";
import { type Business, BUSINESS_FIELDS } from "./fields.ts";
import { offerHours } from "./hours.ts";
import { hoursKey, IDENTITIES_V1, nameKey } from "./identities-v1.ts";
import { offerMarkup } from "./markup.ts";
import { offerNames } from "./names.ts";
import { offerPhones } from "./phone-numbers.ts";
import { businessRegion, siteCountry } from "./region.ts";
import { offerServices } from "./services/offer.ts";
import { BusinessDraft, type Cue } from "./weights.ts";

/** What one page says about the business whose site it is on. The store merges a site's pages into one fact sheet. */
export const businessExtractor: Extractor<Business> = {
  type: "business",
  version: 3,
  fields: {
    name: { identity: nameKey },
    phones: { gathers: 6, onConflict: "prefer-visible" },
    emails: { gathers: 6, onConflict: "prefer-visible" },
    postcode: { identity: IDENTITIES_V1.postcode, onConflict: "prefer-visible" },
    address: { follows: "postcode" },
    hours: { identity: hoursKey, onConflict: "prefer-visible" },
    services: { gathers: 40, identity: IDENTITIES_V1.services },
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
  const draft = new BusinessDraft();
  offerMarkup(draft, page, structuredOnly ? undefined : siteCountry(page));
  if (structuredOnly) return [draft];
  const site = businessRegion(page);
  const addresses = offerAddresses(draft, site);
  offerLabelled(draft, labelledValues<Business>(site, BUSINESS_FIELDS), (value) => cuesOfLabel(value, draft));
  offerNames(draft, site, addresses);
  offerPhones(draft, site, addresses);
  offerEmails(draft, site);
  offerHours(draft, site);
  offerServices(draft, site);
  return [draft];
}

/** An address is taken from its label only where none was found by its postcode. */
function cuesOfLabel({ field, value, isHidden }: Labelled<Business>, draft: BusinessDraft): Cues<Cue> {
  if (field !== "address") return ["labelled as a fact"];
  const isFirst = draft.valuesOf("postcode").length + draft.valuesOf("address").length === 0;
  return isFirst && !isHidden && STREET_START.test(value) && value.length < MAX_ADDRESS ? ["labelled as a fact"] : [];
}
