import type { Element } from "domhandler";
import type { Fields } from "../core/records.ts";
import { contains } from "../parse/html/elements.ts";
import { layOut } from "../parse/html/layout.ts";
import { collapseSpaces } from "../parse/html/lines.ts";
import { standingValue } from "../parse/html/pairs.ts";
import type { Page } from "../parse/page.ts";
import type { FieldRule, Rule } from "../policy/policy.ts";
import { type Candidate, Draft } from "./candidates.ts";
import type { ItemType, ReadOptions } from "./extractor.ts";
import type { Field } from "./fields.ts";
import type { ItemRegion } from "./region.ts";

const MAX_MATCHES = 100;
/** Longer text is a selector that took in half the page, not a field. */
const MAX_TEXT = 2000;
const WEIGHTS = { "a rule": 1 };

type Match = Pick<Candidate, "text" | "element">;

/** A rule that set nothing, and why. */
export interface IdleRule {
  field: string;
  reason: string;
}

/** Offers what the user's rules read. Where two rules set one field, the first that finds it wins. */
export function applyRules(
  rules: Pick<Rule, "fields">[],
  page: Page,
  type: ItemType,
  region?: ItemRegion,
): { ruled: Candidate[]; idleRules: IdleRule[] } {
  const idleRules: IdleRule[] = [];
  const drafts = new Map<string, Draft<Fields>>();
  for (const [name, rule] of rules.flatMap(({ fields }) => Object.entries(fields))) {
    if (drafts.has(name)) continue;
    const draft = new Draft<Fields>(WEIGHTS);
    const detail = describeRule(rule);
    const readings = readRule(name, rule, page, type, region);
    for (const { values, text, element } of readings.slice(0, type.extractor.fields[name]?.gathers ? undefined : 1)) {
      draft.offer(values, { source: "rule", text, element, detail }, "a rule");
      drafts.set(name, draft);
    }
    if (readings.length > 0) continue;
    const [match] = matchesOf(rule, type.fields[name], page);
    const failure = match ? `gave "${match.text}", which is no ${name}` : "matched no text";
    idleRules.push({ field: name, reason: `the rule's ${detail} ${failure}` });
  }
  // A field's own rule outranks a value that came along with another's.
  const ruled = [...drafts].flatMap(([name, { candidates }]) =>
    candidates.filter(({ field }) => field === name || !drafts.has(field))
  );
  return { ruled, idleRules };
}

/** Each match of a rule that can be read as the field, in the page's order. */
export function readRule(
  name: string,
  rule: FieldRule,
  page: Page,
  type: ItemType,
  region?: ItemRegion,
): (Match & { values: Fields })[] {
  const isFlag = typeof rule.value === "boolean" && type.fields[name]?.kind === "boolean";
  const isAllowed = ({ element }: Match): boolean => !rule.own || !region || isOwn(element!, region);
  return matchesOf(rule, type.fields[name], page).filter(isAllowed).flatMap((match) => {
    const values = isFlag ? { [name]: rule.value } : type.extractor.readField(name, match.text, page);
    return [values?.[name] ?? []].flat().length > 0 ? [{ ...match, values: values! }] : [];
  });
}

/** Finds the part of the page that is about its own item, whether or not it passes for an item's. */
export function regionIn(page: Page, { extractor }: ItemType, options: ReadOptions): ItemRegion | undefined {
  return extractor.read(page, { ...options, isItem: true })[0]?.region;
}

function isOwn(element: Element, { page, lines, owns }: ItemRegion): boolean {
  const line = page.lines.find(({ runs }) => runs.some((run) => contains(element, run.element)));
  return owns(element) && (!line || lines.includes(line));
}

export function describeRule({ selector, label }: FieldRule): string {
  return [selector && `selector ${selector}`, label && `label "${label}"`].filter(Boolean).join(" and ") ||
    "fixed value";
}

function matchesOf(rule: FieldRule, field: Field | undefined, page: Page): Match[] {
  if (rule.value !== undefined) return [{ text: String(rule.value) }];
  const elements = rule.selector ? page.select(rule.selector).slice(0, MAX_MATCHES) : [page.root];
  const found = rule.label ? labelledIn(elements, rule.label, page) : elements.map((element) => {
    const attribute = rule.attribute || (element.name === "meta" ? "content" : undefined);
    if (!attribute) return { element, text: standingText(element, field?.multiline ? "\n" : " ") };
    const stated = Object.hasOwn(element.attribs, attribute) ? collapseSpaces(element.attribs[attribute]) : "";
    return { element, text: stated && field?.holdsLinks ? page.resolve(stated)?.href ?? "" : stated };
  });
  const matches = found.filter(({ text }) => text && text.length <= MAX_TEXT);
  const isSpread = field?.multiline && matches.length > 0;
  return isSpread ? [{ ...matches[0], text: matches.map(({ text }) => text).join("\n") }] : matches;
}

/** Without an old price that is struck through, unless that is all there is. */
function standingText(element: Element, lineBreak: string): string {
  const lines = layOut(element, { skipHidden: true }).shown;
  const standing = lines.map((line) => line.unstruck).filter(Boolean);
  return (standing.length > 0 ? standing : lines.map((line) => line.text)).join(lineBreak);
}

function labelledIn(boxes: Element[], wanted: string, page: Page): Match[] {
  const bare = (label: string): string => collapseSpaces(label).replace(/ ?[:：]$/, "").toLowerCase();
  return [...page.pairs, ...page.hiddenPairs]
    .filter(({ label, element }) => bare(label) === bare(wanted) && boxes.some((box) => contains(box, element)))
    .slice(0, MAX_MATCHES).map((pair) => ({ element: pair.element, text: standingValue(pair) }));
}
