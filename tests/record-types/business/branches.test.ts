import { deepEqual, equal } from "node:assert/strict";
import { testBot } from "../../support/bot.ts";
import { mockSite } from "../../support/mock-site.ts";
import { extractBusiness } from "./profile.ts";

const BRANCHES = [
  ["Leeds", "12 Mill Road", "LS1 4AP", "0113 496 0001", "9am-5pm", "+441134960001", "09:00-17:00"],
  ["York", "3 Castle Street", "YO1 8AN", "01904 496002", "8am-6pm", "+441904496002", "08:00-18:00"],
  ["Harrogate", "40 Station Parade", "HG1 1TS", "01423 496003", "10am-4pm", "+441423496003", "10:00-16:00"],
].map(([town, street, code, phone, times, number, span]) => ({
  town,
  street,
  code,
  phone,
  number,
  span,
  address: `${street}, ${town} ${code}`,
  hours: `Mon-Fri ${times}`,
}));
const RIGHT = BRANCHES.map(({ town, code, number, span }) => [town, code, [number], span]);
const REGISTERED = "<p>© Northern Smiles Ltd. Registered office: 1 Accountants Way, Manchester M1 4BT</p>";

function read(main, path = "/contact", footer = "") {
  const html =
    `<title>Northern Smiles</title><header><p>Call 0800 496 0000</header><main>${main}</main><footer>${footer}${REGISTERED}</footer>`;
  return extractBusiness(html, `https://smiles.co.uk${path}`).data;
}

const brief = ({ locations }) =>
  locations?.map(({ name, postcode, phones, hours }) => [name, postcode, phones, hours?.mon[0]]);
const each = (write) => BRANCHES.map(write).join("");

const LAYOUTS = {
  cards: each((b) => `<div><h3>${b.town}</h3><p>${b.address}<p>Tel: ${b.phone}<p>${b.hours}</div>`),
  "cards with the address last": each((b) =>
    `<section><h2>${b.town}</h2><div><p>Open ${b.hours}<p>Tel: ${b.phone}</div><div><h4>Address</h4><p>${b.address}</div></section>`
  ),
  "cards without names": each((b) => `<div><p>Tel: ${b.phone}<p>${b.address}<p>${b.hours}</div>`),
  headings:
    each((b) =>
      `<h2>${b.town}</h2><p>${b.street}<br>${b.town}<br>${b.code}<p>T: ${b.phone}<br>Fax: 0113 496 0999<h2>Opening hours</h2><p>${b.hours}`
    ) + "<h2>Complaints</h2><p>Ring 0113 496 0555",
  "headings with the phone first": each((b) => `<h3>${b.town}</h3><p>${b.phone}<p>${b.address}<p>${b.hours}`),
  "one paragraph": `<p>${each((b) => `<b>${b.town}</b><br>${b.address}<br>${b.phone}<br>${b.hours}<br><br>`)}`,
  "one line each": `<ul>${each((b) => `<li>${b.town}: ${b.address}. Tel ${b.phone}. Open ${b.hours}`)}</ul>`,
  "all on one line": `<p>${each((b) => `${b.town}: ${b.address}, ${b.phone}, ${b.hours} | `)}`,
  "addresses, then phones, then hours": `<h2>Addresses</h2>${
    each((b) => `<h3>${b.town}</h3><p>${b.address}`)
  }<h2>Ring us</h2>
    <p>${each((b) => `${b.town}: ${b.phone} | `)}<h2>Opening hours</h2>${
    each((b) => `<h3>${b.town}</h3><p>${b.hours}`)
  }`,
  tabs: each((b) =>
    `<div role="tabpanel" ${
      b.town === "Leeds" ? "" : "hidden"
    }><h3>${b.town}</h3><p>${b.address}<p>${b.phone}<p>${b.hours}</div>`
  ),
  rows: `<table><tr><th>Branch<th>Address<th>Phone<th>Hours${
    each((b) => `<tr><td>${b.town}<td>${b.address}<td>${b.phone}<td>${b.hours}`)
  }</table>`,
  columns: `<table>${
    ["town", "address", "phone", "hours"].map((part) => `<tr>${each((b) => `<td>${b[part]}`)}`).join("")
  }</table>`,
  buttons: each((b) =>
    `<article><h3>${b.town}</h3><address>${b.address}</address><a href="tel:${b.number}">Call us</a><p>${b.hours}</article>`
  ),
  markup: `<script type="application/ld+json">${
    JSON.stringify({
      "@type": "Organization",
      address: "1 Accountants Way, Manchester M1 4BT",
      department: BRANCHES.map((b) => ({
        "@type": "Dentist",
        name: b.town,
        telephone: b.number,
        openingHours: `Mo-Fr ${b.span}`,
        address: { "@type": "PostalAddress", streetAddress: b.street, addressLocality: b.town, postalCode: b.code },
      })),
    })
  }</script>`,
};

