// All that the checks know of a site: its row, and what its records are like, from a count and a sample.
import { type SelectQueryBuilder, sql, type SqlBool } from "kysely";
import type { Fields, Signs } from "../../core/records.ts";
import { count } from "../../core/text.ts";
import type { Policy } from "../../policy/policy.ts";
import { fieldNamesOf } from "../../record-types/registry.ts";
import { isLive } from "../../records/live-records.ts";
import type { Tx } from "../../store/engine.ts";
import type { Db, Row, Schema } from "../../store/schema.ts";
import { statement } from "../../store/statement.ts";
import { type CountedSite, countedSites } from "./capacity.ts";

export type Reader = Pick<Tx, "db" | "engine" | "now">;

export const MOST_CHANGES = 2000;
/** A larger site is judged by about this many of its records. */
const SAMPLE_RECORDS = 400;
const WATCHED_PRICES = 50;
/** A record's ticket is its id scattered over this range, so that a sample is both even and the same next time. */
const TICKETS = { range: 100_003, step: 61_805 };

export interface Sampled {
  id: number;
  type: string;
  key: string;
  url: string;
  data: Fields;
  signs: Signs;
  isFed: boolean;
  /** Its price comes from markup or a feed. */
  isPriceStated: boolean;
}

/** One thing that looks wrong. */
export interface Fault {
  /** A clause, which quotes nothing from the site. */
  detail: string;
  /** What mends it, if not teaching its `field`. */
  fix?: string;
  field?: string;
  /** Where it shows. */
  records?: readonly { id: number }[];
  pages?: readonly string[];
  /** It is a change from the baseline, which then stands for a while. */
  isChange?: boolean;
}

/** Small enough to keep, for the next check to compare with. */
export interface Figures {
  at: number;
  records: number;
  /** For each field, the share of the records that have it. */
  fill: Record<string, number>;
  /** The commonest. */
  currency?: string;
  /** By record id, the binary logarithm of its price to three decimals. */
  priceLevels: Record<number, number>;
}

export interface Baseline extends Figures {
  /** The crawl had read the whole site. */
  isWhole: boolean;
  /** When a sudden change from these figures was first seen. */
  changedAt?: number;
  /** When a rule was saved or removed, while its pages are still being read again. */
  mendedAt?: number;
}

export interface Facts extends Reader, Awaited<ReturnType<typeof measureSite>> {
  policy: Policy;
  site: Site;
  /** Missing where there is nothing to compare with. */
  before?: Baseline;
}

const OF_SITE = sql`origin_id in (select id from origins where origins.site = sites.site)`;

/** With clues that spare most sites most of the queries. */
export type Site =
  & CountedSite
  & { lastBaseline: string | null; firstAt: number | null }
  & Record<"isListed" | "isFed" | "hasEmptied" | "hasCounts" | "hasCards" | "hasUpdates", SqlBool>;

export function sitesIn(db: Db, now: number): SelectQueryBuilder<Schema, "sites", Site> {
  return countedSites(db, now).leftJoin("site_quality as last", "last.site", "sites.site").select([
    "last.baseline as lastBaseline",
    sql<number | null>`(select min(started_at) from requests where requests.site = sites.site)`.as("firstAt"),
    sql<SqlBool>`exists (select 1 from hosts where hosts.site = sites.site)`.as("isListed"),
    sql<SqlBool>`exists (select 1 from feeds where feeds.site = sites.site)`.as("isFed"),
    sql<SqlBool>`exists (select 1 from record_sources as held
      where held.site = sites.site and missing_at is not null)`.as("hasEmptied"),
    sql<SqlBool>`exists (select 1 from urls where ${OF_SITE} and stated is not null)`.as("hasCounts"),
    sql<SqlBool>`exists (select 1 from shown_cards where ${OF_SITE})`.as("hasCards"),
    sql<SqlBool>`exists (select 1 from (select change from changes where changes.site = sites.site
      limit ${sql.lit(MOST_CHANGES)}) as first where change = 'updated')`.as("hasUpdates"),
  ]);
}

type OfSite = { site: string; now: number };

const liveRecords = (db: Db, { site, now }: OfSite) =>
  db.selectFrom("records").where("site", "=", site).where(isLive(now));
const COLUMNS = ["id", "type", "key", "url", "data", "evidence", "signs", "by_name", "feed_branch"] as const;
const TICKET = sql<number>`id * ${sql.lit(TICKETS.step)} % ${sql.lit(TICKETS.range)}`;

