// Invariant: each transaction takes a few rows, under the site's lock, and first asks the registers again.
import { sql } from "kysely";
import type { Finding } from "../../core/records.ts";
import { addFoundOrigin } from "../../frontier/origins.ts";
import { type Policy, recordLifetime } from "../../policy/policy.ts";
import { type Entry, idInChannel } from "../../records/feeds/entries.ts";
import { FeedForbidden } from "../../parse/feeds/feed.ts";
import { feedHost, rereadPagesOf, senderHost } from "../../records/feeds/fed-records.ts";
import { keyInBranch, type Stock, type Unchanged } from "../../records/feeds/stock.ts";
import { isReplaced } from "../../records/identity/signs.ts";
import { hasUnsureTown } from "../../records/places/places.ts";
import { logChange, NOT_AS_FED, saveRecord } from "../../records/save-record.ts";
import { withdrawRecords } from "../../records/withdrawals.ts";
import { permissionFor } from "../../registers/permission.ts";
import { type AddressKey, keyedAddress } from "../../registers/takedowns/digests.ts";
import { screenFindings } from "../../registers/takedowns/screening.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import { addSites, lockSites } from "../../store/sites.ts";
import { jsonRows, statement } from "../../store/statement.ts";

export interface Sender {
  policy: Policy;
  site: string;
  host: string;
}

export type Outcome = "added" | "updated" | "unchanged" | "withdrawn" | "ignored" | { rejection: string };

type Stored = Row<"records">;

const TAKEN_DOWN = "It has been taken down at someone's request.";

/** An identical neighbour has these too. A takedown allows for that only as the adverts are shown. */
const SHARED_FACTS = { price: undefined, imageUrls: undefined };

/** One key at a time. Given a list, a PostgreSQL with no statistics would compare it with each of the site's records. */
const findRecords = statement((db, { site, type, keys }: Record<"site" | "type" | "keys", string>, engine) => {
  const one = db.selectFrom("records").select("id").where("site", "=", site).where("type", "=", type)
    .where("key", "=", sql.ref<string>("given.value"));
  return db.selectFrom("records").selectAll()
    .where("id", "in", db.selectFrom(jsonRows(keys, engine).as("given")).select(one.as("id")));
});

/** robots.txt and a refusal of the crawler do not bind what a site sends. The registers do. */
export async function banOn(tx: Pick<Tx, "db" | "engine">, policy: Policy, host: string): Promise<string | undefined> {
  const { ban } = await permissionFor(tx, policy, host);
  if (ban === "opted-out") return `${host} has opted out, so nothing of it is stored.`;
  return ban && `The owner of ${host} has not given consent, so nothing of it is stored.`;
}

export async function admit(tx: Tx, { policy, site, host }: Sender): Promise<void> {
  await addSites(tx, [site]);
  await lockSites(tx, [site]);
  const refusal = await addHost(tx, { policy, site, host });
  if (refusal) throw new FeedForbidden(refusal);
}

/** Gives the reason if it cannot. The origin's row is how an opt-out finds what the host has sent. It queues no request. */
async function addHost(tx: Tx, { policy, site, host }: Sender): Promise<string | undefined> {
  const ban = await banOn(tx, policy, host);
  if (ban) return ban;
  const known = await tx.db.selectFrom("origins").select("id").where("site", "=", site).where("host", "=", host)
    .limit(1).executeTakeFirst();
  if (!known && !await addFoundOrigin(tx, new URL(`https://${host}`))) {
    return `${site} has too many hosts to add ${host}.`;
  }
}

/** Stores a few rows whose ids all differ, and says what became of each. */
export async function applyEntries(
  tx: Tx,
  sender: Sender & { stock: Stock; addressKey: AddressKey },
  entries: readonly Entry[],
): Promise<Outcome[]> {
  const { policy, site, stock, addressKey } = sender;
  const keys = entries.flatMap(({ id, branch, channel }) =>
    (channel ? [id!, idInChannel(id!, channel)] : [id!]).flatMap((id) => [id, keyInBranch(branch, id)])
  );
  const stored = new Map(
    (await findRecords(tx, { site, type: stock.feed.type, keys: JSON.stringify(keys) })).map((row) => [row.key, row]),
  );
  const keyed = entries.map((entry): Keyed => {
    const key = keyOf(idOf(entry, stored, stock), entry.branch, stored, stock);
    return { ...entry, key, finding: entry.finding && { ...entry.finding, key } };
  });
  const findings = await screened(tx, site, keyed);
  const hostBans = new Map<string, string | undefined>([[sender.host, undefined]]);
  const expiresAt = tx.now + recordLifetime(policy);
  const [confirmed, removed]: number[][] = [[], []];

  async function apply(entry: Keyed): Promise<Outcome> {
    const { key, branch, finding: given, privateData, digest, afterSale, endsAt = Infinity } = entry;
    const old = stored.get(key);
    const isOurs = old?.feed_branch === branch;
    if (!given) {
      if (isOurs) removed.push(old.id);
      return isOurs && old.state === "live" ? "withdrawn" : "ignored";
    }
    const finding = findings.get(key);
    if (!finding) return { rejection: TAKEN_DOWN };
    const host = new URL(finding.url).hostname;
    if (!hostBans.has(host)) hostBans.set(host, await addHost(tx, { ...sender, host }));
    if (hostBans.get(host)) return { rejection: hostBans.get(host)! };
    const isCorrected = finding !== given;
    const feedColumns = {
      // So that a takedown finds an advert by the address that it hides, without waiting for the next feed.
      private_address: privateData ? keyedAddress(addressKey, privateData, old?.private_address) : null,
      feed_stamp: digest && !isCorrected && !await hasUnsureTown(tx, finding) ? digest + stock.feed.habitsDigest : null,
      after_sale: afterSale && !isCorrected ? JSON.stringify(afterSale) : null,
    };
    const isSame = isOurs && old.state === "live" && old.url === finding.url &&
      old.data === JSON.stringify(finding.data) &&
      Object.entries(feedColumns).every(([column, value]) => old[column as keyof Stored] === value);
    if (isSame && endsAt >= expiresAt) return confirmed.push(old.id), "unchanged";
    if (isOurs && isReplaced({ url: old.url, data: JSON.parse(old.data) }, finding)) {
      await withdrawRecords(tx, [old.id], "removed");
    }
    const signals = JSON.parse(old?.signals ?? "{}");
    const from = { site, host: feedHost(host), signals, urlId: null, feedBranch: branch, feedColumns };
    return (await saveRecord(tx, finding, { ...from, expiresAt: Math.min(expiresAt, endsAt) })).change;
  }

  const outcomes: Outcome[] = [];
  for (const entry of keyed) outcomes.push(await apply(entry));
  await confirmRecords(tx, policy, confirmed);
  await letGo(tx, removed);
  return outcomes;
}

