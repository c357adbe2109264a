// The sites that `format-2.db.gz` was crawled from, each by its host and path. They never change.
const links = (paths) => `<!doctype html><title>Links</title>${paths.map((to) => `<a href="${to}">Link</a>`).join("")}`;
const numbers = (length) => Array.from({ length }, (_, n) => n + 1);
const listed = (pages, more = []) => ({ "/": links([...Object.keys(pages), ...more]), ...pages });

export function part(sku, price, { mpn, head = "", hasMarkup = true } = {}) {
  const offers = { "@type": "Offer", price, priceCurrency: "GBP" };
  const markup = JSON.stringify({ "@type": "Product", name: `Part ${sku}`, sku, mpn, brand: "Acme", offers });
  return `<!doctype html><html lang="en-GB"><title>Part ${sku} | Fixings</title>${head}
    ${hasMarkup ? `<script type="application/ld+json">${markup}</script>` : ""}
    <div class="top"><a href="/">Fixings</a></div><div class="sheet"><h2 class="t">Part ${sku}</h2>
    <div class="m">Acme</div><div class="c">${sku}</div><div class="v">£${price}</div></div>`;
}

function shop(prefix, length, price = "4.20") {
  return listed(Object.fromEntries(numbers(length).map((n) => [`/p/${n}`, part(`${prefix}-${n}`, price)])));
}

/** Five hosts, since one write took the first step for three. */
function branches(site, price) {
  return Object.fromEntries([..."abcde"].map((name) => [`${name}.${site}`, shop(`${name}${site[0]}`, 1, price)]));
}

export function shops(price = "4.20") {
  const canonical = '<link rel="canonical" href="/p/bolt">';
  const cards = numbers(12).map((n) =>
    `<div class="card"><h3><a href="/goods/g${n}">Part T-${n}</a></h3><p class="price">£${n}.50</p></div>`
  );
  return {
    // Two pages have no markup, and are read by the template that the others teach.
    "taught.example": {
      "/": `<!doctype html><html lang="en-GB"><title>Fixings</title><h1>Welcome</h1>${cards.join("")}`,
      ...Object.fromEntries(numbers(12).map((n) => [`/goods/g${n}`, part(`T-${n}`, `${n}.50`, { hasMarkup: n < 11 })])),
    },
    "twice.example": listed({
      "/p/bolt": part("BOLT", price, { mpn: "AC-100", head: canonical }),
      "/sale/p/bolt": part("BOLT", price, { mpn: "AC-100", head: canonical }),
      "/p/nut": part("NUT", price, { mpn: "AC-200" }),
      "/sale/p/nut": part("NUT", price, { mpn: "AC-200" }),
      // With no SKU and no canonical link, one product became two records.
      "/tools/washer": part(undefined, price).replaceAll("undefined", "Washer"),
      "/sale/washer": part(undefined, price).replaceAll("undefined", "Washer"),
    }),
    "rival.example": listed({ "/p/bolt": part("R-1", "3.90", { mpn: "AC-100" }) }),
    "refusing.example": shop("RF", 2, price),
    "disallowing.example": shop("DA", 2, price),
    "unverified.example": shop("UN", 2, price),
    "verified.example": shop("VE", 2, price),
    "partly.example": shop("PA", 205),
    ...branches("leaving.example", price),
    ...branches("returning.example", price),
  };
}

/** Its sitemap was still being queued, and its pages, which show nothing, were being moved down the queue. */
export const LARGE_SHOP = {
  "/": links([]),
  "/sitemap.xml": `<urlset>${
    numbers(1010).map((n) => `<url><loc>https://large.example/p/${n}</loc></url>`).join("")
  }</urlset>`,
  ...Object.fromEntries(numbers(1010).map((n) => [`/p/${n}`, links([])])),
};

export function advert(ref, address, price, marketedBy = "Fenside Estates") {
  const heading = `3 bedroom house for sale in ${address}`;
  return `<!doctype html><html lang="en-GB"><title>${heading} | Fenside Estates</title><main><h1>${heading}</h1>
    <p class="price">${price}</p><p>Reference: ${ref}</p><p>Marketed by ${marketedBy}</p></main>`;
}

export const AGENT = listed({
  "/property/removed": advert("FE101", "12 Mill Road, Ely CB7 4AA", "£310,000"),
  "/property/corrected": advert("FE102", "4 Church Street, Soham CB7 5ED", "£199,000"),
  "/property/untouched": advert("FE103", "14 Mill Road, Ely CB7 4AA", "£320,000"),
  "/property/staff-name": advert("FE104", "Fen Lane, Ely CB7", "£250,000", "Oluwaseun Adeyemi"),
});

const salonPage = (title, body) =>
  `<!doctype html><html lang="en-GB"><title>${title} | Willow Hair</title>
  <meta property="og:site_name" content="Willow Hair"><header><a href="/">Willow Hair</a>
  <nav><a href="/prices">Prices</a> <a href="/contact">Contact</a></nav></header><main>${body}</main>`;

export const SALON = {
  "/": salonPage("Home", "<h2>Opening hours</h2><p>Monday to Friday 9am - 5pm</p><p>Saturday 9am - 1pm</p>"),
  "/prices": salonPage(
    "Prices",
    "<h1>Price list</h1><table><tr><td>Dry cut</td><td>£18</td></tr><tr><td>Blow dry</td><td>£25</td></tr></table>",
  ),
  "/contact": salonPage(
    "Contact",
    `<h1>Contact us</h1><p>Tel: 0113 496 0123</p><p>Tel: 0113 496 0456</p>
    <p>Email: <a href="mailto:hello@willow.example">hello@willow.example</a></p>
    <address>12 Mill Road, Leeds LS1 4AP</address>`,
  ),
};
