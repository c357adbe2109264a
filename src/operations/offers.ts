// Who has a part, and at what price.
import * as z from "zod";
import type { CrawlRecord } from "../core/records.ts";
import { count } from "../core/text.ts";
import { HOUR } from "../core/time.ts";
import { priceText } from "../parse/values/money.ts";
import type { Product } from "../record-types/product/fields.ts";
import { type Order, QUOTED, quoteFor } from "../record-types/product/matching/quote.ts";
import { MATCHED_BY } from "../record-types/product/matching/wanted.ts";
import { Groups } from "../records/matching/groups.ts";
import { CONDITIONS, findOffers, MAX_QUANTITY, nearNumbers, type Offer } from "../records/matching/offers.ts";
import { adoptBrands } from "../records/matching/stored-groups.ts";
import type { Store } from "../store/store.ts";
import { listedFrom, listOf, paging, text } from "./fields.ts";
import { operation } from "./operation.ts";
import { latestChanges } from "./records/records.ts";
import { RECORD } from "./records/shapes.ts";

export const OFFER = QUOTED.extend({
  matchedBy: z.enum(MATCHED_BY).describe("Where the shop gives what was asked for. The first two are the surest."),
  record: RECORD as z.ZodType<CrawlRecord<Product>>,
}).meta({ id: "Offer" });

export const TERMS_OF_ORDER = {
  condition: z.enum(CONDITIONS).optional().describe("The worst condition that will do (default: new)."),
  vatRate: z.number().min(0).max(100).optional().describe("In per cent, in place of the country's standard rate."),
};

const WORDS = ["part", "each", "total", "tax", "stock", "delivery", "match", "seen"] as const;

export const listOffers = operation({
  summary: "List who has a part, the cheapest first within each currency",
  route: "GET /offers",
  input: {
    mpn: text(200).optional().describe("The manufacturer's part number, in any spelling."),
    gtin: text(30).optional().describe("The part's GTIN, EAN or UPC, in place of that."),
    brand: text(200).optional().describe("Only this maker's."),
    quantity: z.int().min(1).max(MAX_QUANTITY).default(1).describe("How many pieces are wanted."),
    ...TERMS_OF_ORDER,
    ...paging(z.int().min(0)),
  },
  blames: "mpn",
  output: listOf(OFFER),
  async run(query, { store, policy, note }) {
    await adoptBrands(store, policy.matching);
    const offers = await findOffers(store, query);
    if (offers.length === 0) {
      const isUsed = (await findOffers(store, { ...query, condition: "any" })).length > 0;
      const near = (await nearNumbers(store, await Groups.of(store), query))
        .map(({ brand, mpn }) => [brand, mpn].filter(Boolean).join(" ")).join(", ");
      const none = `No live record is of that part.${near && ` Near: ${near}.`}`;
      note(isUsed ? "It is offered only in a worse condition. Try --condition any." : none);
    }
    return listedFrom(offers, query);
  },
  command: {
    usage: "offers",
    example: "offers --mpn 6205-2RS --brand SKF --quantity 25",
    columns: {
      SHOP: ({ record }) => record.site,
      ...Object.fromEntries(WORDS.map((name) => [name.toUpperCase(), (offer: Offer) => offerInWords(offer)[name]])),
      PAGE: ({ record }) => record.url,
    },
  },
});

const NOT_IN_STOCK: Record<string, string> = {
  OutOfStock: "out of stock",
  PreOrder: "pre-order",
  BackOrder: "back order",
  Discontinued: "discontinued",
};

/** For the command's table and the console's. */
export function offerInWords(
  { unitPrice, currency, pieces, total, tax, vatRemoved, inStock, matchedBy, record }: Offer,
  now: number = Date.now(),
): Record<typeof WORDS[number], string> {
  const { brand, mpn, gtin, name, unit, condition = "new", packSize = 1 } = record.data;
  const { priceIsFrom, availability = "", stockQuantity, delivery } = record.data;
  const money = (price: string | null): string =>
    priceText({ price: price ?? undefined, currency: currency ?? undefined }) ?? "";
  const held = stockQuantity === undefined ? undefined : (stockQuantity * packSize).toLocaleString("en");
  const hours = Math.floor((now - Date.parse(record.lastSeen)) / HOUR);
  const taxWords = { excluded: "ex VAT", included: "inc VAT, rate unknown", unknown: "tax unknown" }[tax];
  return {
    part: [brand, mpn ?? name ?? gtin, packSize > 1 && `(pack of ${packSize})`, condition !== "new" && `(${condition})`]
      .filter(Boolean).join(" "),
    each: unitPrice === null ? "no price" : `${priceIsFrom ? "from " : ""}${money(unitPrice)}`,
    total: total === null ? "" : `${money(total)} for ${pieces.toLocaleString("en")}${unit ? ` ${unit}` : ""}`,
    tax: unitPrice === null ? "" : vatRemoved === undefined ? taxWords : `${taxWords} (${vatRemoved}% taken off)`,
    stock: NOT_IN_STOCK[availability] ??
      (inStock === null ? "not stated" : `${inStock ? "" : "only "}${held ?? ""} in stock`.trim()),
    delivery: delivery?.text ?? "",
    match: matchedBy === "name" ? matchedBy : matchedBy.toUpperCase(),
    seen: hours < 1 ? "this hour" : `${hours < 48 ? count(hours, "hour") : count(Math.floor(hours / 24), "day")} ago`,
  };
}

/** What a priced offer would have been at each change of its record, oldest first. A withdrawal has no price. */
export async function priceHistory(
  store: Store,
  offer: Offer,
  order: Order,
): Promise<{ at: number; unitPrice?: number }[]> {
  const history = (await latestChanges(store, offer.record)).map(({ at, record }) => {
    const quote = record === null ? undefined : quoteFor(JSON.parse(record), order);
    return {
      at,
      unitPrice: quote?.unitPrice && quote.currency === offer.currency ? Number(quote.unitPrice) : undefined,
    };
  });
  // `keep.changes` may have taken them all.
  return history.at(-1)?.unitPrice === undefined
    ? [{ at: Date.parse(offer.record.firstSeen), unitPrice: Number(offer.unitPrice) }]
    : history;
}
