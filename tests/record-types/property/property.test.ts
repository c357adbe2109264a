import assert from "node:assert/strict";
import * as fc from "fast-check";
import { ADVERT_URL, adverts, agentPage, assertAdvert, card, jsonLd } from "./support.ts";

const HEADLINE = "<h1>3 bedroom house</h1><p>Mill Lane, Truro, TR3</p>";
const CARDS = card(1, "£310,000", "2 bed flat for sale, Bay Road, TR11") +
  card(2, "£925,000", "5 bed house for sale, Fore Street, TR2") + card(3, "£1,100 pcm", "1 bed flat to rent, Kea, TR3");

Deno.test("a WordPress advert with a list of labelled facts gives every field", () => {
  const [advert] = adverts(agentPage(
    `<div class="slides"><img src="/up/a.jpg"><img src="data:," data-src="/up/b.jpg"><img src="/up/floorplan.jpg"></div>
    <h1>Mill Lane, Feock, Truro, TR3</h1><div class="price">£425,000 <span>Offers Over</span></div>
    <ul><li>Ref: HS1041</li><li>Type: Detached Bungalow</li><li>Availability: Sold STC</li><li>Bedrooms: 3</li>
    <li>Bathrooms: 2</li><li>Reception Rooms: 1</li><li>Tenure: Freehold</li></ul>
    <p><b>Bedroom 1</b> 4.1m x 3.2m</p><p>Bedroom 2</p><h2>Similar properties</h2>${CARDS}`,
  ));
  assert.equal(advert.key, "HS1041");
  assert.deepEqual(advert.data, {
    transaction: "sale",
    price: "425000",
    currency: "GBP",
    priceQualifier: "offers over",
    propertyType: "bungalow",
    bedrooms: 3,
    bathrooms: 2,
    tenure: "freehold",
    status: "sold STC",
    address: "Mill Lane, Feock, Truro, TR3",
    postcode: "TR3",
    town: "Truro",
    district: "TR3",
    reference: "HS1041",
    advertiser: "Harbourside Estates",
    branchPhone: "+441872496000",
    imageUrls: ["https://www.harbourside.example/up/a.jpg", "https://www.harbourside.example/up/b.jpg"],
  });
});

Deno.test("without a reference, the key is the canonical URL", () => {
  const body = `${HEADLINE}<p>£300,000</p><p>Planning reference PA26/0412</p>`;
  assert.equal(adverts(agentPage(body))[0].key, ADVERT_URL);
  const head = `<link rel="canonical" href="/homes/mill-lane">`;
  assert.equal(adverts(agentPage(body, { head }))[0].key, "https://www.harbourside.example/homes/mill-lane");
});

Deno.test("prices are read with their qualifiers and periods", () => {
  const styles = [
    ["<p>Guide Price £450,000</p>", "450000", "guide price"],
    ["<p>Guide price</p><p>£90,000 - £100,000</p>", "90000", "guide price"],
    ["<p>£450,000</p><p>Offers in excess of</p>", "450000", "offers in excess of"],
    ["<p>OIRO £199,950</p>", "199950", "offers in the region of"],
    ["<p>Fixed Price £150,000</p>", "150000", "fixed price"],
    ["<p>Prices from £289,995</p>", "289995", "from"],
    ["<p>£1.25m</p>", "1250000", undefined],
    ["<p><del>£500,000</del> £475,000</p>", "475000", undefined],
    ["<p>£475,000 (reduced from £500,000)</p>", "475000", undefined],
    [
      "<p>£120,000 for a 40% share</p><p>Full market value £300,000</p><p>Rent £412 pcm</p>",
      "120000",
      "shared ownership",
    ],
    ["<table><tr><td>Price</td><td>325,000</td></tr></table>", "325000", undefined],
  ];
  for (const [html, price, priceQualifier] of styles) {
    assertAdvert(agentPage(HEADLINE + html), { price, priceQualifier, transaction: "sale", rentPeriod: undefined });
  }
  const rents = [
    ["£1,250 pcm (£288 pw)", "1250", "month"],
    ["£650pw", "650", "week"],
    ["£95 per person per week", "95", "week"],
    ["<span>£1,400</span><span>per calendar month</span>", "1400", "month"],
    ["£1,400/month", "1400", "month"],
    ["Monthly rent: £875", "875", "month"],
    ["£18,000 per annum", "18000", "year"],
    ["Deposit: £1,500</p><p>Rent: £1,300 PCM fees apply", "1300", "month"],
  ] as const;
  for (const [html, price, rentPeriod] of rents) {
    assertAdvert(agentPage(`${HEADLINE}<p>${html}</p>`), { price, rentPeriod, transaction: "let" });
  }
});

