// Who has this part, at what price each for this quantity, in stock, and how soon?
import { FieldError, UsageError } from "../../core/errors.ts";
import type { CrawlRecord } from "../../core/records.ts";
import type { Product } from "../../record-types/product/fields.ts";
import { keysOfPart, keysWithin, partOf } from "../../record-types/product/matching/matcher.ts";
import { type Quote, quoteFor } from "../../record-types/product/matching/quote.ts";
import type { Row } from "../../store/schema.ts";
import type { Store } from "../../store/store.ts";
import { isLive } from "../live-records.ts";
import { withGroupMembers } from "./grouped-records.ts";
import { Groups, MAX_LINKED } from "./groups.ts";

const MAX_QUANTITY = 1_000_000_000;
const MAX_TYPED = 200;

export interface OfferQuery {
  /** The manufacturer's part number, in any spelling. Without `brand`, every maker's part of that number is given. */
  mpn?: string;
  gtin?: string;
  brand?: string;
  /** How many pieces are wanted. 1 by default. */
  quantity?: number;
  /** In per cent, in place of the standard rate, for the shops whose prices include VAT. */
  vatRate?: number;
}

export interface Offer extends Quote {
  record: CrawlRecord<Product>;
}

/** The cheapest first within each currency. Offers with no price come last. */
export async function findOffers(store: Store, query: OfferQuery): Promise<Offer[]> {
  return (await numberedOffers(store, query)).map(({ offer }) => offer);
}

/** The same, each with its record's id. */
export async function numberedOffers(store: Store, query: OfferQuery): Promise<{ id: number; offer: Offer }[]> {
  const { quantity = 1, vatRate } = checked(query);
  const groups = await Groups.of(store);
  const records = await withGroupMembers(store, groups, await recordsNamed(store, query, groups.now));
  return records.map(({ id, record }) => ({ id, offer: { ...quoteFor(record, { quantity, vatRate }), record } }))
    .sort((a, b) => byPrice(a.offer, b.offer) || a.id - b.id);
}

function checked(query: OfferQuery): OfferQuery {
  const { mpn, gtin, quantity = 1, vatRate = 0 } = query;
  const refuse = (field: keyof OfferQuery, message: string): never => {
    throw new FieldError(field, message);
  };
  if (!mpn && !gtin) refuse("mpn", "Name the part by its part number (mpn) or by its GTIN (gtin).");
  for (const field of ["mpn", "brand"] as const) {
    if ((query[field] ?? "").length > MAX_TYPED) refuse(field, `The ${field} has ${MAX_TYPED} characters at most.`);
  }
  if (mpn && !partOf({ mpn }).number) refuse("mpn", "A part number has at least one letter or digit.");
  if (gtin && !/^(?:\d{8}|\d{11,14})$/.test(gtin.replace(/[\s-]/g, ""))) {
    refuse("gtin", "A GTIN has 8, 12, 13 or 14 digits.");
  }
  if (!Number.isInteger(quantity) || quantity < 1 || quantity > MAX_QUANTITY) {
    refuse("quantity", `The quantity must be a whole number from 1 to ${MAX_QUANTITY.toLocaleString("en")}.`);
  }
  if (!(vatRate >= 0 && vatRate <= 100)) refuse("vatRate", "The VAT rate is in per cent, from 0 to 100.");
  return query;
}

async function recordsNamed({ db }: Store, query: OfferQuery, now: number): Promise<Row<"records">[]> {
  const wanted = partOf(query);
  const [numberKey, gtinKey] = keysOfPart(wanted);
  const live = db.selectFrom("records").selectAll().where(isLive(now)).limit(MAX_LINKED + 1);
  const ofNumber = (key: string): typeof live =>
    wanted.brand
      ? live.where("match_1", "=", key)
      : live.where("match_1", ">=", key).where("match_1", "<", `${key.trimEnd()}!`);
  const rows = [
    ...numberKey ? await ofNumber(numberKey).execute() : [],
    ...numberKey && !wanted.brand ? await live.where("match_1", "in", keysWithin(wanted.number)).execute() : [],
    ...gtinKey ? await live.where("match_2", "=", gtinKey).execute() : [],
  ];
  const distinct = [...new Map(rows.map((row) => [row.id, row])).values()];
  if (distinct.length > MAX_LINKED) {
    throw new UsageError(`Over ${MAX_LINKED.toLocaleString("en")} records have that number. Give the brand too.`);
  }
  return distinct.filter((row) => {
    const { brand } = partOf(JSON.parse(row.data));
    return !query.brand || brand === wanted.brand || (!brand && row.match_2 === gtinKey);
  });
}

/** At one price, the shop that has it in stock and can send it soonest comes first. */
function byPrice(a: Offer, b: Offer): number {
  const days = ({ record: { data: { delivery } } }: Offer): number => delivery?.maxDays ?? delivery?.minDays ?? 999;
  return Number(a.unitPrice === null) - Number(b.unitPrice === null) ||
    Number(a.currency === null) - Number(b.currency === null) || (a.currency ?? "").localeCompare(b.currency ?? "") ||
    Number(a.unitPrice) - Number(b.unitPrice) || Number(b.inStock ?? 0.5) - Number(a.inStock ?? 0.5) ||
    days(a) - days(b);
}
