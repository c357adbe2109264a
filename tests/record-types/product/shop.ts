import type { Finding } from "../../../src/core/records.ts";
import { parsePage } from "../../../src/parse/page.ts";
import { PRESETS } from "../../../src/policy/presets.ts";
import type { Product } from "../../../src/record-types/product/fields.ts";
import { RECORD_TYPES } from "../../../src/record-types/registry.ts";
import { readAlone } from "../../support/read-alone.ts";

export const URL_OF_PAGE = "https://shop.example/p/hinge";
export const BUY = "<button>Add to basket</button>";

export function read(html: string | Uint8Array, url = URL_OF_PAGE, structuredOnly = false) {
  const options = { rules: [], structuredOnly, promises: PRESETS.parts.promises };
  const { findings, problems } = readAlone(RECORD_TYPES.get("product")!, parsePage(html, url), options);
  return { findings: findings as Finding<Product>[], problems };
}

export const products = (html: string, url?: string) => read(html, url).findings.map(({ data }) => data);

export const jsonLd = (data: object) => `<script type="application/ld+json">${JSON.stringify(data)}</script>`;

/** A page in a shop's frame, whose header and footer hold amounts and codes that are not the product's. */
export function shopPage(main: string, { title = "Brass hinge 50 mm", head = "", lang = "en" } = {}) {
  return `<!doctype html><html lang="${lang}"><head><title>${title} | Fixings Direct</title>${head}</head><body>
    <header><a class="brand" href="/">Fixings Direct</a><p>Free delivery over £50</p><p>Basket: £0.00</p></header>
    <main><h1>${title}</h1>${main}</main>
    <footer><p>Company ref: 0123456</p></footer></body></html>`;
}

/** The record of a page that shows `main` under its heading, and then a button. */
export const shown = (main: string, lang?: string): Product => products(shopPage(main + BUY, { lang }))[0] ?? {};

export const tiles = (count: number, extra = (_: number) => "") =>
  Array.from(
    { length: count },
    (_, n) =>
      `<div class="c"><a href="/p/latch-${n}">Latch ${n}</a><p class="price">£${n + 1}.10</p>${extra(n)}${BUY}</div>`,
  ).join("");

export const table = (...rows: string[]) =>
  `<table>${rows.map((row) => `<tr><td>${row.replaceAll("|", "</td><td>")}</td></tr>`).join("")}</table>`;
export const list = (...items: string[]) => `<ul><li>${items.join("</li><li>")}</li></ul>`;
