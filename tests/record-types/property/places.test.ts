import assert from "node:assert/strict";
import { gunzipSync } from "node:zlib";
import * as fc from "fast-check";
import { audit } from "../../../src/audit/audit.ts";
import { ADVERT_CHECKS } from "../../../src/record-types/property/audit.ts";
import { townOf } from "../../../src/record-types/property/addresses.ts";
import { everythingIn, feed, sendMessage } from "../../feeds/support.ts";
import { testBot } from "../../support/bot.ts";
import { links, mockSite } from "../../support/mock-site.ts";
import { adverts, agentPage, assertAdvert, jsonLd } from "./support.ts";

const page = (place, more = "") => agentPage(`<h1>3 bed house for sale</h1><p>${place}</p><p>£425,000</p>${more}`);
const STREET = "Mill Lane, Truro, TR3";

/** The ways in which a page holds its pin. */
const PINS = [
  (lat, lon) => jsonLd({ "@type": "House", geo: { latitude: lat, longitude: lon } }),
  (lat, lon) => `<div class="map" data-lat="${lat}" data-lng="${lon}"></div>`,
  (lat, lon) => `<div class="map" data-longitude="${lon}" data-latitude="${lat}"></div>`,
  (lat, lon) => `<div data-coordinates="${lat},${lon}"></div>`,
  (lat, lon) => `<script>var pin = new google.maps.LatLng(${lat}, ${lon}); draw(pin);</script>`,
  (lat, lon) => `<script>L.map("map").setView([${lat}, ${lon}], 14);</script>`,
  (lat, lon) => `<iframe src="https://maps.example/embed?z=14&q=${lat}%2C${lon}"></iframe>`,
  (lat, lon) =>
    `<meta property="place:location:latitude" content="${lat}"><meta property="place:location:longitude" content="${lon}">`,
  (lat, lon) =>
    `<script>window.advert = {"price": 425000, "branch": {"lat": 50.9, "lng": -4.9}, "at": {"lon": ${lon}, "lat": ${lat}}}</script>`,
];

Deno.test("the town is the last place that is no street, county or country", () => {
  const towns = {
    "Mill Lane, Feock, Truro, Cornwall, TR3": "Truro",
    "Upper Pavenhill, Purton SN5": "Purton",
    "Mill Road Cambridge CB1 2AD": "Cambridge",
    "Flat 2, Regent House, Dock Street, LEEDS, West Yorkshire, UK": "Leeds",
    "7 Star Grove, Woodford Green": "Woodford Green",
    "Fore Street, St Ives": "St Ives",
    "Rogers Drive, Corsham": "Corsham",
    "High Street, Stow-on-the-Wold, Glos": "Stow-on-the-Wold",
    "Front Street, Chester-le-Street, County Durham": "Chester-le-Street",
    "Church Road, Nr Ely": "Ely",
    "Denham, Bucks": "Denham",
    "Ely CB7": "Ely",
    "Mill Lane, Cornwall": undefined,
    "Rose Cottage, Church Hill": undefined,
    "Regent Court, Mill Lane, TR3": undefined,
    "The Willows, TR3": undefined,
  };
  assert.deepEqual(Object.fromEntries(Object.keys(towns).map((address) => [address, townOf(address)])), towns);
  assertAdvert(agentPage("<h1>3 bed house for sale in Saffron Walden</h1><p>£425,000</p>"), { town: "Saffron Walden" });
  assertAdvert(page("Town: Ely"), { town: "Ely" });
  assertAdvert(page("Ashley Road, N19"), { town: "London", district: "N19" });
});

Deno.test("the pin is the advert's own, and is kept only beside a street", () => {
  for (const pin of PINS) {
    assertAdvert(page(STREET, pin(50.20631, -5.05122)), { point: { lat: 50.21, lon: -5.05 } });
    for (const place of ["Truro, TR3", "Woodford Green, Essex", "Chalfont St. Peter, Gerrards Cross, SL9"]) {
      assertAdvert(page(place, pin(50.20631, -5.05122)), { point: undefined });
    }
  }
  const others = [
    `<div class="branch-map" data-lat="50.26" data-lng="-5.06"></div>`,
    jsonLd({ "@type": "RealEstateAgent", geo: { latitude: 50.26, longitude: -5.06 } }) + PINS[4](50.26, -5.06),
    PINS[1](50.26, -5.06) + PINS[1](50.31, -5.11),
    PINS[1]("0.00", "0.00"),
    PINS[1](40.71, -74.01),
  ];
  for (const other of others) assertAdvert(page(STREET, other), { point: undefined });
});

Deno.test("a hill is a street inside a suburb or a village, but may itself be a town's suburb", () => {
  const pin = PINS[0](51.57431, -0.13622);
  for (const place of ["Holly Hill, Hampstead NW3", "Holly Hill, Hampstead, London", "Church Hill, Feock, Truro"]) {
    assertAdvert(page(place, pin), { address: place, point: { lat: 51.57, lon: -0.14 } });
  }
  const suburbs = [
    "Forest Hill, London SE23",
    "Muswell Hill, Haringey, North London, N10",
    "Brierley Hill, Dudley, West Midlands, DY5",
  ];
  for (const place of suburbs) assertAdvert(page(place, pin), { address: place, point: undefined });
});

