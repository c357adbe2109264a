// What the operator has taught about a site, as pinned beliefs, and how a page is read with them.
import type { Fields, Finding } from "../../core/records.ts";
import type { ItemType, ReadOptions } from "../../extract/extractor.ts";
import type { Drafts } from "../../extract/items.ts";
import { resolve } from "../../extract/resolver.ts";
import { describeRule, readRule } from "../../extract/rules.ts";
import type { Page } from "../../parse/page.ts";
import type { FieldRule } from "../../policy/policy.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import { dropOtherRecords } from "../../records/withdrawals.ts";
import type { Tx } from "../../store/engine.ts";
import type { Kind } from "../profile/beliefs.ts";
import { spotsOn } from "../reading/places.ts";
import type { Learnt, SiteReading } from "../reading/site-reading.ts";

export interface TaughtField {
  rule: FieldRule;
  /** It was taught on a page that did not pass for an item's. Pages of that kind now do, where it finds a value. */
  vouchesFor?: string;
  /** A fixed value that was taught on a rent is not for a sale. */
  transaction?: unknown;
  /** A fixed value that was taught where the page gave none gives way where a page does. */
  isDefault?: boolean;
}

/** Its subject is a type and a field. */
export const TAUGHT_FIELD: Kind<TaughtField> = {
  name: "taught-field",
  needs: 1,
  needsAgain: 1,
  does: "choose",
  describe: (subject, { rule }) =>
    `the ${subject.split(" ")[1]} is ${rule.value === undefined ? `read by ${describeRule(rule)}` : rule.value}`,
};

/** Its subject is a kind of page, and its claim is the page that it was taught on. */
export const NO_ITEM: Kind<string> = {
  ...TAUGHT_FIELD,
  name: "no-item",
  describe: (_, url) => `pages like ${url} show no item`,
};

/** Lists and items may share a pattern of URLs, but seldom the place of their heading too. */
export function kindOfPage(page: Page, pattern: string): string {
  const headings = page.lines.filter(({ element }) => element.name === "h1");
  const heading = headings.find(({ region }) => region === "main") ?? headings[0];
  return `${pattern} ${spotsOn(page, heading ? [heading] : [])[0]?.place ?? ""}`;
}

/** The main item's fields as `read` has them, or undefined if the page is not taken for an item's. */
function itemIn({ drafts, isItem }: Drafts, { extractor }: ItemType, page: Page): Fields | undefined {
  const own = resolve(drafts[0]?.candidates ?? [], extractor.fields);
  return isItem ?? (drafts.length > 0 && extractor.accepts(own, page)) ? own.data : undefined;
}

/** Adds what was taught to a page's reading. */
export function withTaught(read: Drafts, type: ItemType, page: Page, options: ReadOptions, site: SiteReading): Drafts {
  const taught = site.all(TAUGHT_FIELD).filter(({ subject }) => subject.startsWith(`${type.extractor.type} `));
  if (taught.length === 0 && site.all(NO_ITEM).length === 0) return read;
  const kind = kindOfPage(page, site.lessons.pattern);
  if (site.about(NO_ITEM, kind)) {
    site.restsOn(NO_ITEM, kind);
    return { drafts: [], isBarred: true };
  }
  const item = itemIn(read, type, page);
  const vouching = item ? [] : taught.filter(({ claim }) => claim.vouchesFor === kind);
  if (!item && vouching.length === 0) return read;
  const drafts = item ? read.drafts : type.extractor.read(page, { ...options, isItem: true });
  const isVouched = vouching.some(({ subject, claim }) =>
    readRule(subject.split(" ")[1], claim.rule, page, type, drafts[0]?.region).length > 0
  );
  if (!item && !isVouched) return read;
  const data = itemIn({ drafts, isItem: true }, type, page)!;
  const fields: Record<string, FieldRule> = {};
  for (const { subject, claim: { rule, transaction, isDefault } } of taught) {
    const field = subject.split(" ")[1];
    if ((isDefault && field in data) || (transaction && transaction !== data.transaction)) continue;
    site.restsOn(TAUGHT_FIELD, subject);
    fields[field] = rule;
  }
  return { drafts, isItem: item && read.isItem, taught: { fields, isVouched } };
}

/** The key fields and the code that a record has, and that a finding which only a rule has made would take from it. */
export function fieldsAtStake({ type, data, isByRuleAlone }: Finding, record: Fields): string[] {
  if (!isByRuleAlone) return [];
  const { keyFields, codeField } = RECORD_TYPES.get(type)!;
  return [...keyFields, codeField ? [codeField] : []]
    .filter((fields) => fields.some((field) => field in record) && !fields.some((field) => field in data))
    .map(([field]) => field);
}

/** The findings to save. A rule replaces no record by a poorer one, and what is no item is withdrawn at once. */
export async function underRules(tx: Tx, urlId: number, findings: Finding[], learnt?: Learnt): Promise<Finding[]> {
  if (learnt?.restsOn.some(({ kind }) => kind === NO_ITEM.name)) {
    await dropOtherRecords(tx, urlId);
  }
  if (!findings.some(({ isByRuleAlone }) => isByRuleAlone)) return findings;
  const record = await tx.db.selectFrom("record_sources").innerJoin("records", "records.id", "record_id")
    .select("data").where("url_id", "=", urlId).where("state", "=", "live").orderBy("record_id").executeTakeFirst();
  return record && fieldsAtStake(findings[0], JSON.parse(record.data)).length > 0 ? [] : findings;
}
