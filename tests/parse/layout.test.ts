import { deepStrictEqual, equal } from "node:assert/strict";
import { runAt } from "../../src/parse/html/lines.ts";
import { parsePage } from "../../src/parse/page.ts";

const parse = (html: string) => parsePage(html, "https://shop.example/");

for (
  const [html, expected] of [
    ["<p>a\n  <b>b</b>c<br>d</p><table><tr><td>e<td>f</table>", "a bc\nd\ne\nf"],
    ["<span>£</span><span>12</span><span>.</span><span>99</span>", "£12.99"],
    ["<span>£12</span> <span>.99</span>", "£12.99"],
    ["$12<sup>99</sup>", "$12.99"],
    ["$12.<sup>99</sup>", "$12.99"],
    ["1.299<sup>95 €</sup>", "1.299,95 €"],
    ['<b>12</b><b class="price-cents">50</b>', "12.50"],
    ["£4.20<sup>12</sup>", "£4.20 12"],
    ["80 m<sup>2</sup>", "80 m2"],
    ["<span>£4.20</span><span>£5.00</span>", "£4.20 £5.00"],
    ["<span>SKU</span><span>AB-12</span>", "SKU AB-12"],
    ["<i>hello</i><i>@</i><i>shop.example</i>", "hello@shop.example"],
    ["wash&shy;er&nbsp;&#8203; set", "washer set"],
    ["a<script>b</script><noscript>c</noscript><template><p>d</template><textarea>e</textarea>", "a"],
    ['a<p hidden>b<p style="display: none">c<p class="x d-none">d<p class="hidden md:block">e', "a\ne"],
    ['<body style="display:none">a', "a"],
    ["<select><option>a<option selected>b</select>", "b"],
  ]
) {
  Deno.test(`lays out ${html}`, () => equal(parse(html).text, expected));
}

Deno.test("struck text is marked, and each character leads back to its element", () => {
  const [line] =
    parse('<p>Was <del><b>£9</b></del> <i style="text-decoration:line-through">£8</i> now <em>£5</em>').lines;
  equal(line.text, "Was £9 £8 now £5");
  equal(line.unstruck, "Was now £5");
  const at = (words: string) => runAt(line, line.text.indexOf(words));
  deepStrictEqual([at("£9"), at("now"), at("£5")].map(({ element, struck }) => [element.name, struck]), [
    ["b", true],
    ["p", false],
    ["em", false],
  ]);
});

Deno.test("hidden text is kept apart, and can be asked for by its element", () => {
  const page = parse("<div>a <span hidden id=h>b<i hidden>c</i></span> d</div>");
  equal(page.text, "a d");
  deepStrictEqual(page.hiddenLines.map(({ text }) => text), ["bc"]);
  equal(page.textOf(page.byId("h")!), "b");
});

Deno.test("each line and element knows its region", () => {
  const page = parse(`<header>a<nav>b</nav></header><main><header><h1>c</h1></header><aside>d</aside></main>
    <div class="card-header">e</div><div id="site-footer">f<nav>g</nav></div>`);
  deepStrictEqual(page.lines.map(({ region }) => region), [
    "header",
    "nav",
    "main",
    "aside",
    "main",
    "footer",
    "footer",
  ]);
  equal(page.mainText, "c\ne");
  equal(page.regionOf(page.byTag("aside")[0]), "aside");
  deepStrictEqual(page.linesIn(page.byTag("main")[0]).map(({ text }) => text), ["c", "d"]);
});

Deno.test("two digits in no element at all are laid out", () => {
  equal(parse("<b>£1</b>99").text, "£199");
});
