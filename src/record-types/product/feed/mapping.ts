// Google Merchant's attributes and a shop's own price list, as products.
import { DAY, MINUTE } from "../../../core/time.ts";
import { readFlag } from "../../../extract/fields.ts";
import { BadRow, declaredColumns, type FeedMapping, type Listing, quoted } from "../../feed-mapping.ts";
import { type Product, PRODUCT_FIELDS } from "../fields.ts";
import { asScale } from "../terms/arithmetic.ts";

const COLUMNS = declaredColumns(PRODUCT_FIELDS);
const MAX_NAME = 150;
const ON_REQUEST = /^(?:p\.?o\.?[ar]\.?|tb[ac]|call(?: for price)?|(?:price )?on (?:application|request))$/i;

export const PRODUCT_FEED: FeedMapping<Product> = {
  headings: {
    ...COLUMNS,
    key: "id, product id, item id, offer id, variant id",
    url: "link, product url, product link, page url, web address, permalink",
    published: "visible, active, enabled, product online",
    status: "",
    family: "handle",
    name: "title, product name, product title, item name, product, item",
    description: "product description, item description",
    gtin: "ean, ean 13, gtin 13, ean code, upc, barcode, variant barcode, isbn, gtin upc ean or isbn",
    price: `unit price, price each, price per unit, regular price, variant price, selling price, sell price, our price,
      web price, net price, gross price, retail price, trade price, list price`,
    salePrice: "special price, offer price",
    saleDates: "sale price effective date",
    saleStart: "date sale price starts, special price from date",
    saleEnd: "date sale price ends, special price to date",
    currency: "currency code, price currency",
    priceIncludesTax: "price includes vat, includes vat, includes tax, vat included, tax included, inc vat",
    priceBreaks: "quantity breaks",
    packSize: "multipack, pack quantity, pack qty, pack of, pack, units per pack",
    availability: "stock status, in stock, is in stock, available",
    stockQuantity: `quantity, qty, stock, stock level, stock qty, quantity in stock, qty in stock, inventory,
      stock on hand, free stock, qty available, quantity available, variant inventory qty, sell on google quantity`,
    delivery: "delivery time, delivery estimate, lead time",
  },
  keyColumns: ["key", "sku", "url", "gtin", "mpn"],
  familyColumns: ["name", "brand", "published", "status"],
  priceColumns: ["price", "salePrice"],
  formats: { merchant: true },

  read(row) {
    // A price list calls its items' names descriptions.
    const isNamed = row.has("name") || (row.peek("description") ?? "").length > MAX_NAME;
    if (!isNamed) row.set({ name: row.valueIn("name", row.text("description")) }, row.text("description"));
    row.take("name", ...Object.keys(COLUMNS) as (keyof Product)[]);
    readGtin(row);
    // Merchant's id is the shop's own code. An exported record's key may be a URL.
    if (!/^key$/i.test(row.heading("key"))) row.set({ sku: row.valueIn("sku", row.text("key")) }, row.text("key"));
    readPrice(row);
    readBreaks(row);
    // Merchant's multipack is 0 for a single piece.
    if (!/^(?:0|each|ea|single)$/i.test(row.peek("packSize") ?? "")) row.take("packSize");
    readStock(row);
    readDelivery(row);
  },
};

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

function readPrice(row: Listing<Product>): void {
  if (ON_REQUEST.test(row.peek("price") ?? "")) return;
  const regular = row.price("price");
  // With no sale on, a template may still write the currency.
  const sale = /\d/.test(row.peek("salePrice") ?? "") ? row.price("salePrice") : undefined;
  const column = Number(sale?.amount) > 0 && isOnSale(row) ? "salePrice" : "price";
  const price = column === "price" ? regular : sale;
  if (!price) return;
  if (Number(price.amount) === 0) return row.warn("Its price is 0, so it has none.");
  row.set({ price: price.amount }, row.text(column));
  const currency = price.currency ?? regular?.currency;
  const stated = row.valueIn("currency", row.text("currency"));
  if (stated && /[A-Z]{3}|[£€]/.test(price.words) && currency && currency !== stated) {
    throw new BadRow(`Its price is in ${currency}, but its currency is ${quoted(row.text("currency")!)}.`);
  }
  row.take("currency", "priceIncludesTax");
  row.set({ currency }, row.text(column));
  for (
    const words of [price.words, row.heading(column), row.heading("price")].filter((words) => /vat|tax/i.test(words))
  ) {
    row.set({ priceIncludesTax: row.valueIn("priceIncludesTax", words.replaceAll("_", " ")) }, words);
  }
}

