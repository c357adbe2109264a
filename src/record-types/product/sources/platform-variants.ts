/** The variants that shop platforms hand to their own scripts. */
import { reaches, type Sighting } from "../../../extract/candidates.ts";
import type { ItemRegion } from "../../../extract/region.ts";
import { isJsonObject, type Json, type JsonObject, objectsIn } from "../../../parse/structured/json.ts";
import type { State } from "../../../parse/structured/state.ts";
import { machineAmount } from "../../../parse/values/money.ts";
import { verbatim } from "../../../parse/values/phrases.ts";
import { coverage, keywordsOf } from "../../../parse/values/text.ts";
import { cleanName, readIdentifier } from "../identifiers.ts";
import { MAX_VARIANTS, type Variant } from "../variants.ts";
import { ProductDraft } from "../weights.ts";
import { breaksOf, readObject, scalar } from "./embedded.ts";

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
