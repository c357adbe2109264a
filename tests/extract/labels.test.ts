import assert from "node:assert/strict";
import { matching } from "../../src/extract/fields.ts";
import { labelledValues } from "../../src/extract/labels.ts";
import { parsePage } from "../../src/parse/page.ts";
import { exactly } from "../../src/parse/values/phrases.ts";
import { advertOf } from "../../src/record-types/property/region.ts";
import { shown } from "../record-types/product/shop.ts";
import { ADVERT_URL, adverts, agentPage, assertAdvert } from "../record-types/property/support.ts";

const home = (body, price = "£250,000", deal = "for sale") =>
  agentPage(`<h1>2 bed flat ${deal} in Mill Lane, Truro</h1><p class="price">${price}</p>${body}`);

Deno.test("a declared field is read from its label in every layout", () => {
  const band = { ...matching(/^[A-I]$/, "a letter"), labels: exactly("council tax(?: band)?") };
  const bands = (body) =>
    labelledValues(advertOf(parsePage(home(body), ADVERT_URL)), { band }).map(({ quote }) => quote.value);
  for (
    const body of [
      "<p>Council tax band: D</p>",
      "<p>Tenure: Freehold | Council Tax: D</p>",
      "<table><tr><th>Council tax</th><td>D</td></tr></table>",
      "<dl><dt>Council tax band</dt><dd>D</dd></dl>",
      "<div><div>Council tax</div><div>D</div></div>",
      "<div hidden><p>Council tax: D</p></div>",
      "<div><div>D</div><div>Council tax</div></div><div><div>B</div><div>EPC</div></div>",
      '<p>Council tax: <img src="/d.png" alt="D"></p><p>B</p>',
    ]
  ) assert.deepEqual(bands(body), ["D"], body);
  assert.deepEqual(bands("<p>Council tax: ask the agent</p>"), []);
});

Deno.test("a reference that stands before its label is the key, and the next figure never is", () => {
  const keyOf = (body) => adverts(home(body))[0].key;
  for (
    const body of [
      "<ul><li><b>EE2145</b></li><li>Property ID</li></ul><ul><li>790</li><li>SqFt</li></ul>",
      "<div><div><p>EE2145</p><p>Property ID</p></div><div><p>790 SqFt</p><p>Size</p></div></div>",
      "<div><p>EE2145</p><p>Property ID</p><p>790 SqFt</p><p>Size</p></div>",
      "<p><b>EE2145</b> <span>Property ID</span></p><p>790 SqFt</p>",
      "<div><p>Size</p><p>790 SqFt</p><p>Property ID</p><p>EE2145</p></div>",
      "<p>Property ID</p><p>EE2145</p>",
    ]
  ) assert.equal(keyOf(body), "EE2145", body);
  assert.equal(keyOf("<p>EE2145</p><p>Property ID</p><p>790 SqFt</p>"), ADVERT_URL);
});

Deno.test("a label whose value is a picture gives the picture's description or nothing", () => {
  const brandOf = (body) => shown(`<p class="price">£4.20</p>${body}`).brand;
  for (const [alt, brand] of [["Acme", "Acme"], ["Acme logo", "Acme"], ["", undefined], ["m_19.gif", undefined]]) {
    const logo = `<img src="/m/19.gif" alt="${alt}">`;
    for (
      const row of [
        `<ul><li><span>Brand:</span> <a href="/m/19">${logo}</a></li></ul>`,
        `<div><div>Brand:</div><div>${logo}</div></div>`,
        `<dl><dt>Brand</dt><dd>${logo}</dd></dl>`,
      ]
    ) assert.equal(brandOf(`${row}<h4>Reviews</h4>`), brand, row);
  }
  assert.equal(brandOf('<p>Brand:</p><p><img src="/m/19.gif" alt="Our pick"> Acme</p>'), "Acme");
  assert.equal(brandOf('<p>Brand: <img src="/info.png" alt="What is this"></p><p>Acme</p>'), "Acme");
});

Deno.test("a rent's period may have a row of its own, and then a small rent is no fee", () => {
  const row = "<ul><li>Rent Period: per week</li></ul>";
  assertAdvert(home(row, "£175", "to rent"), { price: "175", rentPeriod: "week", transaction: "let" });
  assertAdvert(home(row, "£950 pcm", "to rent"), { price: "950", rentPeriod: "month" });
  assertAdvert(home(row), { price: "250000", rentPeriod: undefined, transaction: "sale" });
  assert.equal(adverts(home("", "£175", "to rent"))[0]?.data.price, undefined);
  const [ruled] = adverts(home("", "£175", "to rent"), ADVERT_URL, { price: { selector: ".price" } });
  assert.equal(ruled.data.price, "175");
});
