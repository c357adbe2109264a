import type { Element } from "domhandler";
import { UsageError } from "../core/errors.ts";
import type { Fields, Finding } from "../core/records.ts";
import { printable } from "../core/text.ts";
import type { Page } from "../parse/page.ts";
import type { Item } from "../parse/structured/item.ts";
import { RECORD_TYPE_NAMES } from "../policy/policy.ts";
import { boundedKey, publishable, trustedUrl } from "./findings.ts";

/** A page, or a part of one. */
export interface PagePart {
  /** The elements inside it that match a CSS selector, in document order. */
  select(css: string): PagePart[];
  /** The visible text of the first match, or with no selector its own. Undefined when there is none. */
  text(css?: string): string | undefined;
  /** An attribute of the first match, or with no selector its own. */
  attribute(name: string, css?: string): string | undefined;
}

export interface PageView extends PagePart {
  url: URL;
  title: string | undefined;
  /** The content of a `<meta>` with this name or property. */
  meta(name: string): string | undefined;
  /** The JSON-LD, microdata and RDFa items of a schema.org type, such as `Recipe`. */
  items(type: string): Item[];
  /** An address on the page, made absolute. */
  resolve(address: string): string | undefined;
}

export interface CustomRecord<T> {
  /** Unique within the type and site. By default the page's canonical URL, so several on one page each need one. */
  key?: string;
  /** Stored as JSON. */
  data: T;
  /** The words that each field was read from. */
  evidence?: { [Field in keyof T]?: string };
}

export interface CustomExtractor<T extends object = object> {
  /** A lower-case name of up to 40 letters, digits and hyphens, such as `job-advert`. */
  readonly type: string;
  /** Raise it when `extract` changes, so that unchanged pages are read again. 1 by default. */
  readonly version?: number;
  /** Must be synchronous. If it throws, the page's stored records stay as they were. */
  extract(page: PageView): CustomRecord<T> | CustomRecord<T>[] | undefined;
}

/**
 * Adds a record type of your own.
 *
 * ```ts
 * const jobs = defineExtractor<{ title: string }>({
 *   type: "job",
 *   extract(page) {
 *     const title = page.text("h1.vacancy");
 *     return title ? { data: { title } } : undefined;
 *   },
 * });
 * ```
 */
export function defineExtractor<T extends object>(definition: CustomExtractor<T>): CustomExtractor<T> {
  const { type, version = 1, extract } = definition;
  if (typeof type !== "string" || !/^[a-z][a-z0-9-]{0,39}$/.test(type)) {
    const advice = 'Use up to 40 lower-case letters, digits and hyphens, such as "job-advert".';
    throw new UsageError(`"${printable(String(type))}" is not a type name. ${advice}`);
  }
  if (RECORD_TYPE_NAMES.some((builtIn) => builtIn === type)) {
    throw new UsageError(`"${type}" is a built-in type. Choose another name, or change its fields with [[rules]].`);
  }
  if (!Number.isSafeInteger(version) || version < 1) {
    throw new UsageError(`The version of the "${type}" extractor must be a whole number from 1.`);
  }
  if (typeof extract !== "function") throw new UsageError(`The "${type}" extractor needs an extract(page) function.`);
  return Object.freeze({ type, version, extract: extract.bind(definition) });
}

export function runCustom(extractor: CustomExtractor, page: Page): Finding[] {
  const result = extractor.extract(viewOf(page));
  if (result instanceof Promise) {
    // Left alone, its rejection would end the process.
    result.catch(() => {});
    throw new Error("extract(page) returned a promise, and must be synchronous");
  }
  const records = [result ?? []].flat();
  if (records.filter((record) => !record?.key).length > 1) {
    throw new Error("several records from one page each need a key");
  }
  const url = trustedUrl(page);
  return records.map((record) => {
    if (typeof record?.data !== "object" || record.data === null || Array.isArray(record.data)) {
      throw new Error("a record must be { data: { … } }");
    }
    const read = Object.entries(record.evidence ?? {}).filter(([, text]) => typeof text === "string");
    const item = publishable({
      data: record.data as Fields,
      evidence: Object.fromEntries(read.map(([field, text]) => [field, { source: "rule", text: String(text) }])),
      confidence: Object.fromEntries(Object.keys(record.data).map((field) => [field, 1])),
    });
    return { type: extractor.type, key: boundedKey(String(record.key || url)), url, ...item };
  });
}

function viewOf(page: Page): PageView {
  return {
    ...partOf(page, page.root),
    url: new URL(page.url),
    title: page.title,
    meta: (name) => page.meta(name),
    items: (type) => page.itemsOfType(type),
    resolve: (address) => page.resolve(address)?.href,
  };
}

function partOf(page: Page, element: Element): PagePart {
  const first = (css?: string): Element | undefined => css === undefined ? element : page.select(css, element)[0];
  return {
    select: (css) => page.select(css, element).map((match) => partOf(page, match)),
    text(css?: string): string | undefined {
      const match = first(css);
      return (match && page.textOf(match)) || undefined;
    },
    attribute: (name, css) => first(css)?.attribs[name.toLowerCase()],
  };
}
