// Invariant: nothing that a takedown has removed or corrected is stored again as it was.
import { sql } from "kysely";
import type { Fields, Finding } from "../../core/records.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import { formerKeys } from "../../records/identity/history.ts";
import type { Provenance } from "../../records/save-record.ts";
import { forgetPages, NO_PROBLEMS, updatePages } from "../../records/source-pages.ts";
import { withdrawRecords } from "../../records/withdrawals.ts";
import type { Tx } from "../../store/engine.ts";
import type { Db } from "../../store/schema.ts";
import type { Row } from "../../store/schema.ts";
import { chunks, jsonRows, statement } from "../../store/statement.ts";
import { CORRECTED, correctionsInForce } from "./corrections.ts";
import { correctionProbe, type ItemName, rememberAdvertised, removalProbe } from "./digests.ts";
import { digestOf, isCaught, type Item, type Probe } from "./fingerprints-v1.ts";
import { ownUrl } from "./fingerprints-v2.ts";
import { lotFingerprints } from "./fingerprints-v3.ts";

const findAny = statement((db, _: object) =>
  db.selectFrom("exclusions").select("id").where("kind", "=", "takedown").limit(sql.lit(1))
);

const findStored = statement((db, { digests }: { digests: string }, engine) =>
  db.selectFrom("exclusions").select(["id", "target", "reference", "correction"])
    .where("kind", "=", "takedown").where("removed_at", "is", null)
    .where("target", "in", db.selectFrom(jsonRows(digests, engine).as("given")).select("given.value"))
);

/**
 * What is left of a page's findings once takedowns have removed or corrected them. With `onlyRemove` they are not as
 * the site shows them, and so say nothing of what a correction corrected.
 */
export async function screenFindings(
  tx: Tx,
  findings: Finding[],
  { site, url, urlId }: Pick<Provenance, "site" | "urlId"> & { url: string },
  { onlyRemove = false }: { onlyRemove?: boolean } = {},
): Promise<Finding[]> {
  if (findings.length === 0 || (await findAny(tx, {})).length === 0) return findings;
  const items = findings.map((finding) => ({ ...finding, site, urls: [ownUrl(finding), url] }));
  const kept: Finding[] = [];
  for (const [index, takedowns] of (await takedownsOf(tx, items)).entries()) {
    const corrections = takedowns.filter(({ correction }) => correction !== null && !onlyRemove);
    let finding = findings[index];
    for (const { reference, correction } of corrections) {
      const shown = { data: findings[index].data, source: urlId === null ? "feed" : "page" } as const;
      finding = corrected(finding, await correctionsInForce(tx, reference, JSON.parse(correction!), shown));
    }
    // The corrected values may be what a removal knows it by, and a removal beats any correction.
    if (corrections.length > 0) {
      takedowns.push(...(await takedownsOf(tx, [{ ...items[index], ...finding }]))[0].filter(isRemoval));
    }
    for (const { reference } of takedowns) await notePages(tx, reference, [urlId]);
    // An advert that only now shows a removed address has a past to erase.
    if (takedowns.some(isRemoval)) await eraseItem(tx, items[index]);
    else {
      if (corrections.length > 0) await rememberAdvertised(tx, corrections[0].reference, items[index], true);
      kept.push(finding);
    }
  }
  return kept;
}

/** It changes whenever a takedown is made or undone. */
export async function screeningVersion(db: Db): Promise<string> {
  const marks = await db.selectFrom("exclusions").where("kind", "=", "takedown")
    .select(({ fn }) => [fn.countAll().as("made"), fn.count("removed_at").as("undone")]).executeTakeFirstOrThrow();
  return `${marks.made} ${marks.undone}`;
}

interface InForce {
  reference: string;
  correction: string | null;
}

function isRemoval({ correction }: InForce): boolean {
  return correction === null;
}

/** For each item, the takedowns that catch it. The oldest come first, so that a later correction has the last word. */
async function takedownsOf(tx: Tx, items: Item[]): Promise<InForce[][]> {
  const probeOf = (item: Item): Probe & { narrow: string[] } => ({
    ...removalProbe(item),
    narrow: correctionProbe(item),
  });
  const probes = items.map((item) => ({ ...probeOf(item), lot: lotFingerprints(item, "lookup").map(digestOf) }));
  const digests = new Set(
    probes.flatMap(({ sure, photos, narrow, lot }) => [...sure, ...photos.flat(), ...narrow, ...lot]),
  );
  const rows = await findStored(tx, { digests: JSON.stringify([...digests]) });
  const takedowns = [...Map.groupBy(rows.sort((a, b) => a.id - b.id), (row) => row.reference!)];
  return probes.map(({ lot: [page, ...homes], ...whole }, index) =>
    takedowns.filter(([, stored]) => {
      const isStored = (digest: string): boolean => stored.some(({ target }) => target === digest);
      // Where a lot's page now shows another home, its address and its key prove nothing.
      const probe = isStored(page) && !homes.some(isStored) ? probeOf({ ...items[index], key: "", urls: [] }) : whole;
      return stored[0].correction === null ? isCaught(probe, isStored) : probe.narrow.some(isStored);
    }).map(([reference, [{ correction }]]) => ({ reference, correction }))
  );
}

