// Turns the right values for one page into a rule that finds them on the pages like it.
import type { Element } from "domhandler";
import { FieldError } from "../../core/errors.ts";
import { withoutWww } from "../../core/site.ts";
import { nearest, printable } from "../../core/text.ts";
import type { ItemType } from "../../extract/extractor.ts";
import { type ItemRegion, once } from "../../extract/region.ts";
import { identityOf } from "../../extract/resolver.ts";
import { readRule, regionIn } from "../../extract/rules.ts";
import { contains, parentOf } from "../../parse/html/elements.ts";
import type { Page } from "../../parse/page.ts";
import {
  CATALOGUE_SECTIONS,
  partsOf,
  PRODUCT_SECTIONS,
  PROPERTY_SECTIONS,
  SHOP_SECTIONS,
} from "../../parse/urls/url-parts.ts";
import type { FieldRule, Rule } from "../../policy/policy.ts";
import { PRESETS } from "../../policy/presets.ts";
import { scopesOf, selectorsFor } from "./selectors.ts";

interface Option {
  rule: FieldRule;
  merit: number;
}

const MERIT = { label: 6.5, guessedLabel: 4, attribute: -2, outsideMain: -3, hidden: -3, several: -6, eachLine: -0.01 };
const MOST = { elements: 12, options: 120, text: 300 };
const ALONE = { structuredOnly: false, promises: PRESETS.parts.promises };
const regionsOf = once((_: Page) => new Map<ItemType, ItemRegion | undefined>());

/** `values` are as the operator typed them. `others` are more pages of the kind, which the rule should read too. */
export function teachRule(type: ItemType, page: Page, values: Record<string, string>, others: Page[] = []): Rule {
  const fields = Object.entries(values).map(([field, typed]) => [field, fieldRule(type, field, typed, page, others)]);
  return { url: pagesLike(page.url), type: type.extractor.type as Rule["type"], fields: Object.fromEntries(fields) };
}

function fieldRule(type: ItemType, field: string, typed: string, page: Page, others: Page[]): FieldRule {
  const { extractor, fields } = type;
  if (!Object.hasOwn(fields, field)) {
    const meant = nearest(field, Object.keys(fields));
    throw new FieldError("field", `"${field}" is not a field of a ${extractor.type}. Did you mean ${meant}?`);
  }
  const traits = extractor.fields[field] ?? {};
  const identities = (value: unknown): string[] =>
    (traits.gathers ? [value ?? []].flat() : value === undefined ? [] : [value]).map((one) => identityOf(one, traits));
  const value = fields[field].read(typed) ?? extractor.readField(field, typed, page)?.[field];
  const [wanted] = identities(value);
  if (wanted === undefined) {
    const expected = fields[field].kind === "json" ? "written as the page shows it" : fields[field].expects;
    throw new FieldError("value", `"${typed}" cannot be read as ${field}, which must be ${expected}.`);
  }
  const says = (text: string): boolean =>
    text.length <= MOST.text && identities(extractor.readField(field, text, page)?.[field]).includes(wanted);
  const read = (rule: FieldRule, from: Page): string[] =>
    readRule(field, rule, from, type, regionsOf(from).getOrInsertComputed(type, () => regionIn(from, type, ALONE)))
      .flatMap(({ values }) => identities(values[field]));

  const options = optionsFor(field, page, says)
    .sort((a, b) => b.merit - a.merit).values()
    .flatMap(({ rule, merit }): Option[] => [{ rule: { ...rule, own: true }, merit }, { rule, merit }])
    .map((option) => ({ ...option, here: read(option.rule, page) }))
    .filter(({ here }) => traits.gathers ? here.includes(wanted) : here[0] === wanted).take(MOST.options).toArray();
  const own = options.filter(({ rule }) => rule.own);
  const [best] = (own.length > 0 ? own : options).map(({ rule, merit, here }) => {
    const elsewhere = others.map((other) => read(rule, other)).filter(({ length }) => length > 0);
    // A rule that finds several values depends on their order, and one that always finds the same has found the frame.
    const isSeveral = !traits.gathers && [here, ...elsewhere].some((found) => new Set(found).size > 1);
    const varies = elsewhere.some(([first]) => first !== wanted);
    return {
      rule,
      merit: merit + (isSeveral ? MERIT.several : 0) + (varies ? 2 : 0) + 20 * elsewhere.length / (others.length || 1),
    };
  }).sort((a, b) => b.merit - a.merit);
  if (best) return best.rule;
  // What describes a price, such as its currency, is often left unsaid, and is the same all over a site.
  if (traits.follows && typeof value !== "object") return { value: value as FieldRule["value"] };
  const problem = page.text.toLowerCase().includes(typed.toLowerCase())
    ? "is on the page, but not by itself beside a label or in an element with a steady name. Write this rule by hand"
    : "is not on the page. Check the value, and that the saved page shows it without scripts";
  throw new FieldError("value", `The ${field} "${typed}" ${problem}.`);
}

