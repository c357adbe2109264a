// Finds what a takedown is about. It reads outside any transaction, so a long search holds up no crawl.
import { siteOf } from "../../core/site.ts";
import { readStreetAddress } from "../../parse/values/street-address-v1.ts";
import type { Store } from "../../store/store.ts";
import { addressKey, asAdvertised, correctedItems, correctionProbe, Marks, plainProbe } from "./digests.ts";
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
import { homeFingerprints, namesOneHome, ownUrl, withCommas } from "./fingerprints-v2.ts";
import { lotFingerprints, streetLikeNameFingerprints } from "./fingerprints-v3.ts";
import { addressClues, EVERYTHING, itemClues, type StoredItem, storedItems, urlClue } from "./stored-items.ts";

/** Of a pasted URL's parameters, every choice of this many is tried. */
const MOST_PARAMETERS = 8;
const LONGEST_HOUSE_NAME = 4;

export interface Target {
  url: string | null;
  address: string | null;
  /** Narrows a page that shows several items to one of them. */
  key?: string;
}

export interface Search {
  marks: Marks;
  /** The sites whose URLs, keys and adverts the marks name. */
  sites: Set<string>;
  /** Whether they name a home, which may be on any site. */
  hasAddress: boolean;
  clues: string[];
}

export interface Asked extends Search {
  /** Every stored version of the items that the request names. */
  named: StoredItem[];
  /** The marks that are sure enough to keep later items out. */
  lasting: string[];
  /** The address has no number or street, so it may be a village's. */
  isDoubtful: boolean;
}

export async function namedBy(store: Store, { url, address, key }: Target): Promise<Asked> {
  const homes = (address ? readingsOf(address) : []).flatMap((reading) => [
    ...addressFingerprints(readStreetAddress(reading), "stored"),
    ...withCommas(reading).flatMap((parted) => homeFingerprints(parted, "", "stored")),
  ]).concat(streetLikeNameFingerprints(address ?? "", "", "stored"));
  // "Long Acre, Stuntney" is a house, and "Long Sutton, Spalding" is a town.
  const postcode = address && !url && homes.length === 0 && readStreetAddress(address).postcode;
  const doubtful = postcode ? nameFingerprints(address, postcode) : [];
  const pages = url ? await pageFingerprints(store, key === undefined ? url : ownUrl({ url, key })) : [];
  const hasAddress = homes.length + doubtful.length > 0;
  const search = {
    marks: new Marks([...homes, ...doubtful, ...pages]),
    sites: new Set(url ? [siteOf(new URL(url).hostname)] : []),
    hasAddress,
    clues: [...pages.map(urlClue), ...hasAddress ? addressClues(address!) : []],
  };
  const named = (await caughtBy(store, search)).filter((item) => key === undefined || item.key === key);
  const lasting = [...homes, ...doubtful.filter((fingerprint) => fingerprint.endsWith(`=${postcode}`)), ...pages];
  const isDoubtful = hasAddress && !url && !readStreetAddress(address!).door;
  return { ...search, named, lasting: key === undefined ? lasting : [], isDoubtful };
}

/** A name with nothing but its postcode is held to the whole of that. */
function nameFingerprints(address: string, postcode: string): string[] {
  const { street, places } = readStreetAddress(address);
  if (places.length > 0) return homeFingerprints(address, "", "stored");
  return homeFingerprints(`${street}, UK`, postcode, "stored").filter((one) => one.includes(` at ${postcode}`));
}

/** The ways to read an address as one home's. In "The Willows Main Street", the name may end at any early word. */
function readingsOf(address: string): string[] {
  if (namesOneHome(address)) return [address];
  const [first, ...rest] = address.split(/[,;\n]/);
  const words = first.trim().split(/\s+/);
  return words.slice(2, 2 + LONGEST_HOUSE_NAME)
    .map((_, at) => [words.toSpliced(at + 1, 0, ",").join(" "), ...rest].join(","))
    .filter((reading) => {
      const { door, street } = readStreetAddress(reading);
      return door !== undefined && door !== street && namesOneHome(reading);
    });
}

export interface Removal extends Search {
  /** Every stored version of what it catches now. */
  caught: StoredItem[];
}

/** A removal reaches further than the request's own words: to these items, however they are listed again. */
export async function removalOf(store: Store, asked: Asked, items: readonly Item[]): Promise<Removal> {
  const advertised = await correctedItems(store.db);
  const removal = { ...asked, marks: new Marks(asked.lasting), sites: new Set(asked.sites), clues: [...asked.clues] };
  const near: StoredItem[] = [];
  for (const [site, some] of Map.groupBy(items, (item) => item.site)) {
    // A corrected item is known by digests too, and those give no clue.
    const clues = some.some(advertised) ? [EVERYTHING] : some.flatMap(itemClues);
    const distinct = await distinctMarks(store, site, some, clues);
    removal.sites.add(site);
    removal.clues.push(...clues);
    removal.marks.add(distinct.fingerprints, distinct.digests);
    removal.marks.add(some.flatMap((item) => lotFingerprints(item, "stored")));
    near.push(...distinct.near);
  }
  return { ...removal, caught: near.filter((await testFor(store, removal)).catches) };
}

