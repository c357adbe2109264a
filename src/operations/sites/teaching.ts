// Teaches a rule from a stored record's page, and shows what it would read on the site's other working copies.
import { z } from "zod";
import { FieldError, UsageError } from "../../core/errors.ts";
import type { CrawlRecord, Fields } from "../../core/records.ts";
import { keepingPromises } from "../../extract/findings.ts";
import { readRule } from "../../extract/rules.ts";
import { type Page, parsePage } from "../../parse/page.ts";
import type { Policy, Rule } from "../../policy/policy.ts";
import { matchesPattern } from "../../policy/url-pattern.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import { isLive, toRecord } from "../../records/live-records.ts";
import { bytesOf, liveCopies } from "../../site/copies.ts";
import { ruleText, teachRule } from "../../site/teaching/teach.ts";
import { pagesLike } from "../../site/teaching/url-pattern.ts";
import type { Store } from "../../store/store.ts";
import { text } from "../fields.ts";
import { operation } from "../operation.ts";
import { lookUp } from "../records/records.ts";
import { RECORD_NAME } from "../records/shapes.ts";

export interface Teachable {
  record: CrawlRecord;
  /** The page whose working copy can be taught from, if there is one. */
  urlId?: number;
}

const FIELDS = z.record(z.string(), z.unknown());
const PREVIEW = z.object({
  url: z.string(),
  now: FIELDS.optional().describe("Of the record that the page gives today, if any."),
  read: FIELDS.describe("What the rule reads, after the policy's promises."),
});
export type Preview = z.output<typeof PREVIEW>;

export const teach = operation({
  summary: "Make a rule from the right values for one record. It changes nothing until it is in the policy",
  route: "POST /teach",
  input: {
    ...RECORD_NAME,
    set: z.record(text(100), text(500).min(1)).refine((set) => Object.keys(set).length > 0, "Give a field's value")
      .describe("For each field, its value as the page shows it."),
  },

  output: z.object({
    toml: z.string().describe("A `[[rules]]` block, to append to the policy."),
    previews: z.array(PREVIEW),
  }),
  async run({ set, ...name }, { store, policy }) {
    const [, subject] = await lookUp(store, name, (id) => teachable(store, policy, id));
    const { rule, previews } = await teachFromCopy(store, policy, subject, set).catch((error) => {
      // The console's form has a box for the field and one for its value.
      throw error instanceof FieldError ? new FieldError("set", error.message) : error;
    });
    return { toml: ruleText(rule), previews };
  },
});

const PREVIEWED_PAGES = 12;
const CONSIDERED_PAGES = 2000;

export async function teachable(store: Store, policy: Policy, recordId: number): Promise<Teachable | undefined> {
  const { db } = store;
  const now = await store.now();
  const row = await db.selectFrom("records").selectAll().where("id", "=", recordId).where(isLive(now))
    .executeTakeFirst();
  if (!row) return undefined;
  const copy = await liveCopies(db, policy, now).select("urls.id")
    .where("urls.id", "in", db.selectFrom("record_sources").select("url_id").where("record_id", "=", recordId))
    .orderBy("taken_at", "desc").executeTakeFirst();
  return { record: toRecord(row), urlId: copy?.id };
}

export async function teachFromCopy(
  store: Store,
  policy: Policy,
  { record, urlId }: Teachable,
  values: Record<string, string>,
): Promise<{ rule: Rule; previews: Preview[] }> {
  const type = RECORD_TYPES.get(record.type);
  if (!type) throw new UsageError(`Rules are for the built-in types, and "${record.type}" is not one.`);
  const copies = liveCopies(store.db, policy, await store.now()).where("origins.site", "=", record.site);
  const pageOf = async (id: number): Promise<Page | undefined> => {
    const copy = await copies.select(["url", "body", "content_type"]).where("urls.id", "=", id).executeTakeFirst();
    return copy && parsePage(bytesOf(copy), copy.url, copy.content_type ?? undefined);
  };
  const page = await pageOf(urlId ?? 0);
  if (!page) throw new UsageError("There is no working copy of this record's page.");

  const pattern = pagesLike(page.url);
  const like =
    (await copies.select(["urls.id", "url"]).where("urls.id", "!=", urlId!).limit(CONSIDERED_PAGES).execute())
      .filter(({ url }) => matchesPattern(pattern, new URL(url)));
  const stride = Math.ceil(like.length / PREVIEWED_PAGES);
  const pages = new Map([[urlId!, page]]);
  for (const { id } of like.filter((_, index) => index % stride === 0)) {
    const other = await pageOf(id);
    if (other) pages.set(id, other);
  }
  const rule = teachRule(type, page, values, [...pages.values()].slice(1));
  const current = await store.db.selectFrom("record_sources").innerJoin("records", "records.id", "record_id")
    .select(["url_id", "data"]).where("url_id", "in", [...pages.keys()]).where(isLive(await store.now()))
    .orderBy("record_id").execute();
  const previews = [...pages].map(([id, page]): Preview => {
    const data = current.find(({ url_id }) => url_id === id)?.data;
    return { url: page.url.href, now: data && JSON.parse(data), read: readByRule(rule, page, policy) };
  });
  return { rule, previews };
}

/** What a rule's own fields come to on a page. */
export function readByRule(rule: Rule, page: Page, { promises }: Pick<Policy, "promises">): Fields {
  const type = RECORD_TYPES.get(rule.type)!;
  const item = { data: {} as Fields, evidence: {} as CrawlRecord["evidence"], confidence: {} };
  for (const [field, fieldRule] of Object.entries(rule.fields)) {
    const [first] = readRule(field, fieldRule, page, type);
    if (first) [item.data[field], item.evidence[field]] = [first.values[field], { source: "rule", text: first.text }];
  }
  return keepingPromises(item, type.extractor, promises, page).data;
}
