import assert from "node:assert/strict";
import { shown } from "./shop.ts";

const delivery = (html: string) => shown(`<p>£4.20</p>${html}`).delivery;

Deno.test("delivery estimates are read as days", () => {
  const styles: [string, number | undefined, number][] = [
    ["Ships in 3-5 working days", 3, 5],
    ["Usually dispatched within 2 to 3 weeks", 14, 21],
    ["Delivered within 48 hours", undefined, 2],
    ["Lead time: 6 weeks", 42, 42],
    ["Order within 2 hours for next day delivery", 1, 1],
    ["Order by 3pm for same-day dispatch", 0, 0],
    ["Order within 3 hrs 20 mins for delivery in 2-3 days", 2, 3],
    ["Lieferzeit: ca. 1–3 Werktage", 1, 3],
    ["Expédié sous 24/48h", 1, 2],
    ["Entrega en 2 a 4 días laborables", 2, 4],
    ["Levertijd 1-2 werkdagen", 1, 2],
    ["Доставка 2-3 дня", 2, 3],
    ["3〜5営業日で発送", 3, 5],
  ];
  for (const [text, minDays, maxDays] of styles) {
    assert.deepEqual(delivery(`<p>${text}</p>`), { ...(minDays !== undefined && { minDays }), maxDays, text });
  }
});

Deno.test("a label may stand in the cell before, and a sentence among others", () => {
  assert.equal(delivery("<table><tr><th>Delivery</th><td>2-4 days</td></tr></table>")?.maxDays, 4);
  assert.equal(delivery("<p>Returns within 30 days. Ships in 2 days.</p>")?.text, "Ships in 2 days.");
});

Deno.test("other spans of time are not delivery", () => {
  for (const text of ["Free shipping and returns within 30 days", "Battery lasts 10 hours", "Dries in 2 days"]) {
    assert.equal(delivery(`<p>${text}</p>`), undefined, text);
  }
});
