import assert from "node:assert/strict";
import { testBot } from "../../support/bot.ts";
import { f1Of, labelledPages } from "../../support/scorer.ts";
import { withoutSharedData } from "../../support/shared-data.ts";
import { AGENT, dataByKey, feed, sendMessage } from "../../feeds/support.ts";
import { adverts, agentPage, card, jsonLd } from "./support.ts";

const SALE = `<h1>2 bed flat for sale</h1><p>Mill Lane, Truro, TR3</p><p>£200,000</p>`;
const LET = `<h1>2 bed flat to rent</h1><p>Mill Lane, Truro, TR3</p><p>£950 pcm</p>`;
const prose = (words) =>
  `<p>The accommodation is light and well planned, and the town and its station are a short walk away. ${words}</p>`;
const row = (label, value) => `<table><tr><th>${label}</th><td>${value}</td></tr></table>`;

/** Each wording with the value that it gives. Bare words are one of a list of features. */
function check(field, wordings, advert = SALE) {
  const found = wordings.map(([words]) => {
    const html = words.startsWith("<") ? words : `<ul><li>Gas heating</li><li>${words}</li></ul>`;
    return [words, adverts(agentPage(advert + html))[0].data[field]];
  });
  assert.deepEqual(found, wordings.map(([words, value]) => [words, value]));
}

Deno.test("a council tax band is read in its many wordings", () =>
  check("councilTaxBand", [
    ["Council Tax Band: D", "D"],
    ["Council Tax Band - 'C'", "C"],
    ["COUNCIL TAX BAND E", "E"],
    ["Council tax: Band B (£1,620 a year)", "B"],
    ["Council Tax: Cornwall Council, Band F", "F"],
    ["Council Tax Band A", "A"],
    ["Tax band: g", "G"],
    ["EPC - C / Council Tax - D", "D"],
    ["Band C council tax", "C"],
    ["Local Authority: Cornwall Council (Band D)", "D"],
    ["council tax band c, epc rating d", "C"],
    ["<h3>Council Tax</h3><p>Band E</p>", "E"],
    ["<p><b>Council Tax</b><br>Cornwall Council - Band E</p>", "E"],
    [row("Council Tax Band", "H"), "H"],
    [`<div hidden><dl><dt>Council tax band</dt><dd>B</dd></dl></div>`, "B"],
    [
      `<dl><dt>COUNCIL TAX<span role="tooltip">A payment to the local authority, for schools and roads.</span></dt><dd>Band: F</dd></dl>`,
      "F",
    ],
    [`<script>window.advert = {"price": 200000, "costs": {"councilTaxBand": "E"}}</script>`, "E"],
    [prose("We understand that the council tax band is C."), "C"],
    [prose("Council tax is a matter for the tenant.")],
    ["Council tax: Ask agent"],
    ["Council tax band: TBC"],
    ["Council tax band: D (estimated)"],
    ["Estimated council tax band: D"],
    ["Council tax band: C/D"],
    ["Council tax: Exempt"],
    [`<h2>Similar properties</h2>${card(1, "£1,000", "Council tax band B")}${card(2, "£2,000", "Flat")}`],
  ]));

Deno.test("an EPC rating is the current one, and no estimate", () =>
  check("epcRating", [
    ["EPC Rating: C", "C"],
    ["EPC D", "D"],
    ["EPC = B", "B"],
    ["EPC rating C72", "C"],
    ["EPC: 64 D", "D"],
    ["EPC Rated E", "E"],
    ["Energy Efficiency Rating: D (potential B)", "D"],
    ["Energy Performance Certificate: Band C", "C"],
    ["Energy Performance Certificate (EPC) Rating: E", "E"],
    ["EPC: Current D, Potential B", "D"],
    ["EPC Energy Efficiency Rating: D", "D"],
    ["Council tax band B, EPC rating F", "F"],
    [row("EPC Rating (current)", "C (71)"), "C"],
    ["Potential EPC rating: B"],
    ["EPC rating (potential): B"],
    ["Predicted EPC rating B"],
    ["EPC: Awaited"],
    ["<h3>EPC</h3><p>A Stunning Home</p>"],
    [prose("It has an EPC rating of 'B'."), "B"],
    ["EPC to follow, council tax band D"],
    ["EPC: A copy is in our office"],
  ]));

