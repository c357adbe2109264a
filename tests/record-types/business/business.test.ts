import assert from "node:assert/strict";
import { parsePage } from "../../../src/parse/page.ts";
import { businessExtractor } from "../../../src/record-types/business/extractor.ts";
import { extractBusiness } from "./profile.ts";

const UK = "https://www.harlowandfinch.co.uk/";
const US = "https://qx7.com/";
const read = (html: string, url = UK) => extractBusiness(html, url).data;
const jsonLd = (data: object) => `<script type="application/ld+json">${JSON.stringify(data)}</script>`;
const weekdays = (span: string) => ({ mon: [span], tue: [span], wed: [span], thu: [span], fri: [span] });

Deno.test("an old table layout gives a whole profile, keyed by its host", () => {
  const { findings } = extractBusiness(
    `<title>Contact Us - Plumbers in Leeds - Harlow &amp; Finch</title><table><tr>
    <td><a href="/">Home</a><br><a href="boilers.htm">Boiler Repairs</a><br><a href="drains.htm">Drain Clearing</a></td>
    <td><b>Harlow &amp; Finch</b><br>Unit 4<br>12 Mill Lane<br>Leeds<br>LS1 4AP<p>Fax: 0113 496 0001<br>
    Tel: +44 (0)113 496 0000<br><a href="mailto:Office@harlowandfinch.co.uk?subject=Hi">Email us</a>
    <p>Open 0830 to 1815 Monday to Friday</td></tr></table>
    <p>&copy; 2009-2014 Harlow &amp; Finch Ltd. All rights reserved. Web design by Pixel Barn 0113 496 0999`,
    `${UK}contact.htm`,
  );
  assert.deepEqual(findings.map(({ key, data }) => [key, data]), [["www.harlowandfinch.co.uk", {
    name: "Harlow & Finch Ltd",
    phones: ["+441134960000"],
    emails: ["office@harlowandfinch.co.uk"],
    address: "Unit 4, 12 Mill Lane, Leeds, LS1 4AP",
    postcode: "LS1 4AP",
    hours: weekdays("08:30-18:15"),
    services: [{ name: "Boiler Repairs" }, { name: "Drain Clearing" }],
  }]]);
});

Deno.test("the name is told from the page's subject, its town and its designer", () => {
  const cases = [
    ["<p>Copyright © 2024 by Oak Tree Vets. Proudly created with Wix.com", "Oak Tree Vets"],
    ["<p>Oak Tree Vets © 2024 | Privacy Policy", "Oak Tree Vets"],
    ["<p>© 2024 All Rights Reserved | Oak Tree Vets, LLC | Site by Pixel Barn", "Oak Tree Vets, LLC"],
    ["<p>©2024 St. Anne's Vets - Albany, NY", "St. Anne's Vets"],
    ["<title>Vets in Albany | Oak Tree Vets</title><a href=/><img alt='Oak Tree Vets logo'></a>", "Oak Tree Vets"],
    ["<title>Home</title><h1>Welcome to Oak Tree Vets in Albany!</h1>", "Oak Tree Vets"],
    ["<title>Oak Tree Vets - Contact Us</title>", "Oak Tree Vets"],
    ["<meta property=og:site_name content='Oak Tree Vets'><title>Ten tips</title><h1>Ten tips</h1>", "Oak Tree Vets"],
    ["<title>Flea Season Tips</title><h1>Flea Season Tips</h1><p>Web design by Pixel Barn © 2024", undefined],
    ["<title>Contact Us</title><p>© 2024 All Rights Reserved.", undefined],
  ];
  assert.deepEqual(cases.map(([html]) => [html, read(html!, US).name]), cases);
  assert.equal(read("<title>Plumbers | Leeds</title><p>Ask Harlow & Finch for a price.").name, "Harlow & Finch");
});

