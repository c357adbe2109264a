// Which record a page's finding belongs to. A key alone does not say: shops give one code or one canonical link to
// several products, and show one product under many addresses, in other markets at other prices.
// Invariant: while a page shows an item, its record keeps its key, unless an older record turns out to be that item.
import { sql } from "kysely";
import type { Fields, Finding } from "../../core/records.ts";
import { digestOf } from "../../extract/findings.ts";
import { marketMarks, storefrontOf } from "../../parse/values/markets.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import { statement } from "../../store/statement.ts";
import { moveRecord, type SourcePage } from "../save-record.ts";
import { forgetPages } from "../source-pages.ts";
import { agreementOf, isCoded, isReplaced, signColumns, variantOf } from "./signs.ts";
import { COLUMNS, findTwins, type IdBelief, mergeRecords, type Stored, storedOf } from "./twins.ts";

const MAX_WITNESSES = 50;
const MOVED_OR_GONE = [301, 302, 303, 307, 308, 404, 410];

const findRecords = statement((db, { site, type, keys }: { site: string; type: string; keys: string[] }) =>
  db.selectFrom("records").select(COLUMNS).where("site", "=", site).where("type", "=", type).where("key", "in", keys)
);
const findWitnesses = statement((db, { id }: { id: number }) =>
  db.selectFrom("record_sources").innerJoin("urls", "urls.id", "url_id").select(["urls.id", "url", "depth", "status"])
    .where("record_id", "=", id).where("missing_at", "is", null).limit(MAX_WITNESSES)
);

const withSuffix = (key: string, difference: string): string => `${key}#${digestOf(difference).slice(0, 8)}`;

export interface Setting {
  hadFindings: boolean;
  /** Without it, an id is never more than a weak sign. */
  believesIds?: IdBelief;
}

/** A page's findings under the keys that they are to be saved with, less those for which another page speaks. */
export async function withSteadyKeys(
  tx: Tx,
  findings: readonly Finding[],
  page: SourcePage,
  setting: Setting,
): Promise<Finding[]> {
  const identities = new Identities(tx, page, findings, setting);
  const kept: Finding[] = [];
  for (const finding of findings) {
    const placed = await identities.place(finding);
    if (placed) kept.push(placed);
  }
  return kept;
}

/** Reads what it needs to know of the page at most once, and only when a record is in doubt. */
class Identities {
  #records?: Promise<Stored[]>;
  readonly #markets: Markets;
  /** No two of a page's findings are one record. */
  readonly #taken = new Set<number>();

  constructor(
    private readonly tx: Tx,
    private readonly source: SourcePage,
    private readonly findings: readonly Finding[],
    private readonly setting: Setting,
  ) {
    this.#markets = new Markets(tx, source);
  }