Deno.test("a floor area is the home's, in square metres", () =>
  check("floorAreaSqM", [
    ["1,050 sq ft", 98],
    ["Approx. 850sqft", 79],
    ["1,631 sq. ft. / 151.5 sq. m.", 152],
    ["Floor area: 72m²", 72],
    ["Total floor area 84.6 square metres", 85],
    [row("Internal area (sq ft)", "1,200"), 111],
    [jsonLd({ "@type": "Apartment", floorSize: { value: 700, unitCode: "FTK" } }), 65],
    [prose("It extends to about 1,400 sq ft with a garden."), 130],
    [prose("There is a garden of 300 sq m.")],
    ["200 sq ft roof terrace"],
    [row("Plot size", "450 m²")],
    ["Living room 22 sq m"],
    ["£412 per sq ft"],
    ["650 - 1,200 sq ft"],
    ["650 sq ft to 1,200 sq ft"],
    ["70 sq m - 753 sq ft", 70],
    ["Size: Ask agent"],
    ["Floor area: 800 sq ft (estimated)"],
  ]));

Deno.test("a lease's years are those that are left", () =>
  check("leaseYears", [
    ["Lease remaining: 84 years", 84],
    ["Tenure: Leasehold (112 years remaining)", 112],
    ["Tenure: Leasehold (112 years)", 112],
    ["Leasehold | 985 yrs left", 985],
    ["96 years left on the lease", 96],
    ["Lease length: 125 years from 2005 (103 remaining)", 103],
    [row("Years remaining on lease", "91"), 91],
    [row("Length of lease", "110 years left"), 110],
    [prose("The lease has approximately 148 years unexpired."), 148],
    ["Lease length: 125 years from 1 January 2005"],
    ["10 years remaining on the NHBC warranty"],
    ["Length of lease: Ask agent"],
  ]));

Deno.test("charges are for a year", () => {
  check("serviceCharge", [
    ["Service charge: £1,800 per annum", "1800"],
    ["Service Charge £150 pcm", "1800"],
    ["Service charge: £450 per quarter", "1800"],
    ["Service charge approx. £900 every six months", "1800"],
    ["Monthly service charge: £95.50", "1146"],
    ["Annual Service Charge: £1,234.56", "1234.56"],
    ["Service charge £1,200 a year, paid monthly", "1200"],
    ["Maintenance charge: £1,320", "1320"],
    ["Ground rent £250 pa, service charge £1,100 pa", "1100"],
    [row("Service charge (monthly)", "£100"), "1200"],
    [prose("There is a service charge of £2,000 per year."), "2000"],
    ["Service charge: £120"],
    ["<h4>Service charge</h4><p>Ground rent: £500</p>"],
    ["Service charge: TBC. Ground rent: £250"],
    ["Service charge to be confirmed, ground rent £500"],
  ]);
  check("groundRent", [
    ["Ground rent: £250", "250"],
    ["£150 per annum ground rent", "150"],
    ["Ground rent: Peppercorn", "0"],
    ["Peppercorn ground rent", "0"],
    ["Ground rent £250 pa, service charge £1,100 pa", "250"],
    ["Service charge £1,100 ground rent £200", "200"],
    ["Ground rent review period: 25 years"],
    ["Ground rent and service charge: £1,400"],
  ]);
});