for (const [layout, html] of Object.entries(LAYOUTS)) {
  Deno.test(`each branch has its own details, and the top is one branch's: ${layout}`, () => {
    const data = read(`<h1>Our practices</h1>${html}`);
    deepEqual(brief(data), RIGHT);
    const main = BRANCHES.find(({ code }) => code === data.postcode);
    deepEqual([data.address.startsWith(main.street), data.hours.mon], [true, [main.span]]);
    deepEqual(BRANCHES.filter((branch) => branch !== main && data.phones.includes(branch.number)), []);
  });
}

Deno.test("hours that follow the list are the whole business's", () => {
  for (const heading of ["<h2>Opening hours</h2>", "<p>All our practices are open", "<p>Opening hours:"]) {
    const data = read(`${each((b) => `<h2>${b.town}</h2><p>${b.address}<p>${b.phone}`)}${heading}<p>Mon-Fri 9am-7pm`);
    deepEqual(brief(data), RIGHT.map((branch) => branch.with(3, undefined)), heading);
    deepEqual(data.hours.mon, ["09:00-19:00"]);
  }
});

Deno.test("a branch's own page gives that branch, also where only the footer has its address", () => {
  const york = BRANCHES[1];
  const details = `<h1>York</h1><p>Call ${york.phone}<h2>Opening hours</h2><p>${york.hours}`;
  for (const path of ["/practices/york", "/dentist-in-york", "/our-clinics/2"]) {
    deepEqual(brief(read(`${details}<h2>Find us</h2><p>${york.address}`, path)), [RIGHT[1]], path);
  }
  const aside = `</main><aside><h3>Where we are</h3><p>${york.address}</aside><main>`;
  deepEqual(brief(read(details + aside, "/york")), [RIGHT[1]]);
  const others = `<div><h2>All our practices</h2>${each((b) => `<div><h3>${b.town}</h3><p>${b.address}</div>`)}</div>`;
  deepEqual(brief(read(details + others, "/york")).map(([, , phones]) => phones), [
    undefined,
    [york.number],
    undefined,
  ]);
  deepEqual(brief(read(details, "/york", each((b) => `<p>${b.address}`)))[1], RIGHT[1]);
});

Deno.test("a registered office, an old address, a post box and a stockist are no branches", () => {
  const [leeds, york] = BRANCHES;
  for (
    const other of ["Reg. office:", "Registered in England at", "We have moved from", "Postal address:", "PO Box 7,"]
  ) {
    const data = read(`<p>${leeds.address}<p>${other} ${york.address}`);
    deepEqual([data.locations, data.postcode], [undefined, leeds.code], other);
  }
  for (
    const html of [
      `<p>${leeds.address}<p>${york.address} (registered office)`,
      `<p>${leeds.address}<p>Smiles Ltd, ${york.address}. Registered in England no. 01234567`,
      `<p>${leeds.address}<h3>Registered Office</h3><p>Smiles Ltd<br>c/o Smith Accountants<br>${york.address}`,
      `<p>Registered in England. Trading address: ${leeds.address}. Registered office: ${york.address}`,
      `<p>Registered office: ${york.address}. Surgery: ${leeds.address}`,
      `<p>${leeds.address}<div hidden>${york.address}</div>`,
    ]
  ) deepEqual([read(html).locations, read(html).postcode], [undefined, leeds.code], html);
  equal(read(each((b) => `<h3>The Corner Deli</h3><p>${b.address}`), "/stockists").locations, undefined);
});

