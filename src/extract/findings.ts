import { hash } from "node:crypto";
import { isUnreadable } from "../core/bytes.ts";
import type { PromiseSwitches } from "../core/promises.ts";
import type { Fields, Finding } from "../core/records.ts";
import { siteOf } from "../core/site.ts";
import type { Page } from "../parse/page.ts";
import type { Extractor, Resolved } from "./extractor.ts";
import type { PageText } from "./region.ts";

const MAX_KEY = 300;
const MAX_EVIDENCE = 160;
/** An address such as `/product.php?id=7`, whose path names no item. */
const ONLY_SCRIPT = /\.(?:php|aspx?|cfm|jsp|cgi)\?(?:.*&)?(?:\w*id|ref|sku|product|item)=/i;

export function shortened(text: string, length = MAX_EVIDENCE): string {
  return text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

/** A key that is too long keeps its start, and a digest keeps it apart from its like. One that did not decode is only a digest. */
export function boundedKey(key: string): string {
  const clean = storable(key);
  if (clean.includes("\ufffd")) return digestOf(clean);
  if (clean.length <= MAX_KEY) return clean;
  return shortened(clean, MAX_KEY - 16) + digestOf(clean);
}

export function digestOf(text: string): string {
  return hash("sha256", text).slice(0, 16);
}

/** The canonical URL, unless a faulty template points it to another site or the home page, or drops the id. */
export function trustedUrl({ url, canonical }: Page): string {
  const isTrusted = canonical && /^https?:$/.test(canonical.protocol) && !canonical.username && !canonical.password &&
    !isUnreadable(canonical.href) &&
    (canonical.hostname === url.hostname || siteOf(canonical.hostname) === siteOf(url.hostname)) &&
    (!isHomePage(canonical) || isHomePage(url)) &&
    (canonical.pathname !== url.pathname || canonical.search !== "" || !ONLY_SCRIPT.test(url.pathname + url.search));
  return (isTrusted ? canonical : url).href.split("#", 1)[0];
}

export function isHomePage({ pathname, search }: URL): boolean {
  return !search && /^\/(?:[a-z]{2}(?:[-_][a-z]{2})?(?:\/|$))?(?:(?:index|default|home)(?:\.\w+)?)?$/i.test(pathname);
}

export function keepingPromises(
  item: Resolved<Fields>,
  extractor: Extractor<Fields>,
  promises: PromiseSwitches,
  page: PageText,
): Resolved<Fields> {
  extractor.keepPromises?.(item, promises, page);
  extractor.derive?.(item);
  return publishable(item, extractor.fields);
}

/** Leaves out each value that did not decode, and keeps one short piece of evidence for each field that remains. */
export function publishable(item: Resolved<Fields>, fields?: Extractor<Fields>["fields"]): Resolved<Fields> {
  const kept: Resolved<Fields> = { data: {}, evidence: {}, confidence: {} };
  for (const [field, value] of Object.entries(item.data)) {
    if (value === undefined) continue;
    if (!isUnreadable(value)) kept.data[field] = value;
    else {
      // Gathered entries, such as phones, each stand alone. Part of any other list would mislead.
      const entries = fields?.[field]?.gathers ? [value].flat().filter((entry) => !isUnreadable(entry)) : [];
      if (entries.length === 0) continue;
      kept.data[field] = entries;
    }
    kept.confidence[field] = item.confidence[field] ?? 1;
    const evidence = item.evidence[field];
    if (evidence) {
      kept.evidence[field] = { source: evidence.source, text: shortened(evidence.text).replace(/\ufffd+/g, "…") };
    }
  }
  return kept;
}

/** The first finding for each type and key. */
export function distinct(findings: Finding[]): Finding[] {
  return [...Map.groupBy(findings, ({ type, key }) => `${type} ${key}`).values()].map(([first]) => first);
}

/** A JSON copy that any database accepts, and that holds no slice of the page. */
export function storable<Data>(data: Data): Data {
  const json = JSON.stringify(data);
  // JSON writes NUL and lone surrogates as escapes, so the slow path is rarely taken.
  if (!/\\u(?:0000|d)/.test(json)) return JSON.parse(json);
  const mended = (escape: string): string => escape === "\\\\" ? escape : escape === "\\u0000" ? "" : "\ufffd";
  return JSON.parse(json.replace(/\\(?:\\|u0000|ud[89a-f]..)/g, mended));
}
