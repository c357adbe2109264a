/** A development's page may list its plots without giving each a page. Then each row is an advert. */
import { leadIn } from "../../../extract/cards.ts";
import type { ItemRegion } from "../../../extract/region.ts";
import { readAskings } from "../asking.ts";
import { PLOT } from "../vocabulary/layout.ts";
import { PropertyDraft } from "../weights.ts";
import { readRooms, readStatus, readType, ROOM_FIELDS } from "../wording.ts";
import { offerAsking } from "./price.ts";

const SHARED_FIELDS = new Set(["address", "postcode", "advertiser", "branchPhone", "tenure"]);

/** None on one plot's own page, which may list its neighbours. */
export function plotRows({ page, cards, titles, locale }: ItemRegion): { number: string; text: string }[] {
  if (titles.some((title) => PLOT.test(title))) return [];
  return cards.filter((card) => !leadIn(page, card, locale)).flatMap((card) => {
    const text = page.linesIn(card).map(({ unstruck }) => unstruck).join(" | ").slice(0, 500);
    const number = PLOT.exec(text)?.[1];
    return number ? [{ number, text }] : [];
  });
}

/** `development` is what was read from the rest of the page. */
export function plotsOf(advert: ItemRegion, development: PropertyDraft): PropertyDraft[] {
  return plotRows(advert).flatMap(({ number, text }) => {
    const [asking] = readAskings(text, advert.locale);
    if (!asking) return [];
    const plot = new PropertyDraft(`plot-${number}`);
    offerAsking(plot, asking, {}, "a figure in the plot's row");
    for (const field of ROOM_FIELDS) plot.offer({ [field]: readRooms(field, text) }, {}, "a figure in the plot's row");
    plot.offer({ propertyType: readType(text), status: readStatus(text) }, {}, "words in the plot's row");
    plot.adopt(development.candidates.filter(({ field }) => SHARED_FIELDS.has(field)));
    return [plot];
  });
}
