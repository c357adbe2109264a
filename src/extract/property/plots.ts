/** A development's page may list its plots without giving each a page. Then each row is an advert. */
import type { Property } from "../../model/records.ts";
import { Draft } from "../extractor.ts";
import type { Advert } from "./advert.ts";
import { offering } from "./offers.ts";
import { advertLinks } from "./others.ts";
import { readRooms, readStatus, readType, ROOM_FIELDS } from "./phrases.ts";
import { offerAsking, readAskings } from "./price.ts";
import { PLOT } from "./vocabulary/layout.ts";

const SHARED_FIELDS = new Set(["address", "postcode", "advertiser", "branchPhone", "tenure"]);

/** `development` is what was read from the rest of the page. */
export function plotsOf({ page, cards, locale }: Advert, development: Draft<Property>): Draft<Property>[] {
  return cards.flatMap((card) => {
    const text = page.linesIn(card).map(({ unstruck }) => unstruck).join(" | ").slice(0, 500);
    const number = PLOT.exec(text)?.[1];
    const [asking] = number && advertLinks(page, card).length === 0 ? readAskings(text, locale) : [];
    if (!asking) return [];
    const plot = new Draft<Property>(`plot-${number}`);
    const offer = offering(plot, "text");
    const reason = "in the plot's row";
    offerAsking(plot, asking, { source: "text", weight: 0.8, reason });
    for (const field of ROOM_FIELDS) offer(field, readRooms(field, text), 0.8, reason);
    offer("propertyType", readType(text), 0.7, reason);
    offer("status", readStatus(text), 0.7, reason);
    plot.candidates.push(...development.candidates.filter(({ field }) => SHARED_FIELDS.has(field)));
    return [plot];
  });
}
