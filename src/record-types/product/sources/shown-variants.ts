/** Variants that are written out for visitors: a table with a row for each part, or a list of options with codes. */
import type { Element } from "domhandler";
import type { ItemRegion } from "../../../extract/region.ts";
import { childrenOf, positionOf } from "../../../parse/html/elements.ts";
import { findPrices, machineAmount, readPrice } from "../../../parse/values/money.ts";
import { folded } from "../../../parse/values/text.ts";
import type { Product } from "../fields.ts";
import { type Identifier, readIdentifier } from "../identifiers.ts";
import { elementsOf } from "../region.ts";
import { MAX_VARIANTS, type Variant } from "../variants.ts";
import { meaningsOf } from "../vocabulary/labels.ts";
import { PRICE_LABEL, QUANTITY_LABEL } from "../vocabulary/prices.ts";
import { STOCK_LABEL } from "../vocabulary/stock.ts";
import { ProductDraft } from "../weights.ts";
import { availabilityIn } from "./stock.ts";
import { taxInWords } from "./tax.ts";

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
