import assert from "node:assert/strict";
import { testBot } from "../../support/bot.ts";
import { links, mockSite } from "../../support/mock-site.ts";
import { ADVERT_URL, adverts, agentPage, assertAdvert } from "./support.ts";

const advert = ({ above = "", heading = "Mill Lane, Oxford, OX3", price = "£425,000", below = "" }) =>
  agentPage(`${above}<h1>${heading}</h1><p class="price">${price}</p><p>3 bedroom semi-detached house</p>${below}`);

Deno.test("a notice that the advert has ended sets its status", () => {
  const notices = {
    "This property is not currently available. It may be sold or temporarily removed.": "withdrawn",
    "This property is no longer on the market.": "withdrawn",
    "Sorry, this listing has been removed by the agent": "withdrawn",
    "We're sorry, the property you are looking for is no longer available": "withdrawn",
    "This home has been taken off the market": "withdrawn",
    "This advert has expired.": "withdrawn",
    "No longer available": "withdrawn",
    "This property has now been sold.": "sold",
    "This property is now under offer": "under offer",
    "Tell us if this property is no longer available": "available",
    "The property is sold with no onward chain": "available",
    "The property is not available for viewings until May": "available",
    "The flat is let unfurnished": "available",
  };
  for (const [notice, status] of Object.entries(notices)) {
    assertAdvert(advert({ above: `<div>${notice}</div>`, below: "<p>Availability: For Sale</p>" }), { status });
  }
  const above = "<div>This property is not currently available.</div>";
  assertAdvert(advert({ above, below: "<p>Status: Under Offer</p>" }), { status: "withdrawn" });
  assertAdvert(advert({ above, below: "<p>Status: Sold</p>" }), { status: "sold" });
  assert.equal(adverts(advert({ above }), ADVERT_URL, { status: { selector: "div" } })[0].data.status, "withdrawn");
});

Deno.test("an advert labelled as for sale or to let is available, unless a ribbon says otherwise", () => {
  assertAdvert(advert({ price: "£900 pcm", below: "<p>Availability: To Let</p>" }), { status: "available" });
  assertAdvert(advert({ below: "<p>Status: For Sale</p><div>Sold STC</div>" }), { status: "sold STC" });
  assertAdvert(advert({ below: "<p>Availability: Not available</p>" }), { status: "withdrawn" });
  assertAdvert(advert({ below: "<dl><dt>EPC</dt><dd>Not available</dd></dl>" }), { status: undefined });
});

Deno.test("a number, a name and a town are an address, whatever the street is called", () => {
  for (const heading of ["12 Station Approach, Haslemere", "12 Kingsway, Hove", "Flat 2, 7a The Sidings, St Bees"]) {
    assertAdvert(advert({ heading }), { address: heading });
  }
  assertAdvert(advert({ heading: "A fine home", below: "<p>12 Kingsway, Hove</p>" }), { address: "12 Kingsway, Hove" });
  assertAdvert(advert({ heading: "3 bed house for sale in 12 Kingsway, Hove" }), { address: "12 Kingsway, Hove" });
  for (const words of ["2 Reception Rooms, Garden", "12 March, Saturday", "2 Double Bedrooms, Garage"]) {
    assertAdvert(advert({ heading: "A fine home", below: `<p>${words}</p>` }), { address: undefined });
  }
});

Deno.test("rents by the quarter, and for each person", () => {
  const rents = [
    ["£4,800 pq", "quarter", undefined],
    ["£4,800 per quarter", "quarter", undefined],
    ["£120 pppw", "week", true],
    ["£120pppw", "week", true],
    ["£120 pp pw", "week", true],
    ["£120 per person per week", "week", true],
    ["£120 per week per person", "week", true],
    ["£520 pppcm", "month", true],
    ["£520 per person, per month", "month", true],
    ["£520 pcm (£120 pppw)", "month", undefined],
    ["£120 pw", "week", undefined],
  ];
  for (const [price, rentPeriod, rentPerPerson] of rents) {
    assertAdvert(advert({ price }), { transaction: "let", rentPeriod, rentPerPerson });
  }
});

Deno.test("a list with no heading of its own gives no advert from its first card", () => {
  const cards = (tag) =>
    [1, 2, 3].map((n) =>
      `<div class="result"><${tag}>${n} Dock Lane, Hull, HU1 2AB</${tag}><p>£${n}00,000</p><p>2 bedroom flat</p>
        <a href="/details.php?id=${n}">View details</a></div>`
    ).join("");
  for (const tag of ["h1", "h2", "h3", "p"]) {
    assert.deepEqual(adverts(agentPage(cards(tag)), "https://www.harbourside.example/buy/"), [], tag);
  }
  assertAdvert(advert({ below: cards("h3") }), { price: "425000" });
});

Deno.test("a notice outranks the place where the site's other adverts show their status", async () => {
  const isEnded = (n) => n >= 24;
  const pages = Array.from({ length: 28 }, (_, n) => [
    `/property/${n}`,
    advert({
      above: isEnded(n) ? "<div>This property is not currently available.</div>" : "",
      heading: `${n + 1} Mill Lane, Oxford`,
      price: `£${400 + n},000`,
      below: `<ul><li>Bedrooms: 3</li><li class="status">Status: ${
        ["Under Offer", "Available", "Reserved"][n % 3]
      }</li></ul>`,
    }),
  ]);
  await using site = await mockSite({ "/": links(...pages.map(([path]) => path)), ...Object.fromEntries(pages) });
  await using bot = await testBot({ preset: "property" });
  await bot.crawl([site.url()]);
  const withdrawn = (await bot.records()).filter(({ data }) => data.status === "withdrawn");
  assert.deepEqual(withdrawn.map(({ url }) => url.split("/").at(-1)).sort(), ["24", "25", "26", "27"]);
});