Deno.test("other sums are not the price, even where the price is withheld", () => {
  const decoys = `<dl><dt>Ground rent</dt><dd>£350 per annum</dd><dt>Service charge</dt><dd>£2,100 pa</dd></dl>
    <p>£5,000 deposit</p><p>Mortgage from £1,420 per month</p><p>Stamp duty: £11,250</p><section>${CARDS}</section>`;
  assertAdvert(agentPage(`${HEADLINE}${decoys}<p>£425,000</p>`), { price: "425000", transaction: "sale", bedrooms: 3 });
  const head = jsonLd({ "@type": "RealEstateListing", offers: { "@type": "Offer", price: 2e6, priceCurrency: "GBP" } });
  for (const poa of ["POA", "Price on application", "£POA"]) {
    assertAdvert(agentPage(`${HEADLINE}<p>${poa}</p>${decoys}`, { head }), { price: undefined, priceQualifier: "POA" });
  }
});

Deno.test("rooms are counted in every common layout", () => {
  const layouts = [
    "<p>4 beds 2 baths 1 reception</p>",
    "<p>Bedrooms 4 Bathrooms 2 Receptions 1</p>",
    "<p>Receptions: 1 | Beds: 4 | Baths: 2</p>",
    "<div><ul><li>4</li><li>Bedrooms</li></ul><ul><li>2</li><li>Bathrooms</li></ul></div>",
    "<div><p>Bedrooms</p><p>4</p><p>Bathrooms</p><p>2</p><p>Receptions</p><p>1</p></div>",
    "<div><p>4</p><p>Bedrooms</p><p>2</p><p>Bathrooms</p><p>1</p><p>Receptions</p></div>",
    "<table><tr><th>Beds</th><th>Baths</th></tr><tr><td>4</td><td>2</td></tr></table>",
    `<ul><li><i class="fa fa-bed"></i> 4</li><li><i class="fa fa-bath"></i> 2</li><li><i class="fa fa-car"></i> 1</li></ul>`,
    `<p><span>4 <img src="/i.png" alt="Bedrooms"></span> <span>2 <img src="/j.png" alt="Bathrooms"></span></p>`,
    `<p><i class="icon-bed"></i><b>4</b> <i class="icon-bath"></i><b>2</b></p>`,
    `<p><i class="icon-bed"></i> 4 <i class="icon-bath"></i> 2</p>`,
    `<ul><li class="bedrooms">x4</li><li class="bathrooms">x2</li></ul>`,
    "<ul><li>Four double bedrooms</li><li>Two bathrooms</li><li>Bedroom 3</li></ul>",
  ];
  for (const layout of layouts) {
    const [advert] = adverts(agentPage(`<h1>Mill Lane, Truro, TR3</h1><p>£300,000</p>${layout}`));
    assert.deepEqual([advert?.data.bedrooms, advert?.data.bathrooms], [4, 2], layout);
  }
});

Deno.test("the type is what is on offer, not a word in its name", () => {
  const headlines = {
    "2 bedroom apartment for sale in Mill House, Land Street, TR1": "flat",
    "Garden Cottage Road, Truro - 2 bed ground floor maisonette": "flat",
    "3 bed semi-detached for sale": "house",
    "4 bedroom detached chalet bungalow with land for sale": "bungalow",
    "Land at Mill House, Kea, TR3": "land",
    "Building plot for sale in Kea": "land",
    "Public house for sale, Fore Street, TR2": "commercial",
    "Garage for sale in Bay Road, TR11": "other",
    "Plot 14, The Ashby - 3 bedroom end terrace": "house",
  } as const;
  for (const [headline, propertyType] of Object.entries(headlines)) {
    assertAdvert(agentPage(`<h1>${headline}</h1><p>£200,000</p>`), { propertyType });
  }
  assertAdvert(agentPage("<h1>Studio to rent, Bay Road, TR11</h1><p>£700 pcm</p>"), {
    propertyType: "flat",
    bedrooms: 0,
  });
  assertAdvert(agentPage("<h1>Double room in a 5 bed house share, TR1</h1><p>£550 pcm</p>"), {
    propertyType: "room",
    bedrooms: undefined,
  });
  const prose = `<p>Set back from the lane behind a low wall, this charming two bedroom cottage has been in one family
    for sixty years and has a garage and workshop.</p><ul><li>Garage</li></ul>`;
  assertAdvert(agentPage(`<h1>Woodland Road, Truro</h1><p>£200,000</p>${prose}`), {
    propertyType: "house",
    bedrooms: 2,
  });
});

