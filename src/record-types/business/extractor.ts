import type { Extractor, FieldOf, PageText, ReadOptions } from "../../extract/extractor.ts";
import { countryOf } from "../../extract/region.ts";
import type { Page } from "../../parse/page.ts";
import { localeOf } from "../../parse/values/currencies.ts";
import { findSchedules } from "../../parse/values/hours/schedules.ts";
import { findPhones, parsePhone } from "../../parse/values/phones.ts";
import { normalisePostcode, postcodeOfAddress } from "../../parse/values/postcodes-v1.ts";
import { offerAddresses } from "./addresses.ts";
import { findEmails, offerEmails } from "./emails.ts";
import type { Business } from "./fields.ts";
import { hoursKey, IDENTITIES_V1, nameKey } from "./identities-v1.ts";
import { offerMarkup } from "./markup.ts";
import { offerNames } from "./names.ts";
import { offerPhones } from "./phone-numbers.ts";
import { businessRegion, siteCountry } from "./region.ts";
import { offerServices } from "./services/offer.ts";
import { readService } from "./services/price-lists.ts";
import { offerHours } from "./shown-hours.ts";
import { BusinessDraft } from "./weights.ts";

/** What one page says about the business whose site it is on. The store merges a site's pages into one profile. */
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
  readField,
};

function read(page: Page, { structuredOnly }: ReadOptions): BusinessDraft[] {
  const draft = new BusinessDraft();
  offerMarkup(draft, page, structuredOnly ? undefined : siteCountry(page));
  if (structuredOnly) return [draft];
  const site = businessRegion(page);
  const addresses = offerAddresses(draft, site);
  offerNames(draft, site, addresses);
  offerPhones(draft, site, addresses);
  offerEmails(draft, site);
  offerHours(draft, site);
  offerServices(draft, site);
  return [draft];
}

function readField(field: FieldOf<Business>, text: string, page: PageText): Business | undefined {
  switch (field) {
    case "name":
      return { name: text };
    case "phones": {
      const country = countryOf(page);
      const found = findPhones(text, country).filter(({ kind }) => kind !== "fax");
      return {
        phones: (found.length > 0 ? found : [parsePhone(text, country)]).flatMap((phone) => phone?.number ?? []),
      };
    }
    case "emails":
      return { emails: findEmails(text) };
    case "address":
      return { address: text, postcode: postcodeOfAddress(text)?.code };
    case "postcode":
      return { postcode: normalisePostcode(text) ?? postcodeOfAddress(text)?.code };
    case "hours":
      return { hours: findSchedules(`Hours: ${text}`)[0]?.hours };
    case "services":
      return { services: [readService(text, localeOf(page.url, page.language)) ?? { name: text }] };
  }
}
