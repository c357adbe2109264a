// Finds what a takedown is about. It reads outside any transaction, so a long search holds up no crawl.
import { sql, type SqlBool } from "kysely";
import type { CrawlRecord } from "../../core/records.ts";
import { siteOf } from "../../core/site.ts";
import { readStreetAddress } from "../../parse/values/street-address-v1.ts";
import { paged } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { asAdvertised, correctedItems, correctionProbe, Marks, plainProbe } from "./digests.ts";
import {
  addressFingerprints,
  addressOf,
  advertFingerprints,
  isCaught,
  type Item,
  keyFingerprint,
  photoFingerprints,
  urlFingerprint,
} from "./fingerprints-v1.ts";
import { homeFingerprints, namesOneHome, withCommas } from "./fingerprints-v2.ts";

/** Of a pasted URL's parameters, every choice of this many is tried. */
const MOST_PARAMETERS = 8;
const AT_ONCE = 500;

export interface Target {
  url: string | null;
  address: string | null;
  /** Narrows a page that shows several items to one of them. */
  key?: string;
}

export interface Search {
  /** What the takedown stores. */
  marks: Marks;
  /** The sites whose URLs, keys and adverts they name. */
  sites: Set<string>;
  /** If they name a home on every site, the numbers in its door. */
  doorNumbers?: string[];
}

/** Every stored version of the items that a request names, and what it names them by. */
export async function namedBy(store: Store, { url, address, key }: Target): Promise<Search & { named: Item[] }> {
  const home = address && namesOneHome(address) ? readStreetAddress(address) : undefined;
  const asked = [
    ...home ? addressFingerprints(home, "stored") : [],
    ...home ? withCommas(address!).flatMap((reading) => homeFingerprints(reading, "", "stored")) : [],
    ...url ? await pageFingerprints(store, url) : [],
  ];
  const sites = new Set(url ? [siteOf(new URL(url).hostname)] : []);
  const search = { marks: new Marks(asked), sites, doorNumbers: home && (home.door?.match(/\d+/g) ?? []) };
  const named = (await caughtBy(store, search)).filter((item) => key === undefined || item.key === key);
  return { ...search, named };
}

/** A removal reaches further than the request's own words: to the named items however they are listed again. */
export async function removalOf(
  store: Store,
  { named, ...asked }: Search & { named: Item[] },
  key?: string,
): Promise<Search> {
  const search = {
    ...asked,
    marks: new Marks(key === undefined ? asked.marks.fingerprints : []),
    sites: new Set(asked.sites),
  };
  for (const [site, items] of Map.groupBy(named, (item) => item.site)) {
    search.sites.add(site);
    search.marks.add(...await distinctMarks(store, site, items));
  }
  return search;
}

/** A correction's digests, less any that another of the site's items would answer to. */
export async function correctionDigests(store: Store, item: Item): Promise<Set<string>> {
  const digests = new Set(((await correctedItems(store.db))(item) ?? asAdvertised(item)).correction);
  for await (const other of storedItems(store, item.site)) {
    if (keyFingerprint(other) === keyFingerprint(item)) continue;
    for (const digest of correctionProbe(other)) digests.delete(digest);
  }
  return digests;
}

/**
 * The pasted page, and where the crawl saw it redirect. A browser's address often has more parameters than the link
 * that we followed, such as `?from=search`. Then it is the stored page that has the most of them, and no others.
 */
async function pageFingerprints(store: Store, pasted: string): Promise<string[]> {
  const row = await store.db.selectFrom("urls").select("redirect_to").where("url", "=", pasted).executeTakeFirst();
  const url = new URL(pasted);
  // A page that has gone often redirects to a list, whose items are not the one that was meant.
  const moved = row?.redirect_to && !url.pathname.startsWith(new URL(row.redirect_to).pathname)
    ? [row.redirect_to]
    : [];
  // An address that is copied from a sentence brings its punctuation along.
  const own = [pasted, pasted.replace(/[.,;:!)]+$/, ""), ...moved].map(urlFingerprint);
  const parameters = url.search.slice(1).split("&").filter(Boolean);
  if (parameters.length === 0) return own;
  const choices = parameters.slice(0, MOST_PARAMETERS)
    .reduce<string[][]>((sofar, parameter) => sofar.flatMap((some) => [[...some, parameter], some]), [[]])
    .sort((a, b) => b.length - a.length).map((some) => urlFingerprint(new URL(`?${some.join("&")}`, url).href));
  const wanted = new Set([...own, ...choices]);
  const stored = new Set<string>();
  for await (const { urls } of storedItems(store, siteOf(url.hostname))) {
    for (const fingerprint of urls.map(urlFingerprint)) if (wanted.has(fingerprint)) stored.add(fingerprint);
  }
  const closest = [...own, ...choices].find((fingerprint) => stored.has(fingerprint));
  return closest ? [...own, closest] : own;
}

