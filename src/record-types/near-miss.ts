import type { Finding } from "../core/records.ts";
import type { ExtractOptions } from "../extract/extraction.ts";
import { isHomePage, storable } from "../extract/findings.ts";
import { resolve } from "../extract/resolver.ts";
import type { Page } from "../parse/page.ts";
import { findPrices } from "../parse/values/money.ts";
import { RECORD_TYPES } from "./registry.ts";

/** An item's page may show a former price and a fee as well. A list shows more. */
const MOST_PRICES = 3;

/** For a page that gave nothing, the item that it is likely to show all the same. `isExpected` goes by its URL. */
export function nearMissOf(page: Page, options: ExtractOptions, isExpected: boolean): Finding | undefined {
  const type = options.types.map((name) => RECORD_TYPES.get(name)).find((type) => type && !type.isFactSheet);
  // Neither a rule nor a lesson could read more of it.
  if (!type || options.structuredOnly) return undefined;
  const prices = new Set(findPrices(page.mainText.slice(0, 20_000)).map(({ amount }) => amount)).size;
  if (!isExpected && (prices === 0 || prices > MOST_PRICES || isHomePage(page.url))) return undefined;
  const [draft] = type.extractor.read(page, { ...options, isItem: true });
  const { data } = resolve(draft?.candidates ?? [], type.extractor.fields);
  const url = page.url.href;
  return storable({ type: type.name, key: url, url, data, evidence: {}, confidence: {} });
}
