// The warnings that a site's records give. Each function returns a clause for each fault that it sees.
import type { Fields } from "../../core/records.ts";
import { count } from "../../core/text.ts";
import type { Policy } from "../../policy/policy.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import { type Figures, percent, type Reader, type Sampled } from "./figures.ts";

/** A sound site has a few items that are "price on request", or a family with one code, which is kept apart. */
const TOLERATED = { lackingShare: 0.25, sharingShare: 0.25, records: 2 };
const SUDDEN = { fewestRecords: 3, fall: 0.4, growth: 3, growthRecords: 20, fillFall: 0.4, priceLevels: 0.9 };
const MOST_CHANGES = 2000;

export function missingFields(sample: readonly Sampled[]): string[] {
  return [...Map.groupBy(sample, ({ type }) => type)].flatMap(([type, records]) =>
    (RECORD_TYPES.get(type)?.keyFields ?? []).flatMap((fields) => {
      // A currency is owed only with a price.
      const owing = fields[0] === "currency" ? records.filter(({ data }) => data.price !== undefined) : records;
      const lacking = owing.filter(({ data }) => fields.every((field) => data[field] === undefined)).length;
      const share = lacking / owing.length;
      const isFault = share > TOLERATED.lackingShare && (lacking > TOLERATED.records || share >= 0.5);
      return isFault ? `${percent(share)} of its records have no ${fields[0]}` : [];
    })
  );
}

function titleOf(type: string, data: Fields): string {
  const names = RECORD_TYPES.get(type)?.keyFields[0].map((field) => data[field]);
  return JSON.stringify(names ?? data).toLowerCase();
}

/** Different items, on different pages, to which the site gives one code. */
export function sharedCodes(sample: readonly Sampled[]): string[] {
  const codeOf = ({ type, key, data }: Sampled): string =>
    `${type} ${data[RECORD_TYPES.get(type)?.codeField ?? ""] ?? key.split("#", 1)[0]}`;
  const sharing =
    [...Map.groupBy(sample, codeOf).values()].filter((records) =>
      new Set(records.map(({ url }) => url)).size > 1 &&
      new Set(records.map(({ type, data }) => titleOf(type, data))).size > 1
    ).flat().length;
  const share = sharing / sample.length;
  const isFault = share > TOLERATED.sharingShare && (sharing > TOLERATED.records || share >= 0.5);
  return isFault ? [`${percent(share)} of its records share their code with a different item`] : [];
}

/** Records that different pages keep overwriting with different items. */
export async function overwrittenKeys({ db, now }: Reader, { revisit }: Policy, site: string): Promise<string[]> {
  const changes = db.selectFrom("changes").where("site", "=", site);
  const some = changes.select(["type", "key", "url_id", "at"]).limit(MOST_CHANGES);
  const suspects = await db.selectFrom(some.as("some")).select(["type", "key"]).where("at", ">", now - revisit.max)
    .groupBy(["type", "key"]).having(({ fn }) => fn.count("url_id").distinct(), ">", TOLERATED.records).limit(5)
    .execute();
  for (const { type, key } of suspects.filter(({ type }) => !RECORD_TYPES.get(type)?.isFactSheet)) {
    const versions = await changes.select("record").where("type", "=", type).where("key", "=", key)
      .where("at", ">", now - revisit.max).where("record", "is not", null).limit(20).execute();
    const titles = new Set(versions.map(({ record }) => titleOf(type, JSON.parse(record!).data)));
    if (titles.size > TOLERATED.records) return [`at least ${titles.size} different items take turns under one key`];
  }
  return [];
}

/** `wasWhole` says that the crawl had read the whole site `before`, so that growth since is the site's own. */
export function suddenChanges(before: Figures, now: Figures, wasWhole: boolean): string[] {
  if (before.records < SUDDEN.fewestRecords) return [];
  const [from, to] = [before.records, now.records];
  const counts = `its records went from ${from.toLocaleString("en")} to ${to.toLocaleString("en")}`;
  if (to <= from * (1 - SUDDEN.fall)) return [counts];
  if (to >= from * SUDDEN.growth && !wasWhole) return [];
  const changes = to >= from * SUDDEN.growth && to - from >= SUDDEN.growthRecords ? [counts] : [];

  for (const [field, share] of Object.entries(before.fill)) {
    const left = now.fill[field] ?? 0;
    // New records may just be of another kind, so the count of those with the field must have fallen too.
    if (share - left >= SUDDEN.fillFall && left * to < share * from) {
      changes.push(`the share of its records with ${field} fell from ${percent(share)} to ${percent(left)}`);
    }
  }
  if (before.currency && now.currency && before.currency !== now.currency) {
    changes.push(`its currency changed from ${before.currency} to ${now.currency}`);
  }
  const moves = Object.entries(before.priceLevels).map(([id, level]) => Math.abs(now.priceLevels[Number(id)] - level))
    .filter((move) => !Number.isNaN(move));
  const jumps = moves.filter((move) => move >= SUDDEN.priceLevels).length;
  if (jumps >= SUDDEN.fewestRecords && jumps >= moves.length * SUDDEN.fall) {
    changes.push(`${jumps} of ${count(moves.length, "price")} that were compared have doubled, halved or more`);
  }
  return changes;
}