/** Quantities and prices in turn: `10+ 4.20; 100+ 3.90`, or the JSON that `export` writes. */
function readBreaks(row: Listing<Product>): void {
  const text = row.text("priceBreaks");
  if (!text) return;
  const tiers = [...text.matchAll(/(\d+)(?:-\d+)?[^\d.]+(\d+(?:\.\d+|,\d\d(?!\d))?)/g)]
    .map(([, quantity, price]) => ({ minQuantity: Number(quantity), price: price.replace(",", ".") }));
  const priceBreaks = asScale(tiers);
  if (priceBreaks) row.set({ priceBreaks }, text);
  else row.warn("Its price breaks are not a falling scale such as 10+ 4.20; 100+ 3.90, so they are left out.");
}

/** A column called "In stock" or "Stock" may hold a yes, a count or words. */
function readStock(row: Listing<Product>): void {
  const said = row.text("availability") ?? row.text("stockQuantity");
  const counted = [row.text("stockQuantity"), row.text("availability")?.replace(/^[01]$/, "")]
    .find((text) => /^(?:-?\d{1,9}(?:[.,](?:0{1,2}|0{4,}))?|\d{1,3}(?:[,. ]\d{3}){1,2})$/.test(text ?? ""));
  const stockQuantity = counted?.startsWith("-") ? 0 : row.valueIn("stockQuantity", counted);
  if (said === undefined) {
    return row.set({ availability: row.valueIn("availability", row.peek("status")) }, row.peek("status"));
  }
  const inStock = said === counted ? stockQuantity! > 0 : /^> ?\d+$|^[1-9]\d* ?\+$/.test(said) || readFlag(said);
  const availability = inStock === undefined
    ? row.valueIn("availability", said.replaceAll("_", " "))
    : inStock
    ? "InStock"
    : "OutOfStock";
  if (!availability) row.warn(`Its availability, ${quoted(said)}, is not one that we know, so it is left out.`);
  row.set({ availability }, said);
  row.set({ stockQuantity }, counted);
}

const MOMENT = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d?):(\d\d)(:\d\d)?(?:\.\d+)? ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** Whether the sale price holds now, by Merchant's `START/END` in ISO 8601 or by two columns. Either may be open. */
function isOnSale(row: Listing<Product>): boolean {
  const dates = row.text("saleDates") ?? `${row.text("saleStart") ?? ""}/${row.text("saleEnd") ?? ""}`;
  const [from, until, ...others] = dates.split("/").map((part) => part.trim());
  const startAt = from ? spanOf(from)[0] : -Infinity;
  const endAt = until ? spanOf(until)[1] : Infinity;
  if (until !== undefined && others.length === 0 && startAt < endAt) return startAt <= row.now && row.now < endAt;
  row.warn(`Its sale dates, ${quoted(dates)}, are not START/END in ISO 8601, so the regular price is used.`);
  return false;
}

/** When that day or minute starts and ends. With no zone it is UTC's. */
function spanOf(text: string): [number, number] {
  const [, day, hour, minute = "00", seconds = "", zone = "Z"] = MOMENT.exec(text) ?? [];
  const offset = zone.toUpperCase().replace(
    /^([+-]\d\d):?(\d\d)?$/,
    (_, hours, minutes = "00") => `${hours}:${minutes}`,
  );
  const at = Date.parse(`${day}T${(hour ?? "0").padStart(2, "0")}:${minute}${seconds}${offset}`);
  return [at, at + (hour === undefined ? DAY : seconds ? 1 : MINUTE)];
}