Deno.test("status and tenure come from badges, labels and features", () => {
  const styles = [
    ["<span class=flag>SSTC</span><ul><li>Share of Freehold</li></ul>", "sold STC", "share of freehold"],
    ["<p>Under Offer</p><p>Tenure: Leasehold (112 years remaining)</p>", "under offer", "leasehold"],
    ["<p>Status: Let Agreed</p>", "let agreed", undefined],
    ["<div>Sold Subject to Contract</div><dl><dt>Tenure</dt><dd>Freehold</dd></dl>", "sold STC", "freehold"],
    ["<p>Reserved</p>", "reserved", undefined],
    ["<p>Sold with no onward chain</p><p><a href='/sold'>Sold</a></p><p>Tenure: Ask agent</p>", undefined, undefined],
  ];
  for (const [html, status, tenure] of styles) {
    assertAdvert(agentPage(`${HEADLINE}<p>£300,000</p>${html}`), { status, tenure });
  }
});

Deno.test("an auction lot has its guide price and date", () => {
  const styles = [
    "<p>Auction date: Thursday 11th March 2027</p>",
    "<dl><dt>Auction Date</dt><dd>11/03/2027 12:00</dd></dl>",
    "<p>For sale by public auction on 11 Mar 2027 at the Town Hall</p><p>Viewing: 2 March 2027</p>",
    "<p>Next auction: 20 May 2027</p><p>Bidding closes March 11, 2027</p>",
    "<h2>11th March 2027 Auction</h2>",
  ];
  for (const html of styles) {
    const lot = `<h1>Lot 23 - 14 Mill Lane, Truro, TR3 6AB</h1><p>*Guide Price: £18,000+ (plus fees)</p>
      <p>Vacant terraced house</p>${html}<p>Buyer's premium £1,200</p>`;
    assertAdvert(agentPage(lot), {
      transaction: "sale",
      price: "18000",
      priceQualifier: "guide price",
      auctionDate: "2027-03-11",
      propertyType: "house",
      address: "14 Mill Lane, Truro, TR3 6AB",
      postcode: "TR3 6AB",
    });
  }
  for (const html of ["<p>Auction date: 11 March</p>", "<p>Auction date: 31/02/2027</p>"]) {
    assertAdvert(agentPage(`${HEADLINE}<p>£300,000</p>${html}`), { auctionDate: undefined });
  }
});

Deno.test("a housebuilder's plot is an advert, on its own page or in a table", () => {
  assertAdvert(
    agentPage(`<h1>The Ashby</h1><p>Plot 14 at Orchard Rise, Truro, TR4 8AB</p><p>4 bedroom detached home</p>
      <p>From £389,995</p><p>£15,000 towards your deposit</p>`),
    { price: "389995", priceQualifier: "from", propertyType: "house", bedrooms: 4, postcode: "TR4 8AB" },
  );
  const plots = adverts(agentPage(`<h1>Orchard Rise, Truro, TR4</h1><table>
    <tr><td>Plot 3</td><td>2 bed apartment</td><td>£210,000</td><td>Reserved</td></tr>
    <tr><td>Plot 7</td><td>4 bed detached</td><td>£415,000</td><td>Available</td></tr></table>`));
  assert.deepEqual(plots.map(({ key, data }) => [key, data.price, data.propertyType, data.status, data.postcode]), [
    [`${ADVERT_URL}#plot-3`, "210000", "flat", "reserved", "TR4"],
    [`${ADVERT_URL}#plot-7`, "415000", "house", "available", "TR4"],
  ]);
});

