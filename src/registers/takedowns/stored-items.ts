// Walks all that is stored of a site's items. Fingerprints are slow to make, so clues narrow the walk first: patterns,
// one of which is in the text of every item that could match.
import { sql, type SqlBool } from "kysely";
import type { CrawlRecord } from "../../core/records.ts";
import { readStreetAddress } from "../../parse/values/street-address-v1.ts";
import { batchesOf } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { correctedItems } from "./digests.ts";
import { type Item, urlFingerprint } from "./fingerprints-v1.ts";
import { ownUrl } from "./fingerprints-v2.ts";

const AT_ONCE = 2000;
const PAGES_AT_ONCE = 50;
export const EVERYTHING = "";
/** A word that the address reader has not shortened, so that every spelling of the address has it. */
const WHOLE_WORD = /^(?!flat|cres|gdns|blvd|cotts)[a-z]{4,}/;

export interface StoredItem extends Item {
  /** The record's `private_address`. */
  privateAddress?: string | null;
}

export function urlClue(fingerprint: string): string {
  return RegExp.escape(fingerprint.slice("url ".length).split("\\")[0]).replace("\\?", "/?\\?");
}

/** The number of its door, or the start of its name. */
export function addressClues(address: string): string[] {
  const { door, street } = readStreetAddress(address);
  const number = door?.match(/\d+/)?.[0];
  const first = readStreetAddress(address.split(/[,;\n]/)[0].replace(/\d.*/s, ""));
  const name = first.door ?? first.street;
  const word = WHOLE_WORD.exec(name || (number ? "" : street))?.[0];
  if (!word && (name || !number)) return [EVERYTHING];
  // The reader drops accents and apostrophes, so an address with any is always looked at.
  const signs = ["[^ -~]", "['\\\\]", word, number && `(?<!\\d)${number}(?!\\d)`].filter(Boolean);
  return [`"address":"[^"]*?(?:${signs.join("|")})`];
}

/** For the items that share any fingerprint with this one. */
export function itemClues({ key, urls, data: { address, price, imageUrls } }: Item): string[] {
  const photos = (Array.isArray(imageUrls) ? imageUrls : []).map((url) => URL.parse(String(url))?.pathname ?? "");
  const hasDoor = typeof address === "string" && readStreetAddress(address).door !== undefined;
  return [
    `^${RegExp.escape(key)}\n`,
    ...urls.map(urlFingerprint).map(urlClue),
    // The path's longest stretch that no escaping changes.
    ...photos.map((path) => RegExp.escape(path.split(/%..|[^\w./-]/).sort((a, b) => b.length - a.length)[0])),
    ...address && price ? [RegExp.escape(`"price":${JSON.stringify(price)}`)] : [],
    ...hasDoor ? addressClues(address) : [],
  ];
}

/** Records, their past versions in the change feed, and suggestions. A corrected item needs no clue. */
export async function* storedItems(
  { db, clock }: Store,
  site: string | undefined,
  clues: readonly string[],
): AsyncGenerator<StoredItem> {
  const [pattern, advertised] = [new RegExp([...new Set(clues)].join("|"), "i"), await correctedItems(db)];
  const isWanted = (name: Pick<Item, "type" | "site" | "key">, ...texts: (string | null)[]): boolean =>
    pattern.test(`${name.key}\n${texts.join(" ")}`) || advertised(name) !== undefined;
  // Written so that no index on the site is used, which would sort the site's rows again for each batch.
  const onSite = site === undefined ? sql<SqlBool>`true` : sql<SqlBool>`site || '' = ${site}`;

  const records = db.selectFrom("records").select(["id", "type", "site", "key", "url", "data", "private_address"])
    .select(
      sql<string | null>`(select string_agg(urls.url, ' ') from record_sources join urls on urls.id = url_id
        where record_id = records.id)`.as("pages"),
    ).where(onSite);
  for await (const some of batchesOf(records, ["id"], { size: AT_ONCE, clock })) {
    for (const row of some.filter((row) => isWanted(row, ownUrl(row), row.pages, row.data, row.private_address))) {
      const { type, site, key, pages, data, private_address: privateAddress } = row;
      const urls = [ownUrl(row), ...pages?.split(" ") ?? []];
      yield { type, site, key, urls, data: JSON.parse(data), privateAddress };
    }
  }

  const changes = db.selectFrom("changes").leftJoin("urls", "urls.id", "url_id")
    .select(["changes.id", "type", "site", "key", "record", "urls.url as page"]).where("record", "is not", null)
    .where(onSite);
  for await (const some of batchesOf(changes, ["changes.id"], { size: AT_ONCE, clock })) {
    for (const { record, page } of some.filter((row) => isWanted(row, row.page, row.record))) {
      const { type, site, key, url, data }: CrawlRecord = JSON.parse(record!);
      yield { type, site, key, urls: [ownUrl({ url, key }), page ?? ownUrl({ url, key })], data };
    }
  }

  const suggestions = db.selectFrom("suggestions").where(onSite);
  for await (
    const some of batchesOf(suggestions.select("url_id").distinct(), ["url_id"], { size: PAGES_AT_ONCE, clock })
  ) {
    const rows = await suggestions.innerJoin("urls", "urls.id", "url_id")
      .select(["type", "site", "key", "url", "field", "value"]).where("url_id", "in", some.map(({ url_id }) => url_id))
      .execute();
    for (const values of Map.groupBy(rows, ({ url, type, key }) => `${url} ${type} ${key}`).values()) {
      const { type, site, key, url } = values[0];
      const data = Object.fromEntries(values.map(({ field, value }) => [field, JSON.parse(value)]));
      yield { type, site, key, urls: [url], data };
    }
  }
}
