import { readItems } from "../../src/extract/items.ts";
import { study } from "../../src/site/reading/study.ts";

/** One type's items on a page, with nothing known of its site. */
export const readAlone = (type, page, options) => readItems(type, page, options, study(type, page, options));
