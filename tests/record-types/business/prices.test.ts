import { deepEqual, equal } from "node:assert/strict";
import { valueText } from "../../../src/operations/review/values.ts";
import { extractBusiness } from "./profile.ts";

function listed(html, url = "https://firm.co.uk/prices") {
  return (extractBusiness(html, url).data.services ?? []).map((service) => valueText("services", service));
}

function table(...rows) {
  return `<table>${rows.map((row) => `<tr><td>${row.split("|").join("<td>")}`).join("")}</table>`;
}

Deno.test("a price keeps the words that qualify it", () => {
  const cases = [
    ["Aligners from £45 a month", "Aligners from £45 per month"],
    ["Aligners from just £45/mth", "Aligners from £45 per month"],
    ["Aligners: starting at £45 pcm", "Aligners from £45 per month"],
    ["Aligners - prices start from £1,450", "Aligners from £1,450"],
    ["Toner £15 - £25", "Toner £15 to £25"],
    ["Toner £15–25", "Toner £15 to £25"],
    ["Toner from £15 to £25", "Toner £15 to £25"],
    ["Toner between £15 and £25", "Toner £15 to £25"],
    ["Toner 15-25 €", "Toner €15 to €25"],
    ["Toner £15 / £25", "Toner from £15"],
    ["Toner £15+", "Toner from £15"],
    ["Toner £15 upwards", "Toner from £15"],
    ["Toner £15 - 30 mins", "Toner £15"],
    ["Labour £60 + VAT", "Labour £60 plus VAT"],
    ["Labour £60+VAT per hour", "Labour £60 per hour plus VAT"],
    ["Labour £60 p/h (ex. VAT)", "Labour £60 per hour plus VAT"],
    ["Labour £60 an hour, plus VAT at 20%", "Labour £60 per hour plus VAT"],
    ["Labour £60 + VAT (£72 inc VAT)", "Labour £60 plus VAT"],
    ["Labour £72 including VAT", "Labour £72 including VAT"],
    ["Afternoon tea £24.50pp", "Afternoon tea £24.50 per person"],
    ["Buffet £12 per head", "Buffet £12 per person"],
    ["Van hire £55 a day", "Van hire £55 per day"],
    ["Storage £20 pw", "Storage £20 per week"],
    ["Membership £300 per annum", "Membership £300 per year"],
    ["Physio £45 per session", "Physio £45"],
    ["Carpet fitting £6 per sq m", "Carpet fitting (per sq m) £6"],
    ["Payroll from £5 per employee per month", "Payroll (per employee) from £5 per month"],
    ["Double room £45 per person per night", "Double room (per night) £45 per person"],
    ["Labour is charged at £65 per hour", "Labour £65 per hour"],
    ["Check-up £30", "Check-up £30"],
    ["Call out £60 + VAT", "Call out £60 plus VAT"],
    ["Facial was £50 now £40", "Facial £40"],
    ["Facial <del>£50</del> £40", "Facial £40"],
    ["£40 - Facial", "Facial £40"],
    ["Facial - a deep cleanse £40", "Facial £40"],
    ["Repairs up to £200", undefined],
    ["A £20 deposit is required", undefined],
  ];
  for (const [line, service] of cases) equal(listed(`<p>Trim £9<p>${line}`)[1], service);
});