const selectSample = statement((db, { below, ...of }: OfSite & { below: number }) =>
  liveRecords(db, of).select(COLUMNS).where(TICKET, "<", below).limit(sql.lit(2 * SAMPLE_RECORDS))
);
const selectSuggested = statement((db, { site, now }: OfSite) =>
  db.selectFrom("suggestions").select(["type", "key", "field"]).distinct().where("site", "=", site)
    .where("expires_at", ">", now).orderBy("type").orderBy("key").limit(sql.lit(4000))
);

function sampledOf(row: Pick<Row<"records">, typeof COLUMNS[number]>): Sampled {
  const { id, type, key, url } = row;
  const [data, signs] = [JSON.parse(row.data), JSON.parse(row.signs ?? "{}")];
  const isPriceStated = !["text", "template", "rule", "model"].includes(JSON.parse(row.evidence).price?.source);
  return { id, type, key, url, data, signs, isFed: row.feed_branch !== null, isPriceStated };
}

/** A sample of a large site seldom holds both of two twins, so `namesakes` has the others with its records' names. */
export async function measureSite(
  reader: Reader,
  { site, records }: Site,
): Promise<{ figures: Figures; sample: Sampled[]; namesakes: Sampled[] }> {
  const { db, now } = reader;
  const below = Math.ceil(TICKETS.range * SAMPLE_RECORDS / records);
  const rows = records === 0 ? [] : await selectSample(reader, { site, now, below });
  const sample = records > 0 ? rows.map(sampledOf) : await suggested(reader, site);
  const names = records > rows.length ? rows.flatMap(({ by_name }) => by_name ?? []) : [];
  const namesakes = names.length === 0
    ? []
    : (await db.selectFrom("records").select(COLUMNS).where("by_name", "in", names)
      .where(isLive(now)).where(TICKET, ">=", below).limit(SAMPLE_RECORDS).execute()).map(sampledOf);
  const priced = sample.filter(({ data }) => data.price !== undefined && Number(data.price) >= 0)
    .sort((a, b) => ticketOf(a) - ticketOf(b));
  const figures: Figures = {
    at: now,
    records,
    fill: fillOf(sample),
    currency: largestGroup(sample.flatMap(({ data }) => data.currency as string ?? []), String)[0],
    priceLevels: Object.fromEntries(priced.slice(0, WATCHED_PRICES).map(({ id, data }) => [id, levelOf(data.price)])),
  };
  return { figures, sample, namesakes };
}

function ticketOf({ id }: Sampled): number {
  return id * TICKETS.step % TICKETS.range;
}

function levelOf(price: unknown): number {
  return Math.round(1e3 * Math.log2(Math.max(Number(price), 0.001))) / 1e3;
}

/** What waits for its owner's word stands in for records. Only which fields it has is of use here. */
async function suggested(reader: Reader, site: string): Promise<Sampled[]> {
  const rows = await selectSuggested(reader, { site, now: reader.now });
  return [...Map.groupBy(rows, ({ type, key }) => `${type} ${key}`).values()].map((fields) => {
    const [{ type, key }] = fields;
    const data = Object.fromEntries(fields.map(({ field }) => [field, true]));
    return { id: 0, type, key, url: key, data, signs: {}, isFed: false, isPriceStated: false };
  });
}

/** A field is counted among the types that can have it. */
function fillOf(sample: readonly Sampled[]): Figures["fill"] {
  const tallies = new Map<string, { filled: number; of: number }>();
  for (const [type, records] of Map.groupBy(sample, ({ type }) => type)) {
    for (const field of fieldNamesOf(type) ?? new Set(records.flatMap(({ data }) => Object.keys(data)))) {
      const { filled, of } = tallies.get(field) ?? { filled: 0, of: 0 };
      const having = records.filter(({ data }) => data[field] !== undefined);
      tallies.set(field, { filled: filled + having.length, of: of + records.length });
    }
  }
  return Object.fromEntries(
    [...tallies].map(([field, { filled, of }]) => [field, Math.round(1e3 * filled / of) / 1e3]),
  );
}

export function largestGroup<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): Item[] {
  return Map.groupBy(items, keyOf).values().reduce((best, group) => group.length > best.length ? group : best, []);
}

/** `3 of 20 records`. */
export function among(some: readonly unknown[], all: readonly unknown[], noun: string): string {
  return `${some.length} of ${count(all.length, noun)}`;
}

export function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}
