// Who has this part, at what price each for this quantity, in stock, and how soon?
import { sql } from "kysely";
import { FieldError } from "../../core/errors.ts";
import { figure } from "../../core/text.ts";
import type { CrawlRecord } from "../../core/records.ts";
import type { Product } from "../../record-types/product/fields.ts";
import { numberKey } from "../../record-types/product/matching/numbers.ts";
import { type Quote, quoteFor } from "../../record-types/product/matching/quote.ts";
import { type MatchedBy, type PartQuery, Wanted } from "../../record-types/product/matching/wanted.ts";
import { Part } from "../../record-types/product/matching/part.ts";
import type { Row } from "../../store/schema.ts";
import { jsonRows, statement } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { isLive } from "../live-records.ts";
import { membersOf } from "./grouped-records.ts";
import { Groups, MAX_LINKED } from "./groups.ts";
import { KEY_COLUMNS } from "./keys.ts";

export const MAX_QUANTITY = 1_000_000_000;
const MAX_TYPED = 200;
/** From the best to the worst. */
export const CONDITIONS = ["new", "refurbished", "used", "any"] as const;
const MOST_NEAR = 5;

export interface OfferQuery extends PartQuery {
  /** How many pieces are wanted. 1 by default. */
  quantity?: number;
  /** In per cent, for the shops whose prices include VAT at a rate that they do not give. */
  vatRate?: number;
  /** The worst that will do. `new` by default, which admits the listings that do not say. */
  condition?: typeof CONDITIONS[number];
}

export interface Offer extends Quote {
  /** Where the shop gives what was asked for. The first two are the surest. */
  matchedBy: MatchedBy;
  record: CrawlRecord<Product>;
}

export interface NumberedOffer {
  id: number;
  offer: Offer;
}

/** The cheapest first within each currency. Offers with no price come last. */
export async function findOffers(store: Store, query: OfferQuery): Promise<Offer[]> {
  return (await numberedOffers(store, query)).map(({ offer }) => offer);
}

/** The same, each with its record's id. */
export async function numberedOffers(store: Store, query: OfferQuery): Promise<NumberedOffer[]> {
  checkQuery(query);
  const [offers] = await offersForEach(store, await Groups.of(store), [query]);
  if (offers) return offers;
  throw new FieldError("mpn", TOO_MANY);
}

export const TOO_MANY = `Over ${figure(MAX_LINKED)} records have that number. Give the brand too.`;

/** For queries that have been checked. One that names too many records gets undefined. */
export async function offersForEach(
  store: Store,
  groups: Groups,
  queries: readonly OfferQuery[],
): Promise<(NumberedOffer[] | undefined)[]> {
  const wanted = queries.map((query) => new Wanted(query, groups.known));
  const named: (Row<"records">[] | undefined)[] = [];
  for (const one of wanted) named.push(await recordsNamed(store, one, groups.now));
  const withMembers = await membersOf(store, groups, named.flatMap((rows) => rows ?? []));
  return named.map((rows, index) => {
    if (!rows) return undefined;
    const { quantity = 1, vatRate, condition = "new" } = queries[index];
    const records = withMembers(rows);
    const ways = wanted[index].waysOf(records.map(({ record }) => new Part(record.data, record.site)));
    return records.map(({ id, record }, at): NumberedOffer => ({
      id,
      offer: { ...quoteFor(record, { quantity, vatRate }), matchedBy: ways[at], record },
    }))
      .filter(({ offer }) => CONDITIONS.indexOf(offer.record.data.condition ?? "new") <= CONDITIONS.indexOf(condition))
      .sort((a, b) => byPrice(a.offer, b.offer) || a.id - b.id);
  });
}

