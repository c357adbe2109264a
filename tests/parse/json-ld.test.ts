import { deepStrictEqual, equal } from "node:assert/strict";
import { parsePage } from "../../src/parse/page.ts";

const parse = (...blocks: string[]) =>
  parsePage(
    blocks.map((block) => `<script type="application/LD+JSON">${block}</script>`).join(""),
    "https://shop.example/p",
  );
const BOLT = '{"@type":"Product","name":"Hex bolt"}';

for (
  const [fault, block] of Object.entries({
    "a raw newline in a string": BOLT.replace(" ", "\n\t"),
    "a trailing semicolon": `${BOLT};`,
    "a trailing comma": BOLT.replace("}", ",}"),
    "single quotes and bare keys": "{'@type':'Product', name:'Hex bolt'}",
    "a comment": `{ // the product\n${BOLT.slice(1)}`,
    "a CDATA wrapper": `/*<![CDATA[*/\n${BOLT}\n/*]]>*/`,
    "an HTML comment wrapper": `<!-- ${BOLT} -->`,
    "two values in a row": `{"@type":"WebSite"},${BOLT}`,
    "escaped quotes": BOLT.replaceAll('"', "&quot;"),
    "a missing brace": BOLT.slice(0, -1),
    "a raw newline in a very long block": BOLT.replace("}", `,"description":"${"long\n".repeat(50_000)}"}`),
  })
) {
  Deno.test(`JSON-LD with ${fault} is repaired and reported`, () => {
    const page = parse(block);
    equal(page.itemsOfType("Product")[0].text("name"), "Hex bolt");
    deepStrictEqual(page.structuredProblems, ["JSON-LD block 1 is not valid JSON, and was read after repair"]);
  });
}

Deno.test("a bad block costs nothing else", () => {
  const page = parse("<?php oops", "", "[".repeat(50_000), BOLT);
  equal(page.items.length, 1);
  deepStrictEqual(page.structuredProblems.map((problem) => problem.match(/\d|could not/g)?.join()), [
    "1,could not",
    "3,could not",
  ]);
});

Deno.test("@graph and @id links are resolved across blocks, cycles included", () => {
  const page = parse(
    JSON.stringify({
      "@graph": [{
        "@type": ["https://schema.org/Product", "Thing"],
        "@id": "#bolt",
        brand: { "@id": "https://shop.example/p#acme" },
        seller: { "@id": "#nobody" },
        offers: { "schema:price": { "@value": 4.2 }, availability: { "@id": "https://schema.org/InStock" } },
      }],
    }),
    '{"@type":"Brand","@id":"#acme","name":"Nuts &amp; Co","makesOffer":{"@id":"#bolt"}}',
  );
  const [product] = page.itemsOfType("product");
  equal(product.text("brand"), "Nuts & Co");
  equal(product.item("brand")?.item("makesOffer"), product);
  equal(product.text("seller"), undefined);
  equal(product.item("offers")?.text("price"), "4.2");
  equal(product.item("offers")?.text("availability"), "https://schema.org/InStock");
  deepStrictEqual(product.item("offers")?.parent?.property, "offers");
  deepStrictEqual(page.structuredProblems, []);
});
