/** The variants in schema.org markup, in the data of shops' scripts and in lists of options. */
import type { Element } from "domhandler";
import { reaches, sightingOf } from "../../../extract/candidates.ts";
import type { ItemRegion } from "../../../extract/region.ts";
import type { Page } from "../../../parse/page.ts";
import type { Item } from "../../../parse/structured/item.ts";
import { isJsonObject, type Json, type JsonObject, objectsIn } from "../../../parse/structured/json.ts";
import type { State } from "../../../parse/structured/state.ts";
import type { Locale } from "../../../parse/values/currencies.ts";
import { findPrices, machineAmount } from "../../../parse/values/money.ts";
import { coverage, folded, keywordsOf } from "../../../parse/values/text.ts";
import { cleanName, readIdentifier } from "../identifiers.ts";
import { MAX_VARIANTS, type Variant, variantsIn } from "../variants.ts";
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
  return shapes.size === 1 ||
    items.every((item) => item.values("inProductGroupWithID")[0] ?? item.values("isVariantOf")[0]);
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
      : /"optionPrices"/.test(source)
      ? magento(state, region)
      : /"variants"/.test(source)
      ? listed(state, region, name)
      : [];
    // Shopify repeats its product for analytics, with less in it.
    if ((variants[0]?.draft.candidates.length ?? 0) > (best[0]?.draft.candidates.length ?? 0)) best = variants;
  }
  return best;
}

const objects = (list?: Json): JsonObject[] =>
  Array.isArray(list) ? list.slice(0, MAX_VARIANTS).filter(isJsonObject) : [];
const table = (value?: Json): JsonObject => isJsonObject(value) ? value : {};

function wooCommerce(state: State, region: ItemRegion): Variant[] {
  if (!region.owns(state.element)) return [];
  return objects(state.value).map((variation) => {
    const options = Object.entries(table(variation.attributes));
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
  const attributes = Object.values(table(config?.attributes)).slice(0, 10);
  const options = attributes.flatMap((attribute) => objects(table(attribute).options));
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
    if (variants.length === 0) continue;
    const title = cleanName(scalar(object.title ?? object.name ?? variants[0].name)) ?? "";
    const own = keywordsOf(title);
    if (Math.min(coverage(words, own), coverage(own, words) + 0.5) < 0.9) continue;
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

export const optionVariants = (region: ItemRegion): Variant[] => variantsIn("select", optionsOf, region);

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
    const at = { source: "embedded", element: option } as const;
    const cue = "a barcode, a scale or an option in the page's data";
    const availability = availabilityIn(folded(text));
    draft.offer({ ...readIdentifier("sku", sku), availability }, { ...at, text: `${sku} ${text}` }, cue);
    if (Number(price) > 0) {
      draft.offer({ price, currency: shown?.currency }, { ...at, text: shown?.text ?? amount }, cue);
    }
    const label = text.slice(0, shown?.start).split(/ [-–(]/, 1)[0].trim();
    return { id: sku, label, isSelected: selected !== undefined, draft };
  });
}
