/** The variants in schema.org markup, in the data of shops' scripts, and in tables and lists of options. */
import type { Element } from "domhandler";
import { type Offered, reaches, sightingOf } from "../../../extract/candidates.ts";
import { type ItemRegion, pricesOn } from "../../../extract/region.ts";
import { childrenOf } from "../../../parse/html/elements.ts";
import type { Page } from "../../../parse/page.ts";
import type { Item } from "../../../parse/structured/item.ts";
import { isJsonObject, type Json, type JsonObject, objectsIn } from "../../../parse/structured/json.ts";
import type { State } from "../../../parse/structured/state.ts";
import type { Locale } from "../../../parse/values/currencies.ts";
import { findPrices, machineAmount, readPrice } from "../../../parse/values/money.ts";
import { coverage, folded, keywordsOf } from "../../../parse/values/text.ts";
import { type Product, PRODUCT_FIELDS } from "../fields.ts";
import { cleanName, type Identifier, readIdentifier } from "../identifiers.ts";
import { elementsNamed } from "../region.ts";
import { quotedScale } from "../terms/arithmetic.ts";
import { packBeside, readPackCount, readTier, taxInWords } from "../terms/words.ts";
import { MAX_VARIANTS, type Variant } from "../variants.ts";
import { meaningsOf } from "../vocabulary/labels.ts";
import { PRICE_LABEL } from "../vocabulary/prices.ts";
import { MINIMUM, QUANTITY_LABEL, WITH_TAX, WITHOUT_TAX } from "../vocabulary/terms.ts";
import { STOCK_LABEL } from "../vocabulary/stock.ts";
import { ProductDraft } from "../weights.ts";
import { availabilityIn } from "../wording.ts";
import { readObject, scalar } from "./embedded.ts";
import { offerIdentity, offersOf, offerTerms, withoutUsed } from "./markup.ts";

/** The variants in schema.org markup: a group's members, products that share a name, or offers with their own codes. */
export function markedVariants(items: readonly Item[], page: Page, locale: Locale): Variant[] {
  const [product] = items;
  const members = [...product.items("hasVariant"), ...product.items("model").filter((model) => model.item("offers"))];
  if (members.length === 0 && product.is("ProductGroup")) members.push(...membersOf(product, page));
  const namesakes = items.filter((item) => item.source === product.source && item.text("sku") && item.item("offers"));
  const variants = (members.length > 0 ? members : namesakes.length > 1 && areGrouped(namesakes) ? namesakes : [])
    .slice(0, MAX_VARIANTS).filter((member) => offersOf(member).length > 0 || member.text("sku"))
    .map((member) => variantOf(member, offersOf(member), page, locale));
  const at = sightingOf(product, "productGroupID");
  const groupSku = readIdentifier("sku", at.text)?.sku;
  for (const { draft } of variants) draft.offer({ groupSku }, at, "at second hand, in the markup");
  if (variants.length > 0) return variants;

  const offers = withoutUsed(offersOf(product)).filter((offer) =>
    !offer.is("AggregateOffer") && !offer.item("eligibleQuantity")
  );
  if (offers.length < 2) return [];
  const sellers = new Set(offers.map((offer) => offer.text("seller")));
  const offered = offers.map((offer) => variantOf(offer.item("itemOffered") ?? offer, [offer], page, locale));
  return sellers.size === 1 && new Set(offered.map(({ id }) => id)).size > 1 ? offered : [];
}

/** Variants that are written beside their group, and point to it. */
function membersOf(group: Item, page: Page): Item[] {
  const id = group.text("productGroupID");
  return page.items.filter((item) =>
    item.items("isVariantOf").some((other) => other === group || other.id !== undefined && other.id === group.id) ||
    id !== undefined && item.text("inProductGroupWithID") === id
  );
}

/** Two plug-ins that disagree on a SKU are not two variants. One template that writes a product for each size is. */
function areGrouped(items: Item[]): boolean {
  const shapes = new Set(items.map(({ properties }) => [...properties.keys()].join()));
  const isMember = (item: Item): boolean =>
    ["inProductGroupWithID", "isVariantOf"].some((name) => item.values(name).length > 0);
  return shapes.size === 1 || items.every(isMember);
}