/** Undoing the takedown has these pages read again. */
export async function notePages({ db }: Tx, reference: string, urlIds: readonly (number | null)[]): Promise<void> {
  for (const some of chunks(urlIds.filter((id) => id !== null))) {
    const noted = await db.insertInto("takedown_pages").values(some.map((url_id) => ({ reference, url_id })))
      .onConflict((row) => row.doNothing()).returning("url_id").execute();
    for (const { url_id } of noted) await eraseCards(db, url_id);
  }
}

/** Any list of the page's origin may show its address and price. They are only a sample, which the next visits renew. */
async function eraseCards(db: Tx["db"], urlId: number): Promise<void> {
  const origin = db.selectFrom("urls").select("origin_id").where("id", "=", urlId);
  await db.deleteFrom("shown_cards").where("origin_id", "=", origin).execute();
}

/** A null in the correction removes its field. */
export function corrected<T extends Pick<Finding, "type" | "data" | "evidence">>(item: T, correction: Fields): T {
  const [data, evidence] = [{ ...item.data }, { ...item.evidence }];
  const type = RECORD_TYPES.get(item.type);
  for (const [field, { restsOn }] of Object.entries(type?.fields ?? {})) {
    if (restsOn?.some((other) => other in correction)) delete data[field];
  }
  for (const [field, value] of Object.entries(correction)) {
    if (value === null) delete data[field];
    else if (!type || field in type.fields) {
      [data[field], evidence[field]] = [value, { source: "rule", text: CORRECTED }];
    }
  }
  type?.extractor.derive?.({ data, evidence });
  for (const field in evidence) {
    if (correction[field] === null) delete data[field];
    if (!(field in data)) delete evidence[field];
  }
  return { ...item, data, evidence };
}

/** Leaves nothing of an item but its withdrawal. Gives its pages' ids. The caller holds its site's lock. */
export async function eraseItem(tx: Tx, item: ItemName): Promise<number[]> {
  const { type, site, key } = item;
  const pages = await eraseItemHistory(tx, item);
  for (const table of ["suggestions", "decisions"] as const) {
    await tx.db.deleteFrom(table).where((where) => where.and({ site, type, key })).execute();
  }
  const record = await recordOf(tx, item);
  await withdrawRecords(tx, record ? [record.id] : [], "takedown");
  await forgetPages(tx, pages);
  return pages;
}

export function recordOf({ db }: Tx, { type, site, key }: ItemName): Promise<Row<"records"> | undefined> {
  return db.selectFrom("records").selectAll().where((where) => where.and({ site, type, key })).executeTakeFirst();
}

/** Erases an item's history, also under the keys of its merged twins and its forerunners. Gives its own pages' ids. */
export async function eraseItemHistory(tx: Tx, item: ItemName): Promise<number[]> {
  const record = await recordOf(tx, item);
  for (const key of record ? await formerKeys(tx, record) : []) await eraseVersions(tx, { ...item, key });
  return await eraseVersions(tx, item);
}

/** Erases the versions under one key, and the copies of the pages that showed it. Gives those pages' ids. */
async function eraseVersions({ db }: Tx, { type, site, key }: ItemName): Promise<number[]> {
  const sources = [
    ...await db.deleteFrom("changes").where((where) => where.and({ site, type, key }))
      .where("change", "!=", "withdrawn").returning("url_id").execute(),
    ...await db.selectFrom("suggestions").select("url_id").where((where) => where.and({ site, type, key })).execute(),
    ...await db.selectFrom("records").innerJoin("record_sources", "record_id", "records.id").select("url_id")
      .where((where) => where.and({ "records.site": site, type, key })).execute(),
  ];
  const pages = [...new Set(sources.flatMap((source) => source.url_id ?? []))];
  for (const id of pages) {
    await db.deleteFrom("copies").where("url_id", "=", id).execute();
    await eraseCards(db, id);
    await updatePages(db, NO_PROBLEMS).where("id", "=", id).execute();
  }
  return pages;
}
