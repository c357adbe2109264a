import { CATALOGUE_SECTIONS, PRODUCT_SECTIONS, SHOP_SECTIONS } from "../../parse/urls/url-parts.ts";
import { itemLinkHint, PRICE, type Signs } from "../link-hints.ts";
import type { LinkHints, RecordType } from "../record-type.ts";
import { productExtractor } from "./extractor.ts";
import { type Product, PRODUCT_FIELDS } from "./fields.ts";
import { IDENTITIES_V1 } from "./identities-v1.ts";
import { PART_MATCHER } from "./matching/matcher.ts";

const SIGNS: Signs = {
  itemSections: PRODUCT_SECTIONS,
  itemParameter: /^(?:id_)?(?:prod|item|part|artikel|sku|mpn|pid)/,
  itemSlug: /[a-z][-_]p?[-_]?\d{4,}$|-p-\d+$/,
  itemText: PRICE,
  isList: (segment) => CATALOGUE_SECTIONS.has(segment) || SHOP_SECTIONS.has(segment),
  listText: /^(?:(?:all|our) )?(?:products|parts|categories|brands|catalog(?:ue)?|shop(?: all| now)?)$/,
};

const PRODUCT_LINKS: LinkHints = {
  hint: (clues) => itemLinkHint(clues, SIGNS),
  itemSections: PRODUCT_SECTIONS,
  sitemapName: /produ[ck]t|produit|prodott|(?<!s)item|parts|artikel/,
  readsListSitemaps: true,
};

export const PRODUCT: RecordType<Product> = {
  name: "product",
  fields: PRODUCT_FIELDS,
  extractor: productExtractor,
  links: PRODUCT_LINKS,
  keyFields: [["name"], ["price"], ["currency"]],
  learntFields: ["name", "price", "sku", "mpn", "gtin", "brand", "availability"],
  codeField: "sku",
  identitiesV1: IDENTITIES_V1,
  feeds: {
    formats: ["a Google Merchant feed", "a Shopify, WooCommerce or Wix export"],
    sample: "SKU,Name,Brand,MPN,EAN,Price ex VAT,Currency,Pack size,10+,Stock,Link\n" +
      "HB-840,Hex bolt M8 x 40,Torvik,TV840,,14.20,GBP,100,12.90,35,/products/hb-840\n" +
      "SP-13,Spanner 13 mm,Torvik,TV13,4006381333931,4.50,GBP,,,0,/products/sp-13\n",
    loadMapping: async () => (await import("./feed/mapping.ts")).PRODUCT_FEED,
  },
  matcher: PART_MATCHER,
};
