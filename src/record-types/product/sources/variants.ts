/** The variants in schema.org markup, in the data of shops' scripts, and in tables and lists of options. */
import type { Element } from "domhandler";
import { reaches, type Sighting, sightingOf } from "../../../extract/candidates.ts";
import type { ItemRegion } from "../../../extract/region.ts";
import { childrenOf, positionOf } from "../../../parse/html/elements.ts";
import type { Page } from "../../../parse/page.ts";
import type { Item } from "../../../parse/structured/item.ts";
import { isJsonObject, type Json, type JsonObject, objectsIn } from "../../../parse/structured/json.ts";
import type { State } from "../../../parse/structured/state.ts";
import type { Locale } from "../../../parse/values/currencies.ts";
import { findPrices, machineAmount, readPrice } from "../../../parse/values/money.ts";
import { verbatim } from "../../../parse/values/phrases.ts";
import { coverage, folded, keywordsOf } from "../../../parse/values/text.ts";
import type { Product } from "../fields.ts";
import { cleanName, type Identifier, readIdentifier } from "../identifiers.ts";
import { elementsOf } from "../region.ts";
import { MAX_VARIANTS, type Variant } from "../variants.ts";
import { meaningsOf } from "../vocabulary/labels.ts";
import { PRICE_LABEL, QUANTITY_LABEL } from "../vocabulary/prices.ts";
import { STOCK_LABEL } from "../vocabulary/stock.ts";
import { ProductDraft } from "../weights.ts";
import { availabilityIn, taxInWords } from "../wording.ts";
import { breaksOf, readObject, scalar } from "./embedded.ts";
import { offerIdentity, offersOf, offerTerms } from "./markup.ts";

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

  const offers = offersOf(product).filter((offer) => !offer.is("AggregateOffer") && !offer.item("eligibleQuantity"));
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
    const { finalPrice, tierPrices } = table(prices);
    const [draft, price, sku] = [
      new ProductDraft(),
      machineAmount(table(finalPrice).amount),
      scalar(table(config!.sku)[id]),
    ];
    const at: Sighting = { source: "embedded", detail: "Magento" };
    draft.offer({ price: verbatim(price), ...readIdentifier("sku", sku) }, { ...at, text: sku }, "in the page's data");
    draft.offer(
      { priceBreaks: breaksOf(tierPrices, locale) },
      at,
      "a barcode, a scale or an option in the page's data",
    );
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
      const data = { vendor: object.vendor, ...variant, price: inUnits(variant.price), quantity_price_breaks: tiers };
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

export function shownVariants(region: ItemRegion): Variant[] {
  const [{ page }, elements] = [region, elementsOf(region)];
  if (elements.length === 0) return [];
  const [first, last] = [positionOf(elements[0]), positionOf(elements.at(-1)!)];
  for (const [tag, read] of [["table", rowsOf], ["select", optionsOf]] as const) {
    const boxes = page.byTag(tag).filter((box) => positionOf(box) >= first && positionOf(box) <= last);
    for (const box of boxes.slice(0, MAX_BOXES)) {
      const variants = read(box, region);
      if (variants.length > 1) return variants;
    }
  }
  return [];
}

function rowsOf(table: Element, region: ItemRegion): Variant[] {
  const { page, locale } = region;
  const [head, ...rows] = page.byTag("tr", table).slice(0, MAX_VARIANTS);
  if (rows.length < 2 || page.byTag("table", table).length > 0) return [];
  const cellsOf = (row: Element): string[] =>
    childrenOf(row).slice(0, MAX_COLUMNS).map((cell) => page.textOf(cell).slice(0, 200));
  const columns = cellsOf(head).map((label) => {
    const words = folded(label);
    const field: Identifier | "price" | "stock" | undefined = meaningsOf(label, "").at(0)?.field ??
      (PRICE_LABEL.test(words) ? "price" : STOCK_LABEL.test(words) ? "stock" : undefined);
    return { label, field, isOption: !field && label !== "" && !QUANTITY_LABEL.test(words), tax: taxInWords(words) };
  });
  const codeColumn = columns.findIndex(({ field }) => field === "sku" || field === "mpn");
  const priceColumn = columns.findIndex(({ field }) => field === "price");
  // Rows that lead to pages of their own are a category's list.
  if (codeColumn < 0 || priceColumn < 0 || !rows.every((row) => region.owns(row))) return [];

  return rows.flatMap((row) => {
    const [cells, elements, draft] = [cellsOf(row), childrenOf(row), new ProductDraft()];
    if (cells.length !== columns.length) return [];
    columns.forEach(({ label, field, tax }, column) => {
      const text = cells[column];
      const offer = (values: Product | undefined): void =>
        draft.offer(values, { text, element: elements[column], detail: label }, "in a table of variants");
      if (field === "stock") {
        const count = /^\d{1,9}(?= in stock|$)/i.exec(text)?.[0];
        const availability = count ? Number(count) ? "InStock" : "OutOfStock" : availabilityIn(folded(text));
        offer({ availability, stockQuantity: count ? Number(count) : undefined });
      } else if (column === priceColumn) {
        const price = readPrice(text, locale);
        offer(price && { price: price.amount, currency: price.currency, priceIncludesTax: tax });
      } else if (field && field !== "price") offer(readIdentifier(field, text));
    });
    const label = cells.filter((text, column) => text && columns[column].isOption).slice(0, 3).join(" / ");
    return { id: cells[codeColumn], label, draft };
  });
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