function variantOf(item: Item, offers: Item[], page: Page, locale: Locale): Variant {
  const url = page.resolve(item.text("url") ?? offers[0]?.text("url") ?? "");
  const query = url?.pathname === page.url.pathname || url?.pathname === page.canonical?.pathname ? url?.search : "";
  const options = ["color", "size", "material", "pattern"].flatMap((name) => item.text(name) ?? []).join(" / ");
  const name = cleanName(item.text("name"));
  const label = options && !name?.includes(options.split(" / ").at(-1)!) ? options : name;
  const parameters = [...new URLSearchParams(query)];
  const draft = new ProductDraft();
  offerIdentity(draft, item, { isVariant: true });
  offerTerms(draft, offers, locale);
  return {
    id: parameters.find(([key]) => key === "variant")?.[1] ?? [item.text("sku"), label].filter(Boolean).join(" "),
    label,
    isSelected: parameters.length > 0 && parameters.every(([key, value]) => page.url.searchParams.get(key) === value),
    draft,
  };
}

const MAX_SOURCE = 1_000_000;

export function platformVariants(region: ItemRegion, name: string): Variant[] {
  let best: Variant[] = [];
  for (const state of region.page.state) {
    const { source } = state;
    if (source.length > MAX_SOURCE) continue;
    const variants = state.name === "data-product_variations"
      ? wooCommerce(state, region)
      : source.includes('"optionPrices"')
      ? magento(state, region)
      : source.includes('"variants"')
      ? listed(state, region, name)
      : [];
    // Shopify repeats its product for analytics, with less in it.
    if ((variants[0]?.draft.candidates.length ?? 0) > (best[0]?.draft.candidates.length ?? 0)) best = variants;
  }
  return best;
}

function objects(list: Json | undefined): JsonObject[] {
  return Array.isArray(list) ? list.slice(0, MAX_VARIANTS).filter(isJsonObject) : [];
}

function wooCommerce(state: State, region: ItemRegion): Variant[] {
  if (!region.owns(state.element)) return [];
  return objects(state.value).map((variation) => {
    const options = Object.entries(isJsonObject(variation.attributes) ? variation.attributes : {});
    const stock = /\b(\d+) in stock/.exec(scalar(variation.availability_html) ?? "")?.[1] ?? null;
    return {
      id: scalar(variation.variation_id) ?? "",
      label: options.map(([, value]) => scalar(value)).filter(Boolean).join(" / "),
      isSelected: options.length > 0 &&
        options.every(([key, value]) => region.page.url.searchParams.get(key) === value),
      draft: readObject({ ...variation, stock }, "WooCommerce", region.locale),
    };
  });
}

function magento(state: State, { locale }: ItemRegion): Variant[] {
  const config = objectsIn(state.value, 500).find(({ object }) => isJsonObject(object.optionPrices))?.object;
  const table = (value: Json | undefined): JsonObject => isJsonObject(value) ? value : {};
  const options = Object.values(table(config?.attributes)).slice(0, 10).flatMap((attribute) =>
    objects(table(attribute).options)
  );
  return Object.entries(table(config?.optionPrices)).slice(0, MAX_VARIANTS).map(([id, prices]) => {
    const draft = readObject({ ...table(prices), sku: table(config!.sku)[id] ?? null }, "Magento", locale);
    const chosen = options.filter(({ products }) => Array.isArray(products) && products.includes(id));
    return { id, label: chosen.map(({ label }) => scalar(label)).join(" / "), draft };
  });
}

/** A product with a list of `variants`, as Shopify and many storefront frameworks write it. */
function listed(state: State, { page, locale }: ItemRegion, name: string): Variant[] {
  const words = keywordsOf(name);
  for (const { object } of objectsIn(state.value, 3000)) {
    const variants = objects(object.variants);
    const title = cleanName(scalar(object.title ?? object.name ?? variants[0]?.name)) ?? "";
    const own = keywordsOf(title);
    if (variants.length === 0 || Math.min(coverage(words, own), coverage(own, words) + 0.5) < 0.9) continue;
    return variants.map((variant) => {
      const isShopify = "public_title" in variant || "option1" in variant;
      const inUnits = (value: Json): Json => isShopify && typeof value === "number" ? (value / 100).toFixed(2) : value;
      const tiers = objects(variant.quantity_price_breaks).map((tier) => ({ ...tier, price: inUnits(tier.price) }));
      const [{ min = null, increment = null } = {}] = objects([variant.quantity_rule]);
      const terms = { price: inUnits(variant.price), quantity_price_breaks: tiers, moq: min, quantityStep: increment };
      const data = { vendor: object.vendor, ...variant, ...terms };
      const label = scalar(variant.public_title ?? variant.title ?? variant.name);
      const id = scalar(variant.id ?? variant.sku) ?? label ?? "";
      const draft = readObject(data, state.name, locale);
      // The variant's id is in its key already, and is no code.
      draft.candidates = draft.candidates.filter(({ field, weight }) => field !== "sku" || reaches(weight, "believed"));
      const isSelected = page.url.searchParams.get("variant") === id;
      return { id, label: label === "Default Title" ? undefined : label, isSelected, draft };
    }).filter(({ draft }) => draft.valuesOf("price").length > 0);
  }
  return [];
}

