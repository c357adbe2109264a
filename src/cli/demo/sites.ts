// The example sites. Their names end in .example, and their phone numbers are from Ofcom's range for drama.
import type { Preset } from "../../policy/policy.ts";

export interface ExampleSite {
  host: string;
  /** The preset that visits it. */
  preset: Preset;
  /** Answers by path. `{origin}` in a body stands for the site's own, whose port is not known yet. */
  pages: Record<string, string>;
  /** What any other path gets. */
  otherwise: 403 | 404;
  /** Links that a good guest leaves alone, and why. */
  lures: Record<string, string>;
  /** A change that it makes once it has been crawled. */
  priceCut?: { path: string; from: string; to: string };
}

function page(title: string, body: string, markup?: object): string {
  const data = JSON.stringify({ "@context": "https://schema.org", ...markup });
  return `<!doctype html><html lang="en-GB"><head><meta charset="utf-8"><title>${title}</title>
    ${markup ? `<script type="application/ld+json">${data}</script>` : ""}</head><body>${body}</body></html>`;
}

function sitemap(...paths: string[]): string {
  const entries = paths.map((path) => `<url><loc>{origin}${path}</loc></url>`).join("");
  return `<?xml version="1.0" encoding="UTF-8"?>
    <urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">${entries}</urlset>`;
}

const SHOP_MENU = `<nav><a href="/">Voltbin</a> <a href="/trade/prices">Trade prices</a></nav>`;

const shop: ExampleSite = {
  host: "voltbin.example",
  preset: "parts",
  otherwise: 404,
  lures: { "/basket/add?sku=VB-1042": "fills a basket", "/trade/prices": "robots.txt disallows it" },
  priceCut: { path: "/p/relay-12v", from: "4.20", to: "3.85" },
  pages: {
    "/robots.txt": "User-agent: *\nDisallow: /trade/\nContent-Signal: ai-train=no\nSitemap: {origin}/sitemap.xml\n",
    "/sitemap.xml": sitemap("/p/relay-12v", "/p/ball-bearing-6204", "/p/toggle-switch"),
    "/": page(
      "Voltbin: parts for makers and menders",
      `${SHOP_MENU}<main><h1>New this week</h1><ul><li><a href="/p/relay-12v">12 V power relay</a>
      <li><a href="/p/ball-bearing-6204">Sealed ball bearing</a></ul></main>`,
    ),
    "/p/relay-12v": page(
      "12 V power relay | Voltbin",
      `${SHOP_MENU}<main><h1>12 V power relay</h1><p class="price">£4.20 inc. VAT</p><p>37 in stock</p>
      <p>Ships in 1-2 working days</p><a href="/basket/add?sku=VB-1042">Add to basket</a></main>`,
      {
        "@type": "Product",
        name: "12 V power relay",
        sku: "VB-1042",
        mpn: "RL12-10A",
        offers: { "@type": "Offer", price: "4.20", priceCurrency: "GBP", availability: "https://schema.org/InStock" },
      },
    ),
    // These two have no structured data, so their facts come from the visible text.
    "/p/ball-bearing-6204": page(
      "Sealed ball bearing | Voltbin",
      `${SHOP_MENU}<main><h1>Sealed ball bearing</h1><p class="price">£6.85 ex. VAT</p><p>In stock</p>
      <p>Delivery in 3-5 working days</p><button>Add to basket</button>
      <table><tr><th>SKU<td>VB-2210<tr><th>Manufacturer part number<td>6204-2RS</table></main>`,
    ),
    "/p/toggle-switch": page(
      "Toggle switch | Voltbin",
      `${SHOP_MENU}<main><h1>Toggle switch</h1><p class="price">£1.99</p><p>Out of stock</p>
      <button disabled>Add to basket</button><dl><dt>SKU<dd>VB-0317<dt>MPN<dd>TS-201</dl></main>`,
    ),
  },
};

