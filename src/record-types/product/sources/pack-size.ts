/** How many pieces the price buys. */
import type { Labelled } from "../../../extract/labels.ts";
import { type ItemRegion, pricesOn } from "../../../extract/region.ts";
import type { Line } from "../../../parse/html/lines.ts";
import { folded } from "../../../parse/values/text.ts";
import type { Product } from "../fields.ts";
import { isOption } from "../region.ts";
import type { ProductDraft } from "../weights.ts";
import { BARE_COUNT, readPackSize } from "../wording.ts";

const STATEMENT =
  /^\(?(?:(?:sold|supplied|priced?|comes) (?:is )?(?:in|as|per|for) (?:a )?|per )?(?:pack|box|bag|case)s? of \d/;
const REACH_LINES = 30;

function linesNear({ lines, distanceOf }: ItemRegion): Line[] {
  return lines.filter((line) => distanceOf(line) > 0 && distanceOf(line) <= REACH_LINES && !isOption(line));
}

function isPricedSingly(region: ItemRegion): boolean {
  return linesNear(region).some(({ text }) => text.length <= 60 && /\d ?(?:each|ea)\b|price each/i.test(text));
}

export function offerPackSize(draft: ProductDraft, region: ItemRegion): void {
  const { heading, titles, locale } = region;
  if (heading) draft.offer({ packSize: readPackSize(titles[0]) }, heading, "a pack in the name");
  const statements = linesNear(region).filter(({ text }) => text.length <= 40 && STATEMENT.test(text.toLowerCase()));
  // Several are a choice of packs.
  if (statements.length === 1 && !isPricedSingly(region) && !pricesOn(statements[0], locale).length) {
    draft.offer({ packSize: readPackSize(statements[0].text) }, statements[0], "a pack in the name");
  }
}

/** Whether a labelled size is what the price buys. "500 g" is a measure, and a closed tab may give the carton's. */
export function isPricedPack({ value, isHidden }: Labelled<Product>, region: ItemRegion): boolean {
  return (BARE_COUNT.test(folded(value)) || readPackSize(value) !== undefined) && !isHidden && !isPricedSingly(region);
}