const MAX_COLUMNS = 20;
const MAX_BOXES = 8;

export const tabledVariants = (region: ItemRegion): Variant[] => variantsIn("table", rowsOf, region);
export const optionVariants = (region: ItemRegion): Variant[] => variantsIn("select", optionsOf, region);

function variantsIn(tag: string, read: (box: Element, region: ItemRegion) => Variant[], region: ItemRegion): Variant[] {
  return elementsNamed(region, tag).values().take(MAX_BOXES).map((box) => read(box, region)).find(({ length }) =>
    length > 1
  ) ?? [];
}

interface Heading {
  label: string;
  field?: Identifier | "price" | "stock" | "packSize" | "minQuantity";
  /** The least quantity that a column of prices is for. */
  from?: number;
}

/** A row under the first may divide its headings: "Price" over "1+" and "10+". */
function headingsOf([top, second]: Element[], { page }: ItemRegion): Heading[] {
  const textOf = (cell: Element | undefined): string => cell ? page.textOf(cell).slice(0, 200) : "";
  const cells = childrenOf(top).slice(0, MAX_COLUMNS);
  const isDivided = cells.some(({ attribs }) => attribs.rowspan === "2");
  const below = isDivided ? childrenOf(second) : [];
  return cells.flatMap((cell) =>
    Array.from({ length: Math.min(Number(cell.attribs.colspan) || 1, MAX_COLUMNS) }, (): Heading => {
      const part = cell.attribs.rowspan === "2" ? "" : textOf(below.shift());
      const label = `${textOf(cell)} ${part}`.trim();
      const words = folded(label);
      const tier = readTier(part || words.replace(NOT_THE_TIER, ""));
      if (tier?.isWorded || tier && part || PRICE_LABEL.test(words)) return { label, field: "price", from: tier?.from };
      if (PRODUCT_FIELDS.packSize.labels!.test(label)) return { label, field: "packSize" };
      if (LEAST.test(words)) return { label, field: "minQuantity" };
      return { label, field: meaningsOf(label, "").at(0)?.field ?? (STOCK_LABEL.test(words) ? "stock" : undefined) };
    })
  );
}

const NOT_THE_TIER = new RegExp(`${PRICE_LABEL.source}|${WITH_TAX.source}|${WITHOUT_TAX.source}|[()£$€]`, "g");
const LEAST = new RegExp(`^${MINIMUM}`);