Deno.test("a deposit and furnishing are a letting's", () => {
  check("deposit", [
    ["Deposit: £1,096", "1096"],
    ["Security deposit £1,096.15", "1096.15"],
    ["Holding deposit: £219 | Deposit: £1,096", "1096"],
    ["£1,000 deposit", "1000"],
    ["Deposit (5 weeks): £1,096", "1096"],
    ["Holding deposit £219"],
    ["Zero deposit option available £219"],
    [prose("Lost keys £50. Deposit of five weeks' rent where the rent is under £50,000.")],
    ["Deposit: 5 weeks' rent"],
  ], LET);
  check("furnishing", [
    ["Unfurnished", "unfurnished"],
    ["Fully furnished", "furnished"],
    ["Part-furnished", "part furnished"],
    ["Furnished: No", "unfurnished"],
    ["Furnished: Unfurnished", "unfurnished"],
    [row("Furnish type", "Furnished"), "furnished"],
    [prose("It is offered unfurnished."), "unfurnished"],
    ["Furnished or unfurnished"],
    ["Can be furnished"],
    ["Furnish type: Furnished or unfurnished, landlord is flexible"],
  ], LET);
  check("deposit", [["Deposit: £20,000"]]);
  const weekly = `<h1>2 bed flat to rent</h1><p>Mill Lane, Truro, TR3</p><p>£250 pw</p>`;
  check("monthlyRent", [["Garden", "1083"]], weekly);
});

Deno.test("new and retirement homes say so, and a mere mention does not count", () => {
  check("newBuild", [
    ["New build", true],
    ["New Home", true],
    [prose("This is a brand new two bedroom apartment."), true],
    ["New build: No"],
    ["Brand new kitchen"],
    [`<p><a href="/new">New build homes</a></p>`],
    [prose("Let us find your new home.")],
  ]);
  check("retirement", [
    ["Retirement apartment", true],
    ["For the over 55s", true],
    [prose("Residents must be aged 60 or over."), true],
    [prose("It would make an ideal retirement home.")],
    ["Retirement property: No"],
  ]);
});

Deno.test("the price of a share is never shown as a whole home's", () => {
  const shared = "shared ownership";
  const wordings = [
    ["50% share", shared, 50],
    ["Shared Ownership", shared],
    ["Shared ownership - 40%", shared, 40],
    [row("Share percentage", "25%"), shared, 25],
    [prose("The price is for a 35% share, with rent on the rest."), shared, 35],
    [prose("It is sold on a shared ownership basis."), shared],
    ["50% share of the freehold"],
    ["Shared ownership: No"],
    ["<p>Share:</p><p>2</p>"],
    [row("Heating", "Gas") + row("Shared ownership", "No")],
    [prose("Or buy a 25% share for £50,000.")],
  ];
  check("priceQualifier", wordings);
  check("sharePercent", wordings.map(([words, , percent]) => [words, percent]));
  check("priceQualifier", [["50% share", shared]], SALE.replace("£", "Guide price £"));
});

Deno.test("an advert's own dates and former price are read", () => {
  check("listedOn", [
    ["Added on 14/09/2026", "2026-09-14"],
    ["Listed on 3rd March 2026", "2026-03-03"],
    ["First listed: 1 Feb 2026", "2026-02-01"],
    [row("Date added", "2026-05-06"), "2026-05-06"],
    [jsonLd({ "@type": "RealEstateListing", datePosted: "2026-09-14T10:00:00Z" }), "2026-09-14"],
    ["Reduced on 14/09/2026"],
    ["Grade II listed, available 14/09/2026"],
  ]);
  check("priceChangedOn", [["Reduced on 28/12/2026", "2026-12-28"], ["Reduced for a quick sale by 28/12/2026"]]);
  check("previousPrice", [
    ["Was £215,000", "215000"],
    ["Reduced from £215,000", "215000"],
    ["<p><del>£215,000</del></p>", "215000"],
    ["Reduced by £15,000"],
    [prose("The kitchen was £190,000 well spent.")],
  ]);
});

Deno.test("the labelled adverts' further facts are read", { ignore: withoutSharedData }, () => {
  const pages = labelledPages("property-facts").map((page) => ({
    ...page,
    data: adverts(page.html, page.url)[0].data,
  }));
  const labelled = new Set(
    pages.flatMap(({ expected }) => Object.keys(expected).filter((field) => expected[field].length)),
  );
  for (const field of labelled) assert.equal(f1Of(field, pages), 1, field);
});

