// A 30 KB product page with 60 links: 58 to the shop's other products, and 2 that robots.txt disallows.
import { KINDS, type Product, prose, type Random, seeded } from "./catalogue.ts";

const SPECIFICATIONS = [
  ...["Bore", "Outside diameter", "Width", "Overall length", "Thread pitch", "Wall thickness"].map((n) => [n, "mm"]),
  ...["Static load", "Dynamic load", "Breaking load"].map((name) => [name, "N"]),
  ...["Lowest temperature", "Highest temperature"].map((name) => [name, "°C"]),
  ["Working pressure", "bar"],
  ["Limiting speed", "rpm"],
  ["Tightening torque", "Nm"],
  ["Weight", "g"],
];

export function shopPage(shop: number, products: readonly Product[], index: number) {
  const random = seeded(shop * 20_011 + index + 1);
  const product = products[index];
  const shopName = `Northgate Parts ${shop + 1}`;
  // The menus are the same on every page. The tiles reach further, so that the whole shop is within a few links.
  const menu = (from: number, length: number) => times(length, (n) => products[(from + n) % products.length]);
  const related = times(16, (n) => products[(index * 16 + n + 1) % products.length]);
  return `<!doctype html>
<html lang="en-GB">
${head(product, shopName, random)}
<body class="template-product">
<header class="site-header">
  <a class="site-header__logo" href="${products[0].path}"><img src="/assets/logo.svg" alt="${shopName}"></a>
  <form class="search" action="/search" role="search">
    <input class="search__input" type="search" name="q" placeholder="Search by name or part number">
    <button class="button button--icon" type="submit" aria-label="Search">${icon("search")}</button>
  </form>
  <a class="site-header__link" href="/trade/offers">Trade offers</a>
  <nav class="menu" aria-label="Departments"><ul class="menu__list">${list(menu(1, 14), menuItem)}</ul></nav>
</header>
<main id="content" class="container">
  <nav class="breadcrumb" aria-label="Breadcrumb"><ol>${list(menu(0, 2), menuItem)}<li>${product.name}</li></ol></nav>
  ${showcase(product)}
  ${details(random)}
  <section class="related-products">
    <h2 class="section-title">Customers also bought</h2>
    <ul class="grid grid--four">${list(related, tile)}</ul>
  </section>
</main>
<footer class="site-footer">
  <ul class="site-footer__links">${list(menu(15, 9), menuItem)}</ul>
  <a href="/trade/price-list">Trade price list</a>
  <p class="site-footer__about">${prose(random, 2)}</p>
  <p class="site-footer__legal">© ${shopName} Ltd. Registered in England and Wales.</p>
</footer>
<script>window.dataLayer = [${JSON.stringify({ event: "view_item", shop: shopName, item_id: product.sku })}];</script>
<script src="/assets/theme.js" defer></script>
</body>
</html>
`;
}

function head({ name, brand, sku, mpn, price, path }: Product, shopName: string, random: Random) {
  const description = prose(random, 2);
  const markup = {
    "@context": "https://schema.org",
    "@type": "Product",
    name,
    description,
    sku,
    mpn,
    image: `/media/${sku}-1.jpg`,
    brand: { "@type": "Brand", name: brand },
    offers: {
      "@type": "Offer",
      price: price.toFixed(2),
      priceCurrency: "GBP",
      availability: "https://schema.org/InStock",
      seller: { "@type": "Organization", name: shopName },
    },
  };
  return `<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${name} | ${shopName}</title>
  <meta name="description" content="${description}">
  <meta property="og:type" content="product">
  <meta property="og:title" content="${name}">
  <meta property="og:site_name" content="${shopName}">
  <link rel="canonical" href="${path}">
  <link rel="stylesheet" href="/assets/theme.css">
  <script type="application/ld+json">${JSON.stringify(markup)}</script>
</head>`;
}

function showcase({ name, brand, sku, mpn, price, stock }: Product) {
  const photo = (n: number) =>
    `<li class="gallery__item"><img src="/media/${sku}-${n + 1}.jpg" alt="${name}" width="640" height="640"></li>`;
  const priceBreak = (quantity: number, n: number) =>
    `<tr><td>${quantity}+</td><td>£${(price * (1 - n / 20)).toFixed(2)}</td></tr>`;
  return `<section class="product">
    <ul class="gallery">${times(4, photo).join("")}</ul>
    <div class="product__summary">
      <h1 class="product__title">${name}</h1>
      <dl class="product__codes">
        <dt>Brand</dt><dd>${brand}</dd><dt>SKU</dt><dd>${sku}</dd><dt>Manufacturer part number</dt><dd>${mpn}</dd>
      </dl>
      <p class="product__price"><span class="price">£${price.toFixed(2)}</span> <small>ex VAT</small></p>
      <table class="price-breaks">
        <tr><th>Quantity</th><th>Unit price</th></tr>${list([1, 10, 50, 100], priceBreak)}
      </table>
      <p class="product__stock">${icon("tick")} ${stock} in stock</p>
      <p class="product__delivery">${icon("van")} Delivery in 2-3 working days</p>
      <form class="product__form" method="post" action="/basket">
        <input type="hidden" name="sku" value="${sku}">
        <label>Quantity <input type="number" name="quantity" value="1" min="1"></label>
        <button class="button button--primary" type="submit">Add to basket</button>
      </form>
    </div>
  </section>`;
}

function details(random: Random) {
  const row = ([name, unit]: string[]) =>
    `<tr class="specs__row"><th scope="row">${name}</th><td class="specs__value">${1 + random(400)} ${unit}</td></tr>`;
  const review = () =>
    `<article class="review">
      <header class="review__header"><span class="stars stars--${3 + random(3)}"></span> Verified buyer</header>
      <p class="review__body">${prose(random, 3)}</p>
    </article>`;
  return `<section class="product-description">
    <h2 class="section-title">Description</h2>
    ${times(7, () => `<p>${prose(random, 5)}</p>`).join("\n    ")}
    <ul class="features">${times(6, () => `<li>${prose(random, 1)}</li>`).join("")}</ul>
  </section>
  <section class="specs">
    <h2 class="section-title">Specification</h2>
    <table class="specs__table"><tbody>${list(SPECIFICATIONS, row)}</tbody></table>
  </section>
  <section class="reviews"><h2 class="section-title">Reviews</h2>${times(8, review).join("")}</section>`;
}

function tile({ name, brand, sku, price, path }: Product) {
  return `<li class="grid__item">
      <div class="card" data-sku="${sku}">
        <a class="card__media" href="${path}" tabindex="-1">
          <img src="/media/${sku}-small.jpg" srcset="/media/${sku}-small@2x.jpg 2x" alt="${name}" loading="lazy">
        </a>
        <div class="card__body">
          <span class="card__brand">${brand}</span>
          <h3 class="card__title"><a href="${path}">${name}</a></h3>
          <p class="card__price"><span class="price">£${price.toFixed(2)}</span> <small>ex VAT</small></p>
          <button class="button button--small" type="button">${icon("eye")} Quick view</button>
        </div>
      </div>
    </li>`;
}

function menuItem({ path }: Product, position: number) {
  return `<li class="menu__item"><a class="menu__link" href="${path}">${KINDS[position % KINDS.length]} range</a></li>`;
}

function icon(name: string) {
  return `<svg class="icon" aria-hidden="true"><use href="#icon-${name}"></use></svg>`;
}

function times<T>(length: number, make: (index: number) => T) {
  return Array.from({ length }, (_, index) => make(index));
}

function list<T>(items: readonly T[], render: (item: T, index: number) => string) {
  return items.map(render).join("\n    ");
}
