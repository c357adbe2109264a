/** Reads what templates say in class names, data attributes, links, the basket form and the page's address. */
import type { Element } from "domhandler";
import { longPattern } from "../../../core/long-pattern.ts";
import { isInOwnPart, type ItemRegion } from "../../../extract/region.ts";
import { isInNamed, namesOf, sizeOf } from "../../../parse/html/elements.ts";
import type { Page } from "../../../parse/page.ts";
import { machineAmount } from "../../../parse/values/money.ts";
import { coverage, keywordsOf } from "../../../parse/values/text.ts";
import { type Identifier, isLabel, leadingCode, readIdentifier } from "../identifiers.ts";
import { elementsOf } from "../region.ts";
import { type Cue, ProductDraft } from "../weights.ts";

const DATA_ATTRIBUTE = /^data-(?:product-?|item-?|flix-)?(sku|mpn|ean|gtin|upc|brand)(?:-?name)?$/;
const ID_ATTRIBUTE = /^data-(?:(?:product|item|article|listing)[-_]?id|pid)$/;
/** A quick test that spares most attributes those two. */
const DATA_HINT = /^data-.*(?:sku|mpn|ean|gtin|upc|brand|id$|amount$)/;
const ID_INPUT = /^(?:(?:products?|item|article|goods)[-_]?(?:id|code)|id_product|product|pid|add-to-cart)$/i;
const FIELD_CLASS = longPattern()`
  (?:^|[\s_-])(?:product|item|prod)?(sku|mpn|brand|vendor|manufacturer)(?:[-_]{0,2}(?:name|value|number|link
  |title))?(?=\s|$)|(?:product|item|article|art|cat|catalog)[-_]{0,2}(code|number|reference|ref|nr)(?![a-z])`;
/** A quick test that spares most elements the one above. */
const FIELD_HINT = /sku|mpn|brand|vendor|manuf|code|numb|ref|nr/i;
const BRAND_HEADING = /^(?:brands?|marken?|marques?|marcas?|vendor|manufacturers?)$/i;
const BYLINE_DISTANCE = 4;
const MAX_CANDIDATES = 30;

/** A line under the product's name that credits its brand. */
const BYLINES: readonly RegExp[] = [
  /^(?:by|von|par|door|di|de|por|от|more (?:from|by)|(?:shop|view|see) (?:all|more)(?: from| by)?) (.{2,40})$/i,
  /^(?:visit the|besuche(?:n sie)? den) (.{2,40})[ -](?:store|shop)$/i,
  /^visite?[ar]? (?:la|lo|a) (?:boutique|tienda|store|loja)(?: de| di| da)? (.{2,40})$/i,
];

/** The address of a brand's page. */
const BRAND_ADDRESS = longPattern("i")`
  [/?&_-](?:brands?|manufacturers?|vendors?|designers?|marken?|hersteller|marques?|marcas?|march[ei]|merk(?:en)?
  |producent|proizvoditel\w?|brendy?)(?:_id)?[/=?_-]`;
const MAKERS_PAGE = /\/(?:brands?|manufacturers?|marken?|hersteller|marques?)\/(?:\d+[-_])?[a-z]/i;

type Test = (text: string) => boolean;

export function offerAttributes(draft: ProductDraft, region: ItemRegion, name: string): void {
  const nameWords = keywordsOf(`${name} ${region.page.title ?? ""}`);
  const isInName: Test = (text) => coverage(keywordsOf(text), nameWords) === 1;
  const found = new ProductDraft();
  for (const element of elementsOf(region)) {
    if (found.candidates.length >= MAX_CANDIDATES) break;
    let mayBeNamed = false;
    for (const key in element.attribs) {
      const value = element.attribs[key];
      if (key === "class" || key === "id" || key === "itemprop") mayBeNamed ||= FIELD_HINT.test(value);
      else if (key === "href") mayBeNamed ||= BRAND_ADDRESS.test(value);
      else if (key.length > 7 && DATA_HINT.test(key)) offerData(found, element, key, region);
    }
    if (element.name === "input") offerInput(found, element, region);
    if (mayBeNamed && sizeOf(element) <= 4) offerNamed(found, element, region, isInName);
  }
  found.candidates.forEach((candidate, order) => draft.adopt([candidate], ["after other attributes", order]));
  offerByline(draft, region, isInName);
  offerLeadingBrand(draft, region, name.toLowerCase());
}