Deno.test("each kind of feed gives the further facts", async () => {
  await using bot = await testBot(AGENT);
  const facts = { councilTaxBand: "D", leaseYears: 84, sharePercent: 25, serviceCharge: "1800", groundRent: "250" };
  const common = { ...facts, newBuild: true, listedOn: "2026-09-04", priceQualifier: "shared ownership" };
  const letting = { deposit: "1096", furnishing: "part furnished", newBuild: undefined, sharePercent: undefined };
  const assertFed = async (key, expected) => {
    const data = (await dataByKey(bot))[key];
    assert.deepEqual(Object.fromEntries(Object.keys(expected).map((field) => [field, data[field]])), expected);
  };

  const blm = await feed(
    bot,
    `#HEADER#\nVersion : 3\n#DEFINITION#\nAGENT_REF^BRANCH_ID^TRANS_TYPE_ID^PRICE^PROP_SUB_ID^DISPLAY_ADDRESS^COUNCIL_TAX_BAND^` +
      `TENURE_UNEXPIRED_YEARS^SHARED_OWNERSHIP_PERCENTAGE^ANNUAL_SERVICE_CHARGE^ANNUAL_GROUND_RENT^NEW_HOME_FLAG^` +
      `CREATE_DATE^LET_BOND^LET_FURN_ID^LATITUDE^LONGITUDE^~\n#DATA#
    a^1^1^90000^47^Mill Road, Ely^D^84^25^1800^250^Y^2026-09-04 10:00:00^0^0^52.39912^0.26234^~
    b^1^2^950^8^Ely, Cambs^TBC^0^0^^^N^^1096^1^52.39912^0.26234^~\n#END#`,
  );
  await assertFed("a", { ...common, retirement: true, furnishing: undefined, point: { lat: 52.4, lon: 0.26 } });
  await assertFed("b", { ...letting, town: "Ely", point: undefined });

  const price = {
    tenure_unexpired_years: 84,
    shared_ownership_percentage: 25,
    annual_service_charge: 1800,
    annual_ground_rent: 250,
  };
  const details = { bedrooms: 2, council_tax_band: "D", internal_area: 1050, internal_area_unit: 1 };
  const message = sendMessage("c", { price, details, new_home: true, create_date: "04-09-2026 10:00:00" });
  const sent = await feed(bot, JSON.stringify(message));
  await assertFed("c", { ...common, floorAreaSqM: 98 });

  const table = await feed(
    bot,
    `Ref,Address,Price,Council Tax,EPC,Lease remaining,Share,Service charge (monthly),Ground rent,New build,Date listed,Size (sq ft)
    d,"Mill Road, Ely",90000,Band D,c,84,25%,150,£250,Yes,24/09/2026,1050\n`,
  );
  await assertFed("d", { ...common, listedOn: "2026-09-24", epcRating: "C", floorAreaSqM: 98 });
  assert.deepEqual([blm, sent, table].flatMap(({ warnings }) => warnings), []);
});

Deno.test("the share that is rented is not the share for sale", () =>
  check("sharePercent", [
    ["Price is for a 40% share. Rent on remaining 60% share £440 pcm", 40],
    ["You pay rent on the 75% share that you do not own", undefined],
    ["The association retains a 70% share", undefined],
  ]));

Deno.test("one floor's area is not the home's", () =>
  check("floorAreaSqM", [
    ["Ground floor: 52.1 sq m. First floor: 41.3 sq m. Total floor area: 93.4 sq m.", 93],
    ["First floor - approx. 41.3 sq m", undefined],
    ["First floor flat of 60 sq m", 60],
  ]));

Deno.test("plots are read from a table whose headings say what its figures are", () => {
  const rows = [["Plot no.", "Type", "Beds", "Price"], [12, "Alder", 2, "£265,000"], [14, "Birch", 3, "Reserved"]];
  const table = rows.map((cells) => `<tr><td>${cells.join("<td>")}`).join("");
  const found = adverts(agentPage(`<h1>Kings Meadow</h1><p>Fordham Road, Soham, CB7 5AH</p><table>${table}</table>`));
  assert.deepEqual(found.map(({ data }) => [data.address.split(",")[0], data.bedrooms, data.price ?? data.status]), [
    ["Plot 12", 2, "265000"],
    ["Plot 14", 3, "reserved"],
  ]);
});