Deno.test("the main phone comes first, and a fax never", () => {
  const { phones } = read(`<main><p>Mobile: 07400 123456<p>Out of hours: 0113 496 0002<p>Fax 0113 496 0001
    <p>Tel 0113 496 0000</main><footer><a href="tel:01134960000">0113 496 0000</a> 0113 496 0001</footer>`);
  assert.equal(phones?.[0], "+441134960000");
  assert.deepEqual(phones?.toSorted(), ["+441134960000", "+441134960002", "+447400123456"]);
  assert.deepEqual(read("<a href='tel:518-555-0100'>Call now</a>", US).phones, ["+15185550100"]);
  assert.deepEqual(read("<a href='tel:518-555-0199'>(518) 555-0100</a>", US).phones, ["+15185550100"]);
});

Deno.test("other people's details are not offered", () => {
  const post = read(
    `<article><h2>Our services compared</h2><p>We buy from Pipe World, 9 Dock Road, Hull HU1 2AB, on 01482 496000 or
    sales@pipeworld.co.uk. They open Mon-Fri 7am-4pm.<p>Elbow £2<p>Tee £3</article>`,
    `${UK}blog/suppliers`,
  );
  assert.deepEqual(post, {});
  const inner = read(`<div class="testimonial"><p>Great work. Ring me on 0113 496 0555, pat@gmail.com</div>
    <p>You may complain to the Legal Ombudsman on 0300 555 0333.
    <footer>Site by <a href="mailto:hi@pixelbarn.co.uk">Pixel Barn</a></footer>`);
  assert.deepEqual(inner, {});
});

Deno.test("emails are read as a visitor sees them", () => {
  const email = "info@harlowandfinch.co.uk";
  const masked = [0x2a, ...[...email].map((letter) => letter.charCodeAt(0) ^ 0x2a)]
    .map((byte) => byte.toString(16).padStart(2, "0")).join("");
  for (
    const html of [
      `<span data-cfemail="${masked}">[email&#160;protected]</span>`,
      `<a href="/cdn-cgi/l/email-protection#${masked}">Write</a>`,
      "<p>info [at] harlowandfinch [dot] co [dot] uk",
      "<p>info(at)harlowandfinch.co.uk.",
      "<p>info at harlowandfinch dot co dot uk",
      "<a href='mailto:%20info%40harlowandfinch.co.uk'>Write</a>",
      "<a href='mailto:old@harlowandfinch.co.uk'>info@harlowandfinch.co.uk</a>",
      "<script>var addy42 = '&#105;nfo' + '&#64;'; addy42 = addy42 + 'harlowandfinch' + '&#46;' + 'co.uk';</script>",
    ]
  ) assert.deepEqual(read(html).emails, [email], html);
  assert.equal(
    read("<p>you@example.com, logo@2x.png, us at harlowandfinch.co.uk <a href='mailto:?subject=a'>Share</a>").emails,
    undefined,
  );
  assert.equal(read(`<p>webmaster@harlowandfinch.co.uk, pat@gmail.com, ${email}`).emails?.[0], email);
});

Deno.test("an address is cut from what surrounds it", () => {
  const cases = [
    [UK, "<p>Visit us at 12 Mill Lane, Leeds, LS1 4AP or call.", "12 Mill Lane, Leeds, LS1 4AP", "LS1 4AP"],
    [UK, "<h3>Find us</h3><p>The Old Barn<br>Mill Lane<br>Leeds ls1 4ap", "Mill Lane, Leeds ls1 4ap", "LS1 4AP"],
    [
      UK,
      "<p>Registered office: 1 Kings Road, York YO1 7HH<p>12 Mill Lane, Leeds LS1 4AP",
      "12 Mill Lane, Leeds LS1 4AP",
      "LS1 4AP",
    ],
    [UK, "<p>Address: 12 Mill Lane, Leeds", "12 Mill Lane, Leeds", undefined],
    [
      US,
      "<p>Oak Vets | 4100 NE Elm St, Suite 5 | Albany, NY 12207 | 518-555-0100",
      "4100 NE Elm St, Suite 5, Albany, NY 12207",
      "12207",
    ],
    [US, "<p>10250 Elm Ave.<br>Suite 200<br>Tampa, Fl 33602", "10250 Elm Ave., Suite 200, Tampa, Fl 33602", "33602"],
    [US, "<p>77 Broadway<br>Albany, New York 12207", "77 Broadway, Albany, New York 12207", "12207"],
    ["https://a.de/", "<p>2000 Watt", undefined, undefined],
    ["https://a.de/", "<p>Hauptstraße 5<br>10115 Berlin", "Hauptstraße 5, 10115 Berlin", "10115"],
  ];
  const found = cases.map(([url, html]) => [url, html, read(html!, url).address, read(html!, url).postcode]);
  assert.deepEqual(found, cases);
});

