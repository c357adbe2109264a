import assert from "node:assert/strict";
import type { Resolved } from "../../../src/extract/extractor.ts";
import { parsePage } from "../../../src/parse/page.ts";
import { propertyExtractor } from "../../../src/record-types/property/extractor.ts";
import type { Property } from "../../../src/record-types/property/fields.ts";
import { ADVERT_URL, adverts, agentPage, assertAdvert, jsonLd, OPTIONS } from "./support.ts";

const DESCRIPTION = "Jane Penrose is delighted to offer this freehold three bedroom cottage at a guide price of " +
  "£425,000, with wisteria over the porch. Ring her on 07400 123456 or write to jane.penrose@harbourside.example.";
const HIDDEN = jsonLd({
  "@type": "House",
  description: DESCRIPTION,
  address: { streetAddress: "17 Mill Lane", addressLocality: "Truro", postalCode: "TR3 6QW" },
  geo: { latitude: 50.20531, longitude: -5.05122 },
  image: ["/up/a.jpg", "/up/17-mill-lane.jpg", "/up/tr3-6qw.jpg", "https://tiles.example/i?c=50.20531,-5.05122"],
  offers: { "@type": "Offer", seller: { "@type": "RealEstateAgent", name: "Jane Penrose", telephone: "07400 123456" } },
}) +
  `<script>var listing = {"bedrooms": 3, "postcode": "TR3 6QW", "fullAddress": "17 Mill Lane, Truro, TR3 6QW"}</script>`;
const STAFF =
  `<div class="staff"><img src="/up/jp.jpg"><p>Marketed by <b id="who">Jane Penrose</b></p><p>Sales Negotiator</p>
  <p id="mobile">07400 123456</p><p id="direct">Direct line: 01872 496017</p></div>
  <div><h3>Truro office</h3><p id="office">4 Lemon Street, Truro, TR3 2LQ</p></div>`;
const PAGE = agentPage(
  `<h1>3 bed cottage for sale</h1><p>Mill Lane, Truro, TR3</p><p>£425,000</p><p id="about">${DESCRIPTION}</p>${STAFF}
  <i id="pin" data-address="17 Mill Lane, Truro, TR3 6QW" data-code="TR3 6QW" data-at="Mill Lane 50.20531, -5.05122"></i>`,
  { head: HIDDEN },
);
const SECRETS = /penrose|jane|7400|496017|wisteria|delighted|6qw|2lq|2he|17.mill|50\.20|5\.051|jp\.jpg/i;

Deno.test("an advert holds what is shown, and no staff details or description", () => {
  assert.doesNotMatch(JSON.stringify(adverts(PAGE).map(({ data, evidence }) => [data, evidence])), SECRETS);
  assertAdvert(PAGE, {
    address: "Mill Lane, Truro, TR3",
    postcode: "TR3",
    point: { lat: 50.21, lon: -5.05 },
    advertiser: "Harbourside Estates",
    branchPhone: "+441872496000",
    imageUrls: ["https://www.harbourside.example/up/a.jpg"],
  });
});

Deno.test("hidden precision is cut back to what is shown, or left out", () => {
  const page = (shown: string) =>
    agentPage(`<h1>3 bed cottage for sale</h1><p>£425,000</p>${shown}${STAFF}`, { head: HIDDEN });
  assertAdvert(page(""), { postcode: undefined });
  assertAdvert(page("<p>It stands on Mill Lane in Truro, and is in TR3 for schools.</p>"), {
    address: "Mill Lane, Truro, TR3",
    postcode: "TR3",
  });
  assertAdvert(page("<p>17 Mill Lane, Truro, TR3 6QW</p>"), {
    address: "17 Mill Lane, Truro, TR3 6QW",
    postcode: "TR3 6QW",
  });
  assertAdvert(page("<p hidden>17 Mill Lane, Truro, TR3 6QW</p>"), { postcode: undefined });
});

Deno.test("the branch's address is never taken for the property's", () => {
  const branches = [
    "<p>Our office</p><p>4 Lemon Street</p><p>Truro</p><p>TR1 2LQ</p>",
    "<p>4 Lemon Street, Truro, TR1 2LQ</p><p>01872 496000</p>",
    "<h3>Contact the branch</h3><p>Address: 4 Lemon Street, Truro, TR1 2LQ</p>",
    "<p>1 Quay Parade, Truro, TR1 2HE</p>",
  ];
  for (const branch of branches) {
    assertAdvert(agentPage(`<h1>3 bed house for sale</h1><p>£425,000</p>${branch}`), {
      postcode: undefined,
      address: undefined,
    });
  }
});