Deno.test("a plot keeps its price after an incentive, and has its share", () => {
  const plots = [[15, "£10,000 deposit contribution", "£329,995"], [17, "40% shared ownership", "£134,000"]]
    .map(([number, offer, price]) => `<div><h3>Plot ${number}</h3><p>${offer}</p><p>${price}</p></div>`);
  const found = adverts(
    agentPage(`<h1>The Birch</h1><p>3 bedroom house</p><p>Mill Lane, Ely, CB7 5AH${plots.join("")}`),
  );
  assert.deepEqual(found.map(({ data }) => [data.price, data.sharePercent]), [["329995", undefined], ["134000", 40]]);
});

Deno.test("the pin of the place where an offer is available is the advert's", () => {
  const availableAtOrFrom = { "@type": "Place", geo: { latitude: 52.3581, longitude: 0.1492 } };
  const head = jsonLd({ "@type": "Product", name: "Flat", offers: { "@type": "Offer", availableAtOrFrom } });
  assert.deepEqual(adverts(agentPage(SALE, { head }))[0].data.point, { lat: 52.36, lon: 0.15 });
});

Deno.test("what is said of a neighbour, the past, the law or an insurance is no fact of the home", () => {
  check("retirement", [["Adjacent to a retirement village", undefined]]);
  check("newBuild", [["Bought as a new build in 2015", undefined]]);
  check("epcRating", [["Landlords must meet an EPC rating of C by 2030", undefined]]);
  check("deposit", [["Deposit alternative £277", undefined]], LET);
});

Deno.test("a charge for part of a year is not taken for the year's", () =>
  check("serviceCharge", [
    ["Service charge: £1,400 (1 Jan - 30 Jun 2026)"],
    ["Service charge: £650 for the period 1 October to 31 December 2026"],
    ["Service charge: £900 (01/01/2026 - 30/06/2026)"],
    ["Service charge: £900 for 3 months"],
    ["Service charge: 2025/26 £1,320; 2026/27 £1,480"],
    ["Service charge: £2,400 (1 April 2026 - 31 March 2027)", "2400"],
    ["Service charge: £2,400 (25/03/2026 to 24/03/2027)", "2400"],
  ]));

Deno.test("a new lease has all its years left, unless it was new some time ago", () =>
  check("leaseYears", [
    ["Will be sold with a new 999 year lease", 999],
    ["Lease Term Remaining 103 years", 103],
    ["Granted a new 125 year lease in 2010"],
    ["In 2010 the owner took a new 125 year lease"],
    ["A new 125 year lease is available at extra cost"],
  ]));

Deno.test("a rating, a reference and a status are read in plainer words", () => {
  check("epcRating", [["EPC rating of a C", "C"], ["EPC rating of an E", "E"], ["EPC is a legal requirement"]]);
  check("reference", [["ID-1187", "1187"], ["ID 2 forms needed"]]);
  check("status", [["<p>Sale agreed subject to contract</p>", "sold STC"], [
    "<p>Sale agreed in 7 days on average</p>",
  ]]);
});

Deno.test("a lot's bid is not its price, and its result ends it", () => {
  const lot = (words) => adverts(agentPage(`<h1>Lot 12: 9 Broad Street, March PE15 8TP</h1>${words}<p>2 bed flat</p>`));
  assert.equal(lot("<p>Current bid £61,000</p><p>Guide price £75,000</p>")[0].data.price, "75000");
  assert.equal(lot("<p>Sold for £142,000</p>")[0].data.status, "sold");
});

Deno.test("a plot takes its floor area from its column", () => {
  const table = (heading) =>
    `<h1>Kings Meadow</h1><p>Fordham Road, Soham, CB7 5AH</p><table><tr><th>Plot<th>Beds<th>${heading}<th>Price
    <tr><td>12<td>2<td>750<td>£265,000<tr><td>14<td>3<td>1,300<td>£329,995<tr><td>15<td>3<td>980<td>£309,995</table>`;
  const areas = (heading) => adverts(agentPage(table(heading))).map(({ data }) => data.floorAreaSqM);
  assert.deepEqual(areas("Sq ft"), [70, 121, 91]);
  assert.deepEqual(areas("Garden (sq ft)"), [undefined, undefined, undefined]);
});

