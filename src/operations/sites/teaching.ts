// Mends a site: teaches from one of its pages, shows all that would change on others, and keeps the rule.
import * as z from "zod";
import { FieldError, UsageError } from "../../core/errors.ts";
import { ExtractionPlan } from "../../crawl/extraction-plan.ts";
import { CopyReader } from "../../crawl/reextract.ts";
import type { Page } from "../../parse/page.ts";
import type { Policy, Rule } from "../../policy/policy.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import { isLive, SOURCE_PAGE } from "../../records/live-records.ts";
import { RECALL } from "../../site/profile/resting.ts";
import { checkQuality } from "../../site/quality/check.ts";
import { forgetRule, type Lesson, SAVED_RULE, savedRules, saveRules } from "../../site/teaching/rules.ts";
import { kindOfPage, NO_ITEM, TAUGHT_FIELD } from "../../site/teaching/taught.ts";
import { ruleText, teachRule } from "../../site/teaching/teach.ts";
import { runJobs } from "../../store/jobs.ts";
import type { Store } from "../../store/store.ts";
import { ADDRESS, listedFrom, listOf, paging, SITE, text, TIME } from "../fields.ts";
import { type Context, operation } from "../operation.ts";
import { lookUp } from "../records/records.ts";
import { RECORD_NAME } from "../records/shapes.ts";
import { PREVIEW, type Preview, Sample } from "./sample.ts";

/** A request waits this long for the working copies to be read again. The next run reads any that are left. */
const APPLYING_MS = 3000;

const TAUGHT = z.object({
  toml: z.string().optional().describe("The rule as a `[[rules]]` block, for those who keep it in the policy."),
  previews: z.array(PREVIEW),
  saved: z.array(z.string()).describe("The ids of the rules that are now in force."),
  fetchAt: TIME.optional().describe("The page has no working copy, so it has been asked for. Try again after this."),
});
export type Taught = z.output<typeof TAUGHT>;

export interface Teaching {
  url: URL;
  type?: string;
  set?: Record<string, string>;
  noItem?: boolean;
  save?: boolean;
  /** Saved pages, in place of the working copy. The first is that of `url`. */
  pages?: Page[];
}

export const teach = operation({
  summary: "Make a rule from the right values for one page, show what it would change, and perhaps save it",
  route: "POST /teach",
  input: {
    ...z.object(RECORD_NAME).partial().shape,
    url: ADDRESS.optional().describe("The page, in place of a record's `site` and `key`."),
    set: z.record(text(100), text(500).min(1)).optional().describe("For each field, its value as the page shows it."),
    noItem: z.boolean().optional().describe("In place of `set`: pages of this kind show no item."),
    save: z.boolean().optional().describe("Put the rule in force."),
  },
  output: TAUGHT,
  async run({ site, key, url, ...given }, context) {
    const { type } = given;
    if (!url && !(site && key && type)) throw new FieldError("url", "Give a url, or a record's type, site and key.");
    const ofRecord = (id: number): Promise<URL | undefined> => pageOfRecord(context.store, id);
    url ??= (await lookUp(context.store, { site: site!, key: key!, type: type! }, ofRecord))[1];
    return await teachPage(context, { ...given, url }).catch((error) => {
      // The console's form has a box for the field and one for its value.
      throw error instanceof FieldError ? new FieldError("set", error.message) : error;
    });
  },
});

export const listRules = operation({
  summary: "List the rules that were taught and saved",
  route: "GET /rules",
  input: { site: SITE.optional().describe("Only this site's."), ...paging(z.int().min(0)) },
  output: listOf(SAVED_RULE),
  run: async ({ site, ...page }, { store }) => listedFrom(await savedRules(store.db, site), page),
  command: {
    usage: "rules list",
    group: "list and remove the rules that `teach --save` has kept",
    columns: { ID: ({ id }) => id, SITE: ({ site }) => site, RULE: ({ says }) => says },
  },
});

export const removeRule = operation({
  summary: "Remove a saved rule, and have its pages read again",
  route: "DELETE /rules/{id}",
  input: { id: text(40) },
  output: SAVED_RULE,
  async run({ id }, { store, policy }) {
    const rule = await forgetRule(store, policy, id);
    await applyToCopies(store, policy, rule.site);
    return rule;
  },
  command: {
    usage: "rules remove <id>",
    example: "rules remove 3-9f2c41d7",
    print: ({ site, says }, { print }) => print(`Removed the rule for ${site} that ${says}.`),
  },
});

export async function pageOfRecord(store: Store, recordId: number): Promise<URL | undefined> {
  const source = await store.db.selectFrom("records").select(SOURCE_PAGE.as("page")).where("id", "=", recordId)
    .where(isLive(await store.now())).executeTakeFirst();
  return source?.page ? new URL(source.page) : undefined;
}

export async function teachPage(
  { store, policy }: Pick<Context, "store" | "policy">,
  { url, type: named, set = {}, noItem, save, pages: saved }: Teaching,
): Promise<Taught> {
  const fields = Object.keys(set);
  if (fields.length > 0 === !!noItem) throw new FieldError("value", "Give a field's value, or say that it is no item.");
  const sample = await Sample.of(store, policy, url);
  const pages = saved ?? await sample.pages();
  if (pages.length === 0) return { previews: [], saved: [], fetchAt: await sample.askForPages() };
  const [page, ...others] = pages;
  const [item] = await sample.read(page);
  const typeName = named ?? item?.type ?? policy.collect[0];
  const type = policy.collect.some((one) => one === typeName) && RECORD_TYPES.get(typeName);
  if (!type) throw new UsageError(`Rules are for the built-in types that the policy collects, not "${typeName}".`);

  const kind = kindOfPage(page, sample.pattern);
  const rule: Rule | undefined = noItem ? undefined : teachRule(type, page, set, others);
  const lessons: Lesson[] = !rule ? [{ kind: NO_ITEM, subject: kind, claim: page.url.href }] : fields.map((field) => {
    const claim = rule.fields[field].value === undefined
      ? { vouchesFor: item && !item.isByRuleAlone ? undefined : kind }
      : {
        isDefault: item?.evidence[field]?.source === "rule" || !item?.data[field],
        transaction: field === "transaction" ? undefined : item?.data.transaction,
      };
    return { kind: TAUGHT_FIELD, subject: `${typeName} ${field}`, claim: { rule: rule.fields[field], ...claim } };
  });
  const previews: Preview[] = [];
  for (const one of saved ? [page] : pages) previews.push(...await sample.preview(one, lessons, fields));
  const taught = { toml: rule && ruleText(rule), previews };
  if (!save) return { ...taught, saved: [] };
  const ids = await store.write((tx) => saveRules({ tx, policy, origin: sample.origin }, lessons, sample.pattern));
  await applyToCopies(store, policy, sample.origin.site);
  return { ...taught, saved: ids };
}

async function applyToCopies(store: Store, policy: Policy, site: string): Promise<void> {
  const endAt = store.clock.monotonic() + APPLYING_MS;
  const mustEnd = (): boolean => store.clock.monotonic() > endAt;
  await runJobs(store, [RECALL], { mustEnd });
  await new CopyReader(store, policy, new ExtractionPlan(policy, [])).readOutdated(mustEnd);
  await checkQuality(store, policy, { site, maxAgeMs: 0, isMended: true });
}
