import assert from "node:assert/strict";
import { exactly, firstTerm, phrases, terms } from "../../../src/parse/values/phrases.ts";

Deno.test("phrases match whole words, in any case, with loose spaces and accents", () => {
  const pattern = phrases("in stock, épuisé, deliver~, 在庫あり, \\+ ?$");
  for (
    const text of ["Now IN STOCK", "in-stock", "instock", "epuise", "Épuisé!", "Delivery", "は在庫ありです", "10 +"]
  ) {
    assert.match(text, pattern);
  }
  for (const text of ["plain stock", "in stockport", "undelivered", "+ 10"]) assert.doesNotMatch(text, pattern);
});

Deno.test("a label is a phrase and no more", () => {
  assert.match("Post_code:", exactly("post code"));
  assert.doesNotMatch("Your post code", exactly("post code"));
});

Deno.test("the first term wins, and then the longer", () => {
  const table = terms({ sold: "sold", agreed: "sold stc", let: "let" });
  assert.deepEqual(firstTerm(table, "Sold STC, was let"), { value: "agreed", text: "Sold STC" });
});
