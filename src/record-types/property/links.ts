import { longPattern } from "../../core/long-pattern.ts";
import { PROPERTY_SECTIONS } from "../../parse/urls/url-sections.ts";
import { itemLinkHint, PRICE, type Signs } from "../link-hints.ts";
import type { LinkHints } from "../record-type.ts";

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

export const PROPERTY_LINKS: LinkHints = {
  hint: (clues) => itemLinkHint(clues, SIGNS),
  itemSections: PROPERTY_SECTIONS,
  sitemapName: /propert|listing|development|lettings|(?<![a-z])(?:p?lots?|sales?|rent(?:als)?)(?![a-z])/,
};
