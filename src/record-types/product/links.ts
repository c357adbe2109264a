import { CATALOGUE_SECTIONS, PRODUCT_SECTIONS, SHOP_SECTIONS } from "../../parse/urls/url-sections.ts";
import { itemLinkHint, PRICE, type Signs } from "../link-hints.ts";
import type { LinkHints } from "../record-type.ts";

const SIGNS: Signs = {
  itemSections: PRODUCT_SECTIONS,
  itemParameter: /^(?:id_)?(?:prod|item|part|artikel|sku|mpn|pid)/,
  itemSlug: /[a-z][-_]p?[-_]?\d{4,}$|-p-\d+$/,
  itemText: PRICE,
  isList: (segment) => CATALOGUE_SECTIONS.has(segment) || SHOP_SECTIONS.has(segment),
  listText: /^(?:(?:all|our) )?(?:products|parts|categories|brands|catalog(?:ue)?|shop(?: all| now)?)$/,
};

export const PRODUCT_LINKS: LinkHints = {
  hint: (clues) => itemLinkHint(clues, SIGNS),
  itemSections: PRODUCT_SECTIONS,
  sitemapName: /produ[ck]t|produit|prodott|(?<!s)item|parts|artikel/,
  readsListSitemaps: true,
};
