import { sightingOf } from "../../../extract/candidates.ts";
import type { Page } from "../../../parse/page.ts";
import type { Item } from "../../../parse/structured/item.ts";
import type { Locale } from "../../../parse/values/currencies.ts";
import { cleanName, readIdentifier } from "../identifiers.ts";
import { MAX_VARIANTS, type Variant } from "../variants.ts";
import { ProductDraft } from "../weights.ts";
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
