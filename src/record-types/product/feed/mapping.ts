// Google Merchant's attributes, a shop's export and a distributor's price list, as products.
import { readFlag } from "../../../extract/fields.ts";
import { declaredColumns, type FeedMapping, type Listing, quoted } from "../../feed-mapping.ts";
import { type Product, PRODUCT_FIELDS } from "../fields.ts";
import { breakColumn, readPrice, spanOf } from "./price.ts";
import { familiesIn } from "./variants.ts";

const COLUMNS = declaredColumns(PRODUCT_FIELDS);
const AT_LEAST_ONE = ["minQuantity", "quantityStep"];
const MAX_NAME = 150;
const PLENTY = /^(?:> ?\d+|[1-9]\d* ?\+|unlimited)$/i;
const UNCOUNTED = /^(?:none|no?|0|false|don.?t ?manage.*)$/i;

export const PRODUCT_FEED: FeedMapping<Product> = {
  headings: {
    ...COLUMNS,
    key: "id, product id, item id, offer id, variant id",
    url: "link, product url, product link, page url, web address, permalink, product page url",
    published: "published on online store, visible, product visible, active, enabled, product online, post status",
    status: "product status",
    visibility: "visibility in catalog, visibility in catalogue",
    pause: "",
    expirationDate: "",
    handle: "url handle, handle id",
    rowType: "field type",
    productType: "type, tax product type",
    options: "option value, product option description, product option choices",
    name: "title, product name, product title, item name, post title, structured title, product, item",
    description: "product description, item description",
    mpn: `${COLUMNS.mpn}, google shopping mpn, google shopping manufacturer part number`,
    condition: `${COLUMNS.condition}, google shopping condition, product condition`,
    sku: `${COLUMNS.sku}, product code sku`,
    gtin: `ean, ean 13, gtin 13, ean code, upc, barcode, barcodes, variant barcode, variant barcodes, isbn,
      gtin upc ean or isbn, product upc ean`,
    price: `unit price, price each, regular price, variant price, selling price, sell price, our price, your price,
      web price, net price, nett price, gross price, retail price, trade price, list price`,
    salePrice: "special price, offer price",
    onSale: "",
    callForPrice: "",
    saleDates: "sale price effective date",
    saleStart: `date sale price starts, special price from date, special from date, sale price dates from, sale from,
      date on sale from, sale start date, sale starts, sale price start date, offer starts, offer start date`,
    saleEnd: `date sale price ends, special price to date, special to date, sale price dates to, sale to, sale until,
      date on sale to, sale end date, sale ends, sale price end date, offer ends, offer end date`,
    surcharge: "",
    discountMode: "",
    discountValue: "",
    currency: "currency code, price currency",
    priceIncludesTax: "price includes vat, includes vat, includes tax, vat included, tax included, inc vat",
    priceBreaks: "quantity breaks, bulk price",
    per: "price per, priced per, price unit, price basis, uom, unit of measure, unit of sale, sold by",
    measure: "unit pricing measure",
    packSize: "multipack, pack quantity, pack qty, pack of, pack, units per pack, box qty, box quantity",
    availability: "stock status, in stock, is in stock, available",
    stockQuantity: `quantity, qty, stock, stock level, stock qty, quantity in stock, qty in stock, inventory,
      stock on hand, free stock, qty available, quantity available, variant inventory qty, inventory quantity,
      sell on google quantity, current stock level`,
    stockTracker: "inventory tracker, variant inventory tracker",
    countsStock: "track inventory, manage inventory method, manage stock",
    backorders: "backorders allowed, allow backorders, variant inventory policy, continue selling when out of stock",
    delivery: "delivery time, delivery estimate, lead time",
  },
  columnOf: breakColumn,
  keyColumns: ["key", "handle", "sku", "url", "gtin", "mpn"],
  listColumns: ["options", "priceBreaks"],
  likeness: ["name"],
  familiesIn,
  formats: { merchant: true },

  // Merchant's `ads` pauses only the advertising. A disabled product's status is 0.
  isOver: (row) => /^all$/i.test(row.peek("pause") ?? "") || hasExpired(row) || readFlag(row.peek("status")) === false,

  read(row) {
    // A price list calls its items' names descriptions.
    const isNamed = row.has("name") || (row.peek("description") ?? "").length > MAX_NAME;
    const name = row.text(isNamed ? "name" : "description")?.replace(
      /^(?:default|trained_algorithmic_media):"?|(?<=^\w+:".*)"$/g,
      "",
    );
    row.set({ name: row.valueIn("name", name) }, name);
    readPrice(row, name);
    // A minimum or a multiple of 0 means that there is none.
    const isNone = (field: keyof Product): boolean =>
      AT_LEAST_ONE.includes(field) && row.valueIn(field, row.peek(field)) === 0;
    row.take(
      "name",
      ...(Object.keys(COLUMNS) as (keyof Product)[]).filter((field) => field !== "unit" && !isNone(field)),
    );
    row.set({ groupSku: row.valueIn("groupSku", row.text("family")) }, row.text("family"));
    readGtin(row);
    // Merchant's id is the shop's own code. An exported record's key may be a URL.
    const isCode = !row.has("sku") && !/^key$/i.test(row.heading("key"));
    if (isCode) row.set({ sku: row.valueIn("sku", row.text("key")) }, row.text("key"));
    readStock(row);
    readDelivery(row);
  },
};