const MARKUP = jsonLd({
  "@type": "Plumber",
  name: "Harlow & Finch",
  telephone: "0113 496 0111",
  email: "mailto:hello@harlowandfinch.co.uk",
  address: { "@type": "PostalAddress", streetAddress: "12 Mill Lane", addressLocality: "Leeds", postalCode: "ls14ap" },
  openingHoursSpecification: [
    {
      dayOfWeek: ["Monday", "Tuesday", "Wednesday", "Thursday", "https://schema.org/Friday"],
      opens: "09:00:00",
      closes: "17:00:00",
    },
    { dayOfWeek: "Sunday", opens: "00:00", closes: "00:00" },
    { dayOfWeek: "Saturday", opens: "10:00", closes: "12:00", validFrom: "2026-12-19", validThrough: "2026-12-19" },
  ],
  makesOffer: {
    "@type": "Offer",
    price: 85,
    priceCurrency: "GBP",
    itemOffered: { "@type": "Service", name: "Boiler service" },
  },
});
const CONTRADICTING = `${MARKUP}<p>Tel: 0113 496 0000<h3>Opening hours</h3><p>Mon-Fri 8am-6pm`;

Deno.test("what visitors see beats markup, and the conflict is reported", () => {
  const { data, problems } = extractBusiness(CONTRADICTING, UK);
  assert.deepEqual([data.phones, data.hours], [["+441134960000"], weekdays("08:00-18:00")]);
  assert.deepEqual(problems.map(({ kind, detail }) => `${kind} ${detail.split(":")[0]}`), [
    "markup-conflict phones",
    "markup-conflict hours",
  ]);
});

Deno.test("markup that agrees, or only says more, is no conflict", () => {
  assert.deepEqual(extractBusiness(`${MARKUP}<p>Tel: (0113) 4960111<p>Open Mon-Fri 9-5`, UK).problems, []);
  const fuller = jsonLd({ "@type": "Store", openingHours: ["Mo-Fr 09:00-17:00", "Sa 10:00-14:00"] });
  const { data, problems } = extractBusiness(`${fuller}<p>Open Mon-Fri 9-5`, UK);
  assert.deepEqual([data.hours?.sat, problems], [["10:00-14:00"], []]);
});

Deno.test("under structuredOnly, only markup is read", () => {
  const { data, problems } = extractBusiness(CONTRADICTING, UK, { structuredOnly: true });
  assert.deepEqual(problems, []);
  assert.deepEqual(data, {
    name: "Harlow & Finch",
    phones: ["+441134960111"],
    emails: ["hello@harlowandfinch.co.uk"],
    address: "12 Mill Lane, Leeds, ls14ap",
    postcode: "LS1 4AP",
    hours: { ...weekdays("09:00-17:00"), sun: [] },
    services: [{ name: "Boiler service", price: "85", currency: "GBP" }],
  });
  assert.deepEqual(extractBusiness("<p>Tel: 0113 496 0000", UK, { structuredOnly: true }).findings, []);
});

Deno.test("openingHours is read in the forms that site builders write", () => {
  const hours = (openingHours: unknown) => read(jsonLd({ "@type": "LocalBusiness", openingHours })).hours;
  assert.deepEqual(hours("Mo,Tu,We,Th,Fr 09:00-17:00"), weekdays("09:00-17:00"));
  assert.deepEqual(hours("Mo , Tu 09:00-17:00, We , Th 10:00-16:00, , "), {
    mon: [],
    tue: ["09:00-17:00"],
    wed: [],
    thu: ["10:00-16:00"],
  });
  assert.deepEqual(hours(["Monday,Tuesday 09:00-17:00", "Sunday 00:00-00:00"]), {
    mon: ["09:00-17:00"],
    tue: ["09:00-17:00"],
    sun: [],
  });
  assert.deepEqual(hours("Mo-Su")?.wed, ["00:00-24:00"]);
  assert.equal(hours(", , , , , , "), undefined);
});