Deno.test("another body's address on the contact page is no branch", () => {
  const own = `<p>${BRANCHES[0].address}<p>Tel: ${BRANCHES[0].phone}`;
  for (const lead of ["Complaints: The Motor Ombudsman,", "Emergencies are seen by Night Vets,"]) {
    const { locations, postcode, phones } = read(`${own}<p>${lead} 4 Market Road, Cambridge CB5 8AA on 01223 496999`);
    deepEqual([locations, postcode, phones.includes("+441223496999")], [undefined, "LS1 4AP", false], lead);
  }
});

Deno.test("a parked domain's details are not the business's", () => {
  const html =
    `<title>smiles.co.uk is for sale</title><p>Buy this domain. Call <a href="tel:02079460000">020 7946 0000</a>`;
  deepEqual(extractBusiness(html, "https://smiles.co.uk/").findings, []);
});

Deno.test("when the owner rejects all branches but one, its details are at the top", async () => {
  await using site = await mockSite({ "/": `<title>Northern Smiles</title><main>${LAYOUTS.cards}</main>` });
  await using bot = await testBot({ preset: "business" });
  await bot.run("consent", "add", site.address, "--note", "Agreed");
  await bot.crawl([site.url()]);
  const listed = (await bot.run("review", "list", site.address, "--json")).json();
  for (const { id } of listed.filter(({ field, value }) => field === "locations" && value.name !== "York")) {
    await bot.run("review", "reject", id);
  }
  await bot.run("review", "confirm", "--best", site.address);
  const [{ data }] = await bot.records();
  deepEqual([data.locations, data.postcode, data.phones, data.hours.mon], [undefined, "YO1 8AN", ["+441904496002"], [
    "08:00-18:00",
  ]]);
});

Deno.test("a car park, a returns address, a hospital or a closed shop is no branch", () => {
  for (
    const words of ["Free parking at @", "Please send returns to @", "Nearest A&E: @", "Our shop at @ has now closed."]
  ) {
    const { locations, postcode } = read(`<p>${BRANCHES[0].address}<p>${words.replace("@", BRANCHES[1].address)}`);
    deepEqual([locations, postcode], [undefined, "LS1 4AP"], words);
  }
});

Deno.test("neighbours with one postcode are two branches, and two spellings of an address are one", () => {
  const card = (name, street, phone) => `<div><h3>${name}</h3><p>${street}, Ely CB6 3NX<p>Tel: ${phone}</div>`;
  const gym = card("Gym", "Unit 2, Lancaster Way", "01353 496020");
  deepEqual(brief(read(gym + card("Studio", "Unit 19, Lancaster Way", "01353 496021"))), [
    ["Gym", "CB6 3NX", ["+441353496020"], undefined],
    ["Studio", "CB6 3NX", ["+441353496021"], undefined],
  ]);
  equal(read(gym + card("Post", "Unit 2, 40 Lancaster Way", "01353 496020")).locations, undefined);
});

Deno.test("neighbours with no numbers are told apart by their buildings, streets or letters", () => {
  const card = (street, at) => `<div><h3>Room ${"AB"[at]}</h3><p>${street}, Ely CB6 3NX<p>Tel: 01353 49602${at}</div>`;
  const phones = (streets) => read(streets.map(card).join("")).locations?.map(({ phones }) => phones);
  const neighbours = [
    ["The Old Mill, Station Road", "Riverside House, Station Road"],
    ["Station Road", "Market Place"],
    ["Unit A, Lancaster Way", "Unit B, Lancaster Way"],
    ["12a Station Road", "12b Station Road"],
  ];
  for (const pair of neighbours) deepEqual(phones(pair), [["+441353496020"], ["+441353496021"]], pair[0]);
  for (const other of ["Station Rd", "Old Mill, Station Rd", "12 Station Road"]) {
    equal(phones(["The Old Mill, Station Road", other]), undefined, other);
  }
});

Deno.test("one place may be headed by its business or by its building", () => {
  const card = (first) => `<div><p>${first}, Station Road, Ely CB6 3NX<p>Tel: 01353 496020</div>`;
  equal(read(card("Northern Smiles") + card("The Old Mill")).locations, undefined);
});
