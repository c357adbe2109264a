import assert from "node:assert/strict";
import { adverts, agentPage, assertAdvert } from "./support.ts";

const FLAT = "<h1>2 bed flat for sale, Hove BN3</h1><p>£300,000</p>";

Deno.test("a portal that never calls itself one still credits the agent", () => {
  const boxes = [
    `<a href="/estate-agents/quarmby-dean-12/"><img src="/l.png" alt="Quarmby Dean logo"></a><button>Email agent</button>`,
    "<h4>Contact the agent</h4><p>Quarmby Dean Estates</p>",
    `<div class="agency"><h3>Quarmby Dean Residential</h3><button>Call agent</button></div>`,
    "<p>These details are marketing materials provided by Quarmby Dean. HomeHunt does not warrant them.</p>",
  ];
  for (const box of boxes) {
    const [advert] = adverts(`<title>Flat | HomeHunt</title>${FLAT}${box}`, "https://homehunt.example/details/5");
    assert.match(String(advert.data.advertiser), /^Quarmby Dean/, box);
  }
});

Deno.test("the staff in an agent's own box are not the advertiser", () => {
  const box = `<div class="agent"><h3>Your local expert</h3><h4><a href="/agents/tariq">Tariq Okafor</a></h4>
    <p>Contact agent</p><p>Tariq</p></div>`;
  const [advert] = adverts(agentPage(FLAT + box));
  assert.equal(advert.data.advertiser, "Harbourside Estates");
  assert.doesNotMatch(JSON.stringify(advert), /Tariq/);
});

Deno.test("an empty page is read from its summary, to no more than the district", () => {
  const shell = `<title>Tiller Homes</title><meta property="og:description" content="£1,400 pcm">
    <meta property="og:title" content="2 bedroom apartment to rent in Quay Street, Bristol BS1 4DB"><app-root></app-root>`;
  const url = "https://tillerhomes.example/properties/abc";
  assertAdvert(shell, { price: "1400", bedrooms: 2, postcode: "BS1", advertiser: "Tiller Homes" }, url);
  assert.doesNotMatch(JSON.stringify(adverts(shell, url)), /4DB/);
});

Deno.test("an empty page's state gives the terms beside the price", () => {
  const property = {
    purpose: "ForRent",
    price: { value: 95000, currency: "AED", period: "yearly" },
    baths: 3,
    category: { name: "Apartment" },
  };
  assertAdvert(
    `<div id="app"></div><script>window.__INITIAL_STATE__ = ${JSON.stringify({ property })}</script>`,
    { transaction: "let", price: "95000", currency: "AED", rentPeriod: "year", propertyType: "flat" },
  );
});

Deno.test("an advert is found under a firm's name, a category or a building's name", () => {
  const facts = "<p>£450,000</p><p>4 Bedrooms</p><p>Semi-Detached</p><p>£1,890</p><p>£12,500</p>";
  for (const heading of ["Harbourside Estate Agents", "Property for sale", "Regent Apartments, Dock Street, E1"]) {
    assertAdvert(agentPage(`<h1>${heading}</h1>${facts}`), { price: "450000", bedrooms: 4 });
  }
  assertAdvert(agentPage("<h1>The Elm</h1><p>3 bedroom home</p><p>From £274,995</p>"), { propertyType: "house" });
});

Deno.test("the address after the firm's name is not the property's", () => {
  assertAdvert(
    `<title>Pargeter & Lowe - Details</title><p>Mill Lane, Kidderminster</p><p>£189,950</p><p>3 bedroom house</p>
    <p>Pargeter & Lowe, 4 High Street, Bewdley DY12 2DH Tel 01632 960111</p>`,
    { price: "189950", postcode: undefined },
    "https://pargeterandlowe.example/details.asp?id=4",
  );
});

Deno.test("a plot is not the house planned for it, and its reference is not a district", () => {
  assertAdvert(
    agentPage("<h1>Building Plot, Back Lane</h1><p>£150,000</p><p>Ref: BR12</p><p>Plans for a 4 bedroom house</p>"),
    { propertyType: "land", postcode: undefined },
  );
});

