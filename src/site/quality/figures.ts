// What a site's records are like, from a count and a sample.
import { sql } from "kysely";
import type { Fields } from "../../core/records.ts";
import { fieldNamesOf } from "../../record-types/registry.ts";
import { isLive } from "../../records/live-records.ts";
import type { Tx } from "../../store/engine.ts";
import type { Db } from "../../store/schema.ts";

export type Reader = Pick<Tx, "db" | "engine" | "now">;

/** A larger site is judged by about this many of its records. */
export const SAMPLE_RECORDS = 400;
const WATCHED_PRICES = 50;
/** A record's ticket is its id scattered over this range, so that a sample is both even and the same next time. */
const TICKETS = { range: 100_003, step: 61_805 };

export interface Sampled {
  id: number;
  type: string;
  key: string;
  url: string;
  data: Fields;
}

/** Small enough to keep, for the next check to compare with. */
export interface Figures {
  at: number;
  records: number;
  /** For each field, the share of the records that have it. */
  fill: Record<string, number>;
  /** The commonest. */
  currency?: string;
  /** By record id, the binary logarithm of its price to one decimal. */
  priceLevels: Record<number, number>;
}

export async function measureSite({ db, now }: Reader, site: string): Promise<{ figures: Figures; sample: Sampled[] }> {
  const live = db.selectFrom("records").where("site", "=", site).where(isLive(now));
  const { records } = await live.select(sql<number>`count(*)`.as("records")).executeTakeFirstOrThrow();
  const ticket = sql<number>`id * ${sql.lit(TICKETS.step)} % ${sql.lit(TICKETS.range)}`;
  const rows = records === 0 ? [] : await live.select(["id", "type", "key", "url", "data"])
    .where(ticket, "<", Math.ceil(TICKETS.range * SAMPLE_RECORDS / records)).limit(2 * SAMPLE_RECORDS).execute();
  const sample = records > 0
    ? rows.map((row): Sampled => ({ ...row, data: JSON.parse(row.data) }))
    : await suggested(db, site, now);
  const priced = sample.filter(({ data }) => data.price !== undefined && Number(data.price) >= 0)
    .sort((a, b) => ticketOf(a) - ticketOf(b));
  const currencies = Map.groupBy(sample.flatMap(({ data }) => data.currency ?? []), String);
  const figures: Figures = {
    at: now,
    records,
    fill: fillOf(sample),
    currency: [...currencies].sort(([, a], [, b]) => b.length - a.length)[0]?.[0],
    priceLevels: Object.fromEntries(priced.slice(0, WATCHED_PRICES).map(({ id, data }) => [id, levelOf(data.price)])),
  };
  return { figures, sample };
}

function ticketOf({ id }: Sampled): number {
  return id * TICKETS.step % TICKETS.range;
}

function levelOf(price: unknown): number {
  return Math.round(10 * Math.log2(Math.max(Number(price), 0.001))) / 10;
}

/** What waits for its owner's word stands in for records. Only which fields it has is of use here. */
async function suggested(db: Db, site: string, now: number): Promise<Sampled[]> {
  const rows = await db.selectFrom("suggestions").select(["type", "key", "field"]).distinct()
    .where("site", "=", site).where("expires_at", ">", now).orderBy("type").orderBy("key").limit(4000).execute();
  return [...Map.groupBy(rows, ({ type, key }) => `${type} ${key}`).values()].map((fields) => {
    const [{ type, key }] = fields;
    return { id: 0, type, key, url: key, data: Object.fromEntries(fields.map(({ field }) => [field, true])) };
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

export function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}
