import type { Element } from "domhandler";
import { reaches } from "../../extract/candidates.ts";
import type { ItemRegion } from "../../extract/region.ts";
import { coverage, keywordsOf, likeness } from "../../parse/values/text.ts";
import { elementsOf } from "./region.ts";
import { readPackSize } from "./terms/words.ts";
import { ProductDraft } from "./weights.ts";

/** One size, colour or pack of the page's product. */
export interface Variant {
  /** What the site calls it: its id, or failing that its options. */
  id: string;
  /** Its options in words, or its whole name. */
  label?: string;
  /** The page shows this one. */
  isSelected?: boolean;
  draft: ProductDraft;
}

type BoxReader = (box: Element, region: ItemRegion) => Variant[];

export const MAX_VARIANTS = 250;
const MAX_BOXES = 8;
/** What holds for every variant, whichever one the page shows. */
const SHARED = ["name", "brand", "currency", "priceIncludesTax", "taxRate", "delivery", "groupSku"];
/** What holds for a variant that says nothing else. */
const DEFAULTS = ["sku", "price", "priceIsFrom", "condition"];
/** The same, unless the variants are different packs. */
const PACKING = ["packSize", "minQuantity", "quantityStep", "unit"];

const skuOf = ({ draft }: Variant): string | undefined => draft.valuesOf("sku")[0];

/** The variants in the first of the product's tables or lists that holds several. */
export function variantsIn(tag: string, read: BoxReader, region: ItemRegion): Variant[] {
  const boxes = elementsOf(region, tag).values().take(MAX_BOXES);
  return boxes.map((box) => read(box, region)).find(({ length }) => length > 1) ?? [];
}

/** The longest of several sources' lists, with what the others add to each entry. No two have the same id. */
export function mergeVariants(lists: Variant[][]): Variant[] {
  const [longest, ...others] = lists.toSorted((a, b) => b.length - a.length);
  if (longest.length === 0) return [];
  const variants = [...new Map(longest.filter(({ id }) => id).map((variant) => [variant.id, variant])).values()];
  const [bySku, byId] = [Map.groupBy(others.flat(), skuOf), Map.groupBy(others.flat(), ({ id }) => id)];
  for (const variant of variants) {
    const sku = skuOf(variant);
    const [twin] = byId.get(variant.id) ?? (sku && bySku.get(sku)?.length === 1 ? bySku.get(sku)! : []);
    variant.draft.adopt(twin?.draft.candidates ?? []);
    variant.label ??= twin?.label;
    variant.isSelected ||= twin?.isSelected;
  }
  return variants;
}

/** A draft each. First is the variant shown: chosen by the address, else by its code, else the first in stock. */
export function draftsOf(product: ProductDraft, listed: Variant[], url: URL): ProductDraft[] {
  const variants = withMain(product, listed);
  if (variants.length < 2) {
    product.adopt(variants[0]?.draft.candidates ?? []);
    return [product];
  }
  // A code on the page that is no one variant's own is the whole product's.
  const owned = new Set(variants.map(skuOf)).difference(sharedSkus(variants.map(({ draft }) => draft)));
  const groupCodes = product.candidates
    .filter(({ field, value, weight }) => field === "sku" && reaches(weight, "clear") && !owned.has(value as string));
  product.adopt(groupCodes.map((candidate) => ({ ...candidate, field: "groupSku" })));
  const [asked, shown] = [new Set(url.searchParams.values()), new Set(product.valuesOf("sku", "clear"))];
  const matching = variants.filter((variant) => shown.has(skuOf(variant)!));
  const main = variants.find((variant) => variant.isSelected || asked.has(skuOf(variant)!)) ??
    (matching.length === 1 ? matching[0] : undefined) ??
    variants.find(({ draft }) => draft.valuesOf("availability")[0] !== "OutOfStock") ?? variants[0];
  for (const { draft, label = "" } of variants) {
    draft.offer({ packSize: readPackSize(label) }, {}, "a pack in the variant's name");
  }
  const arePacks = variants.some((one) => one.draft.has("believed", "packSize") || /^\d{3,}$/.test(one.label ?? ""));
  const defaults = arePacks ? DEFAULTS : [...DEFAULTS, ...PACKING];
  return [main, ...variants.filter((variant) => variant !== main)]
    .map((one) => filledOut(one, product, (field) => one === main || defaults.includes(field)));
}

/** A page may list only the siblings of its product: their names are like its own, but each differs from it. */
function withMain(product: ProductDraft, variants: Variant[]): Variant[] {
  const [sku] = variants.length > 0 ? product.valuesOf("sku", "clear") : [];
  if (!sku || !product.has("clear", "price")) return variants;
  const name = keywordsOf(product.valuesOf("name")[0] ?? "");
  const areSiblings = variants.every((variant) => {
    const label = keywordsOf(variant.label ?? "");
    return (skuOf(variant) ?? sku) !== sku && isWholeName(label, name) && coverage(name, label) < 1;
  });
  if (!areSiblings) return variants;
  const draft = new ProductDraft();
  draft.adopt(product.candidates.filter(({ field, value }) => field === "sku" && value === sku));
  return [{ id: sku, isSelected: true, draft }, ...variants];
}

function isWholeName(label: ReadonlySet<string>, name: ReadonlySet<string>): boolean {
  return coverage(name, label) >= 0.8 || likeness(name, label) >= 0.7;
}

/** Adds the page's candidates to a variant's own. Stock and breaks on the page are only the main variant's. */
function filledOut(
  { id, label, draft }: Variant,
  product: ProductDraft,
  isDefault: (field: string) => boolean,
): ProductDraft {
  const own = new Set(draft.candidates.map(({ field }) => field));
  if (own.has("price")) own.add("priceIsFrom");
  const isInherited = (field: string): boolean => SHARED.includes(field) || !own.has(field) && isDefault(field);
  for (const candidate of product.candidates.filter(({ field }) => isInherited(field))) {
    const { field } = candidate;
    const value = field === "name" && label ? nameWith(candidate.value as string, label) : candidate.value;
    const together = Object.fromEntries(Object.entries(candidate.together).filter(([field]) => isInherited(field)));
    draft.adopt([{ ...candidate, value, together }], field === "brand" && own.has(field) && "the variant has its own");
  }
  return Object.assign(draft, { variant: id, region: product.region });
}

function nameWith(name: string, label: string): string {
  const [nameWords, labelWords] = [keywordsOf(name), keywordsOf(label)];
  if (isWholeName(labelWords, nameWords)) return label;
  return coverage(labelWords, nameWords) === 1 ? name : `${name} - ${label}`;
}

/** The SKUs that are offered for more than one variant. */
export function sharedSkus(drafts: readonly ProductDraft[]): Set<string> {
  const skus = drafts.flatMap((draft) => [...new Set(draft.valuesOf("sku"))]);
  return new Set(skus.filter((sku, at) => skus.indexOf(sku) < at));
}