/** A correction's digests, less any that another of the site's items would answer to. */
export async function correctionDigests(store: Store, item: Item): Promise<Set<string>> {
  const advertised = (await correctedItems(store.db))(item);
  const digests = new Set((advertised ?? asAdvertised(item)).correction);
  for await (const other of storedItems(store, item.site, advertised ? [EVERYTHING] : itemClues(item))) {
    if (keyFingerprint(other) === keyFingerprint(item)) continue;
    for (const digest of correctionProbe(other)) digests.delete(digest);
  }
  return digests.union(new Marks(lotFingerprints(item, "stored")).digests);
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
  for await (const { urls } of storedItems(store, siteOf(url.hostname), [...wanted].map(urlClue))) {
    for (const fingerprint of urls.map(urlFingerprint)) if (wanted.has(fingerprint)) stored.add(fingerprint);
  }
  const closest = [...own, ...choices].find((fingerprint) => stored.has(fingerprint));
  return closest ? [...own, closest] : own;
}

export async function caughtBy(store: Store, search: Search): Promise<StoredItem[]> {
  const { sites, hasAddress, clues } = search;
  if (search.marks.digests.size === 0) return [];
  const { catches, keyed } = await testFor(store, search);
  const site = hasAddress || sites.size > 1 ? undefined : [...sites][0];
  const caught: StoredItem[] = [];
  for await (const item of storedItems(store, site, [...clues, ...keyed])) if (catches(item)) caught.push(item);
  return caught;
}

/** `keyed` has the marks as a private address would hold them. */
async function testFor(
  { db }: Store,
  { marks, sites, hasAddress }: Search,
): Promise<{ catches(item: StoredItem): boolean; keyed: string[] }> {
  const [advertised, key] = [await correctedItems(db), await addressKey(db)];
  const keyed = hasAddress && key ? [...marks.digests].map(key) : [];
  function catches(item: StoredItem): boolean {
    if (advertised(item)?.lookup.some((digest) => marks.digests.has(digest))) return true;
    if (keyed.some((digest) => item.privateAddress?.includes(digest))) return true;
    // On another site, only the address can match.
    const { address, postcode } = item.data;
    const known = sites.has(item.site) ? item : { ...item, urls: [], data: { address, postcode } };
    return isCaught(plainProbe(known), marks.has);
  }
  return { catches, keyed };
}

/**
 * What marks the items, less what would also catch a neighbour: a shared photograph, an identical plot. Of the site's
 * items, only those that are `near` can have such a mark.
 */
async function distinctMarks(
  store: Store,
  site: string,
  items: Item[],
  clues: string[],
): Promise<{ fingerprints: string[]; digests: string[]; near: StoredItem[] }> {
  const advertised = await correctedItems(store.db);
  const keys = new Set(items.map(keyFingerprint));
  const urls = new Set(items.flatMap((item) => item.urls.slice(0, 1).map(urlFingerprint)));
  const [facts, photos] = [new Marks(), new Marks()];
  for (const item of items) {
    facts.add(advertFingerprints(item, "stored"), advertised(item)?.facts);
    photos.add(photoFingerprints(item, "stored").flat(), advertised(item)?.photos);
  }
  const doors = new Set(items.flatMap((item) => addressOf(item)?.door ?? []));
  const shared = new Marks();
  const near: StoredItem[] = [];
  for await (const other of storedItems(store, site, clues)) {
    if (keys.has(keyFingerprint(other))) {
      near.push(other);
      continue;
    }
    const sameFacts = advertFingerprints(other, "lookup").filter(facts.has);
    const ownPhotos = photoFingerprints(other, "lookup");
    const samePhotos = ownPhotos.flat().filter(photos.has);
    const samePages = other.urls.map(urlFingerprint).filter((url) => urls.has(url));
    // With the same facts, and the same door or mostly the same photographs, it is one advert listed twice.
    const isTwin = sameFacts.length > 0 && samePages.length === 0 &&
      (doors.has(addressOf(other)?.door ?? "") || 2 * samePhotos.length > ownPhotos.length);
    if (isTwin || advertised(other)) near.push(other);
    if (!isTwin) shared.add([...samePages, ...sameFacts, ...samePhotos]);
  }
  return {
    fingerprints: [...keys, ...urls, ...facts.fingerprints, ...photos.fingerprints].filter((one) => !shared.has(one)),
    digests: [...facts.digests, ...photos.digests].filter((digest) => !shared.digests.has(digest)),
    near,
  };
}
