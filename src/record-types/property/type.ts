import { longPattern } from "../../core/long-pattern.ts";
import { PROPERTY_SECTIONS } from "../../parse/urls/url-parts.ts";
import { itemLinkHint, PRICE, type Signs } from "../link-hints.ts";
import type { RecordType } from "../record-type.ts";
import { ADVERT_CHECKS } from "./audit.ts";
import { propertyExtractor } from "./extractor.ts";
import { type Property, PROPERTY_FIELDS } from "./fields.ts";
import { HOME_HISTORY } from "./history.ts";
import { IDENTITIES_V1 } from "./identities-v1.ts";
import { HOME_MATCHER } from "./matching.ts";
import { unfitFields, withoutHiddenPlace } from "./promises.ts";

const PROPERTY_LIST = longPattern()`
  ^(?:(?:(?:property|properties|houses|flats|homes)-)?(?:for-sale|to-rent|for-rent|to-let|search)|search-results
  |sales|lettings|rentals|buy|rent|auctions?|(?:current|next|upcoming)-auctions?|new-homes|catalogue)$`;

const SIGNS: Signs = {
  itemSections: PROPERTY_SECTIONS,
  itemParameter: /^(?:prop|listing|advert|lot|plot|pid)/,
  itemSlug: /\d-bed(?:room)?s?-|^(?:lot|plot)-\d|^\d{5,}$|[a-z]-\d{5,}$/,
  itemText: new RegExp(`${PRICE.source}|\\d[ -]?bed|\\b(?:guide price|offers over|poa|(?:lot|plot) \\d)`),
  isList: (segment) => PROPERTY_LIST.test(segment),
  listText: /\b(?:for sale|to rent|to let|properties|lettings|new homes|auctions?)\b/,
};

export const PROPERTY: RecordType<Property> = {
  name: "property",
  fields: PROPERTY_FIELDS,
  extractor: propertyExtractor,
  links: {
    hint: (clues) => itemLinkHint(clues, SIGNS),
    itemSections: PROPERTY_SECTIONS,
    sitemapName: /propert|listing|development|lettings|(?<![a-z])(?:p?lots?|sales?|rent(?:als)?)(?![a-z])/,
  },
  learntFields: ["address", "price", "postcode", "bedrooms", "bathrooms", "propertyType", "tenure", "status"],
  keyFields: [["address", "postcode"], ["price", "priceQualifier"]],
  identitiesV1: IDENTITIES_V1,
  hasThirdParties: true,
  checks: ADVERT_CHECKS,
  unfitFields,
  withoutHiddenPlace,
  feeds: {
    formats: ["a BLM file", "Rightmove’s real-time JSON messages"],
    sample: "Ref,Sale or let,Price,Currency,Rent period,Property type,Bedrooms,Status,Display address,Link\n" +
      'S101,sale,325000,GBP,,house,3,available,"Mill Lane, Ely, CB7",/property/s101\n' +
      'L102,let,950,GBP,month,flat,1,let agreed,"High Street, Ely, CB7",/property/l102\n',
    loadMapping: async () => (await import("./feed/mapping.ts")).PROPERTY_FEED,
  },
  history: HOME_HISTORY,
  matcher: HOME_MATCHER,
};