Deno.test("a brand's or an event's organisation is not the business", () => {
  const other = { "@type": "Organization", name: "Pipe World", telephone: "01482 496000" };
  assert.deepEqual(
    read(jsonLd({ "@type": "Product", brand: other }) + jsonLd({ "@type": "Event", location: other })),
    {},
  );
});

Deno.test("services come with their prices from lists, tables and cards", () => {
  const priced = (html: string) =>
    read(html).services?.map(({ name, price, currency }) => `${name} ${price} ${currency}`);
  const wanted = ["Dry cut 18 GBP", "Full colour 65.50 GBP"];
  assert.deepEqual(priced("<p>Dry cut ........ £18<br>Full colour from £65.50"), wanted);
  assert.deepEqual(
    priced("<table><tr><td>Dry cut<td>Junior<td>£18<tr><td>Full colour<td>2 hours<td>£65.50</table>"),
    wanted,
  );
  assert.deepEqual(
    priced("<h3>Dry cut</h3><p>Quick and neat<p>£18<h3>Full colour</h3><p>1 hr 30 min<p>£65.50"),
    wanted,
  );
  assert.equal(priced("<p>Public liability £2m<p>Save £10 today<p>Total £0.00"), undefined);
  const long = Array.from({ length: 120 }, (_, at) => `<li>Dish number ${at} £9`).join("");
  assert.equal(priced(long)?.length, 100);
});

Deno.test("services come from menus and lists, without the site's other pages", () => {
  const names = (html: string) => read(html).services?.map(({ name }) => name);
  assert.deepEqual(
    names(`<nav><ul><li><a href="/">Home</a><li><a href="#">Our Treatments</a><ul style="display:none">
      <li><a href="/reiki">Reiki</a><li><a href="/cupping">Cupping</a></ul>
      <li><a href="/areas">Areas</a><ul><li><a href="/york">Massage York</a><li><a href="/hull">Massage Hull</a></ul>
      <li><a href="/contact">Contact Us</a></ul></nav>`),
    ["Reiki", "Cupping"],
  );
  assert.deepEqual(names("<h2>What we do</h2><ul><li>Reiki<li>Cupping</ul><h2>Why us</h2><ul><li>Parking</ul>"), [
    "Reiki",
    "Cupping",
  ]);
  assert.deepEqual(
    names("<h2>Services</h2><h3>Reiki</h3><p>Calm.<h3>Cupping</h3><p>Warm.<h2>News</h2><h3>Moved</h3>"),
    ["Reiki", "Cupping"],
  );
});

Deno.test("words from a user's rule are read as their field", () => {
  const page = parsePage("", UK);
  const { readField } = businessExtractor;
  assert.deepEqual(readField("phones", "0113 496 0000", page), { phones: ["+441134960000"] });
  assert.deepEqual(readField("hours", "Sat 9-1", page), { hours: { sat: ["09:00-13:00"] } });
  assert.deepEqual(readField("postcode", "ls14ap", page), { postcode: "LS1 4AP" });
  assert.deepEqual(readField("services", "Dry cut £18", page), {
    services: [{ name: "Dry cut", price: "18", currency: "GBP" }],
  });
});

Deno.test("a name is whole where the domain holds only a word of it", () => {
  const pages = [
    ["dental", "<title>Northway Dental</title><h1>Northway Dental</h1><p>Gentle Dental care.", "Northway Dental"],
    ["dental", "<title>Home | Northway Dental</title><h1>Welcome</h1>", "Northway Dental"],
    ["dental", "<title>Fees</title><h1>Dental fees</h1><footer>© 2026 Northway Dental</footer>", "Northway Dental"],
    ["dental", "<title>Contact - Northway Dental Care</title><h1>Northway Dental Care</h1>", "Northway Dental Care"],
    ["bakery", "<title>The Old Mill Bakery</title><h1>The Old Mill Bakery</h1>", "The Old Mill Bakery"],
    ["northway", "<title>Northway Dental</title><h1>Northway Dental</h1>", "Northway Dental"],
  ];
  assert.deepEqual(pages.map(([word, html]) => [word, html, read(html, `https://${word}.co.uk/`).name]), pages);
});
