// An item's fingerprints of every format, as the digests that a takedown stores and looks up.
import { hash } from "node:crypto";
import type { Fields } from "../../core/records.ts";
import type { Tx } from "../../store/engine.ts";
import { readMeta } from "../../store/meta.ts";
import type { Db } from "../../store/schema.ts";
import {
  advertFingerprints,
  digestOf,
  type Item,
  keyFingerprint,
  photoFingerprints,
  type Probe,
  probeOf,
  urlFingerprint,
} from "./fingerprints-v1.ts";
import { correctionFingerprints, homeFingerprints } from "./fingerprints-v2.ts";
import { streetLikeNameFingerprints } from "./fingerprints-v3.ts";

export type ItemName = Pick<Item, "type" | "site" | "key">;

/** An item as its site shows it, which its record no longer says once it has been corrected. */
export interface Advertised {
  /** What it is looked up by, and what a removal or a correction of it would store. */
  lookup: string[];
  facts: string[];
  photos: string[];
  correction: string[];
}

const digestsOf = (fingerprints: readonly string[]): string[] => fingerprints.map(digestOf);

/** Digests that a takedown will store. Most come with their fingerprint, which spares a search hashing every item. */
export class Marks {
  readonly digests = new Set<string>();
  readonly #fingerprints = new Set<string>();

  constructor(fingerprints: Iterable<string> = [], digests: Iterable<string> = []) {
    this.add(fingerprints, digests);
  }

  add(fingerprints: Iterable<string>, digests: Iterable<string> = []): void {
    for (const fingerprint of fingerprints) {
      this.#fingerprints.add(fingerprint);
      this.digests.add(digestOf(fingerprint));
    }
    for (const digest of digests) this.digests.add(digest);
  }

  get fingerprints(): Iterable<string> {
    return this.#fingerprints;
  }

  readonly has = (fingerprint: string): boolean =>
    this.#fingerprints.has(fingerprint) ||
    this.digests.size > this.#fingerprints.size && this.digests.has(digestOf(fingerprint));
}

/** The fingerprints that a removal knows the item by. */
export function plainProbe(item: Item): Probe {
  const { sure, photos } = probeOf(item);
  const { address, postcode = "" } = item.data;
  const home = typeof address !== "string" ? [] : [homeFingerprints, streetLikeNameFingerprints]
    .flatMap((fingerprints) => fingerprints(address, String(postcode), "lookup"));
  return { sure: [...sure, ...home], photos };
}

export function removalProbe(item: Item): Probe {
  const { sure, photos } = plainProbe(item);
  return { sure: digestsOf(sure), photos: photos.map(digestsOf) };
}

/** Format 1 stored a removal's fingerprints for a correction too. Of those, only the advert's own still count. */
export function correctionProbe(item: Item): string[] {
  const [mainPhoto = []] = photoFingerprints(item, "lookup");
  const own = [keyFingerprint(item), ...item.urls.map(urlFingerprint), ...mainPhoto];
  return digestsOf([...correctionFingerprints(item, "lookup"), ...own]);
}

export function asAdvertised(item: Item): Advertised {
  return {
    lookup: removalProbe(item).sure,
    facts: digestsOf(advertFingerprints(item, "stored")),
    photos: digestsOf(photoFingerprints(item, "stored").flat()),
    correction: digestsOf(correctionFingerprints(item, "stored")),
  };
}

/** `isFresh` says that the item comes straight from its site, and not from a record that may be corrected already. */
export async function rememberAdvertised({ db }: Tx, reference: string, item: Item, isFresh: boolean): Promise<void> {
  const row = { reference, digests: JSON.stringify(asAdvertised(item)) };
  await db.insertInto("corrected_items").values({ item: digestOf(keyFingerprint(item)), ...row })
    .onConflict((old) => isFresh ? old.column("item").doUpdateSet(row) : old.doNothing()).execute();
}

/** Looks up how an item was advertised, if it has been corrected. */
export async function correctedItems(db: Db): Promise<(item: ItemName) => Advertised | undefined> {
  const rows = await db.selectFrom("corrected_items").select(["item", "digests"]).execute();
  const known = new Map(rows.map(({ item, digests }) => [item, JSON.parse(digests) as Advertised]));
  return (item) => known.size === 0 ? undefined : known.get(digestOf(keyFingerprint(item as Item)));
}

export type AddressKey = (digest: string) => string;

/** Addresses are few enough to guess, so one that is not public is kept only under the database's own key. */
export function keyedBy(secret: string): AddressKey {
  return (digest) => hash("sha256", secret + digest).slice(0, 16);
}

/** Undefined while nothing has needed one. */
export async function addressKey(db: Db): Promise<AddressKey | undefined> {
  const secret = await readMeta(db, "secret");
  return secret === undefined ? undefined : keyedBy(secret);
}

/** What a takedown would know this address by, to be stored. `old` is given back if it is of the same words. */
export function keyedAddress(key: AddressKey, { address, postcode }: Fields, old?: string | null): string {
  const words = key(`${address} ${postcode}`);
  if (old?.startsWith(words)) return old;
  const { sure } = removalProbe({ type: "", site: "", key: "", urls: [], data: { address, postcode } });
  // The first is that of the key.
  return [words, ...sure.slice(1).map(key)].join(" ");
}
