import type { ItemType, ReadOptions } from "../../extract/extractor.ts";
import type { Drafts } from "../../extract/items.ts";
import { resolve } from "../../extract/resolver.ts";
import type { Page } from "../../parse/page.ts";
import { withTaught } from "../teaching/taught.ts";
import { settleCurrency } from "./currency.ts";
import type { SiteReading } from "./site-reading.ts";
import { Template } from "./templates.ts";

/** Reads a page with what is believed of its site. Without `site`, only the page's own currency switcher helps. */
export function study(type: ItemType, page: Page, options: ReadOptions, site?: SiteReading): Drafts {
  const read = withLearnt(type, page, options, site);
  return site ? withTaught(read, type, page, options, site) : read;
}

function withLearnt(type: ItemType, page: Page, options: ReadOptions, site?: SiteReading): Drafts {
  const { extractor } = type;
  const drafts = extractor.read(page, options);
  if (!type.learntFields || options.structuredOnly) return { drafts };
  const candidates = drafts[0]?.candidates ?? [];
  const [own, offered] = [resolve(candidates, extractor.fields), candidates.length];
  const template = site && new Template(type, page, site);
  if (drafts.length > 0 && extractor.accepts(own, page)) {
    settleCurrency(drafts, own, page, site);
    // The places show one variant, and there is no telling which.
    const isItem = drafts.length === 1 ? template?.study(drafts[0], own) : undefined;
    const isUntouched = drafts[0].candidates === candidates && candidates.length === offered;
    return { drafts, isItem, resolved: isUntouched ? own : undefined };
  }
  const vouched = template?.vouch(options, drafts);
  if (vouched) settleCurrency(vouched.drafts, resolve(vouched.drafts[0].candidates, extractor.fields), page, site);
  return vouched ?? { drafts };
}
