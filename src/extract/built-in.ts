import type { Fields } from "../model/records.ts";
import { businessExtractor } from "./business/business.ts";
import type { Extractor } from "./extractor.ts";
import { productExtractor } from "./product/product.ts";
import { propertyExtractor } from "./property/property.ts";

/** By type. The shared code handles every record as plain fields; each extractor is checked against its own type. */
export const BUILT_IN: ReadonlyMap<string, Extractor<Fields>> = new Map(
  [productExtractor, propertyExtractor, businessExtractor].map((
    extractor,
  ) => [extractor.type, extractor as unknown as Extractor<Fields>]),
);