function fieldOf(word = ""): Identifier {
  if (/^(?:brand|vendor|manufacturer)$/.test(word)) return "brand";
  return word === "mpn" ? word : /^(?:ean|gtin|upc)$/.test(word) ? "gtin" : "sku";
}

function offerData(draft: ProductDraft, element: Element, detail: string, { owns }: ItemRegion): void {
  const { [detail]: text, "data-price-type": priceType } = element.attribs;
  const kind = DATA_ATTRIBUTE.exec(detail)?.[1];
  const isPrice = detail === "data-price-amount" && priceType === "finalPrice";
  if (!(kind || isPrice || ID_ATTRIBUTE.test(detail)) || text === "0" || element.name === "option") return;
  const values = isPrice ? { price: machineAmount(text) } : readIdentifier(fieldOf(kind), text);
  const cue = kind || isPrice ? "in an attribute or a count in the page's data" : "an id in an attribute";
  if (owns(element)) draft.offer(values, { source: "embedded", text, element, detail }, cue);
}

function offerInput(draft: ProductDraft, element: Element, { owns }: ItemRegion): void {
  const { name: detail = "", value: text } = element.attribs;
  const isSku = /^(?:product_?)?sku$/i.test(detail);
  if (!(isSku || ID_INPUT.test(detail)) || !text || !owns(element)) return;
  const cue = isSku ? "in an attribute or a count in the page's data" : "an id in a form or the page's data";
  draft.offer(readIdentifier("sku", text), { source: "embedded", text, element, detail }, cue);
}

/** The text of an element whose class or address names a field. */
function offerNamed(draft: ProductDraft, element: Element, region: ItemRegion, isInName: Test): void {
  const field = fieldNamedBy(element);
  if (!field || !isInOwnPart(element, region)) return;
  // The site's own logo is often classed as a brand too.
  if (element.attribs.href === "/" || /navbar|site|header|footer|card|pay/.test(namesOf(element))) return;
  const text = element.attribs.content ?? (region.page.textOf(element) || logoText(element, region));
  const [word] = text.split(" ", 1);
  const label = field !== "brand" && isLabel(word) && /^\p{Lu}\p{Ll}{5}/u.test(word) ? word.length : 0;
  const value = text.slice(text.indexOf(":") + 1 || label).replace(/^\s?by /i, "").trim();
  const offer = (cue: Cue): void => draft.offer(readIdentifier(field, value), { text, element }, cue);
  if (field !== "brand" && value.length >= 4 && leadingCode(value) === value) offer("named as a code");
  if (field !== "brand" || value.split(" ").length > 4 || BRAND_HEADING.test(value)) return;
  if (isInName(value)) return offer("named as the brand, and in the name");
  const isBareLink = element.name === "a" && !FIELD_CLASS.test(namesOf(element));
  offer(isBareLink ? "a link that may be the brand's" : "named as the brand");
}

function fieldNamedBy(element: Element): Identifier | undefined {
  const { itemprop, href } = element.attribs;
  if (href && BRAND_ADDRESS.test(href)) return "brand";
  const match = FIELD_CLASS.exec(`${namesOf(element)} ${itemprop ?? ""}`);
  return match ? fieldOf(match[1]) : undefined;
}

function logoText(element: Element, { page }: ItemRegion): string {
  const { attribs } = element.name === "img" ? element : page.byTag("img", element)[0] ?? element;
  return (attribs.alt || attribs.title || "").replace(/ logo$/i, "");
}

/** "by Acme", as a link just above or below the name. */
function offerByline(draft: ProductDraft, { lines, distanceOf }: ItemRegion, isInName: Test): void {
  for (const line of lines) {
    if (Math.abs(distanceOf(line)) > BYLINE_DISTANCE || line.runs.at(-1)!.element.name !== "a") continue;
    const brand = BYLINES.map((pattern) => pattern.exec(line.text)?.[1]).find(Boolean);
    if (!brand) continue;
    const isStore = /store|shop|boutique|tienda|loja/i.test(line.text);
    const link = isStore ? "a link to the brand's store" : "a link that may be the brand's";
    draft.offer(readIdentifier("brand", brand), line, isInName(brand) ? "a byline, and in the name" : link);
  }
}