type Keyed = Entry & { key: string };

/** An id is the key, unless another branch has an item of its own under it. Otherwise the item has moved branch. */
function keyOf(id: string, branch: string, stored: ReadonlyMap<string, Stored>, stock: Stock): string {
  const holder = stored.get(id);
  const other = holder?.state === "live" ? holder.feed_branch : null;
  // A sender that starts or stops naming its branches still means the same items.
  const isTaken = other !== null && other !== branch && ((other && branch) || stock.branches.has(other)) &&
    !stock.leavesOut({ ...holder!, feed_branch: other });
  return isTaken || stored.has(keyInBranch(branch, id)) ? keyInBranch(branch, id) : id;
}

/** A message is about its own channel's advert, and the other channel's may have had the id first. */
function idOf({ id, branch, channel }: Entry, stored: ReadonlyMap<string, Stored>, stock: Stock): string {
  if (stock.feed.isWhole || !channel) return id!;
  const held = (id: string): Stored | undefined =>
    [id, keyInBranch(branch, id)].map((key) => stored.get(key)).find((old) => old?.feed_branch === branch);
  const first = held(id!);
  const isTaken = first?.state === "live" && (JSON.parse(first.data).transaction ?? channel) !== channel;
  return isTaken || held(idInChannel(id!, channel))?.state === "live" ? idInChannel(id!, channel) : id!;
}

/** What takedowns leave of the findings, by key. An occupier names the full address, which the advert may not show. */
async function screened(tx: Tx, site: string, entries: readonly Keyed[]): Promise<Map<string, Finding>> {
  await tx.engine.lock(tx.db, "takedowns");
  const from = { site, url: "", urlId: null };
  const inFull = entries.flatMap(({ finding, privateData }) =>
    finding && privateData ? { ...finding, data: { ...finding.data, ...privateData, ...SHARED_FACTS } } : []
  );
  const passed = new Set((await screenFindings(tx, inFull, from, { onlyRemove: true })).map(({ key }) => key));
  const shown = entries.flatMap(({ key, finding, privateData }) =>
    finding && (!privateData || passed.has(key)) ? finding : []
  );
  return new Map((await screenFindings(tx, shown, from)).map((finding) => [finding.key, finding]));
}

/** Gives how many it confirmed: those that are still live and `fed`. */
export async function confirmRecords(
  { db, now }: Tx,
  policy: Policy,
  ids: readonly number[],
  fed: "feed_branch" | "feed_stamp" = "feed_branch",
): Promise<number> {
  if (ids.length === 0) return 0;
  const done = await db.updateTable("records").set({ last_seen: now, expires_at: now + recordLifetime(policy) })
    .where("id", "in", ids).where(sql`state || ''`, "=", "live").where(fed, "is not", null).executeTakeFirst();
  return Number(done.numUpdatedRows);
}

/** False if something has happened to one of them since they were compared, so that their rows must be read. */
export async function confirmUnchanged(tx: Tx, sender: Sender, { ids, hosts }: Unchanged): Promise<boolean> {
  for (const host of hosts.map(senderHost)) if (await banOn(tx, sender.policy, host)) return false;
  return await confirmRecords(tx, sender.policy, ids, "feed_stamp") === ids.length;
}

/** An item is gone only when its last source is, so one that a page still shows goes back to that page. */
export async function letGo(tx: Tx, ids: readonly number[]): Promise<void> {
  const pages = new Map((await rereadPagesOf(tx, ids)).map((page) => [page.record_id, page]));
  for (const [id, { url, url_id }] of pages) {
    const asPage = { feed_branch: null, url, host: new URL(url).hostname, ...NOT_AS_FED };
    const record = await tx.db.updateTable("records").set(asPage)
      .where("id", "=", id).returningAll().executeTakeFirstOrThrow();
    if (record.state === "live") await logChange(tx, "updated", record, url_id);
  }
  await withdrawRecords(tx, ids.filter((id) => !pages.has(id)), "removed");
}
