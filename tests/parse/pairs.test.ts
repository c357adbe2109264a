import { deepStrictEqual } from "node:assert/strict";
import { parsePage } from "../../src/parse/page.ts";

const CASES: [string, string[]][] = [
  ["<table><tr><th>MPN<td>X1<tr><th>Brand:<td><p>Acme</table>", ["table MPN=X1", "table Brand=Acme"]],
  ["<table><tr><td>Beds<td>Two<td>Baths<td>1</table>", ["table Beds=Two", "table Baths=1"]],
  ["<table><tr><td>MPN<td><tr><td>Brand<td>Acme</table>", ["table Brand=Acme"]],
  ["<table><tr><th>SKU<th>Stock<tr><td>A1<td>4</table>", ["table SKU=A1", "table Stock=4"]],
  ["<table><tr><th>Qty<th>Price<tr><td>1<td>£4<tr><td>10<td>£3</table>", []],
  ["<dl><dt>Tenure<dd>Freehold<div><dt>Type<dd>Flat</div></dl>", [
    "definition Tenure=Freehold",
    "definition Type=Flat",
  ]],
  ["<p>Part no.: AB-12", ["colon Part no.=AB-12"]],
  ["<p>SKU: 1 | EAN: 2", ["colon SKU=1", "colon EAN=2"]],
  ["<p><b>Brand:</b> Acme Tools <b>Model no:</b> X1", ["colon Brand=Acme Tools", "colon Model no=X1"]],
  ["<p>Tel:<br>01632 960000", ["colon Tel=01632 960000"]],
  ["<p>Monday: 9:00-17:30", ["colon Monday=9:00-17:30"]],
  ["<p>Open at 9:00, see https://shop.example", []],
  ["<li><span>Bedrooms</span><span>3</span>", ["sibling Bedrooms=3"]],
  ["<div><h4>Price</h4><p>£4</p></div><div><h4>Size</h4><p>M</p></div>", ["sibling Price=£4", "sibling Size=M"]],
  ["<ul><li>Brand<li>Contact<li>About</ul>", []],
];

for (const [html, expected] of CASES) {
  Deno.test(`pairs in ${html}`, () => {
    const { pairs } = parsePage(html, "https://shop.example/");
    deepStrictEqual(pairs.map(({ kind, label, value }) => `${kind} ${label}=${value}`), expected);
  });
}
