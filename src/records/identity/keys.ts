// Which record a page's finding belongs to. A code alone does not say: shops give one code to several products, and
// show one product at other prices in other markets. Invariant: while a page shows an item, its record keeps its key.
import type { Fields, Finding } from "../../core/records.ts";
import type { SharedCodes } from "../../extract/extractor.ts";
import { digestOf } from "../../extract/findings.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import { statement } from "../../store/statement.ts";
import type { SourcePage } from "../save-record.ts";
import { Markets } from "./markets.ts";

type Stored = Pick<Row<"records">, "id" | "key" | "url" | "state" | "data">;

const COLUMNS = ["records.id", "key", "records.url", "records.state", "data"] as const;
const MAX_WITNESSES = 50;

const findRecords = statement((db, { site, type, keys }: { site: string; type: string; keys: string[] }) =>
  db.selectFrom("records").select(COLUMNS).where("site", "=", site).where("type", "=", type).where("key", "in", keys)
);
const findWitnesses = statement((db, { id }: { id: number }) =>
  db.selectFrom("record_sources").innerJoin("urls", "urls.id", "url_id").select(["urls.id", "url", "depth", "status"])
    .where("record_id", "=", id).where("missing_at", "is", null).limit(MAX_WITNESSES)
);

const withSuffix = (key: string, difference: string): string => `${key}#${digestOf(difference).slice(0, 8)}`;
const itemOf = ({ url, data }: Stored): Pick<Finding, "url" | "data"> => ({ url, data: JSON.parse(data) });

/** A page's findings under the keys that they are to be saved with, less those that belong to another market's page. */
export async function withSteadyKeys(
  tx: Tx,
  findings: readonly Finding[],
  page: SourcePage,
  hadFindings: boolean,
): Promise<Finding[]> {
  const identities = new Identities(tx, page, findings, hadFindings);
  const kept: Finding[] = [];
  for (const finding of findings) {
    const key = await identities.keyFor(finding);
    if (key !== undefined) kept.push({ ...finding, key });
  }
  return kept;
}

/** Reads what it needs to know of the page at most once, and only when a record is in doubt. */
class Identities {
  #records?: Promise<(Stored & { type: string })[]>;
  readonly #markets: Markets;

  constructor(
    private readonly tx: Tx,
    private readonly source: SourcePage,
    private readonly findings: readonly Finding[],
    private readonly hadFindings: boolean,
  ) {
    this.#markets = new Markets(tx, source);
  }

  async keyFor(finding: Finding): Promise<string | undefined> {
    const { type, key, url, data } = finding;
    // A key that is made from the address is no code, so no other item has it.
    const codes = key.startsWith(url) ? undefined : RECORD_TYPES.get(type)?.extractor.sharedCodes;
    const fingerprint = codes?.fingerprint(finding);
    const apartKey = withSuffix(key, fingerprint ?? "");
    const stored = await findRecords(this.tx, { site: this.source.site, type, keys: [key, apartKey] });
    const [holder, apart] = [key, apartKey].map((wanted) => stored.find((record) => record.key === wanted));
    if (holder?.url === url && holder.data === JSON.stringify(data)) return key;

    const isHolder = holder && (holder.url === url || codes?.fingerprint(itemOf(holder)) === fingerprint);
    const mayBeKnown = codes && !isHolder && (holder || this.hadFindings);
    const own = mayBeKnown ? apart ?? await this.#earlierRecord(finding, codes) : isHolder ? undefined : apart;
    const record = own ?? holder;
    if (record?.state !== "live") return record?.key ?? key;
    // A page that has moved or gone has no say.
    const rivals = (await findWitnesses(this.tx, record))
      .filter(({ id, status }) => id !== this.source.urlId && ![301, 302, 303, 307, 308, 404, 410].includes(status!));
    if (rivals.length === 0) return record.key;

    const likeness = own || isHolder ? "same" : codes?.compare(itemOf(record), finding);
    if (likeness === "distinct") return apartKey;
    const verdict = await this.#markets.settle({ ...itemOf(record), id: record.id }, data, rivals);
    if (verdict === "one market") return likeness === "renamed" ? apartKey : record.key;
    return verdict === "ours"
      ? record.key
      : verdict === "both"
      ? withSuffix(key, await this.#markets.storefront())
      : undefined;
  }

  /** The page's record of this item under another key: set apart, or keyed before its code was read. */
  async #earlierRecord(finding: Finding, codes: SharedCodes<Fields>): Promise<Stored | undefined> {
    const { db } = this.tx;
    this.#records ??= db.selectFrom("urls").select("id").where("url", "=", finding.url).execute().then((canonical) =>
      db.selectFrom("record_sources").innerJoin("records", "records.id", "record_id").select([...COLUMNS, "type"])
        .where("url_id", "in", [this.source.urlId, ...canonical.map(({ id }) => id)]).distinct().execute()
    );
    const records = (await this.#records).filter(({ type }) => type === finding.type);
    const apart = records.find(({ key }) => /^#[\da-f]{8}$/.test(key.replace(finding.key, "")));
    const isOnly = records.length === 1 && this.findings.filter(({ type }) => type === finding.type).length === 1;
    if (apart || !isOnly || records[0].key === finding.key || !finding.url.includes(records[0].key)) return apart;
    const [earlier, code] = [itemOf(records[0]), RECORD_TYPES.get(finding.type)?.codeField ?? ""];
    return [undefined, finding.key].includes(earlier.data[code] as string) || codes.compare(earlier, finding) === "same"
      ? records[0]
      : undefined;
  }
}
