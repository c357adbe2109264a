import type { RecordType } from "../record-type.ts";
import { productExtractor } from "./extractor.ts";
import { type Product, PRODUCT_FIELDS } from "./fields.ts";
import { IDENTITIES_V1 } from "./identities-v1.ts";
import { PRODUCT_LINKS } from "./links.ts";
import { PART_MATCHER } from "./matching/matcher.ts";

export const PRODUCT: RecordType<Product> = {
  name: "product",
  fields: PRODUCT_FIELDS,
  extractor: productExtractor,
  links: PRODUCT_LINKS,
  keyFields: [["name"], ["price"], ["currency"]],
  learntFields: ["name", "price", "sku", "mpn", "gtin", "brand", "availability"],
  noticeFields: ["availability"],
  codeField: "sku",
  identitiesV1: IDENTITIES_V1,
  feeds: {
    formats: ["a Google Merchant feed in XML or TSV"],
    loadMapping: async () => (await import("./feed/mapping.ts")).PRODUCT_FEED,
  },
  matcher: PART_MATCHER,
};
