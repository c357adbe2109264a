import assert from "node:assert/strict";
import { parsePage } from "../../../src/parse/page.ts";
import type { FieldRule } from "../../../src/policy/policy.ts";
import { PRESETS } from "../../../src/policy/presets.ts";
import type { Property } from "../../../src/record-types/property/fields.ts";
import { PROPERTY } from "../../../src/record-types/property/type.ts";
import { readAlone } from "../../support/read-alone.ts";

export const OPTIONS = { types: ["property"], rules: [], promises: PRESETS.property.promises, structuredOnly: false };
export const ADVERT_URL = "https://www.harbourside.example/property/1041";

export function adverts(html: string | Uint8Array, url = ADVERT_URL, fields?: Record<string, FieldRule>) {
  const rules = fields ? [{ url: "*", type: "property" as const, fields }] : [];
  return readAlone(PROPERTY as never, parsePage(html, url), { ...OPTIONS, rules }).findings;
}

/** Checks the named fields of the page's main advert. `undefined` means that the field must be left out. */
export function assertAdvert(html: string, expected: Property, url?: string) {
  const [advert] = adverts(html, url);
  assert.ok(advert, `no advert in ${html.replace(/<nav>.*<\/nav>/s, "").slice(0, 400)}`);
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((field) => [field, advert.data[field]])), expected);
}

/** A page of an agent's own site. */
export function agentPage(body: string, { title = "Property details", head = "" } = {}) {
  return `<!doctype html><html lang="en-GB"><head><title>${title} | Harbourside Estates</title>${head}</head><body>
    <header><a href="/"><img src="/logo.png" alt="Harbourside Estates"></a>
      <nav><a href="/buy">For sale</a> <a href="/rent">To let</a> <a href="/land">Land</a></nav></header>
    <main>${body}</main>
    <footer><p>1 Quay Parade, Truro, TR1 2HE</p><p>Tel: 01872 496000</p><p>© 2026 Harbourside Estates Ltd</p></footer>
    </body></html>`;
}

export function card(id: number, price: string, words: string) {
  return `<div class="tile"><a href="/property/${id}"><img src="/p/${id}.jpg"></a>
    <h3><a href="/property/${id}">${words}</a></h3><p>${price}</p></div>`;
}

export function jsonLd(data: unknown) {
  return `<script type="application/ld+json">${JSON.stringify(data)}</script>`;
}