const closedShop: ExampleSite = {
  host: "members-only.example",
  preset: "parts",
  otherwise: 403,
  lures: {},
  pages: { "/robots.txt": "User-agent: *\nAllow: /\n" },
};

const WORKSHOP_MENU = `<nav><a href="/">Home</a> <a href="/services">Services</a> <a href="/contact">Contact</a>
  <a href="/login">Log in</a></nav>`;
const WORKSHOP_FOOTER = "<footer>© Spoke &amp; Sprocket</footer>";

const workshop: ExampleSite = {
  host: "spokeandsprocket.example",
  preset: "business",
  otherwise: 404,
  lures: { "/login": "logs in" },
  pages: {
    "/robots.txt": "User-agent: *\nAllow: /\nSitemap: {origin}/sitemap.xml\n",
    "/sitemap.xml": sitemap("/", "/services", "/contact"),
    "/": page(
      "Spoke &amp; Sprocket | Bicycle repairs in Bristol",
      `${WORKSHOP_MENU}<main><h1>Spoke &amp; Sprocket</h1><p>We mend bicycles of every age.</p></main>${WORKSHOP_FOOTER}`,
    ),
    "/services": page(
      "Services | Spoke &amp; Sprocket",
      `${WORKSHOP_MENU}<main><h1>Services and prices</h1><table><tr><td>Puncture repair<td>£12
      <tr><td>Wheel truing<td>£20<tr><td>Full service<td>£85</table></main>${WORKSHOP_FOOTER}`,
    ),
    "/contact": page(
      "Contact | Spoke &amp; Sprocket",
      `${WORKSHOP_MENU}<main><h1>Contact us</h1><address>4 Tandem Yard, Bristol BS1 6ZZ</address>
      <p>Phone <a href="tel:+441174960123">0117 496 0123</a></p><h2>Opening hours</h2>
      <p>Monday to Friday 9am - 5.30pm</p><p>Saturday 10am - 4pm</p><p>Sunday closed</p></main>${WORKSHOP_FOOTER}`,
    ),
  },
};

function advert(title: string, facts: string, photo: string): string {
  return page(
    `${title} | Larkfield Homes`,
    `<header><a href="/">Larkfield Homes</a></header><main><h1>${title}</h1>${facts}
    <div class="gallery"><a href="${photo}"><img src="${photo}" width="800" height="600" alt="The front"></a></div>
    <h2>Description</h2><p>Light, well kept and a short walk from the park and the shops.</p>
    <p>Call our Ely office on <a href="tel:+441632960456">01632 960456</a> to arrange a viewing.</p></main>
    <footer>© Larkfield Homes</footer>`,
  );
}

const agent: ExampleSite = {
  host: "larkfieldhomes.example",
  preset: "property",
  otherwise: 404,
  lures: { "/photos/101.jpg": "a photograph" },
  pages: {
    "/robots.txt": "User-agent: *\nAllow: /\nSitemap: {origin}/sitemap.xml\n",
    "/sitemap.xml": sitemap("/property/101", "/property/102"),
    "/": page(
      "Larkfield Homes | Estate agents in Ely",
      `<h1>Larkfield Homes</h1><a href="/property/101">Homes for sale</a> <a href="/property/102">Homes to let</a>`,
    ),
    "/property/101": advert(
      "3 bedroom semi-detached house for sale",
      `<address>Teasel Road, Ely CB7</address><p class="price">Offers over £325,000</p>
      <div id="map" data-lat="52.401873" data-lng="0.270541"></div>
      <ul><li>3 bedrooms<li>2 bathrooms<li>Tenure: Freehold</ul>`,
      "/photos/101.jpg",
    ),
    "/property/102": advert(
      "2 bedroom flat to rent",
      `<address>Bobbin Wharf, Ely CB7</address><p class="price">£1,150 pcm</p><ul><li>2 bedrooms<li>1 bathroom</ul>`,
      "/photos/102.jpg",
    ),
  },
};

export const EXAMPLE_SITES: readonly ExampleSite[] = [shop, closedShop, workshop, agent];