export function checkQuery(query: OfferQuery): void {
  const { mpn, gtin, quantity = 1, vatRate = 0, condition = "new" } = query;
  const refuse = (field: keyof OfferQuery, message: string): never => {
    throw new FieldError(field, message);
  };
  if (!mpn && !gtin) refuse("mpn", "Name the part by its part number (mpn) or by its GTIN (gtin).");
  for (const field of ["mpn", "brand"] as const) {
    if ((query[field] ?? "").length > MAX_TYPED) refuse(field, `The ${field} has ${MAX_TYPED} characters at most.`);
  }
  if (mpn && !numberKey(mpn)) refuse("mpn", "A part number has at least one letter or digit.");
  if (gtin && !/^(?:\d{8}|\d{11,14})$/.test(gtin.replace(/[\s-]/g, ""))) {
    refuse("gtin", "A GTIN has 8, 12, 13 or 14 digits.");
  }
  if (!Number.isInteger(quantity) || quantity < 1 || quantity > MAX_QUANTITY) {
    refuse("quantity", `The quantity must be a whole number from 1 to ${MAX_QUANTITY.toLocaleString("en")}.`);
  }
  if (!(vatRate >= 0 && vatRate <= 100)) refuse("vatRate", "The VAT rate is in per cent, from 0 to 100.");
  if (!CONDITIONS.includes(condition)) refuse("condition", `The condition is one of ${CONDITIONS.join(", ")}.`);
}

/** A record comes once for each spelling of the number that it has. */
const MOST_KEYED = 3 * MAX_LINKED + 1;

const selectKeyed = statement((db, { keys, now }: { keys: string; now: number }, engine) => {
  const given = db.selectFrom(jsonRows(keys, engine).as("given")).select("given.value");
  const [first, ...others] = KEY_COLUMNS.filter((column) => column !== "match_weak")
    .map((column) => db.selectFrom("records").selectAll().where(column, "in", given).where(isLive(now)));
  return first.unionAll(others).limit(sql.lit(MOST_KEYED));
});

async function recordsNamed(store: Store, wanted: Wanted, now: number): Promise<Row<"records">[] | undefined> {
  // Where too many have the number, only those that state this brand are read.
  for (const keys of [wanted.keys, wanted.brandedKeys]) {
    const rows = await selectKeyed(store, { keys: JSON.stringify(keys), now });
    const records = [...new Map(rows.map((row) => [row.id, row])).values()];
    if (keys.length === 0 || rows.length === MOST_KEYED || records.length > MAX_LINKED) continue;
    const parts = new Map(records.map((row) => [partIn(row), row]));
    return wanted.among([...parts.keys()]).map((part) => parts.get(part)!);
  }
  return wanted.keys.length === 0 ? [] : undefined;
}

function partIn({ data, site }: Pick<Row<"records">, "data" | "site">): Part {
  return new Part(JSON.parse(data), site);
}

const selectNeighbours = statement(
  (db, { key, from, to, now }: Record<"key" | "from" | "to", string> & { now: number }) => {
    const some = db.selectFrom("records").select(["data", "site"]).where(isLive(now)).limit(sql.lit(6 * MOST_NEAR));
    const after = some.where("match_3", ">=", key).where("match_3", "<", to).orderBy("match_3");
    const before = some.where("match_3", "<", key).where("match_3", ">=", from).orderBy("match_3", "desc");
    return db.selectFrom(after.as("later")).selectAll().unionAll(db.selectFrom(before.as("earlier")).selectAll());
  },
);

/** The parts whose numbers start most like this one, which may be the same number from another maker. */
export async function nearNumbers(store: Store, groups: Groups, query: PartQuery): Promise<PartQuery[]> {
  const wanted = new Wanted(query, groups.known);
  const range = wanted.nearRange;
  const rows = range ? await selectNeighbours(store, { ...range, now: groups.now }) : [];
  // A listing that states another MPN may still have this number in its name.
  const named = range ? await selectKeyed(store, { keys: JSON.stringify([range.key]), now: groups.now }) : [];
  return wanted.nearest([...named, ...rows].map(partIn)).slice(0, MOST_NEAR);
}

/** At one price, the shop that has it in stock and can send it soonest comes first. */
function byPrice(a: Offer, b: Offer): number {
  const days = ({ record: { data: { delivery } } }: Offer): number => delivery?.maxDays ?? delivery?.minDays ?? 999;
  return Number(a.unitPrice === null) - Number(b.unitPrice === null) ||
    Number(a.currency === null) - Number(b.currency === null) || (a.currency ?? "").localeCompare(b.currency ?? "") ||
    Number(a.unitPrice) - Number(b.unitPrice) || Number(b.inStock ?? 0.5) - Number(a.inStock ?? 0.5) ||
    days(a) - days(b);
}
