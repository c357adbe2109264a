// What a record takes over from its own past, or from the advert that it replaces. That is read from the change feed,
// so whatever has been erased or is on hold is not carried on.
import { sql } from "kysely";
import type { CrawlRecord, Finding } from "../../core/records.ts";
import { DAY, isoTime } from "../../core/time.ts";
import type { History } from "../../record-types/record-type.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import { statement } from "../../store/statement.ts";
import { CHANGE_IS_SHOWN } from "../holds/hidden.ts";
import { isCoded, isReplaced, signColumns, variantOf } from "./signs.ts";
import { toRecord } from "../live-records.ts";

/** After longer off the market, the portals too count an advert as new. */
const RELISTED_WITHIN = 14 * 7 * DAY;
const MOST_LOOKED_AT = sql.lit(20);

type Source = { site: string; urlId: number | null; feedBranch?: string; seenAt?: number };

const findNamesakes = statement((db, { name }: { name: string }) =>
  db.selectFrom("changes").select(["key", "record"]).where("by_name", "=", name).where(CHANGE_IS_SHOWN)
    .select(sql<number | null>`(
      select case when last.change = 'withdrawn' then last.at end from changes as last
      where last.site = changes.site and last.type = changes.type and last.key = changes.key
      order by last.id desc limit 1
    )`.as("withdrawnAt"))
    .select(sql<number | null>`(select status from urls where urls.id = changes.url_id)`.as("status"))
    .orderBy("id", "desc").limit(MOST_LOOKED_AT)
);
const findJoining = statement((db, { site, urlId }: { site: string; urlId: number }) => {
  const some = db.selectFrom("records").select("first_seen").where("site", "=", site).limit(MOST_LOOKED_AT);
  return db.selectFrom(some.as("sample")).select(({ fn }) => fn.min("first_seen").as("joinedAt"))
    .select(db.selectFrom("urls").select("found_at").where("id", "=", urlId).as("foundAt"));
});
/** Each of an agent's branches may start its feed on a day of its own. */
const findBranchJoining = statement((db, { site, branch }: { site: string; branch: string }) =>
  db.selectFrom("records").select(["first_seen as joinedAt", sql<null>`null`.as("foundAt")]).where("site", "=", site)
    .where("feed_branch", "=", branch).orderBy("id").limit(sql.lit(1))
);

/** The finding with what it takes over, and when its item was first seen if that was under another key. */
export async function withHistory<Item extends Omit<Finding, "confidence">>(
  tx: Tx,
  history: History,
  found: Item,
  old: Row<"records"> | undefined,
  { site, urlId, feedBranch: branch, seenAt }: Source,
): Promise<{ finding: Item; firstSeen?: number }> {
  const finding = { ...found, data: { ...found.data }, evidence: { ...found.evidence } };
  const earlier = old ? toRecord(old) : await relisted(tx, history, site, found);
  // What a site shows in its first day here is stock of unknown age.
  const [joining] = earlier
    ? []
    : await (branch === undefined
      ? findJoining(tx, { site, urlId: urlId ?? 0 })
      : findBranchJoining(tx, { site, branch }));
  const isNew = !!joining && (joining.foundAt ?? tx.now) > (joining.joinedAt ?? tx.now) + DAY;
  history.carry(finding, { earlier, isNew, today: isoTime(seenAt ?? tx.now).slice(0, 10) });
  return { finding, firstSeen: earlier && Date.parse(earlier.firstSeen) };
}

/** The last version of the advert that this one lists again, unless it could be either of two. */
async function relisted(
  tx: Tx,
  history: History,
  site: string,
  finding: Omit<Finding, "confidence">,
): Promise<CrawlRecord | undefined> {
  const { by_name: name } = signColumns(site, finding);
  const versions = name ? await findNamesakes(tx, { name }) : [];
  const fitting = [...Map.groupBy(versions, ({ key }) => key).values()].flatMap(([{ record, withdrawnAt, status }]) => {
    const earlier: CrawlRecord = JSON.parse(record!);
    const isRecent = (withdrawnAt ?? tx.now) > tx.now - RELISTED_WITHIN;
    return isRecent && history.relists(finding, earlier, withdrawnAt !== null || status === 404 || status === 410)
      ? [earlier]
      : [];
  });
  // An advert that has been listed again before shares its first sighting with its forerunners.
  return new Set(fitting.map(({ firstSeen }) => firstSeen)).size === 1 ? fitting[0] : undefined;
}

/** The withdrawn keys under which the change feed has a record's item: its merged twins, and adverts that it relists. */
export async function formerKeys({ db }: Tx, row: Row<"records">): Promise<string[]> {
  const [record, history] = [toRecord(row), RECORD_TYPES.get(row.type)?.history];
  const pages = db.selectFrom("record_sources").select("url_id").where("record_id", "=", row.id);
  const versions = db.selectFrom("changes").select("record").where("record", "is not", null).where(
    sql<boolean>`not exists (
      select 1 from records where records.site = changes.site and records.type = changes.type and records.key = changes.key
    )`,
  );
  const read = async (some: typeof versions): Promise<CrawlRecord[]> =>
    (await some.execute()).map((version) => JSON.parse(version.record!)).filter(({ type }) => type === row.type);
  // Before format 3, a change of key left no mark. A page's other plots and earlier lots are other items.
  const unmarked = (await read(versions.where("url_id", "in", pages))).filter((other) =>
    !isCoded(other) && variantOf(other.key) === variantOf(row.key) && !isReplaced(other, record)
  );
  const forerunners = (await read(versions.where("by_name", "=", row.by_name ?? "")))
    .filter((other) => other.firstSeen === record.firstSeen && history?.relists(record, other, true));
  const keys = [row, ...forerunners].map(({ key }) => key);
  const twins = await read(versions.where("site", "=", row.site).where("merged_into", "in", keys));
  return [...new Set([...twins, ...unmarked, ...forerunners].map(({ key }) => key))];
}
