// Who has a part, and the price of a bill of materials.
import type { Context, Hono } from "hono";
import { html } from "hono/html";
import { FieldError } from "../../../core/errors.ts";
import { shownHost } from "../../../core/site.ts";
import { count } from "../../../core/text.ts";
import { listOffers, offerInWords, priceHistory } from "../../../operations/offers.ts";
import { blaming, fromText } from "../../../operations/operation.ts";
import { quote } from "../../../operations/quotes/quote.ts";
import { type PricedBill, quoteAsCsv, quoteTables } from "../../../operations/quotes/report.ts";
import { priceText } from "../../../parse/values/money.ts";
import { type NumberedOffer, numberedOffers, type OfferQuery } from "../../../records/matching/offers.ts";
import { adoptBrands } from "../../../records/matching/stored-groups.ts";
import type { Store } from "../../../store/store.ts";
import type { WebDeps } from "../../deps.ts";
import { type Box, button, postForm, searchForm } from "../../form-view.ts";
import { lookUp, readForm } from "../../forms.ts";
import { badge, type Cell, type Html, safeLink } from "../../shell.ts";
import { show } from "../frame.ts";
import { parameter, siteLink, table } from "../parts.ts";
import { type Ink, plot, priceAxes } from "../plots.ts";

export const QUOTE_PATH = "/offers/quote";

const INKS: readonly Ink[] = ["main", "blue", "amber", "red", "grey", "pale"];

const CONDITIONS = { "": "New", refurbished: "New or refurbished", any: "Any" };
const BOXES: Box[] = [
  { name: "mpn", label: "Part number", placeholder: "6205-2RS" },
  { name: "brand", label: "Brand" },
  { name: "gtin", label: "Or GTIN" },
  { name: "quantity", label: "Quantity", placeholder: "1" },
  { name: "condition", label: "Condition", kind: "menu", choices: CONDITIONS },
];

export function offersRoutes(app: Hono, { store, policy }: WebDeps): void {
  app.get("/offers", async (c) => {
    const isAsked = Object.values(c.req.query()).some(Boolean);
    await adoptBrands(store, policy.matching);
    const offers = isAsked ? await lookUp(c, () => numberedOffers(store, queryIn(c))) : undefined;
    const priced = offers?.filter(({ offer }) => offer.unitPrice !== null) ?? [];
    const now = await store.now();
    const plots: Html[] = [];
    for (const some of Map.groupBy(priced, ({ offer }) => offer.currency).values()) {
      plots.push(await historyPlot(store, some, queryIn(c).quantity ?? 1));
    }
    const content = html`
      <h1>Offers</h1>
      <p class="about">Who has a part, at what price each. VAT is taken off where a shop says that its price includes
        it. Currencies are never converted.</p>
      ${searchForm(c, [...BOXES, button("Compare")])}
      ${offers && table(
        ["Shop", "Part", "#Each", "#Total", "Tax", "Stock", "Delivery", "Found by", "Seen"],
        offers.map((offer) => rowOf(offer, now)),
        "No live record is of that part.",
      )}
      ${plots} ${quoteForm(c)}
    `;
    return show(c, "Offers", content);
  });

  app.get(QUOTE_PATH, (c) => show(c, "Offers", quoteForm(c)));
  app.post(QUOTE_PATH, async (c) => {
    const [form, { file }] = [await readForm(c), await c.req.parseBody()];
    const priced = await lookUp(c, () => {
      if (!(file instanceof File) || file.size === 0) throw new FieldError("file", "Choose a CSV file or a workbook.");
      const terms = { sheet: form.sheet || undefined, refresh: !!form.refresh };
      return blaming("file", quote(store, policy, { file: file.stream(), ...terms }));
    }, form);
    if (!priced || form.format === "page") {
      return show(c, "Offers", html`${quoteForm(c)}${priced && resultOf(priced, await store.now())}`);
    }
    c.header("content-disposition", 'attachment; filename="quote.csv"');
    return c.body(quoteAsCsv(priced), 200, { "content-type": "text/csv; charset=utf-8" });
  });
}

function queryIn(c: Context): OfferQuery {
  const [mpn, gtin, brand, condition, typed = "1"] = ["mpn", "gtin", "brand", "condition", "quantity"]
    .map((name) => parameter(c, name));
  const quantity = fromText(listOffers.declared.input.quantity, typed);
  return { mpn, gtin, brand, condition, quantity } as OfferQuery;
}

function rowOf({ id, offer }: NumberedOffer, now: number): Cell[] {
  const { part, each, total, tax, stock, delivery, match, seen } = offerInWords(offer, now);
  return [
    html`${siteLink(offer.record.site)} <span class="hint">${safeLink(offer.record.url, "See it at the shop")}</span>`,
    html`<a class="part" href="/records/${id}">${part}</a>`,
    each,
    total,
    offer.tax === "excluded" ? tax : tax && badge("warn", tax),
    offer.inStock === null ? stock : badge(offer.inStock ? "good" : "warn", stock),
    delivery,
    offer.matchedBy === "gtin" || offer.matchedBy === "mpn" ? match : badge("plain", match),
    seen,
  ];
}

/** The cheapest offers in one currency, each as it would have been quoted at the time. */
async function historyPlot(store: Store, offers: NumberedOffer[], quantity: number): Promise<Html> {
  const shown = offers.slice(0, INKS.length).map(({ offer }) => offer);
  const histories = await Promise.all(shown.map((offer) => priceHistory(store, offer, { quantity })));
  const points = histories.flat();
  const prices = points.flatMap(({ unitPrice }) => unitPrice ?? []);
  const axes = priceAxes(prices, Math.min(...points.map(({ at }) => at)), await store.now());
  const currency = shown[0].currency ?? undefined;
  const some = offers.length > shown.length ? `, the cheapest ${shown.length} offers` : "";
  return plot({
    title: `Price each in ${currency ?? "an unknown currency"}`,
    summary: `for ${count(quantity, "piece")}${some}`,
    ...axes,
    write: (amount) => priceText({ price: amount.toFixed(Math.max(...prices) < 1 ? 4 : 2), currency })!,
    legend: shown.map(({ record, tax }, index) => ({
      label: shownHost(record.site) + { excluded: "", included: ", inc VAT", unknown: ", tax unknown" }[tax],
      ink: INKS[index],
    })),
    lines: histories.map((history, index) => ({
      ink: INKS[index],
      steps: history.map(({ at, unitPrice }) => ({ from: axes.placeOf(at), value: unitPrice })),
    })),
  });
}

function quoteForm(c: Context): Html {
  const form = postForm(c, QUOTE_PATH, [
    { name: "file", kind: "file", label: "CSV or Excel file", hint: "with MPN, Brand and Quantity columns" },
    { name: "sheet", label: "Sheet", hint: "if the workbook has several" },
    { name: "refresh", kind: "tick", label: "Check the best prices first, for up to two minutes" },
    html`<button name="format" value="page">Price it</button>`,
    html`<button name="format" value="csv">Get a spreadsheet</button>`,
  ], { style: "card", hasFile: true });
  return html`<h2>Price a bill of materials</h2>${form}`;
}

function resultOf(priced: PricedBill, now: number): Html {
  const { lines: [headings, ...lines], sums: [sumHeadings, ...sums] } = quoteTables(priced, now);
  const linked = lines.map((cells, row) => {
    const { best } = priced.lines[row];
    return cells.map((cell, column) => best && headings[column] === "Shop" ? safeLink(best.record.url, cell) : cell);
  });
  return html`${table(sumHeadings, sums, "No line could be priced.")}${table(headings, linked)}`;
}