Deno.test("columns, headings and dashes tell services of one name apart", () => {
  const cases = [
    [
      table("Treatment|NHS|Private", "Crown|£326.70|from £695", "Implant|n/a|£2,400"),
      "Crown [NHS] £326.70; Crown [Private] from £695; Implant [Private] £2,400",
    ],
    [
      table("Service|Time|Price", "Cut|30 min|£20", "Colour|2 hours|£60"),
      "Cut £20; Colour £60",
    ],
    [
      table("|30 mins|60 mins", "Massage|£25|£40"),
      "Massage [30 mins] £25; Massage [60 mins] £40",
    ],
    [
      table("Van|Per day|Per week", "Transit|£55|£250"),
      "Transit [Per day] £55 per day; Transit [Per week] £250 per week",
    ],
    [
      table("Job|Price from (ex VAT)", "Boiler service|£80", "Power flush|£350"),
      "Boiler service from £80 plus VAT; Power flush from £350 plus VAT",
    ],
    [table("Job|Ex VAT|Inc VAT", "Boiler service|£80|£96"), "Boiler service £80 plus VAT"],
    [
      "<table><tr><th rowspan=2>Service<th colspan=2>Engine<tr><th>Small<th>Large<tr><th>Interim<td>£99<td>£119</table>",
      "Interim [Small] £99; Interim [Large] £119",
    ],
    [
      `<div>${
        ["Treatment|NHS|Private", "Filling|£75|£120"].map((row) => `<div><p>${row.replaceAll("|", "<p>")}</div>`).join(
          "",
        )
      }</div>`,
      "Filling [NHS] £75; Filling [Private] £120",
    ],
    [table("Cut|£20|Colour|£60"), "Cut £20; Colour £60"],
    [table("Cut|Junior|£20", "Cut|Senior|£30"), "Cut [Junior] £20; Cut [Senior] £30"],
    [table("Ladies", "Cut|£30", "Gents", "Cut|£15"), "Cut [Ladies] £30; Cut [Gents] £15"],
    [
      `<h2>Ladies</h2>${table("|Stylist|Director", "Cut|£30|£40")}<h2>Gents</h2>${
        table("|Stylist|Director", "Cut|£15|£20")
      }`,
      "Cut [Ladies, Stylist] £30; Cut [Ladies, Director] £40; Cut [Gents, Stylist] £15; Cut [Gents, Director] £20",
    ],
    [
      "<h2>Ladies</h2><h3>Cuts</h3><p>Trim £30<h2>Gents</h2><h3>Cuts</h3><p>Trim £15",
      "Trim [Ladies] £30; Trim [Gents] £15",
    ],
    [
      "<p><strong>Small dogs</strong><br>Bath £20<br>Clip £30<p><strong>Large dogs:</strong><br>Bath £35",
      "Bath [Small dogs] £20; Clip £30; Bath [Large dogs] £35",
    ],
    ["<h2>Ladies</h2><h3>Cut</h3><p>£30<h2>Gents</h2><h3>Cut</h3><p>£15", "Cut [Ladies] £30; Cut [Gents] £15"],
    ["<h2>Colour</h2><dl><dt>Toner<dd>£15<dt>Tint<dd>£40</dl>", "Toner £15; Tint £40"],
    ["<h2>Popular</h2><p>Trim £9<h2>Cuts</h2><p>Trim £9<p>Restyle £40", "Trim £9; Restyle £40"],
    ["<p>Gents cut - dry £12<p>Gents cut - wet £16", "Gents cut - dry £12; Gents cut - wet £16"],
    [
      "<h2>Our services</h2><ul><li>Gents cut - dry<li>Gents cut - wet<li>Shave - hot towel</ul>",
      "Gents cut - dry; Gents cut - wet; Shave",
    ],
    ["<p>Massage: 30 mins £25 / 60 mins £40", "Massage [30 mins] £25; Massage [60 mins] £40"],
    ["<h3>Massage</h3><p>30 mins £25<p>60 mins £40", "Massage [30 mins] £25; Massage [60 mins] £40"],
    ["<p>Cut £20, Colour £40", "Cut £20; Colour £40"],
    [
      "<div><h3>Off-peak</h3><p>From<p>£19<p>per month<p>Join</div><div><h3>Anytime</h3><p>£29<p>/month</div>",
      "Off-peak from £19 per month; Anytime £29 per month",
    ],
    [
      "<p>Will £150<p>Probate £900 inc VAT<p>All prices are subject to VAT unless stated.",
      "Will £150 plus VAT; Probate £900 including VAT",
    ],
  ];
  for (const [html, services] of cases) equal(listed(html).join("; "), services);
});

Deno.test("markup gives a price's range, period and tax", () => {
  const offer = (name, priceSpecification) => ({
    "@type": "Offer",
    itemOffered: { "@type": "Service", name },
    priceSpecification: { priceCurrency: "GBP", ...priceSpecification },
  });
  const makesOffer = [
    offer("Labour", { price: 60, unitCode: "HUR", valueAddedTaxIncluded: false }),
    offer("Rewire", { minPrice: 2000, maxPrice: 4000 }),
    offer("Care plan", { minPrice: 12, unitText: "month" }),
  ];
  deepEqual(
    listed(`<script type="application/ld+json">${JSON.stringify({ "@type": "Plumber", makesOffer })}</script>`),
    [
      "Labour £60 per hour plus VAT",
      "Rewire £2,000 to £4,000",
      "Care plan from £12 per month",
    ],
  );
});

Deno.test("a supplement is not the service's price", () => {
  for (const toner of ["+£15", "+ £15", "add £15", "£15 extra"]) {
    deepEqual(listed(table("Wet cut|£20", `Toner|${toner}`, "Blow dry|£25")), ["Wet cut £20", "Blow dry £25"], toner);
  }
});