function optionsFor(field: string, page: Page, says: (text: string) => boolean): Option[] {
  const words = new RegExp(field.replace(/[A-Z].*|s$/, ""), "i");
  const headingAt = page.lines.findIndex(({ element, region }) => element.name === "h1" && region === "main");
  const options = new Map<string, Option>();
  const add = (rule: FieldRule, merit: number): void => {
    const name = JSON.stringify(rule);
    if (merit > (options.get(name)?.merit ?? -Infinity)) options.set(name, { rule, merit });
  };
  const lines = [...page.lines, ...page.hiddenLines];
  const standing = (line: typeof lines[number]): number =>
    page.lines[line.index] !== line ? MERIT.hidden : (line.region === "main" ? 0 : MERIT.outsideMain) +
      MERIT.eachLine * Math.min(Math.abs(line.index - headingAt), 200);

  for (const { label, value, kind, line } of [...page.pairs, ...page.hiddenPairs]) {
    // A heading above the value, or a label with a number in it, is of this item alone.
    const isOwn = /\d\d/.test(label) ||
      (kind === "sibling" && (page.title?.includes(label) || page.lines[headingAt]?.text === label));
    if (isOwn || !says(value)) continue;
    const merit = (kind === "sibling" ? MERIT.guessedLabel : MERIT.label) + (words.test(label) ? 1.5 : 0) +
      standing(line);
    add({ label }, merit);
    for (const scope of scopesOf(line.element, page, words)) add({ selector: scope.css, label }, merit + scope.merit);
  }
  const shown = lines.filter(({ text }) => text.length <= MOST.text).flatMap((line) => {
    const holders = new Set([line.element, ...line.runs.flatMap(({ element }) => within(line.element, element))]);
    const parts = [line.unstruck, ...line.runs.map(({ start, end }) => line.text.slice(start, end))];
    return parts.some(says)
      ? [...holders].filter((one) => says(page.textOf(one)) || one === line.element).map((element) => ({
        element,
        line,
      }))
      : [];
  });
  for (const { element, line } of shown.sort((a, b) => standing(b.line) - standing(a.line)).slice(0, MOST.elements)) {
    for (const { css, merit } of selectorsFor(element, page, words)) add({ selector: css }, merit + standing(line));
  }
  const stated = page.elements.values().flatMap((element) =>
    Object.entries(element.attribs)
      .filter(([name, text]) =>
        /^(?:content|value|src|href|data-[a-z-]+)$/.test(name) && isBare(name, text) && says(text)
      )
      .map(([attribute]) => ({ element, attribute }))
  );
  for (const { element, attribute } of stated.take(MOST.elements)) {
    const byAttribute = attribute.startsWith("data-")
      ? [{ css: `[${attribute}]`, merit: words.test(attribute) ? 5 : 1 }]
      : [];
    for (const { css, merit } of [...byAttribute, ...selectorsFor(element, page, words)]) {
      add({ selector: css, attribute }, merit + MERIT.attribute + (words.test(css + attribute) ? 0 : MERIT.hidden));
    }
  }
  return [...options.values()];
}

