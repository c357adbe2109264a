import { z } from "zod";
import type { CrawlRecord } from "../../../core/records.ts";
import { findOffers } from "../../../records/matching/offers.ts";
import { listedFrom, listOf, paging, text } from "../../../operations/fields.ts";
import { RECORD } from "../../../operations/records/shapes.ts";
import { type Route, route } from "./route.ts";

const OFFER = z.object({
  unitPrice: z.string().nullable().describe("A decimal, for one piece at this quantity. Null where there is no price."),
  currency: z.string().nullable(),
  pieces: z.int().describe("How many must be bought, in whole packs."),
  total: z.string().nullable(),
  tax: z.enum(["excluded", "included", "unknown"]).describe("Whether these prices hold VAT."),
  vatRemoved: z.number().optional().describe("The per cent that was taken off the shop's price."),
  inStock: z.boolean().nullable().describe("Whether the shop has that many."),
  record: RECORD,
}).meta({ id: "Offer" });

export const OFFER_ROUTES: Route[] = [
  route({
    id: "listOffers",
    method: "GET",
    path: "/offers",
    summary: "Who has a part, the cheapest first within each currency",
    query: {
      mpn: text(200).optional().describe("The manufacturer's part number, in any spelling. Give this or `gtin`."),
      gtin: text(30).optional(),
      brand: text(200).optional(),
      quantity: z.int().min(1).max(1e9).default(1).describe("How many pieces are wanted."),
      vatRate: z.number().min(0).max(100).optional().describe("In per cent, in place of the country's standard rate."),
      ...paging(z.int().min(0)),
    },
    blames: "mpn",
    answer: listOf(OFFER),
    async handle(query, { store }) {
      const offers = await findOffers(store, query);
      return listedFrom(offers.map((offer) => ({ ...offer, record: offer.record as CrawlRecord })), query);
    },
  }),
];
