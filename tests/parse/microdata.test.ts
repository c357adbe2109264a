import { deepStrictEqual, equal } from "node:assert/strict";
import { parsePage } from "../../src/parse/page.ts";

const parse = (html: string) => parsePage(html, "https://shop.example/p/");

for (
  const [source, scope, property] of [
    ["microdata", "itemscope itemtype=https://schema.org/", "itemprop"],
    ["rdfa", "typeof=schema:", "property"],
  ]
) {
  Deno.test(`${source} gives nested items`, () => {
    const page = parse(`<div ${scope}Product><h1 ${property}="name alternateName">Hex <b>bolt</b></h1>
      <a ${property}=brand href=/acme>Acme</a><img ${property}=image src=1.jpg>
      <div ${property}=offers ${scope}Offer><span ${property}=price content=4.20>£4</span><i ${property}=name>Sale</i>
      <link ${property}=availability href=https://schema.org/InStock></div><i hidden ${property}=sku>A1</i></div>
      <p ${property}=name>Outside<template><p ${scope}Product></template>`);
    const [product, offer, ...others] = page.items;
    deepStrictEqual([product.source, product.types, others], [source, ["Product"], []]);
    deepStrictEqual(["name", "alternateName", "brand", "image", "sku"].flatMap((name) => product.texts(name)), [
      "Hex bolt",
      "Hex bolt",
      "Acme",
      "https://shop.example/p/1.jpg",
      "A1",
    ]);
    equal(product.item("offers"), offer);
    deepStrictEqual([offer.text("price"), offer.text("availability")], ["4.20", "https://schema.org/InStock"]);
    equal(offer.elementOf("price")?.name, "span");
  });
}

Deno.test("itemref brings in properties from elsewhere", () => {
  const [product] = parse(`<div id=self itemscope itemref="far self missing"></div><div id=far><b itemprop=sku>A1</b>
    <p itemprop=offers itemscope><b itemprop=price>4</b></div>`).items;
  deepStrictEqual([product.text("sku"), product.text("price"), product.item("offers")?.text("price")], [
    "A1",
    undefined,
    "4",
  ]);
});