/** A value by itself, and not a sentence that happens to hold it. */
function isBare(attribute: string, text: string): boolean {
  return attribute !== "content" || !/[.!] /.test(text);
}

/** An inline element and those around it, up to its block. */
function within(block: Element, element: Element): Element[] {
  return contains(element, block) ? [] : [element, ...within(block, parentOf(element)!)];
}

/** The rule as TOML, ready to append to a policy. */
export function ruleText({ url, type, fields }: Rule): string {
  const inline = (rule: FieldRule): string =>
    Object.keys(rule).join() === "selector"
      ? quoted(rule.selector)
      : `{ ${Object.entries(rule).map(([key, value]) => `${key} = ${quoted(value)}`).join(", ")} }`;
  const lines = Object.entries(fields).map(([field, rule]) => `fields.${field} = ${inline(rule)}`);
  return ["[[rules]]", `url = ${quoted(url)}`, `type = ${quoted(type)}`, ...lines].join("\n");
}

/** JSON's escapes are TOML's too. A selector with double quotes in it reads better between single ones. */
function quoted(value: unknown): string {
  const isLiteral = typeof value === "string" && value.includes('"') && /^[ -&(-~]+$/.test(value);
  return isLiteral ? `'${value}'` : printable(JSON.stringify(value));
}

const SECTIONS = new Set([...PRODUCT_SECTIONS, ...PROPERTY_SECTIONS, ...SHOP_SECTIONS, ...CATALOGUE_SECTIONS]);
/** These choose the kind of page, where a site has one script for all. */
const ROUTE = /^(?:route|controller|main_page|page|view|option|module|action)$/i;
const ITEM_ID = /prod|item|sku|article|artikel|prop|listing|advert|lot|ref|^p?id$|^p$/i;
/** What shops put between an item's name and its number. */
const ID_MARK = /(?<=[a-z\d])(?:-p-|_p_|-pid-|-p(?=\d{3}))(?=\d+(?:\.\w+)?$)/i;

/** A rule's URL pattern for the pages like this one. It keeps what says which kind of page it is, and no more. */
export function pagesLike(url: URL): string {
  const query = queryLike(url);
  const segments = url.pathname.replace(/\/+$/, "").split("/").slice(1);
  // With the item in the query, the path is the script's.
  const path = query || segments.length === 0 ? url.pathname : `/${pathLike(segments, partsOf(url).locale.length)}`;
  return `${withoutWww(url.hostname)}${path}${query || (segments.length > 0 ? "" : url.search ? "?" : "$")}`;
}

function pathLike(segments: string[], locales: number): string {
  const leaf = segments.at(-1)!;
  const folders = segments.slice(0, -1)
    .map((folder, index) => index < locales || SECTIONS.has(folder.toLowerCase()) ? `${folder}/` : "*/");
  const [mark = "", ending = ""] = [ID_MARK.exec(leaf)?.[0], /\.[a-z]{3,5}$/i.exec(leaf)?.[0]];
  const last = segments.length > 1 && SECTIONS.has(leaf.toLowerCase()) ? leaf : `*${mark && `${mark}*`}${ending}`;
  return `${folders.join("")}${last}`.replace(/(?:\*\/)+/g, "*/");
}

function queryLike({ search }: URL): string {
  const pairs = search.slice(1).split("&").filter((pair) => pair.includes("=")).map((pair) => pair.split("=", 2));
  const id = pairs.findLast(([name]) => ITEM_ID.test(name));
  const route = pairs.find(([name, value]) => ROUTE.test(name) && /^[a-z][\w/.%-]*$/i.test(value));
  if (!id) return "";
  const kept = pairs.flatMap((pair) => pair === id ? `${id[0]}=` : pair === route ? route.join("=") : []);
  return `?*${kept.join("*")}`;
}
