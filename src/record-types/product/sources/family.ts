/** A family's table: a row for each product, with columns for its code, stock, pack, price and breaks. */
import type { Element } from "domhandler";
import type { Offered } from "../../../extract/candidates.ts";
import { type ItemRegion, pricesOn } from "../../../extract/region.ts";
import { childrenOf } from "../../../parse/html/elements.ts";
import { findPrices, readPrice } from "../../../parse/values/money.ts";
import { folded } from "../../../parse/values/text.ts";
import { type Product, PRODUCT_FIELDS } from "../fields.ts";
import { type Identifier, isLabel, meaningsOf, readIdentifier } from "../identifiers.ts";
import { quotedScale } from "../terms/arithmetic.ts";
import { isLeast, packBeside, PRICE_LABEL, QUANTITY_LABEL, readPackCount, taxInWords, tierIn } from "../terms/words.ts";
import { MAX_VARIANTS, type Variant, variantsIn } from "../variants.ts";
import { ProductDraft } from "../weights.ts";
import { availabilityIn, STOCK_LABEL } from "../wording.ts";

interface Heading {
  label: string;
  field?: Identifier | "price" | "stock" | "packSize" | "minQuantity";
  /** The least quantity that a column of prices is for. */
  from?: number;
}

type Cell = Heading & { element: Element; text: string };

const MAX_COLUMNS = 20;
const MAX_CELL = 200;

const textIn = (cell: Element, { page }: ItemRegion): string => page.textOf(cell).slice(0, MAX_CELL);
export const familyVariants = (region: ItemRegion): Variant[] => variantsIn("table", rowsOf, region);

/** A row under the first may divide its headings: "Price" over "1+" and "10+". */
function labelsOf([top, second]: Element[], region: ItemRegion): { label: string; part: string }[] {
  const cells = childrenOf(top).slice(0, MAX_COLUMNS);
  const below = cells.some(({ attribs }) => attribs.rowspan === "2") ? childrenOf(second) : [];
  const labels = [];
  for (const cell of cells) {
    for (let left = Math.min(Number(cell.attribs.colspan) || 1, MAX_COLUMNS); left >= 1; left--) {
      const part = cell.attribs.rowspan === "2" || below.length === 0 ? "" : textIn(below.shift()!, region);
      labels.push({ label: `${textIn(cell, region)} ${part}`.trim(), part });
    }
  }
  return labels;
}

function headingOf(label: string, part: string): Heading {
  const words = folded(label);
  const tier = tierIn(part || words);
  if (tier?.isWorded || tier && part || PRICE_LABEL.test(words)) return { label, field: "price", from: tier?.from };
  if (PRODUCT_FIELDS.packSize.labels!.test(label)) return { label, field: "packSize" };
  if (isLeast(words)) return { label, field: "minQuantity" };
  return { label, field: meaningsOf(label, "").at(0)?.field ?? (STOCK_LABEL.test(words) ? "stock" : undefined) };
}

function rowsOf(table: Element, region: ItemRegion): Variant[] {
  const { page } = region;
  const all = page.byTag("tr", table).slice(0, MAX_VARIANTS);
  if (all.length < 3 || page.byTag("table", table).length > 0) return [];
  const labels = labelsOf(all, region);
  // Most tables have neither codes nor boxes to order with.
  const mayBeFamily = labels.some(({ label }) => isLabel(label)) || page.byTag("input", table).length > 0;
  if (labels.length === 0 || !mayBeFamily) return [];
  const headings = labels.map(({ label, part }) => headingOf(label, part));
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

  return rows.flatMap((row) => {
    const cells = childrenOf(row).map((element, at) => ({ ...headings[at], element, text: textIn(element, region) }));
    const options = cells.filter(({ field, label, text }) =>
      !field && label && text && !QUANTITY_LABEL.test(folded(label))
    );
    const label = isCoded
      ? options.slice(0, 3).map(({ text }) => text).join(" / ")
      : page.linesIn(row).find((line) => /\p{L}/u.test(line.text) && pricesOn(line, region.locale).length === 0)?.text;
    const draft = draftOf(cells, cells.filter(({ field }) => field === "price" || !isCoded), region);
    const id = isCoded ? cells[codeColumn].text : draft.has("believed", "price") && label;
    return id ? { id, label, draft } : [];
  });
}

/** The first of the cells that may be `priced` gives the price, and those on its tax basis the breaks. */
function draftOf(cells: Cell[], priced: Cell[], { page, locale }: ItemRegion): ProductDraft {
  const draft = new ProductDraft();
  const offer = (values: Offered<Product> | undefined, { text, element, label }: Cell): void =>
    draft.offer(values, { text, element, detail: label }, "in a table of variants");
  // Beside a price for each, a pack is only how they are boxed.
  const isEach = /\beach\b|\bea\b|piece/i.test(priced[0].label);
  for (const cell of cells) if (!(cell.field === "packSize" && isEach)) offer(readCell(cell), cell);
  const prices = priced.flatMap((cell) => {
    const standing = page.linesIn(cell.element).map(({ unstruck }) => unstruck).join(" ").slice(0, MAX_CELL);
    const price = cell.field === "price" ? readPrice(standing, locale) : findPrices(standing, locale)[0];
    const tax = taxInWords(folded(cell.label)) ?? taxInWords(folded(standing.split(/\p{Sc}/u, 2).join("")));
    return price && Number(price.amount) > 0 ? { ...price, cell, tax } : [];
  });
  if (prices.length === 0) return draft;
  const [{ amount: price, currency, tax: priceIncludesTax, cell }] = prices;
  const tiers = prices.filter(({ cell: { from }, tax }, at) => tax === priceIncludesTax && (from || at === 0))
    .map(({ cell: { from = 1 }, amount }) => ({ minQuantity: from, price: amount }));
  offer({ price, currency, priceIncludesTax, packSize: packBeside(folded(cell.label), "") }, cell);
  offer({ priceBreaks: quotedScale(tiers) }, cell);
  return draft;
}

function readCell({ field, text }: Cell): Product | undefined {
  if (!field || field === "price") return undefined;
  if (field === "packSize" || field === "minQuantity") {
    return readPackCount(text)! > 1 ? { [field]: readPackCount(text) } : undefined;
  }
  if (field !== "stock") return readIdentifier(field, text);
  const count = /^\d{1,9}(?= in stock|$)/i.exec(text)?.[0];
  if (!count) return { availability: availabilityIn(folded(text)) };
  return { availability: Number(count) ? "InStock" : "OutOfStock", stockQuantity: Number(count) };
}
