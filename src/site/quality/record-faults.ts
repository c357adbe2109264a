// The warnings that a site's records give.
import type { Fields } from "../../core/records.ts";
import { figure } from "../../core/text.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import { isCoded } from "../../records/identity/signs.ts";
import {
  among,
  type Facts,
  type Fault,
  type Figures,
  largestGroup,
  MOST_CHANGES,
  percent,
  type Sampled,
} from "./figures.ts";

/** A sound site has a few items that are "price on request", or a family with one code, which is kept apart. */
const TOLERATED = { share: 0.25, unreadShare: 0.03, records: 2 };
const SUDDEN = { fewestRecords: 3, fall: 0.4, growth: 3, growthRecords: 20, fillFall: 0.4, priceLevels: 0.9 };
/** A move is a change of level. The least is about 4%, and those that differ by a step are 1% apart. */
const TOGETHER = { prices: 5, share: 0.5, leastMove: 0.06, step: 0.015 };

/** Their share, if it is more than a sound site has. */
function tooMany(some: readonly Sampled[], all: readonly Sampled[]): string | false {
  const share = some.length / all.length;
  return share > TOLERATED.share && (some.length > TOLERATED.records || share >= 0.5) && percent(share);
}

export function missingFields({ sample }: Facts): Fault[] {
  return [...Map.groupBy(sample, ({ type }) => type)].flatMap(([type, records]) =>
    (RECORD_TYPES.get(type)?.keyFields ?? []).flatMap((fields) => {
      // A currency is owed only with a price.
      const owing = fields[0] === "currency" ? records.filter(({ data }) => data.price !== undefined) : records;
      const lacking = owing.filter(({ data }) => fields.every((field) => data[field] === undefined));
      const share = tooMany(lacking, owing);
      return share
        ? { detail: `${share} of its records have no ${fields[0]}`, field: fields[0], records: lacking }
        : [];
    })
  );
}

export function unreadFields({ sample }: Facts): Fault[] {
  return [...new Set(sample.flatMap(({ signs }) => signs.unread ?? []))].flatMap((field) => {
    const records = sample.filter(({ signs, data }) => signs.unread?.includes(field) && !(field in data));
    if (records.length <= Math.max(TOLERATED.records, sample.length * TOLERATED.unreadShare)) return [];
    return {
      detail: `${among(records, sample, "record")} have no ${field}, though their pages seem to show it`,
      field,
      records,
    };
  });
}

function titleOf(type: string, data: Fields): string {
  const names = RECORD_TYPES.get(type)?.keyFields[0].map((field) => data[field]);
  return JSON.stringify(names ?? data).toLowerCase();
}

/** Different items, on different pages, to which the site gives one code. */
export function sharedCodes({ sample }: Facts): Fault[] {
  // A development's plots are keyed by its page's address, which is no code.
  const codeOf = ({ type, key, data }: Sampled): string =>
    `${type} ${data[RECORD_TYPES.get(type)?.codeField ?? ""] ?? (isCoded({ key }) ? key.split("#", 1)[0] : key)}`;
  const sharing = [...Map.groupBy(sample, codeOf).values()].filter((records) =>
    new Set(records.map(({ url }) => url)).size > 1 &&
    new Set(records.map(({ type, data }) => titleOf(type, data))).size > 1
  ).flat();
  const share = tooMany(sharing, sample);
  return share ? [{ detail: `${share} of its records share their code with a different item`, records: sharing }] : [];
}

/** Records that different pages keep overwriting with different items. */
export async function overwrittenKeys({ db, now, policy: { revisit }, site, figures }: Facts): Promise<Fault[]> {
  if (!site.hasUpdates || figures.records === 0) return [];
  const changes = db.selectFrom("changes").where("site", "=", site.site);
  const some = changes.select(["type", "key", "url_id", "at"]).limit(MOST_CHANGES);
  const suspects = await db.selectFrom(some.as("some")).select(["type", "key"]).where("at", ">", now - revisit.max)
    .groupBy(["type", "key"]).having(({ fn }) => fn.count("url_id").distinct(), ">", TOLERATED.records).limit(5)
    .execute();
  for (const { type, key } of suspects.filter(({ type }) => !RECORD_TYPES.get(type)?.isFactSheet)) {
    const versions = await changes.select("record").where("type", "=", type).where("key", "=", key)
      .where("at", ">", now - revisit.max).where("record", "is not", null).limit(20).execute();
    const { size } = new Set(versions.map(({ record }) => titleOf(type, JSON.parse(record!).data)));
    if (size > TOLERATED.records) return [{ detail: `at least ${size} different items take turns under one key` }];
  }
  return [];
}

export function suddenChanges({ before, figures: now, sample }: Facts): Fault[] {
  if (!before || before.records < SUDDEN.fewestRecords) return [];
  const faults = (clauses: string[]): Fault[] => clauses.map((detail) => ({ detail, records: sample, isChange: true }));
  const [from, to] = [before.records, now.records];
  const counts = `its records went from ${figure(from)} to ${figure(to)}`;
  if (to <= from * (1 - SUDDEN.fall)) return faults([counts]);
  // Growth is the site's own only if the crawl had read all of it.
  if (to >= from * SUDDEN.growth && !before.isWhole) return [];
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
  const moves = movesOf(before, now);
  const jumps = moves.filter(({ from, to }) => Math.abs(to - from) >= SUDDEN.priceLevels);
  if (jumps.length >= Math.max(SUDDEN.fewestRecords, moves.length * SUDDEN.fall)) {
    changes.push(`${among(jumps, moves, "price")} that were compared have doubled, halved or more`);
  }
  return faults(changes);
}

function movesOf(before: Figures, { priceLevels: levels }: Figures): { id: number; from: number; to: number }[] {
  return Object.entries(before.priceLevels).flatMap(([id, from]) =>
    id in levels ? { id: +id, from, to: levels[+id] } : []
  );
}

/** A site-wide sale looks like this, and so does reading the wrong amount after a redesign. */
export function pricesMovedTogether({ before, figures }: Facts): Fault[] {
  const compared = before ? movesOf(before, figures) : [];
  const moved = compared.filter(({ from, to }) => Math.abs(to - from) >= TOGETHER.leastMove);
  const least = Math.max(TOGETHER.prices, compared.length * TOGETHER.share);
  if (moved.length < least) return [];
  const middle = moved.map(({ from, to }) => to - from).sort((a, b) => a - b)[moved.length >> 1];
  const inStep = moved.filter(({ from, to }) => Math.abs(to - from - middle) <= TOGETHER.step);
  const [records, how] = inStep.length >= least
    ? [inStep, `${middle > 0 ? "risen" : "fallen"} by ${percent(Math.abs(2 ** middle - 1))}`]
    : [largestGroup(moved, ({ to }) => to), "become one and the same"];
  const detail = `${among(records, compared, "price")} that were compared have all ${how}`;
  return records.length >= least ? [{ detail, field: "price", records, isChange: true }] : [];
}
