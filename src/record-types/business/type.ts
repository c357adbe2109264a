import type { RecordType } from "../record-type.ts";
import { ADDRESS_EDITOR, EMAIL_EDITOR, LOCATION_EDITOR, PHONE_EDITOR, POSTCODE_EDITOR } from "./editors/contacts.ts";
import { HOURS_EDITOR } from "./editors/hours.ts";
import { SERVICE_EDITOR } from "./editors/service.ts";
import { businessExtractor } from "./extractor.ts";
import { type Business, BUSINESS_FIELDS } from "./fields.ts";
import { IDENTITIES_V1, nameKey, serviceKey } from "./identities-v1.ts";
import { BUSINESS_LINKS } from "./links.ts";
import { arrangeBranches, type Location, placeKey, settleBranches } from "./locations.ts";
import { type Service, serviceSlot } from "./services/price-lists.ts";
import { isStockPage, postcodeIn } from "./wording.ts";

export const BUSINESS: RecordType<Business> = {
  name: "business",
  fields: BUSINESS_FIELDS,
  extractor: businessExtractor,
  links: BUSINESS_LINKS,
  editors: {
    phones: PHONE_EDITOR,
    emails: EMAIL_EDITOR,
    address: ADDRESS_EDITOR,
    postcode: POSTCODE_EDITOR,
    hours: HOURS_EDITOR,
    locations: LOCATION_EDITOR,
    services: SERVICE_EDITOR,
  },
  review: {
    address: { parts: (address: string) => ({ postcode: postcodeIn(address)?.code }) },
    locations: { slot: placeKey, family: ({ name, address }: Location) => nameKey(name ?? address) },
    services: {
      slot: serviceSlot,
      family: ({ name }: Service) => serviceKey(name),
      terms: ({ group, priceIsFrom, priceMax, per, priceIncludesTax }: Service) => [
        group && serviceKey(group),
        priceIsFrom,
        priceMax && Number(priceMax),
        per,
        priceIncludesTax,
      ],
    },
  },
  arrange: arrangeBranches,
  settle: settleBranches,
  keyFields: [["name"], ["phones", "emails", "locations"]],
  identitiesV1: IDENTITIES_V1,
  isFactSheet: true,
  isInnerPage: (segment) => isStockPage(segment.replace(/\.\w+$/, "").replace(/[-_]/g, " ")),
};