Deno.test("a user's rule cannot break a promise", () => {
  const selectors = [
    ...["#about", "#who", "#mobile", "#direct", "#office", ".staff"].map((selector) => ({ selector })),
    ...["data-address", "data-code", "data-at"].map((attribute) => ({ selector: "#pin", attribute })),
  ];
  const fields =
    "price currency priceQualifier propertyType bedrooms tenure status address postcode advertiser branchPhone";
  for (const field of fields.split(" ")) {
    for (const rule of selectors) {
      const [{ data, evidence }] = adverts(PAGE, ADVERT_URL, { [field]: rule });
      assert.doesNotMatch(
        JSON.stringify([data, evidence]),
        SECRETS,
        `${field} from ${JSON.stringify(rule)}: ${data[field]}`,
      );
    }
  }
  const [{ data, evidence }] = adverts(PAGE, ADVERT_URL, {
    tenure: { selector: "#about" },
    address: { selector: "#pin", attribute: "data-address" },
  });
  assert.deepEqual([data.address, evidence.tenure], ["Mill Lane, Truro, TR3", { source: "rule", text: "freehold" }]);
});

Deno.test("nor can the model", () => {
  const { url, text, mainText } = parsePage(PAGE, ADVERT_URL);
  const data = { bedrooms: 3, advertiser: "Jane Penrose", branchPhone: "+447400123456", address: DESCRIPTION };
  const evidence = Object.fromEntries(
    Object.keys(data).map((field) => [field, { source: "model", text: DESCRIPTION }]),
  );
  const item = { data, evidence, confidence: {} } as Resolved<Property>;
  propertyExtractor.keepPromises!(item, OPTIONS.promises, { url, language: "en", text, mainText });
  assert.deepEqual([item.data, item.evidence.bedrooms.text], [{ bedrooms: 3 }, "three bedroom"]);
});

Deno.test("a firm may bear a person's name", () => {
  const page = `<meta property="og:site_name" content="Peter Trewin"><h1>3 bed house for sale</h1><p>£425,000</p>`;
  assertAdvert(page, { advertiser: "Peter Trewin" }, "https://www.petertrewin.example/p/1");
  assertAdvert(`${page}<footer>© 2026 Peter Trewin</footer>`, { advertiser: "Peter Trewin" });
  assertAdvert(page, { advertiser: "Peter Trewin" });
  assertAdvert(`${page}<p>Peter Trewin, Branch Manager</p>`, { advertiser: undefined });
});

Deno.test("a name is taken only on a sign that it is a firm's", () => {
  const home = "<h1>3 bed house for sale, Mill Lane, Truro TR3</h1><p>£425,000</p>";
  const marked = (agent) =>
    `<script type="application/ld+json">${JSON.stringify({ "@type": "RealEstateAgent", ...agent })}</script>`;
  // deno-fmt-ignore
  const names = ["Tariq Okafor", "Siobhán Ní Bhriain", "Wei", "Maria Luisa Ruiz Garcia Lopez", "Imogen Land", "IMOGEN VOSS",
    "Imogen Voss and Tariq Okafor", "Imogen & Tariq Voss"];
  for (const name of names) {
    const credits = [
      `<p>Marketed by ${name}</p>`,
      `<h3>Marketed by</h3><p>${name}</p><p>Lettings Negotiator</p>`,
      `<h3>About the agent</h3><p>${name}, Truro</p>`,
      `<p>Presented by ${name} from Harbourside Estates</p>`,
      `<meta name="description" content="${name} is delighted to offer this house.">`,
      marked({ name, image: "/staff/1.jpg" }),
    ];
    for (const credit of credits) {
      const [advert] = adverts(`<title>House | Harbourside Estates</title>${home}${credit}`, ADVERT_URL);
      assert.equal(advert.data.advertiser, "Harbourside Estates", credit);
      assert.ok(!JSON.stringify(advert).includes(name), credit);
    }
  }
  for (const sign of ["<footer>© 2026 Tresize Rowe</footer>", marked({ name: "Tresize Rowe" })]) {
    assertAdvert(`${home}<p>Marketed by Tresize Rowe</p>${sign}`, { advertiser: "Tresize Rowe" });
  }
});

Deno.test("a North American number is kept only where it is called the office's", () => {
  const page = (phones: string) => `<h1>9 Elm St, Salem, OR 97301</h1><p>$400,000</p><p>3 beds 2 baths</p>${phones}`;
  assertAdvert(page("<p>Call (503) 555-0142</p>"), { branchPhone: undefined });
  assertAdvert(page("<p>Cell: (503) 555-0142</p><p>Office: (503) 555-0100</p>"), { branchPhone: "+15035550100" });
});
