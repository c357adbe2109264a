// Whole crawls of small sites that are laid out as common shop and agency software lays them out.
import assert from "node:assert/strict";
import { testBot } from "../support/bot.ts";
import { mockSite } from "../support/mock-site.ts";

const GOODS = ["Wicker basket", "Oak stool", "Linen apron", "Copper pan"].map((name, at) => ({
  id: at + 11,
  name,
  slug: name.toLowerCase().replace(" ", "-"),
  price: `${at + 1}4.50`,
}));
const HOMES = ["Mill Lane", "Fen Road", "Quay Street", "Oak Close"].map((street, at) => ({
  id: at + 101,
  name: `${street}, Ely, CB7 4D${"ABDE"[at]}`,
  slug: street.toLowerCase().replace(" ", "-"),
  beds: at + 2,
  price: at === 3 ? "POA" : `£${at + 2}50,000`,
}));

const html = (title, body) =>
  `<!doctype html><html lang="en-GB"><title>${title} | Fenland</title><header><a href="/">Fenland</a></header>${body}`;
const each = (items, pagesOf) => Object.assign({}, ...items.map(pagesOf));
const hidden = (name, value) => `<input type="hidden" name="${name}" value="${value}">`;

const SHOPS = {
  "tables, one script and a currency parameter"() {
    const address = ({ id }, more = "") => `/product_info.php?products_id=${id}${more}`;
    const row = (more) => (good) =>
      `<tr><td><a href="${address(good, more)}"><img src="/i/${good.id}.jpg"></a><td><a href="${
        address(good, more)
      }">${good.name}</a>
      <td>£${good.price}<td><a href="/index.php?action=buy_now&products_id=${good.id}">Buy Now</a>`;
    const page = (good, price) =>
      html(
        good.name,
        `<link rel="canonical" href="/product_info.php"><form><h1>${good.name}</h1><p class="price">${price}</p>
      <img src="/i/${good.id}.jpg">${hidden("products_id", good.id)}<button>Add to Cart</button></form>
      <a href="${
          address(good, "&currency=EUR")
        }">Euro</a> <a href="/product_reviews.php?products_id=${good.id}">Reviews</a>`,
      );
    return {
      "/": html(
        "Welcome",
        `<h1>New in</h1><table>${GOODS.map(row("")).join("")}</table><a href="/index.php?cPath=2">Kitchen</a>`,
      ),
      "/index.php?cPath=2": html("Kitchen", `<h1>Kitchen</h1><table>${row("&cPath=2")(GOODS[3])}</table>`),
      ...each(GOODS, (good) => ({
        [address(good)]: page(good, `£${good.price}`),
        [address(good, "&cPath=2")]: page(good, `£${good.price}`),
        [address(good, "&currency=EUR")]: page(good, "€99.00"),
        [`/product_reviews.php?products_id=${good.id}`]: page(good, `£${good.price}`),
      })),
    };
  },
  "tiles with quick views, filters and a second language"() {
    const tile = (good) =>
      `<div class="col"><article class="miniature"><a href="/en/${good.slug}.html"><img src="/${good.id}-home/${good.slug}.jpg"></a>
      <a href="/en/quickview?product_id=${good.id}">Quick view</a><h2><a href="/en/${good.slug}.html">${good.name}</a></h2>
      <span class="price">£${good.price}</span><p>In stock</p><button>Add to cart</button></article></div>`;
    const main = (good, name = good.name) =>
      `<img src="/${good.id}-large/${good.slug}.jpg"><h1>${name}</h1><span class="price">£${good.price}</span>
      <form>${hidden("id_product", good.id)}<button>Add to cart</button></form>`;
    const page = (good, name = good.name) =>
      html(
        name,
        `${main(good, name)}<p>Reference: demo_${good.id}</p><p>In stock</p><a href="/fr/${good.id}.html">Français</a>
      <section><h2>3 more in this category</h2><div>${
          GOODS.filter((other) => other !== good).map(tile).join("")
        }</div></section>`,
      );
    return {
      "/": html("Home", `<h1>Home</h1><div>${GOODS.map(tile).join("")}</div><a href="/en/home?q=Oak">Oak</a>`),
      "/en/home?q=Oak": html("Home", `<h1>Home</h1><p>There is 1 product.</p><div>${tile(GOODS[1])}</div>`),
      ...each(GOODS, (good) => ({
        [`/en/${good.slug}.html`]: page(good),
        [`/fr/${good.id}.html`]: page(good, `Article ${good.slug.toUpperCase().slice(-3)}`),
        [`/en/quickview?product_id=${good.id}`]: main(good),
      })),
    };
  },
  "numbered paths beside named ones"() {
    const page = (good) =>
      html(
        good.name,
        `<h1>${good.name}</h1><img src="/styles/big/${good.slug}.jpg?itok=${Math.random()}"><div class="price">£${good.price}</div>
      <form>${
          hidden("form_id", `order_item_add_to_cart_form_product_${good.id}`)
        }<input type="submit" value="Add to cart"></form>`,
      );
    const row = (path) => (good) =>
      `<div class="views-row"><a href="${path(good)}">${good.name}</a><div>£${good.price}</div></div>`;
    const [named, numbered] = [({ slug }) => `/kitchen/${slug}`, ({ id }) => `/product/${id}`];
    return {
      "/": html(
        "Shop",
        `<h1>Shop</h1><div>${GOODS.map(row(named)).join("")}</div><div>${GOODS.map(row(numbered)).join("")}</div>`,
      ),
      ...each(GOODS, (good) => ({ [named(good)]: page(good), [numbered(good)]: page(good) })),
    };
  },
};

