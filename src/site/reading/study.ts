import type { ItemType, ReadOptions } from "../../extract/extractor.ts";
import type { DraftReader, Drafts } from "../../extract/items.ts";
import { resolve } from "../../extract/resolver.ts";
import type { Page } from "../../parse/page.ts";
import { withTaught } from "../teaching/taught.ts";
import { settleCurrency } from "./currency.ts";
import type { SiteReading } from "./site-reading.ts";
import { Template } from "./templates.ts";

/** Reads a page with what is believed of its site. Without `site`, only the page's own currency switcher helps. */
export class Study implements DraftReader {
  constructor(private readonly page: Page, private readonly site?: SiteReading) {}

  read(type: ItemType, options: ReadOptions): Drafts {
    const read = this.#withLearnt(type, options);
    return this.site ? withTaught(read, type, this.page, options, this.site) : read;
  }

  #withLearnt(type: ItemType, options: ReadOptions): Drafts {
    const [{ page, site }, { extractor }] = [this, type];
    const drafts = extractor.read(page, options);
    if (!type.learntFields || options.structuredOnly) return { drafts };
    const own = resolve(drafts[0]?.candidates ?? [], extractor.fields);
    const template = site && new Template(type, page, site);
    if (drafts.length > 0 && extractor.accepts(own, page)) {
      const [{ candidates }, { length }] = [drafts[0], drafts[0].candidates];
      settleCurrency(drafts, own, page, site);
      // The places show one variant, and there is no telling which.
      const isItem = drafts.length === 1 ? template?.study(drafts[0], own) : undefined;
      const isUntouched = drafts[0].candidates === candidates && candidates.length === length;
      return { drafts, isItem, resolved: isUntouched ? own : undefined };
    }
    const vouched = template?.vouch(options, drafts);
    if (vouched) settleCurrency(vouched.drafts, resolve(vouched.drafts[0].candidates, extractor.fields), page, site);
    return vouched ?? { drafts };
  }
}