Deno.test("a portal's advert is credited to the agent", () => {
  const portal = (credit: string) =>
    `<title>2 bed flat to rent in Bay Road, Falmouth TR11 - Nestfinder</title><meta property="og:site_name" content="Nestfinder">
    <nav><a href="/agents">Find an agent</a></nav><h1>2 bed flat to rent</h1><p>Bay Road, Falmouth TR11</p><p>£950 pcm</p>
    <p>Ref: 101</p>${credit}<footer>Call 020 7946 0000 © Nestfinder Ltd</footer>`;
  const url = "https://nestfinder.example/details/555";
  const credits = [
    "<p>Marketed by Tresize Rowe, Falmouth</p><p>Tresize Rowe Ltd is regulated.</p>",
    "<h2>About this agent</h2><p>Tresize Rowe - Falmouth</p><p>Ask Tresize Rowe Estate Agents.</p>",
    `<script>window.__DATA__ = {"listing":{"beds":2,"branch":{"brandName":"Tresize Rowe"}}}</script>`,
    jsonLd({ "@type": "Offer", seller: { "@type": "Organization", name: "Tresize Rowe" } }),
  ];
  for (const credit of credits) {
    assertAdvert(portal(credit), { advertiser: "Tresize Rowe", branchPhone: undefined }, url);
  }
  assertAdvert(portal("<p>Advertised by Private landlord</p>"), { advertiser: undefined }, url);
  assert.equal(adverts(portal(""), url)[0].key, url, "an agent's reference is not unique on a portal");
});

Deno.test("a page laid out as one table is read without headings", () => {
  assertAdvert(
    `<title>Smith & Jones - Details</title><table><tr><td>10 High Street<br>Ely<br>CB7 4JU<br>Tel 01353 496000</td>
    <td><b>Station Road, Soham, CB7</b><br>OIRO &pound;189,950<br>3 Bedroom Semi-Detached House</td></tr></table>`,
    { price: "189950", bedrooms: 3, address: "Station Road, Soham, CB7", postcode: "CB7", advertiser: "Smith & Jones" },
    "https://smithandjones.example/details.asp?id=4",
  );
});

Deno.test("a price is found in a run of labelled facts, and apart from an investment's rent", () => {
  const facts =
    "Tenure: Freehold Launch price: £246,000 Parking: Two spaces Heating: Air source heat pump Bedrooms: 3 Garden: Yes";
  assertAdvert(agentPage(`<h1>10 Mill Lane</h1><p>${facts}</p>`), { price: "246000", bedrooms: 3 });
  assertAdvert(
    agentPage("<h1>Shop at 22 Fore Street, TR15</h1><p>Current rent £9,600 p.a.</p><p>Guide Price* £80,000 plus</p>"),
    { price: "80000", transaction: "sale", propertyType: "commercial" },
  );
});

Deno.test("a page that is drawn by scripts is read from its state", () => {
  const similar = [{ price: 1e5, bedrooms: 1 }, { price: 2e5, bedrooms: 2 }];
  const listing = { price: { amount: 640000 }, numBedrooms: 4, numBathrooms: 3, propertyType: "semi_detached" };
  const state = JSON.stringify({ props: { filters: { price: 500 }, list: similar, listing } });
  assertAdvert(
    `<title>Mill Lane, Truro, TR3</title><div id="app"></div><script id="__NEXT_DATA__" type="application/json">${state}</script>`,
    { price: "640000", bedrooms: 4, bathrooms: 3, propertyType: "house", transaction: "sale", postcode: "TR3" },
  );
});

