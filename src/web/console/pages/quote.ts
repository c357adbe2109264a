import type { Context, Hono } from "hono";
import { html } from "hono/html";
import { FieldError } from "../../../core/errors.ts";
import { blaming } from "../../../operations/operation.ts";
import { quote } from "../../../operations/quotes/quote.ts";
import { type PricedBill, quoteAsCsv, quoteTables } from "../../../operations/quotes/report.ts";
import type { WebDeps } from "../../deps.ts";
import { postForm } from "../../form-view.ts";
import { type Form, handleForm } from "../../forms.ts";
import { type Html, safeLink } from "../../shell.ts";
import { consolePage } from "../frame.ts";
import { table } from "../parts.ts";

export const QUOTE_PATH = "/offers/quote";

export function quoteRoutes(app: Hono, deps: WebDeps): void {
  const { store, policy } = deps;
  const page = (c: Context, result?: Html): Html =>
    consolePage(c, policy, { title: "Offers" }, html`${quoteForm(c)}${result}`);

  async function act(form: Form, c: Context): Promise<{ priced: PricedBill; isDownload: boolean }> {
    const { file } = await c.req.parseBody();
    if (!(file instanceof File) || file.size === 0) throw new FieldError("file", "Choose a CSV file or a workbook.");
    const terms = { sheet: form.sheet || undefined, refresh: !!form.refresh };
    const priced = await blaming("file", quote(store, policy, { file: file.stream(), ...terms }));
    return { priced, isDownload: form.format !== "page" };
  }

  app.get(QUOTE_PATH, (c) => c.html(page(c)));
  app.post(
    QUOTE_PATH,
    handleForm({
      isRepeatable: true,
      act,
      async done({ priced, isDownload }, c): Promise<Response> {
        if (!isDownload) return c.html(page(c, resultOf(priced, await store.now())));
        const disposition = 'attachment; filename="quote.csv"';
        return c.body(quoteAsCsv(priced), 200, {
          "content-type": "text/csv; charset=utf-8",
          "content-disposition": disposition,
        });
      },
      refused: ({ status }, c) => c.html(page(c), status),
    }),
  );
}

export function quoteForm(c: Context): Html {
  const form = postForm(c, QUOTE_PATH, (box) =>
    html`
      ${box({ name: "file", kind: "file", label: "CSV or Excel file", hint: "with MPN, Brand and Quantity columns" })}
      ${box({ name: "sheet", label: "Sheet", hint: "if the workbook has several" })}
      ${box({ name: "refresh", kind: "tick", label: "Check the best prices first, for up to two minutes" })}
      <button name="format" value="page">Price it</button> <button name="format" value="csv">Get a spreadsheet</button>
    `, { style: "card", hasFile: true });
  return html`<h2>Price a bill of materials</h2>${form}`;
}

function resultOf(priced: PricedBill, now: number): Html {
  const { lines: [headings, ...lines], sums: [sumHeadings, ...sums] } = quoteTables(priced, now);
  const linked = lines.map((cells, row) => {
    const { best } = priced.lines[row];
    return cells.map((cell, column) => best && headings[column] === "Shop" ? safeLink(best.record.url, cell) : cell);
  });
  return html`${table(sumHeadings, sums, "No line could be priced.")}${table(headings, linked, "")}`;
}