export async function caughtBy(store: Store, { marks, sites, doorNumbers }: Search): Promise<Item[]> {
  const advertised = await correctedItems(store.db);
  const caught: Item[] = [];
  function isNamed(item: Item): boolean {
    if (advertised(item)?.lookup.some((digest) => marks.digests.has(digest))) return true;
    if (sites.has(item.site)) return isCaught(plainProbe(item), marks.has);
    // Fingerprints are slow to make. On another site only the address can match, and only if it has the door's numbers.
    const { address, postcode } = item.data;
    return typeof address === "string" &&
      !!doorNumbers?.every((number) => address.normalize("NFKD").includes(number)) &&
      plainProbe({ ...item, urls: [], data: { address, postcode } }).sure.some(marks.has);
  }
  for await (const item of storedItems(store, doorNumbers || sites.size > 1 ? undefined : [...sites][0])) {
    if (isNamed(item)) caught.push(item);
  }
  return caught;
}

/** What marks the items, less what would also catch a neighbour: a shared photograph, an identical plot. */
async function distinctMarks(
  store: Store,
  site: string,
  items: Item[],
): Promise<[fingerprints: string[], digests: string[]]> {
  const advertised = await correctedItems(store.db);
  const uncorrected = items.flatMap((item) => advertised(item) ?? []);
  const keys = new Set(items.map(keyFingerprint));
  const urls = new Set(items.flatMap((item) => item.urls.slice(0, 1).map(urlFingerprint)));
  const facts = new Marks(
    items.flatMap((item) => advertFingerprints(item, "stored")),
    uncorrected.flatMap(({ facts }) => facts),
  );
  const photos = new Marks(
    items.flatMap((item) => photoFingerprints(item, "stored").flat()),
    uncorrected.flatMap(({ photos }) => photos),
  );
  const doors = new Set(items.flatMap((item) => addressOf(item)?.door ?? []));
  const shared = new Marks();
  for await (const other of storedItems(store, site)) {
    if (keys.has(keyFingerprint(other))) continue;
    const sameFacts = advertFingerprints(other, "lookup").filter(facts.has);
    const ownPhotos = photoFingerprints(other, "lookup");
    const samePhotos = ownPhotos.flat().filter(photos.has);
    const samePages = other.urls.map(urlFingerprint).filter((url) => urls.has(url));
    // With the same facts, and the same door or mostly the same photographs, it is one advert listed twice.
    const isTwin = sameFacts.length > 0 && samePages.length === 0 &&
      (doors.has(addressOf(other)?.door ?? "") || 2 * samePhotos.length > ownPhotos.length);
    if (!isTwin) shared.add([...samePages, ...sameFacts, ...samePhotos]);
  }
  return [
    [...keys, ...urls, ...facts.fingerprints, ...photos.fingerprints].filter((fingerprint) => !shared.has(fingerprint)),
    [...facts.digests, ...photos.digests].filter((digest) => !shared.digests.has(digest)),
  ];
}

/** Records, their past versions in the change feed, and suggestions. */
async function* storedItems(store: Store, site?: string): AsyncGenerator<Item> {
  const { db } = store;
  // Written so that no index on the site is used, which would sort the site's rows again for each batch.
  const onSite = site === undefined ? sql<SqlBool>`true` : sql<SqlBool>`site || '' = ${site}`;
  const records = db.selectFrom("records").select(["id", "type", "site", "key", "url", "data"]).where(onSite);
  for await (const some of batches(store, (after) => records.where("id", ">", after).orderBy("id").limit(AT_ONCE))) {
    const sources = await db.selectFrom("record_sources").innerJoin("urls", "urls.id", "url_id")
      .select(["record_id", "url"]).where("record_id", "in", some.map((record) => record.id)).execute();
    const pages = Map.groupBy(sources, (source) => source.record_id);
    for (const { id, url, data, ...name } of some) {
      yield { ...name, urls: [url, ...pages.get(id)?.map((page) => page.url) ?? []], data: JSON.parse(data) };
    }
  }

  const changes = db.selectFrom("changes").leftJoin("urls", "urls.id", "url_id")
    .select(["changes.id", "record", "urls.url as page"]).where("record", "is not", null).where(onSite).orderBy(
      "changes.id",
    ).limit(AT_ONCE);
  for await (const some of batches(store, (after) => changes.where("changes.id", ">", after))) {
    for (const { record, page } of some) {
      const { type, site, key, url, data }: CrawlRecord = JSON.parse(record!);
      yield { type, site, key, urls: [url, page ?? url], data };
    }
  }

  const suggestions = db.selectFrom("suggestions").where(onSite);
  const pages = suggestions.select("url_id as id").distinct().orderBy("url_id").limit(AT_ONCE / 10);
  for await (const some of batches(store, (after) => pages.where("url_id", ">", after))) {
    const rows = await suggestions.innerJoin("urls", "urls.id", "url_id")
      .select(["type", "site", "key", "url", "field", "value"]).where("url_id", "in", some.map(({ id }) => id))
      .execute();
    for (const values of Map.groupBy(rows, ({ url, type, key }) => `${url} ${type} ${key}`).values()) {
      const { type, site, key, url } = values[0];
      const data = Object.fromEntries(values.map(({ field, value }) => [field, JSON.parse(value)]));
      yield { type, site, key, urls: [url], data };
    }
  }
}

function batches<Row extends { id: number }>(
  { clock }: Store,
  query: (after: number) => { execute(): Promise<Row[]> },
): AsyncGenerator<Row[]> {
  return paged<Row[]>(async (last) => {
    // Awaited SQLite queries never yield, and the server must go on answering.
    await clock.sleep(0);
    const rows = await query(last?.at(-1)?.id ?? 0).execute();
    return rows.length > 0 ? [rows] : [];
  });
}