Deno.test("foreign adverts are read in their own words", () => {
  assertAdvert(
    `<html lang="es"><h1>Piso en venta en Calle Mayor, Alcalá</h1><p>215.000 €</p><p>3 habitaciones</p><p>2 baños</p>
    <p>Gastos de comunidad 60 €/mes</p>`,
    { transaction: "sale", price: "215000", currency: "EUR", propertyType: "flat", bedrooms: 3, bathrooms: 2 },
    "https://casas.example/inmueble/1",
  );
  assertAdvert(
    `<html lang="de"><h1>Wohnung zur Miete</h1><p>Lindenstraße 4, 10969 Berlin</p><p>Kaltmiete: 1.150 €</p>
    <p>Kaution: 3.450 €</p><p>Schlafzimmer: 2</p>`,
    { transaction: "let", price: "1150", propertyType: "flat", bedrooms: 2, postcode: "10969" },
    "https://wohnen.example/expose/1",
  );
  assertAdvert(
    `<p>$612,500</p><p>Est. $3,900/mo</p><h1>12040 Cedar Ridge Rd, Austin, TX 78750</h1><p>4 bd 2.5 ba 2,210 sqft</p>
    <p>Single Family Residence</p><p>Listed by Dana Whitlock of Lone Oak Realty</p>`,
    { price: "612500", currency: "USD", bedrooms: 4, bathrooms: 2.5, postcode: "78750", advertiser: "Lone Oak Realty" },
    "https://homes.example/tx/1",
  );
  assertAdvert(
    `<h1>3 BHK Flat for Sale in Baner, Pune</h1><p>₹ 1.25 Cr</p>`,
    { price: "12500000", currency: "INR", bedrooms: 3 },
    "https://ghar.example/1",
  );
});

Deno.test("results, home pages, articles and shops give no advert", () => {
  const site = "https://www.harbourside.example";
  const story = `<p>A three bedroom house in Truro now sells for £350,000 on average, and a two bedroom flat lets for
    £950 pcm, according to figures that were published this week.</p>`;
  const pages = [
    ["/search?area=truro", `<h1>Properties for sale in Truro</h1>${CARDS}`],
    ["/truro/3-bed", `<h1>3 bedroom houses for sale in Truro, TR1</h1><p>Max price</p><p>£500,000</p>${CARDS}`],
    ["/buy", `<h1>Search results</h1>${card(1, "£310,000", "2 bed flat for sale, Bay Road, TR11")}`],
    ["/buy", `<h1>For sale</h1>${CARDS}`],
    ["/buy", CARDS],
    ["/", `<h1>Welcome home</h1><h2>Featured properties</h2>${CARDS}`],
    ["/", "<h1>Moving you since 1980</h1><p>4 bed house, Mill Lane, TR3</p><p>£500,000</p>"],
    ["/blog/record", `<h1>Inside the £2m 5 bedroom house for sale in Feock</h1>${story}`],
    ["/2026/05/market", `<h1>What a 3 bed house costs in Truro, Cornwall</h1>${story}`],
    ["/fees", "<h1>Landlord fees</h1><p>Tenant find £600</p><p>Inventory: 2 bedrooms £240</p>"],
    ["/branches/truro", "<h1>Truro office</h1><p>4 Lemon Street, Truro, TR1 2LQ</p><p>Valuations from £250</p>"],
    ["/shop/bed", "<h1>Oak 2 bed bunk for sale</h1><p>£349</p><button>Add to basket</button>"],
  ];
  for (const [path, body] of pages) assert.deepEqual(adverts(agentPage(body), site + path), [], body);
});

Deno.test("any mixture of an advert's parts gives well-formed fields", async () => {
  const part = fc.constantFrom(
    ...[
      "<h1>",
      "</h1>",
      "<p>",
      "<li>",
      "<a href=/x>",
      "</a>",
      "<td>",
      "£",
      "1,250",
      "3",
      " bed ",
      "pcm",
      " flat ",
      ": ",
    ],
    ...[
      "Price",
      "TR3 6AB",
      ", ",
      "Mill Lane",
      " for sale ",
      "Marketed by ",
      "Auction 1/2/27",
      "Bedrooms",
      "Plot 2",
      "(",
    ],
  );
  await fc.assert(
    fc.property(fc.array(part, { maxLength: 40, size: "max" }), (parts) => {
      for (const { data, evidence } of adverts(agentPage(parts.join("")))) {
        assert.deepEqual(Object.keys(evidence).sort(), Object.keys(data).sort());
        assert.match(String(data.price ?? 1), /^\d+(\.\d+)?$/);
        assert.ok(Number.isFinite(data.bedrooms ?? 0));
      }
    }),
    { seed: 4, numRuns: 300 },
  );
});
