import { sql } from "kysely";
import type { Fields } from "../../core/records.ts";
import { marketMarks, storefrontOf } from "../../parse/values/markets.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import type { SourcePage } from "../save-record.ts";
import { forgetPages } from "../source-pages.ts";

/** A page that showed a record when it was last asked for. */
export type Witness = Pick<Row<"urls">, "id" | "url" | "depth">;

const MAX_SEEDS = 200;

const differInCurrency = (a: Fields, b: Fields): boolean => (a.currency ?? b.currency) !== (b.currency ?? a.currency);

/** Decides, for one page's findings, between that page and those that show the same items in other markets. */
export class Markets {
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