function hasExpired(row: Listing<Product>): boolean {
  const date = row.date("expirationDate");
  return !!date && !row.isWithin(-Infinity, spanOf(date)[1] || Infinity);
}

/** Merchant allows several. A spreadsheet drops a UPC's leading zero. */
function readGtin(row: Listing<Product>): void {
  const text = row.text("gtin");
  const gtin = row.valueIn("gtin", text?.replace(/^(\d{8,14}) ?[,;|].*/, "$1").replace(/^\d{11}$/, "0$&"));
  if (gtin) row.set({ gtin }, text);
  else row.take("gtin");
}

function readDelivery(row: Listing<Product>): void {
  const [unit] = /(?:working |business )?(?:days|weeks)/i.exec(row.heading("delivery")) ?? [];
  // `export` writes it as JSON, with the shop's own words inside.
  const text = row.text("delivery")?.replace(/^\{.*"text":"(.*)"\}$/, "$1");
  row.set({ delivery: row.valueIn("delivery", unit && /\d$/.test(text ?? "") ? `${text} ${unit}` : text) }, text);
}

/** A column called "In stock" or "Stock" may hold a yes, a count or words. */
function readStock(row: Listing<Product>): void {
  // Shopify goes on selling what it does not count, and writes its count as 0.
  if (row.has("stockTracker") && !row.peek("stockTracker")) return row.set({ availability: "InStock" }, "not tracked");
  // Other shops keep a count that means nothing, beside a column that says so.
  const isUncounted = row.has("countsStock") && UNCOUNTED.test(row.peek("countsStock") ?? "none");
  const count = isUncounted ? undefined : row.text("stockQuantity");
  const said = row.text("availability") ?? count;
  const counted = [count, row.text("availability")?.replace(/^[01]$/, "")]
    .find((text) => /^(?:-?\d{1,9}(?:[.,](?:0{1,2}|0{4,}))?|\d{1,3}(?:[,. ]\d{3}){1,2})$/.test(text ?? ""));
  const stockQuantity = counted?.startsWith("-") ? 0 : row.valueIn("stockQuantity", counted);
  if (said === undefined) {
    return row.set({ availability: row.valueIn("availability", row.peek("status")) }, row.peek("status"));
  }
  const inStock = said === counted ? stockQuantity! > 0 : PLENTY.test(said) || readFlag(said);
  const stated = inStock === undefined
    ? row.valueIn("availability", said.replaceAll("_", " ").replace(/^on ?(?=backorder)/i, ""))
    : inStock
    ? "InStock"
    : "OutOfStock";
  // WooCommerce says "in stock" of whatever can be ordered.
  const isOrderable = said === counted || stated === "InStock";
  const takesBackorders = /^(?:continue|notify)$/i.test(row.peek("backorders") ?? "") ||
    readFlag(row.peek("backorders"));
  const availability = stockQuantity === 0 && isOrderable && takesBackorders ? "BackOrder" : stated;
  if (!availability) row.warn(`Its availability, ${quoted(said)}, is not one that we know, so it is left out.`);
  row.set({ availability }, said);
  row.set({ stockQuantity }, counted);
}