Deno.test("an advert's map or gallery, and a builder's example, are no adverts", () => {
  const count = (html, path) => adverts(agentPage(html), `https://www.harbourside.example${path}`).length;
  const paths = ["/map.php?id=4", "/property/4/gallery/", "/photos/4", "/details.php?id=4", "/property/the-gallery"];
  assert.deepEqual(paths.map((path) => count(LET, path)), [0, 0, 0, 1, 1]);
  const design = "<h1>The Birch</h1><p>3 bedroom semi-detached house</p><p>From £329,995</p>";
  assert.equal(count(design, "/house-types/birch/"), 0);
  assert.equal(count(`${design}<p>Fordham Road, Soham, CB7 5AH</p>`, "/house-types/birch/"), 1);
});

Deno.test("a side view is known by its address, its title or its way back, and a whole advert is none", () => {
  const count = (path, more = "", title = undefined) =>
    adverts(agentPage(LET + more, { title }), `https://www.harbourside.example${path}`).length;
  const description = prose("The garden faces south.");
  const views = [
    ["/showmap.aspx?p=4"],
    ["/details.php?id=4&tab=floorplan"],
    ["/property/mill-lane-truro-photos"],
    ["/gallery/mill-lane-truro"],
    ["/PropertyPrint.asp?id=4", description],
    ["/property/4?print=1", description],
    ["/print/mill-lane-truro", description],
    ["/x.php?p=4", "", "Floor plan for Mill Lane"],
    ["/x.php?p=4", "", "Location map: Mill Lane"],
    ["/x.php?p=4", `<a href="/details.php?id=4"><b>« Back to property details</b></a>${description}`],
    ["/x.php?p=4", `<a href="/property/4">Overview</a> <a href="/y.php?p=4">Photos</a>`],
  ];
  assert.deepEqual(views.filter((view) => count(...view) > 0), []);
  const whole = [
    ["/details.php?id=4&tab=photos", description],
    ["/details.php?id=4&print=0"],
    ["/property/the-old-print-works"],
    ["/brochure.php?id=4"],
    ["/lot/4", `<a href="/download.php?id=4">Full details</a>`],
    ["/property/flat-2-the-gallery", "", "The Gallery, Mill Lane"],
    ["/property/4", `<a href="/property/4/details">Details</a> <a href="#top">Back to property</a>`],
    ["/property/4", `<a href="/search?page=2">Back to listing</a> <a href="/property/5">Details</a>`],
  ];
  assert.deepEqual(whole.filter((advert) => count(...advert) !== 1), []);
});

Deno.test("one payment of several is never taken for the year's charge", () => {
  check("groundRent", [
    ["Ground rent: £125 paid twice yearly", "250"],
    ["Ground rent: £125 (paid every six months)", "250"],
    ["Ground rent: £125 twice per annum", "250"],
    ["Ground rent: £125 semi-annually", "250"],
    ["Ground rent: £60 four times a year", "240"],
    ["Ground rent: £60 every 3 months", "240"],
    ["Ground rent: £250 a year, payable half-yearly", "250"],
    ["Annual ground rent: £250 paid twice yearly", "250"],
    ["Ground rent: £250 payable in quarterly instalments", "250"],
    ["Ground rent: £250 in two instalments", "250"],
    ["Ground rent: £250 paid annually", "250"],
    ["Ground rent: £250, reviewed every 10 years", "250"],
    ["Ground rent: £250 including weekly cleaning", "250"],
    ["Ground rent: £25 including water per month", "300"],
    ["Ground rent: £125 payable half-yearly"],
    ["Ground rent: £125. Paid quarterly"],
    ["Ground rent: £125 paid in January and July"],
    ["Ground rent: two instalments of £125"],
    ["Ground rent: 2 x £125"],
    ["Ground rent: £80 three times a year"],
    ["Ground rent: £40 bi-monthly"],
  ]);
  const period = (words) =>
    adverts(agentPage(LET.replace(" pcm", "") + row("Rent frequency", words)))[0].data.rentPeriod;
  assert.deepEqual(["Yearly", "Half yearly"].map(period), ["year", undefined]);
});