/** The name's first words, where a link or line beside the heading says only them. */
function offerLeadingBrand(draft: ProductDraft, { page, heading }: ItemRegion, name: string): void {
  const index = heading?.index ?? 0;
  for (const line of page.lines.slice(Math.max(0, index - 3), index + BYLINE_DISTANCE)) {
    for (const { start, end, element } of line.runs.slice(0, 12)) {
      const text = line.text.slice(start, end);
      if (
        text.length < 2 || text.length >= name.length || !name.startsWith(`${text.toLowerCase()} `) ||
        text.split(" ").length > 2
      ) continue;
      const isMenu = isInNamed(element, /menu|(?:^|[\s_-])tags?\b/, 3) || /tag\//.test(element.attribs.href ?? "");
      const brand = !isMenu && line.text.toLowerCase() !== name && readIdentifier("brand", text);
      if (brand) return draft.offer(brand, { text, element }, "starts the name, and stands alone beside it");
    }
  }
}

/** Where a product has no MPN or brand, templates fill the markup with its row's id and the shop's name. */
export function dropFallbacks(draft: ProductDraft, page: Page, name: string, seller?: string): void {
  const shops = [seller, page.meta("og:site_name")].map((shop) => shop?.toLowerCase());
  const isShop = (text: unknown): boolean => shops.includes(`${text}`.toLowerCase());
  const isRowId = (code: unknown): boolean =>
    /^\d+$/.test(`${code}`) && draft.candidates.some(({ value, reason }) => value === code && /^an id in/.test(reason));
  // A maker's own shop has no other makers to link to.
  const sellsOthers = (): boolean =>
    page.byTag("a").some((link) => MAKERS_PAGE.test(link.attribs.href ?? "") && !isShop(page.textOf(link)));
  draft.candidates = draft.candidates.filter(({ field, value, source }) =>
    !(field === "mpn" && isRowId(value) || field === "brand" && isShop(value) && sellsOthers()) ||
    !/json|micro|rdfa/.test(source) || name.toLowerCase().includes(`${value}`.toLowerCase())
  );
}

const ID_PARAMETER = /^(?:sku|(?:products?|item|goods|article)_?(?:id|no|code)|id_product|pid)$/i;
/** A long number that is the last part of the path, or ends it. A shorter one may be a size or a model. */
const ID_IN_PATH = /(?:\/(\d{5,})|[-_/][a-z]{0,3}(\d{7,}))(?:\.[a-z]{1,5}|\/)?$/i;
const ID_NAME = /^(?:data-)?(?:(?:product|item|article|goods|listing|p)[-_]?id|id_product|product|sku)$/i;

/** Where a shop shows no code, its own id for the item is often in the address. */
export function offerAddressId(draft: ProductDraft, page: Page): void {
  const { pathname, search, searchParams } = page.url;
  const address = `${pathname}${search}`.slice(-500);
  const parts = new Set(
    address.split(/[^a-z\d]+/i).flatMap((part) => [part, part.replace(/^[a-z]{1,3}/, "")])
      .filter((part) => part.length >= 4 && part.length <= 40 && /\d/.test(part)),
  );
  const inPath = ID_IN_PATH.exec(pathname.slice(-100));
  const sku = [...searchParams].find(([name, value]) => ID_PARAMETER.test(name) && /^[\w.-]{3,40}$/.test(value))?.[1] ??
    draft.valuesOf("sku").find((code) => parts.has(code)) ??
    idAmong(parts, page) ?? inPath?.[1] ?? inPath?.[2];
  draft.offer({ sku }, { source: "meta", text: address }, "the id in the page's address");
}

/** The part of the address that an attribute or a form field calls a product's id. */
function idAmong(parts: ReadonlySet<string>, page: Page): string | undefined {
  if (parts.size === 0) return undefined;
  for (const { attribs } of page.elements) {
    for (const name in attribs) {
      const value = attribs[name];
      if (ID_NAME.test(name === "value" ? attribs.name ?? "" : name) && parts.has(value)) return value;
    }
  }
}
