// A shop's export gives a product's name and state once, and a row to each variant. Shopify and Wix join the rows by a
// handle. WooCommerce has a variation name its parent, which may be anywhere in the file.
import { type Columns, type Families, isHidden } from "../../feed-mapping.ts";

const INHERITED = ["name", "brand", "condition"];
/** Wix's variants have no price of their own, but a surcharge on the product's. */
const WIX_INHERITED = [...INHERITED, "price", "discountMode", "discountValue", "stockQuantity"];
const KEPT = [...WIX_INHERITED, "key", "sku", "published", "status", "visibility"];

interface Family {
  parent: Columns;
  variants: number;
}

export function familiesIn(columns: ReadonlySet<string>): Families | undefined {
  if (columns.has("handle")) return byHandle(columns);
  const isKeyed = columns.has("key") || columns.has("sku");
  return isKeyed && columns.has("productType") && columns.has("groupSku") ? byParent() : undefined;
}

function byHandle(columns: ReadonlySet<string>): Families {
  const families = new Map<string, Family>();
  /** The first row with each SKU. Shopify lets variants share one. */
  const owners = new Map<string, number>();
  const isWix = columns.has("rowType");
  // Other rows only add a photograph.
  const isVariant = (row: Columns): boolean =>
    isWix ? /^variant$/i.test(row.rowType ?? "") : !!(row.name || row.sku || row.price || row.options || row.key);
  const isItem = (row: Columns): boolean =>
    isVariant(row) || (/^product$/i.test(row.rowType ?? "") && !families.get(row.handle ?? "")?.variants);
  return {
    learn(row, number) {
      if (!row.handle) return;
      if (!families.has(row.handle)) families.set(row.handle, { parent: picked(row, KEPT), variants: 0 });
      if (!isVariant(row)) return;
      families.get(row.handle)!.variants++;
      if (row.sku && !owners.has(row.sku)) owners.set(row.sku, number);
    },
    complete(row, number) {
      const { parent, variants } = families.get(row.handle ?? "") ?? {};
      const isOwner = (owners.get(row.sku ?? "") ?? number) === number;
      if (!parent) return { key: row.sku, ...row };
      if (!isItem(row)) return undefined;
      // Wix writes a colour as `#000000:Black`.
      const options = (isVariant(row) ? row.options?.split("\n") ?? [] : [])
        .filter((option) => !/^default title$/i.test(option)).map((option) => option.replace(/^(?:#|rgb).*:/i, ""));
      const item = inherit(row, parent, isWix ? WIX_INHERITED : INHERITED);
      item.key ??= row.sku && isOwner ? row.sku : [row.handle, ...options].join("/");
      if (options.length > 0) item.name &&= `${item.name} - ${options.join(" / ")}`;
      if (options.length > 0 && variants! > 1) item.family = parent.sku && isWix ? parent.sku : row.handle;
      if (!isWix && columns.has("options")) item.usualUrl = `/products/${encodeURIComponent(row.handle!)}`;
      return item;
    },
  };
}

function byParent(): Families {
  /** By SKU and by `id:12`, as variations name them. */
  const parents = new Map<string, Columns>();
  const named = new Set<string>();
  /** A file made for importing leaves every id empty. */
  let hasIds = false;
  const namesOf = ({ sku, key }: Columns): string[] => [sku ?? [], key ? [key, `id:${key}`] : []].flat();
  const isParent = (row: Columns): boolean => /\bvariable\b/i.test(row.productType ?? "");
  return {
    learn(row) {
      hasIds ||= row.key !== undefined;
      if (isParent(row)) { for (const name of namesOf(row)) parents.set(name, picked(row, KEPT)); }
      else if (row.groupSku) named.add(row.groupSku);
    },
    complete(row) {
      if (isParent(row) && namesOf(row).some((name) => named.has(name))) return undefined;
      const parent = parents.get(row.groupSku ?? "") ?? {};
      const item = inherit(row, parent, INHERITED);
      if (item.stockQuantity === "parent") item.stockQuantity = parent.stockQuantity;
      return {
        ...item,
        key: hasIds ? row.key : row.sku,
        groupSku: parent.sku ?? row.groupSku?.replace(/^id: ?|^0$/, ""),
      };
    },
  };
}

/** A variant of a draft is not on sale, whatever its own row says. */
function inherit(row: Columns, parent: Columns, columns: readonly string[]): Columns {
  return { ...picked(parent, [...columns, "published"]), ...row, ...isHidden(parent) && { published: "no" } };
}

function picked(row: Columns, columns: readonly string[]): Columns {
  return Object.fromEntries(columns.filter((column) => column in row).map((column) => [column, row[column]]));
}
