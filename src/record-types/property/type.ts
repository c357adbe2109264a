import type { RecordType } from "../record-type.ts";
import { ADVERT_CHECKS } from "./audit.ts";
import { propertyExtractor } from "./extractor.ts";
import { type Property, PROPERTY_FIELDS } from "./fields.ts";
import { IDENTITIES_V1 } from "./identities-v1.ts";
import { PROPERTY_LINKS } from "./links.ts";
import { HOME_MATCHER } from "./matching/matcher.ts";

export const PROPERTY: RecordType<Property> = {
  name: "property",
  fields: PROPERTY_FIELDS,
  extractor: propertyExtractor,
  links: PROPERTY_LINKS,
  learntFields: ["address", "price", "postcode", "bedrooms", "bathrooms", "propertyType", "tenure", "status"],
  noticeFields: ["status"],
  keyFields: [["address", "postcode"], ["price", "priceQualifier"]],
  identitiesV1: IDENTITIES_V1,
  hasThirdParties: true,
  checks: ADVERT_CHECKS,
  feeds: {
    formats: ["a BLM file", "Rightmove’s real-time JSON messages"],
    loadMapping: async () => (await import("./feed/mapping.ts")).PROPERTY_FEED,
  },
  matcher: HOME_MATCHER,
};
