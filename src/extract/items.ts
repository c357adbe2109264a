import { LIMITS } from "../core/limits.ts";
import type { Fields, Finding, PageProblem } from "../core/records.ts";
import type { Page } from "../parse/page.ts";
import type { Rule } from "../policy/policy.ts";
import { matchesPattern } from "../policy/url-pattern.ts";
import { Draft } from "./candidates.ts";
import { explainCandidates, type Explanation } from "./explain.ts";
import type { Extractor, ItemType, ReadOptions, Resolved } from "./extractor.ts";
import { boundedKey, keepingPromises, shortened, trustedUrl } from "./findings.ts";
import { MARKUP_SOURCES, type Resolution, resolve } from "./resolver.ts";
import { applyRules, regionIn } from "./rules.ts";
import { signsOf, unreadIn } from "./signs.ts";

export interface ItemOptions extends ReadOptions {
  rules: Rule[];
  /** Also say why each candidate won or lost. */
  explain?: boolean;
}

export interface Drafts {
  drafts: Draft<Fields>[];
  /** What the main draft comes to, where the reader has had to work that out. */
  resolved?: Resolution;
  /** The site's other pages say whether the main draft is an item, in place of the extractor. */
  isItem?: boolean;
  /** The operator's rules for the site, which go before the policy's. `isVouched` says that they prove an item. */
  taught?: { fields: Rule["fields"]; isVouched: boolean };
  /** The operator has said that the page shows no item, whatever a rule finds. */
  isBarred?: boolean;
}

export interface Items {
  findings: Finding[];
  problems: PageProblem[];
  explanation: Explanation;
}

type Keeper = (item: Resolved<Fields>) => Resolved<Fields>;

/** Takes what an extractor has read through what its site has taught, the user's rules and the resolver. */
export function readItems(itemType: ItemType, page: Page, options: ItemOptions, read: Drafts): Items {
  const { extractor } = itemType;
  const { type } = extractor;
  const { structuredOnly, promises } = options;
  const drafts = read.drafts.slice(0, LIMITS.recordsPerPage);
  const written = structuredOnly || read.isBarred
    ? []
    : options.rules.filter((rule) => rule.type === type && matchesPattern(rule.url, page.url));
  // Of two rules for the very same pages, the later was written to correct the earlier.
  const ordered = [...Map.groupBy(written, ({ url }) => url).values()].flatMap((same) => same.reverse());
  const rules = read.taught ? [read.taught, ...ordered] : ordered;
  const fieldRules = rules.flatMap(({ fields }) => Object.entries(fields));
  if (drafts.length === 0) drafts.push(new Draft({}));
  const needsRegion = fieldRules.some(([, { own }]) => own);
  const ownPart = needsRegion ? drafts[0].region ?? regionIn(page, itemType, options) : undefined;
  const { ruled, idleRules } = applyRules(rules, page, itemType, ownPart);
  // What a selector finds is the main item's. A fixed value holds for every variant, but proves no item by itself.
  const fixed = new Set(fieldRules.filter(([, { value }]) => value !== undefined).map(([name]) => name));
  const isRuled = ruled.some(({ together }) => !Object.keys(together).some((name) => fixed.has(name)));

  const items: Items = { findings: [], problems: [], explanation: [] };
  const url = trustedUrl(page);
  const keys = new Set<string>();
  const keep: Keeper = (item) => keepingPromises(item, extractor, promises, page);
  drafts.forEach((draft, index) => {
    const isMain = index === 0;
    const candidates = [
      ...ruled.filter(({ field }) => isMain || fixed.has(field)),
      ...draft.candidates.filter(({ source }) => !structuredOnly || MARKUP_SOURCES.has(source)),
    ];
    const resolution = (isMain && ruled.length === 0 && read.resolved) || resolve(candidates, extractor.fields);
    const isOwn = !read.taught?.isVouched &&
      (read.isItem ?? (draft.candidates.length > 0 && extractor.accepts(resolution, page)));
    const isItem = isOwn || (isMain && isRuled);
    const kept = isItem ? keep(resolution) : undefined;
    let key: string | undefined;
    if (kept && Object.keys(kept.data).length > 0) {
      const id = extractor.key(kept.data, page);
      const own = id && boundedKey(id);
      key = own && !keys.has(own) ? own : boundedKey(`${id || url}${draft.variant ? `#${draft.variant}` : ""}`);
      keys.add(key);
      // The signs are the page's, so they would give a variant that has its own code to each colour's page.
      const region = own && draft.variant ? undefined : draft.region;
      const isLacking = (field: string): boolean => field in itemType.fields && !(field in resolution.data);
      const unread = region && drafts.length === 1 && !structuredOnly ? unreadIn(region, isLacking) : undefined;
      const signs = draft.signs ?? (region && { ...signsOf(region), ...unread && { unread } });
      const finding: Finding = { type, key, url, ...kept, ...signs && { signs } };
      if (!isOwn) finding.isByRuleAlone = true;
      if (draft.seasons) finding.seasons = draft.seasons.filter(({ field }) => kept.evidence[field]?.source !== "rule");
      items.findings.push(finding);
      if (isMain) items.problems = conflictsOf(resolution, extractor, keep);
    }
    if (options.explain) {
      const candidates = explainCandidates(resolution);
      items.explanation.push({ type, key, data: kept?.data, candidates, idleRules: isMain ? idleRules : [] });
    }
  });
  return items;
}

/** A problem is stored like a record, so both of its values must keep the promises too. */
function conflictsOf({ conflicts }: Resolution, { fields }: Extractor<Fields>, keep: Keeper): PageProblem[] {
  return conflicts.flatMap(({ markup, visible }) => {
    const { field } = markup;
    const [marked, seen] = [markup, visible].map(({ value, source, text }) => {
      const data = { [field]: fields[field]?.gathers ? [value] : value };
      const [shown] = [keep({ data, evidence: { [field]: { source, text } }, confidence: {} }).data[field]].flat();
      return shown === undefined ? shown : shortened(typeof shown === "string" ? shown : JSON.stringify(shown), 240);
    });
    if (marked === undefined || seen === undefined || marked === seen) return [];
    const detail = `${field}: the ${markup.source} markup says ${marked}, but the page shows ${seen}`;
    return { kind: "markup-conflict", detail };
  });
}