Deno.test("a street with no usual ending keeps its pin, and a town with a like name does not", () => {
  const pin = PINS[0](51.57431, -0.13622);
  const streets = ["Kingsway, Hove", "The Glebe, Ely, CB7", "Heol y Bryn, Cardiff CF14", "Westgate, Feock, Truro, TR3"];
  for (const place of streets) assertAdvert(page(place, pin), { address: place, point: { lat: 51.57, lon: -0.14 } });
  const towns = ["Harrogate, North Yorkshire, HG1", "The Mumbles, Swansea, SA3", "Archway, Highgate, London N19"];
  for (const place of towns) assertAdvert(page(place, pin), { address: place, point: undefined });
});

Deno.test("a district or a town that is not shown is kept only beside a street", () => {
  const hidden = jsonLd({ "@type": "House", address: { addressLocality: "Feock", postalCode: "TR3 6QW" } });
  assertAdvert(page("Mill Lane, Truro", hidden), { postcode: undefined, district: "TR3", town: "Truro" });
  assertAdvert(page("A quiet spot", hidden), { postcode: undefined, district: undefined, town: undefined });
});

Deno.test("the audit finds an exact point, and a pin with no street", () => {
  const check = new Map(ADVERT_CHECKS).get("address-precision")!;
  const [advert] = adverts(page(STREET, PINS[0](50.20631, -5.05122)));
  const withData = (data) => check({ ...advert, data: { ...advert.data, ...data } } as never);
  assert.equal(withData({}), false);
  assert.match(withData({ point: { lat: 50.206, lon: -5.05 } }).happened, /exact/);
  assert.match(withData({ address: "Truro, TR3" }).happened, /no street/);
});

Deno.test("no exact pin and no private part of an address is in the database, a working copy or an output", async () => {
  const digits = fc.integer({ min: 1001, max: 999999 }).map((number) => `${number}7`);
  const homes = await fc.sample(
    fc.record({
      lat: digits.map((fraction) => `50.${fraction}`),
      lon: digits.map((fraction) => `-5.${fraction}`),
      door: fc.integer({ min: 1, max: 299 }).map((number) => `${number}c`),
      inward: fc.stringMatching(/^[1-9]Z[QXYZ]$/),
      pin: fc.constantFrom(...PINS),
      shown: fc.constantFrom(STREET, "Mill Lane, Truro", "Truro, TR3", "Truro, Cornwall"),
    }),
    { seed: 7, numRuns: 40 },
  );
  const pages = homes.map(({ lat, lon, door, inward, pin, shown }, at) => {
    const address = { streetAddress: `${door} Mill Lane`, addressLocality: "Truro", postalCode: `TR3 ${inward}` };
    const state = { bedrooms: 3, houseNumber: door, fullAddress: `${door}, Mill Lane, Truro, TR3 ${inward}` };
    const hidden = `${jsonLd({ "@type": "House", address })}<script>var home = ${JSON.stringify(state)}</script>`;
    return [`/p/${at}`, page(shown, `<p>Ref: P${at}</p>${pin(lat, lon)}${hidden}`)];
  });
  const messages = homes.map(({ lat, lon, door, inward, shown }, at) => {
    const place = {
      house_name_number: door,
      address_2: "Mill Lane",
      town: "Truro",
      postcode_1: "TR3",
      postcode_2: inward,
    };
    return sendMessage(`F${at}`, { address: { ...place, display_address: shown, latitude: +lat, longitude: +lon } });
  });
  await using site = await mockSite({ "/": links(...pages.map(([path]) => path)), ...Object.fromEntries(pages) });
  await using bot = await testBot({ preset: "property" });
  await bot.crawl([site.url()]);
  await feed(bot, JSON.stringify(messages));

  const copies = await bot.store.db.selectFrom("copies").select("body").execute();
  const records = await bot.records();
  assert.deepEqual([copies.length, records.length], [homes.length, 2 * homes.length]);
  const kept = [
    await everythingIn(bot),
    JSON.stringify([records, await bot.changes()]),
    ...copies.map(({ body }) => gunzipSync(body)),
  ].join();
  homes.forEach(({ lat, lon, door, inward, shown }, at) => {
    const secrets = [lat.slice(0, 6), lon.slice(0, 6), `${door} Mill`, `${door}, Mill`, `"${door}"`, `TR3 ${inward}`];
    for (const secret of secrets) assert.ok(!kept.includes(secret), secret);
    const point = shown.includes("Lane") ? { lat: +(+lat).toFixed(2), lon: +(+lon).toFixed(2) } : undefined;
    for (const key of [`P${at}`, `F${at}`]) {
      assert.deepEqual(records.find((one) => one.key === key).data.point, point, key);
    }
  });
  assert.deepEqual((await audit(bot.store, bot.policy)).breaches, []);
});
