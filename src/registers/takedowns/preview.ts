// What confirming a request would touch, for staff to look over first.
import { isAnyHidden, isBeingErased, RECORD_IS_SHOWN } from "../../records/holds/hidden.ts";
import { othersInGroups } from "../../records/matching/grouped-records.ts";
import type { Store } from "../../store/store.ts";
import { addressKey } from "./digests.ts";
import { digestOf, type Item, keyFingerprint } from "./fingerprints-v1.ts";
import { ownUrl } from "./fingerprints-v2.ts";
import { type Takedown, versionOf } from "./register.ts";
import { type Asked, namedBy, type Removal, removalOf, type Target } from "./search.ts";

export interface Reach {
  removal: Removal;
  /** What a removal would erase. A correction touches just one of those that the request names. */
  items: Item[];
  /** Other agents' adverts for the same home. Staff must say whether they go too. */
  others: Item[];
  /** Where nothing matches, the request that has removed it already. */
  earlier?: string;
}

export async function reachOf(store: Store, asked: Asked, { withOthers = false } = {}): Promise<Reach> {
  const own = (await groupedWith(store, asked.named)).filter((other) =>
    withOthers || asked.named.some((item) => isSameAgent(item, other))
  );
  const removal = await removalOf(store, asked, [...asked.named, ...own]);
  const items = oneOfEach(removal.caught);
  const earlier = items.length === 0 ? await earlierRemoval(store, asked) : undefined;
  const others = await Array.fromAsync(await groupedWith(store, items), (other) => asShown(store, other));
  return { removal, items, others, earlier };
}

export async function preview(store: Store, target: Target): Promise<Omit<Reach, "removal">> {
  const { items, others, earlier } = await reachOf(store, await namedBy(store, target));
  return { items: await Array.fromAsync(items, (item) => asShown(store, item)), others, earlier };
}

/** What is on hold may return, so a takedown reaches it. Its values are not shown meanwhile. */
async function asShown({ db }: Store, { type, site, key, urls, data }: Item): Promise<Item> {
  const held = await db.selectFrom("records").select("id").where((where) => where.and({ site, type, key }))
    .where(({ not }) => not(RECORD_IS_SHOWN)).executeTakeFirst();
  return { type, site, key, urls, data: held || await isBeingErased(db, site) ? {} : data };
}

/** The items that a removal would erase. */
export async function previewTakedown(store: Store, target: Target): Promise<Item[]> {
  return (await preview(store, target)).items;
}

export function previewVersion(takedown: Takedown, items: readonly Item[], others: readonly Item[] = []): string {
  return digestOf([versionOf(takedown), ...[...items, ...others].map(keyFingerprint).sort()].join("\n"));
}

/** The first version of each item, which is its record where it has one. */
export function oneOfEach<Version extends Item>(versions: readonly Version[]): Version[] {
  return [...Map.groupBy(versions, keyFingerprint).values()].map(([first]) => first);
}

async function groupedWith(store: Store, items: readonly Item[]): Promise<Item[]> {
  const found = await othersInGroups(store, oneOfEach(items));
  // An advert on hold may be one more twin, or a rival that would break the group up. So both readings count.
  if (await isAnyHidden(store.db)) found.push(...await othersInGroups(store, oneOfEach(items), { withHeld: true }));
  return oneOfEach(found.map(({ record }) => record).map((record) => ({ ...record, urls: [ownUrl(record)] })));
}

/** A portal carries the adverts of many agents. */
function isSameAgent(a: Item, b: Item): boolean {
  const [first, second] = [a, b].map(({ data }) => String(data.advertiser ?? "").toLowerCase().replace(/\W/g, ""));
  return a.site === b.site && (first.includes(second) || second.includes(first));
}

async function earlierRemoval({ db }: Store, { marks, hasAddress }: Asked): Promise<string | undefined> {
  const key = hasAddress ? await addressKey(db) : undefined;
  const pages = [...marks.fingerprints].filter((fingerprint) => fingerprint.startsWith("url ")).map(digestOf);
  const holdingPage = db.selectFrom("exclusions").select("reference").where("kind", "=", "takedown")
    .where("target", "in", ["", ...pages]).where("removed_at", "is", null).where("correction", "is", null);
  const found = await db.selectFrom("takedowns").select("reference").where("state", "=", "done")
    .where((where) => where("matched", "is", null).or("matched", ">", 0))
    .where((where) =>
      where.or([
        where("reference", "in", holdingPage),
        ...key ? [...marks.digests].map((digest) => where("removed_addresses", "like", `%${key(digest)}%`)) : [],
      ])
    ).orderBy("closed_at").executeTakeFirst();
  return found?.reference;
}