function rowsOf(table: Element, region: ItemRegion): Variant[] {
  const { page } = region;
  const all = page.byTag("tr", table).slice(0, MAX_VARIANTS);
  if (all.length < 3 || page.byTag("table", table).length > 0) return [];
  const headings = headingsOf(all, region);
  const rows = all.slice(1).filter((row) => childrenOf(row).length === headings.length);
  const codeColumn = headings.findIndex(({ field }) => field === "sku" || field === "mpn");
  // One heading such as "221-412" is a specification's value, and no quantity.
  const isPriced = headings.some(({ label }) => PRICE_LABEL.test(folded(label))) ||
    headings.filter(({ from }) => from).length > 1;
  const isCoded = codeColumn >= 0 && isPriced;
  // Without codes, rows are products if each can be ordered. Rows that lead to pages of their own are a category's list.
  const isOrdered = (row: Element): boolean =>
    page.byTag("input", row).some(({ attribs }) => attribs.type === "number" || /qty/.test(attribs.class));
  if (!(isCoded || rows.every(isOrdered) && !isOrdered(all[0])) || !rows.every((row) => region.owns(row))) return [];

  const isEach = /\beach\b|\bea\b|piece/i.test(headings.find(({ field }) => field === "price")?.label ?? "");

  return rows.map((row) => {
    const draft = new ProductDraft();
    const cells = childrenOf(row).map((element, column) => ({
      ...headings[column],
      element,
      text: page.textOf(element).slice(0, 200),
    }));
    const offer = (values: Offered<Product> | undefined, { text, element, label }: typeof cells[number]): void =>
      draft.offer(values, { text, element, detail: label }, "in a table of variants");
    for (const cell of cells) {
      // Beside a price for each, a pack is only how they are boxed.
      if (cell.field !== "price" && !(cell.field === "packSize" && isEach)) {
        offer(readCell(cell.field, cell.text), cell);
      }
    }
    const priced = cells.filter(({ field }) => field === "price" || !isCoded).flatMap((cell) => {
      const standing = page.linesIn(cell.element).map(({ unstruck }) => unstruck).join(" ").slice(0, 200);
      const price = cell.field === "price"
        ? readPrice(standing, region.locale)
        : findPrices(standing, region.locale)[0];
      const tax = taxInWords(folded(cell.label)) ?? taxInWords(folded(standing.split(/\p{Sc}/u, 2).join("")));
      return price && Number(price.amount) > 0 ? { ...cell, ...price, text: cell.text, tax } : [];
    });
    const [first] = priced;
    if (first) {
      const { amount: price, currency, tax: priceIncludesTax, label } = first;
      offer({ price, currency, priceIncludesTax, packSize: packBeside(folded(label), "") }, first);
      const tiers = priced.flatMap(({ from, amount, tax }, at) =>
        tax === priceIncludesTax && (from || at === 0) ? { minQuantity: from ?? 1, price: amount } : []
      );
      offer({ priceBreaks: quotedScale(tiers) }, first);
    }
    const options = cells.filter(({ field, label }) => !field && label && !QUANTITY_LABEL.test(folded(label)));
    const label = isCoded
      ? options.map(({ text }) => text).filter(Boolean).slice(0, 3).join(" / ")
      : page.linesIn(row).find((line) => /\p{L}/u.test(line.text) && pricesOn(line, region.locale).length === 0)?.text;
    return { id: isCoded ? cells[codeColumn].text : first && label || "", label, draft };
  }).filter(({ id }) => id);
}

function readCell(field: Exclude<Heading["field"], "price">, text: string): Product | undefined {
  if (field === "packSize" || field === "minQuantity") {
    return readPackCount(text)! > 1 ? { [field]: readPackCount(text) } : undefined;
  }
  if (field !== "stock") return field && readIdentifier(field, text);
  const count = /^\d{1,9}(?= in stock|$)/i.exec(text)?.[0];
  if (!count) return { availability: availabilityIn(folded(text)) };
  return { availability: Number(count) ? "InStock" : "OutOfStock", stockQuantity: Number(count) };
}

function optionsOf(select: Element, region: ItemRegion): Variant[] {
  const { page, locale } = region;
  const options = page.byTag("option", select).slice(0, MAX_VARIANTS).filter(({ attribs }) => attribs["data-sku"]);
  if (options.length === 0 || !region.owns(select)) return [];
  return options.map((option) => {
    const { "data-sku": sku, "data-price": amount, selected } = option.attribs;
    const text = page.textOf(option).slice(0, 200);
    const shown = findPrices(text, locale).find(({ start }) => !/\+ ?$/.test(text.slice(0, start)));
    const price = shown?.amount ?? machineAmount(amount, locale);
    const draft = new ProductDraft();
    const offer = (values: Product | undefined, text: string): void =>
      draft.offer(
        values,
        { source: "embedded", text, element: option },
        "a barcode, a scale or an option in the page's data",
      );
    offer(readIdentifier("sku", sku), sku);
    if (Number(price) > 0) offer({ price, currency: shown?.currency }, shown?.text ?? amount);
    offer({ availability: availabilityIn(folded(text)) }, text);
    const label = text.slice(0, shown?.start).split(/ [-–(]/, 1)[0].trim();
    return { id: sku, label, isSelected: selected !== undefined, draft };
  });
}
