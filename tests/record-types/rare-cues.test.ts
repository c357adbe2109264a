// Cues that no labelled page happens to need. Each page here would give another record without its cue.
import assert from "node:assert/strict";
import { extractBusiness } from "./business/profile.ts";
import { agentPage, assertAdvert, jsonLd } from "./property/support.ts";

const home = (body, head = "") =>
  agentPage(`<h1>Mill Lane, Truro, TR1</h1><p>£9,000</p><p>Type: Flat</p><p>Tenure: Leasehold</p>${body}`, { head });

Deno.test("an advert's markup gives its transaction, its full bathrooms and its firm's number", () => {
  const offers = { "@type": "Offer", businessFunction: "http://purl.org/goodrelations/v1#LeaseOut" };
  const flat = jsonLd({ "@type": "Apartment", numberOfFullBathrooms: 2, offers });
  assertAdvert(home("", flat), { transaction: "let", bathrooms: 2 });
  const firm = jsonLd({ "@type": "Organization", name: "Quayside Lettings Ltd", telephone: "01872 496123" });
  const page = `<html lang="en-GB">${firm}<h1>2 bed flat to rent in Mill Lane, Truro, TR1</h1><p>£900 pcm</p>`;
  assertAdvert(page, { advertiser: "Quayside Lettings Ltd", branchPhone: "+441872496123" });
});

Deno.test("an empty page's data may give the advert only in a title", () => {
  const data = { listing: { title: "3 bed house for sale", price: 250000, currency: "GBP", postcode: "TR1" } };
  const page = `<title>Mill Lane, Truro</title><script id="__NEXT_DATA__">${JSON.stringify(data)}</script>`;
  assertAdvert(page, { bedrooms: 3, propertyType: "house" });
});

Deno.test("one label may count both beds and baths", () => {
  assertAdvert(home("<dl><dt>Beds / Baths</dt><dd>3 / 2</dd></dl>"), { bedrooms: 3, bathrooms: 2 });
});

Deno.test("an invitation names the advertiser", () => {
  const page = `<h1>2 bed flat to rent in Mill Lane, Truro, TR1</h1><p>£900 pcm</p><p>About Quayside Lettings</p>`;
  assertAdvert(page, { advertiser: "Quayside Lettings" });
});

Deno.test("a number under a job title gives way to the next", () => {
  const body = "<p>Sales Negotiator</p><p>01872 496111</p><p>Opening soon</p><p>01872 496222</p>";
  assertAdvert(home(body), { branchPhone: "+441872496222" });
});

const business = (body, head = "") =>
  extractBusiness(`<html lang="en-GB"><head>${head}</head><body>${body}</body></html>`, "https://sw.example/").data;

Deno.test("a business's contacts may be in Open Graph's tags, a closed panel or a postcode alone", () => {
  const tag = '<meta property="business:contact_data:phone_number" content="+44 113 496 0123">';
  assert.deepEqual(business("", tag).phones, ["+441134960123"]);
  assert.deepEqual(business("<div hidden><p>hello@sw.example</p></div>").emails, ["hello@sw.example"]);
  assert.equal(business("<p>Find us</p><p>LS1 4AP</p>").postcode, "LS1 4AP");
});

Deno.test("of a whole title in the markup's name, the first part is the likelier name", () => {
  const named = jsonLd({ "@type": "LocalBusiness", name: "Smith Heating | Aire Valley" });
  assert.equal(business("", named).name, "Smith Heating");
  const sureness = (name) =>
    extractBusiness(jsonLd({ "@type": "LocalBusiness", name }), "https://sw.example/").findings[0].confidence.name;
  assert.ok(sureness("Smith Heating | Home") < sureness("Smith Heating"));
});

Deno.test("hours for one day need a heading, and a full table beats its summary", () => {
  assert.deepEqual(business("<h2>Opening hours</h2><p>Saturday 9am - 1pm</p>").hours, { sat: ["09:00-13:00"] });
  assert.equal(business("<p>Saturday 9am - 1pm</p>").hours, undefined);
  const gap = "<p>We mend boilers all over the valley, and have done so for many years.</p>".repeat(4);
  const { hours } = business(`<p>Mon-Fri 9am - 5pm</p>${gap}<p>Mon-Fri 9am - 5pm</p><p>Sat 9am - 1pm</p>`);
  assert.deepEqual(hours.sat, ["09:00-13:00"]);
});