const facts = (home) => `<ul><li>${home.beds} Bedrooms</li><li>1 Bathroom</li><li>Detached house</li></ul>`;
const AGENTS = {
  "labelled cards, archives and a page for printing"() {
    const card = (home) =>
      `<div class="item-listing"><a href="/status/for-sale/" class="label">For Sale</a><ul><li class="item-price">${home.price}</li></ul>
      <a href="/property/${home.slug}/"><img src="/${home.id}-592x444.jpg"></a>
      <h2><a href="/property/${home.slug}/">${home.beds} bed house</a></h2><address>${home.name}</address>${facts(home)}
      <a href="/agent/fenland/">Fenland</a></div>`;
    const main = (home) =>
      `<h1>${home.beds} bed house for sale</h1><address>${home.name}</address><img src="/${home.id}.jpg">`;
    const list = (title, homes) =>
      html(title, `<h1>${title}</h1><div>${homes.map(card).join("")}</div><a href="/city/ely/page/2/">2</a>`);
    return {
      "/": list("Find your home", HOMES),
      "/status/for-sale/": list("For Sale", HOMES),
      "/city/ely/page/2/": list("Ely", HOMES.slice(3)),
      "/agent/fenland/": list("Fenland", HOMES.slice(0, 1)),
      ...each(HOMES, (home) => ({
        [`/property/${home.slug}/`]: html(
          `${home.beds} bed house`,
          `${main(home)}
          <div><h3><a href="/agent/fenland/">Fenland</a></h3><p class="price">${home.price}</p></div>${
            facts(home)
          }<p>Freehold</p>
          <a href="/?print=${home.id}">Print</a><div>${
            HOMES.filter((other) => other !== home).map(card).join("")
          }</div>`,
        ),
        [`/?print=${home.id}`]: html(`${home.beds} bed house`, `${main(home)}<p>${home.price}</p>${facts(home)}`),
      })),
    };
  },
  "hand-built boxes whose only link is a button"() {
    const box = (home) =>
      `<div class="prop"><img src="/${home.id}.jpg"><h2>${home.name}</h2><p>${home.price}</p>${facts(home)}
      <a href="/details.asp?pid=${home.id}">More details</a></div>`;
    return {
      "/": html(
        "Sales",
        `<h1>Sales</h1>${
          HOMES.map(box).join("")
        }<a href="/list.asp?beds=2">2 beds</a><a href="/list.asp?beds=5">5 beds</a>`,
      ),
      "/list.asp?beds=2": html("Search", `<h1>Your search</h1>${box(HOMES[0])}`),
      "/list.asp?beds=5": html("Search", box(HOMES[2])),
      ...each(HOMES, (home) => ({
        [`/details.asp?pid=${home.id}`]: html(
          "Details",
          `<h2>${home.name}</h2><p>For sale</p><p>${home.price}</p>${facts(home)}`,
        ),
      })),
    };
  },
};

for (const [preset, layouts, items] of [["parts", SHOPS, GOODS], ["property", AGENTS, HOMES]] as const) {
  for (const [name, pagesOf] of Object.entries(layouts)) {
    Deno.test(`a site of ${name} gives one record for each item`, async () => {
      await using site = await mockSite(pagesOf());
      await using bot = await testBot({ preset });
      await bot.crawl([site.url()]);
      const found = (await bot.records()).map(({ data, url }) => {
        assert.match(url, /products_id=\d+$|\/en\/[a-z-]+\.html|\/(?:kitchen|product|property)\/.|pid=/);
        return `${data.name ?? data.address} ${data.price ?? data.priceQualifier}`;
      });
      assert.deepEqual(found.sort(), items.map(({ name, price }) => `${name} ${price.replace(/[£,]/g, "")}`).sort());
    });
  }
}