Deno.test("a toy, a car, lists of homes and a scale of fees are not adverts", () => {
  const pages = {
    "/p/1": "<h1>3 Bedroom Dolls House for sale</h1><p>£89.99</p><p>1 bathroom</p><button>Add to basket</button>",
    "/used/1": "<h1>2019 Land Rover Discovery for sale</h1><p>£28,995</p>",
    "/find": "<p>2, 3 and 4 bedroom houses for sale from £199,995</p>",
    "/hove": [2, 3, 4].map((n) => `<h2>${n} Church Road, Hove</h2><p>${n} bedroom flat</p><p>£${n}50,000</p>`).join(""),
    "/alma-road": "<h1>House prices in Alma Road, LS6</h1><p>3 bed terraced, Freehold</p><p>£231,000</p>",
    "/landlord-fees": "<h1>Houses to let</h1><p>1 bedroom £120</p><p>A rent of £1,000 pcm</p>",
  };
  for (const [path, html] of Object.entries(pages)) {
    assert.deepEqual(adverts(html, `https://a.example${path}`), [], path);
  }
});

Deno.test("the second half of a postcode is no count of rooms", () => {
  for (const code of ["YO7 6BR", "LS22 8BD", "BA1 5BA"]) {
    const page = agentPage(`<h1>Orchard Lane, Thirsk ${code}</h1><p>£654,950</p><ul><li>4 bed<li>2 bath</ul>`);
    assertAdvert(page, { bedrooms: 4, bathrooms: 2, postcode: code });
  }
});

Deno.test("an address in a second heading beats a trail of crumbs", () => {
  const crumbs = ["For sale", "House", "HG4 4JL"].map((step, at) => `<a href="/c/${at}">${step}</a>`).join(" ");
  const body = `<h1>4 bedroom detached house</h1><div class="breadcrumbs">${crumbs}</div>
    <h1>Quarry Road, Ripon, HG4 4JL</h1><p>£150,000</p>`;
  assertAdvert(agentPage(body, { title: "4 bedroom detached house" }), { address: "Quarry Road, Ripon, HG4 4JL" });
});

Deno.test("with no price, an advert's status says whether it was for sale or to let", () => {
  for (const [status, transaction] of [["Sold", "sale"], ["Under Offer", "sale"], ["Let", "let"]] as const) {
    const body = `<h1>Quarry Road, Ripon HG4 4JL</h1><p>${status}</p><ul><li>House<li>4 bed<li>1 bath</ul>`;
    assertAdvert(agentPage(body), { transaction, price: undefined });
  }
  assertAdvert(agentPage("<h1>2 bed flat to rent, Hove BN3</h1><p>Under offer</p><p>£900 pcm</p>"), {
    transaction: "let",
  });
});

const LIST_CARDS = {
  "a linked heading": (id, price) =>
    `<div class="post"><h3><a href="/homes/${id}">${id} bedroom house</a></h3><p>Mill Lane, Ely CB7 ${id}AB</p><p>${price}</p></div>`,
  "a picture and a plain heading": (id, price) =>
    `<article><a href="/homes/${id}"><img src="/${id}.jpg"></a><p>${price}</p><h2>${id} bed house for sale</h2>
    <p>Mill Lane, Ely CB7 ${id}AB</p><a href="/homes/${id}">Full details</a></article>`,
  "a row of a table": (id, price) =>
    `<table><tr><td><a href="view.php?ref=${id}">Mill Lane, Ely CB7 ${id}AB</a><td>${id} bed house<td>${price}</table>`,
};

for (const [name, card] of Object.entries(LIST_CARDS)) {
  Deno.test(`a list whose cards have ${name} gives no advert, whatever stands for their prices`, () => {
    for (const prices of [["£300,000", "POA", "£250,000"], ["Sold", "Under Offer"], ["POA", "£99,000"]]) {
      const page = agentPage(`<h1>Ely</h1><div>${prices.map((price, at) => card(at + 2, price)).join("")}</div>`, {
        title: "Ely",
      });
      assert.deepEqual(adverts(page, "https://www.harbourside.example/area/ely"), [], prices.join());
    }
  });
}

Deno.test("a list's last page gives no advert for its one card", () => {
  for (const card of Object.values(LIST_CARDS).slice(0, 2)) {
    for (const price of ["£300,000", "POA", "Sold"]) {
      const page = agentPage(`<h1>Ely</h1><div>${card(3, price)}</div>`, { title: "Ely - Page 3" });
      assert.deepEqual(adverts(page, "https://www.harbourside.example/area/ely/page/3"), [], card(3, price));
    }
  }
});