  async place(finding: Finding): Promise<Finding | undefined> {
    const { tx, source: { site } } = this;
    const { type, key, url, data, signs } = finding;
    const likeness = RECORD_TYPES.get(type)?.extractor.likeness;
    const apartKey = withSuffix(key, likeness?.fingerprint(finding) ?? "");
    const stored = (await findRecords(tx, { site, type, keys: [key, apartKey] })).map(storedOf);
    const [holder, apart] = [key, apartKey].map((wanted) => stored.find((record) => record.key === wanted));
    const isAsStored = holder?.url === url &&
      JSON.stringify([holder.data, holder.signs]) === JSON.stringify([data, signs]);
    if (isAsStored && (isCoded(finding) || !signs)) return finding;
    if (!likeness) return holder ? await this.#speakFor(holder, finding) : finding;
    if (holder && isReplaced(holder, finding)) return await this.place({ ...finding, key: apartKey });

    const isHolder = holder && isCoded(finding) &&
      (holder.url === url || likeness.fingerprint(holder) === likeness.fingerprint(finding));
    const mayBeKnown = !isHolder && (holder || this.setting.hadFindings);
    const own = mayBeKnown ? apart ?? await this.#earlierRecord(finding) : isHolder ? undefined : apart;
    const isOther = holder && !isHolder && holder.id !== own?.id && await this.#isOtherItem(holder, finding, !!own);
    if (isOther) finding = isCoded(finding) ? { ...finding, key: apartKey } : await this.#atOwnAddress(finding, holder);

    const known = [own, isOther ? undefined : holder].filter((record) => record !== undefined);
    const columns = signColumns(site, finding);
    const twins = signs ? await findTwins(tx, finding, columns, known, this.setting.believesIds) : [];
    for (const twin of twins) {
      if (!this.#taken.has(twin.id) && !await this.#markets.keepsApart(twin, finding)) known.push(twin);
    }
    const record = await mergeRecords(tx, known);
    return record ? await this.#speakFor(record, finding, twins.includes(record)) : finding;
  }

  /** The finding under the record's key, if its page is the one to say what the record holds. */
  async #speakFor(record: Stored, finding: Finding, isTwin = false): Promise<Finding | undefined> {
    this.#taken.add(record.id);
    const placed = { ...finding, key: record.key };
    if (record.state !== "live") return placed;
    const rivals = await this.#rivalsFor(record);
    const isShownAt = (address: string): boolean => rivals.some(({ url }) => url === address);
    // A canonical link that has been found false stays so, until its page shows the item.
    const hasOwnAddress = record.url !== finding.url && record.url === (await this.#markets.thisPage()).url;
    if (hasOwnAddress && !isCoded(record) && !isShownAt(finding.url)) placed.url = record.url;
    if (rivals.length === 0) return placed;

    const isTranslated = isTwin && !agreementOf(record, finding).name;
    const verdict = await this.#markets.settle(record, finding.data, rivals, isTranslated);
    if (verdict === "both") return { ...finding, key: withSuffix(finding.key, await this.#markets.storefront()) };
    const isView = verdict === "one market" && isShownAt(record.url) && isPoorer(finding, record);
    return verdict === "theirs" || isView ? undefined : placed;
  }

  /** The other pages that show it. One that has moved or gone has no say. */
  async #rivalsFor(record: Stored): Promise<Witness[]> {
    const witnesses = await findWitnesses(this.tx, { id: record.id });
    return witnesses.filter(({ id, status }) => id !== this.source.urlId && !MOVED_OR_GONE.includes(status!));
  }

  /** Whether the record that has the finding's key is another item, which other pages still show. */
  async #isOtherItem(holder: Stored, finding: Finding, hasOwn: boolean): Promise<boolean> {
    const { told, id, picture, price } = agreementOf(holder, finding);
    const looksOther = isCoded(finding) ? id === false && picture === false : !(id ?? (picture !== false || price));
    const isSame = told === "same" && !looksOther;
    if (hasOwn) return isCoded(finding) || !isSame;
    if (isSame || holder.state !== "live" || holder.url === (await this.#markets.thisPage()).url) return false;
    const rivals = await this.#rivalsFor(holder);
    // Between markets, another name may be a translation.
    return rivals.length > 0 && (told === "distinct" || await this.#markets.areOne(holder, finding.data, rivals));
  }

  /** The page shares its canonical link with another item's, so that link is the address of neither. */
  async #atOwnAddress(finding: Finding, holder: Stored): Promise<Finding> {
    const [{ url }, rivals] = [await this.#markets.thisPage(), await this.#rivalsFor(holder)];
    if (rivals.length === 1 && holder.url === finding.url) await moveRecord(this.tx, holder.id, rivals[0]);
    const key = finding.key.replace(finding.url, () => url);
    return { ...finding, url, key: key === holder.key ? withSuffix(key, url) : key };
  }

  /** The page's record of this item under another key: set apart, a twin's, or keyed before its code was read. */
  async #earlierRecord(finding: Finding): Promise<Stored | undefined> {
    const { db } = this.tx;
    const canonical = db.selectFrom("urls").select("id").where("url", "=", isCoded(finding) ? finding.url : "");
    this.#records ??= canonical.execute().then(async (pages) => {
      const rows = await db.selectFrom("record_sources").innerJoin("records", "records.id", "record_id")
        .select(COLUMNS).where("url_id", "in", [this.source.urlId, ...pages.map(({ id }) => id)]).distinct().execute();
      return rows.map(storedOf);
    });
    const records = (await this.#records).filter((one) =>
      one.type === finding.type && !this.#taken.has(one.id) && !isReplaced(one, finding)
    );
    const apart = records.find(({ key }) => /^#[\da-f]{8}$/.test(key.replace(finding.key, "")));
    if (apart) return apart;
    const isOnly = records.length === 1 && this.findings.filter(({ type }) => type === finding.type).length === 1;
    const variant = isCoded(finding) ? "" : variantOf(finding.key);
    const record = isOnly ? records[0] : records.find(({ key }) => variant && variantOf(key) === variant);
    if (!record) return undefined;

    const { told, code, id, picture } = agreementOf(record, finding);
    if (code === false || record.key === finding.key) {
      // What was taken for its code may have been the id in its address, or only the code's first words.
      const wasStandIn = finding.url.includes(record.key) || finding.key.startsWith(`${record.key} `);
      return code === false && (wasStandIn || !isCoded(record)) && told === "same" ? record : undefined;
    }
    const isItsPage = !isCoded(record) && record.url === (await this.#markets.thisPage()).url;
    const looksSame = id !== false && (told === "same" ? picture !== false : picture && !id);
    return isItsPage || code || looksSame ? record : undefined;
  }
}

/** A page for printing, a quick view or a page of reviews repeats a part of what the item's own page says. */
function isPoorer({ data }: Finding, record: Stored): boolean {
  const isNews = (field: string): boolean => (data[field] ?? record.data[field]) !== record.data[field];
  return Object.keys(data).length < Object.keys(record.data).length &&
    !["price", "availability", "status"].some(isNews);
}

/** A page that showed a record when it was last asked for. */
export type Witness = Pick<Row<"urls">, "id" | "url" | "depth">;

const MAX_SEEDS = 200;

const differInCurrency = (a: Fields, b: Fields): boolean => (a.currency ?? b.currency) !== (b.currency ?? a.currency);

/** Decides, for one page's findings, between that page and those that show the same items in other markets. */
class Markets {
  #page?: Promise<Witness>;
  #seeded?: Promise<Set<string>>;

  constructor(private readonly tx: Tx, private readonly source: SourcePage) {}

  /** Whose the record is. Where it is ours, the other markets' pages stop being its sources. */
  async settle(
    record: { id: number; url: string; data: Fields },
    data: Fields,
    rivals: Witness[],
    isTranslated: boolean,
  ): Promise<"one market" | "ours" | "theirs" | "both"> {
    const [page, ours] = [await this.thisPage(), await this.storefront()];
    const isConverted = differInCurrency(record.data, data);
    const others = rivals.filter(({ url }) => isConverted || isTranslated || storefrontOf(url) !== ours);
    if (others.length === 0) return "one market";

    const seeded = await this.#storefrontsOfSeeds();
    const rankOf = ({ url }: Witness): number => seeded.has(storefrontOf(url)) ? 0 : marketMarks(new URL(url)) ? 2 : 1;
    const [best] = others.sort((a, b) => rankOf(a) - rankOf(b) || a.depth - b.depth);
    const areBothSeeded = rankOf(page) + rankOf(best) === 0 && storefrontOf(best.url) !== ours;
    if (areBothSeeded) return isConverted ? "both" : "one market";
    // Between equals, the page nearer to a seed wins, and then the one that the record names.
    const lead = rankOf(best) - rankOf(page) || best.depth - page.depth || (record.url === page.url ? 1 : -1);
    if (lead < 0) return "theirs";
    // Left as sources, their 304s would go on confirming a price that they never showed.
    const ids = others.map(({ id }) => id);
    await this.tx.db.deleteFrom("record_sources").where("record_id", "=", record.id).where("url_id", "in", ids)
      .execute();
    await forgetPages(this.tx, ids);
    return "ours";
  }

  /** Whether the page is in the market of all those that show the record. */
  async areOne(record: { data: Fields }, data: Fields, rivals: Witness[]): Promise<boolean> {
    const ours = await this.storefront();
    return !differInCurrency(record.data, data) && rivals.every(({ url }) => storefrontOf(url) === ours);
  }

  /** Markets that each have a seed and a currency have a record each. */
  async keepsApart(record: { url: string; data: Fields }, { data }: { data: Fields }): Promise<boolean> {
    if (!differInCurrency(record.data, data)) return false;
    const [seeded, ours, theirs] = [
      await this.#storefrontsOfSeeds(),
      await this.storefront(),
      storefrontOf(record.url),
    ];
    return ours !== theirs && seeded.has(ours) && seeded.has(theirs);
  }

  async storefront(): Promise<string> {
    return storefrontOf((await this.thisPage()).url);
  }

  thisPage(): Promise<Witness> {
    return this.#page ??= this.tx.db.selectFrom("urls").select(["id", "url", "depth"])
      .where("id", "=", this.source.urlId).executeTakeFirstOrThrow();
  }

  /** A seed that redirects has the market of its target. */
  #storefrontsOfSeeds(): Promise<Set<string>> {
    return this.#seeded ??= this.tx.db.selectFrom("urls").innerJoin("origins", "origins.id", "origin_id")
      .select("url").where("site", "=", this.source.site).where("depth", "=", sql.lit(0)).where("kind", "=", "page")
      .where("redirect_to", "is", null).limit(MAX_SEEDS).execute()
      .then((seeds) => new Set(seeds.map(({ url }) => storefrontOf(url))));
  }
}
