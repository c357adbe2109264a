// Sites whose behaviour changes after it was learnt, for every kind of belief.
import assert from "node:assert/strict";
import { audit } from "../../src/audit/audit.ts";
import { DAY } from "../../src/core/time.ts";
import { explainUrl } from "../../src/operations/sites/explain.ts";
import { redirect } from "../support/mock-site.ts";
import { SEED, Simulation } from "./simulation.ts";

const range = (length: number) => Array.from({ length }, (_, index) => index);
const DAYS = 17;
/** `revisit.max` and a day. */
const LONGEST = 7;
const BUY = "<button>Add to basket</button>";

const a = (path) => `<a href="${path}">More</a>`;
const card = (path, price) => `<li><h3><a href="${path}">A part</a></h3><p>£${price}.00</p></li>`;
const list = (cards, more = []) => `<title>Parts</title><ul>${cards.join("")}</ul>${more.map(a).join("")}`;
const markup = (sku, price, { currency = "GBP", stock = "InStock" } = {}) =>
  `<script type="application/ld+json">${
    JSON.stringify({
      "@type": "Product",
      name: `Part ${sku}`,
      sku,
      offers: { price, priceCurrency: currency, availability: stock },
    })
  }</script>`;
const item = (sku, price, { more = "", ...terms } = {}) =>
  `<title>Part ${sku}</title>${markup(sku, price, terms)}<h1>Part ${sku}</h1><p>£${price}.00</p>${more}`;
const plain = (sku, body) =>
  `<title>Part ${sku}</title><div class="item"><h1>Part ${sku}</h1><p>SKU: ${sku}</p>${body}</div>`;
const each = (length, make) => Object.fromEntries(range(length).flatMap((n) => Object.entries(make(n))));
const priced = (length, price = (n) => 10 + n, prefix = "AB") =>
  each(length, (n) => ({ [`${prefix}-${n}`]: price(n) }));

/** A shop of 48 in two lists, whose cards and pages may each lag or lead. */
const listed = ({ onCard, onPage = onCard, section = "c" }) => ({
  "/": list([], [`/${section}/a`, `/${section}/b`]),
  ...each(2, (half) => ({
    [`/${section}/${"ab"[half]}`]: list(range(24).map((n) => 24 * half + n).map((n) => card(`/p/${n}`, onCard(n))), [
      "/",
    ]),
  })),
  ...each(48, (n) => ({ [`/p/${n}`]: item(`AB-${n}`, onPage(n)) })),
});

/** Goes out of stock at a steady rate, which no card shows. */
const hidingStock = (withPrices) => ({
  pages: (day) => ({
    "/": list([], range(3).map((n) => `/c/${n}`)),
    ...each(3, (c) => ({
      [`/c/${c}`]: list(
        range(24).map((n) => 24 * c + n).map((n) => withPrices ? card(`/p/${n}`, 10 + n) : a(`/p/${n}`)),
      ),
    })),
    ...each(72, (n) => ({ [`/p/${n}`]: item(`AB-${n}`, 10 + n, { stock: isOut(n, day) ? "OutOfStock" : "InStock" }) })),
  }),
  truth: (day) => priced(72, (n) => isOut(n, day) ? "OutOfStock" : "InStock"),
  fieldOf: ({ availability }) => availability,
});
const isOut = (n, day) => Math.floor((day + (n * 7 % 72) / 12) / 6) % 2 === 1;

/** By the day, which has a fraction: each site's pages, and the true value of each of its items. */
const SITES = {
  "colour": {
    holds: "item-view",
    pages: (day) => ({
      "/": list([], range(12).map((n) => `/p/${n}`)),
      ...each(12, (n) => ({
        [`/p/${n}`]: item(`AB-${n}`, 10 + n, { more: a(`/p/${n}?colour=red`) }),
        [`/p/${n}?colour=red`]: day < 2.5 ? item(`AB-${n}`, 10 + n) : item(`RED-${n}`, 30 + n),
      })),
    }),
    truth: (day) => ({ ...priced(12), ...day >= 2.5 && priced(12, (n) => 30 + n, "RED") }),
  },
  "collections": {
    holds: "alias",
    pages: (day) => ({
      "/": list([], range(20).map((n) => `/collections/c/products/x${n}`)),
      ...each(20, (n) => {
        const page = item(`AB-${n}`, 10 + n, { more: `<link rel="canonical" href="/products/x${n}">` });
        return { [`/collections/c/products/x${n}`]: page, [`/products/x${n}`]: day < 2.5 ? page : undefined };
      }),
    }),
    truth: () => priced(20),
  },
  "filters": {
    holds: "list-view",
    pages: (day) => ({
      "/": list([], range(8).map((c) => `/category/${c}`)),
      ...each(8, (c) => {
        const cards = [c, c + 8].map((n) => card(`/p/${n}`, 10 + n));
        return {
          [`/category/${c}`]: list(cards, [`/category/${c}?show=new`]),
          [`/category/${c}?show=new`]: list([...cards, ...day < 2.5 ? [] : [card(`/p/${c + 16}`, 26 + c)]]),
        };
      }),
      ...each(24, (n) => ({ [`/p/${n}`]: item(`AB-${n}`, 10 + n) })),
    }),
    truth: (day) => priced(day < 2.5 ? 16 : 24),
  },
  "tags": {
    holds: "barren",
    pages: (day) => ({
      "/": list(range(4).map((n) => card(`/p/${n}`, 10 + n)), range(20).map((n) => `/tag/t${n}`)),
      ...each(
        20,
        (t) => ({ [`/tag/t${t}`]: list([0, 1, ...day < 2.5 ? [] : [t + 4]].map((n) => card(`/p/${n}`, 10 + n))) }),
      ),
      ...each(24, (n) => ({ [`/p/${n}`]: item(`AB-${n}`, 10 + n) })),
    }),
    truth: (day) => priced(day < 2.5 ? 4 : 24),
  },
  "switcher": {
    holds: "item-view",
    pages: () => ({
      "/": list([], range(20).map((n) => `/p/${n}`)),
      ...each(20, (n) => ({
        [`/p/${n}`]: item(`AB-${n}`, 10 + n, {
          more: ["USD", "EUR"].map((to) => a(`/p/${n}?set_currency=${to}`)).join(""),
        }),
        [`/p/${n}?set_currency=USD`]: redirect(`/p/${n}`),
        [`/p/${n}?set_currency=EUR`]: redirect(`/p/${n}`),
      })),
    }),
    truth: () => priced(20),
  },
  "cached": {
    // A card changes before the day's run, and its page after it.
    pages: (day) => listed({ onCard: (n) => (day < 1.9 ? 10 : 60) + n, onPage: (n) => (day < 2.3 ? 10 : 60) + n }),
    truth: (day) => priced(48, (n) => (day < 2.3 ? 10 : 60) + n),
  },
  "sale": {
    pages: (day) =>
      listed({ onCard: (n) => day > 1.9 && day < 2.4 ? 5 : laterRise(n, day), onPage: (n) => laterRise(n, day) }),
    truth: (day) => priced(48, (n) => laterRise(n, day)),
  },
  "renamed": {
    pages: (day) => listed({ onCard: (n) => laterRise(n, day), section: day < 2.5 ? "c" : "range" }),
    truth: (day) => priced(48, (n) => laterRise(n, day)),
  },
  "stock": hidingStock(true),
  "stock-unlisted": hidingStock(false),
  "script": {
    pages: (day) => ({
      "/": `<title>Shop</title><div id="app"></div><script src="/app.js"></script>`,
      "/sitemap.xml": {
        headers: { "content-type": "application/xml" },
        body: `<urlset>${
          range(50).map((n) => `<url><loc>https://script.example/p/${n}</loc></url>`).join("")
        }</urlset>`,
      },
      ...each(50, (n) => ({ [`/p/${n}`]: day < 2.5 || n >= 20 ? item(`AB-${n}`, 10 + n) : undefined })),
    }),
    truth: (day) => Object.fromEntries(Object.entries(priced(50)).slice(day < 2.5 ? 0 : 20)),
  },
  "call": {
    holds: "place",
    pages: (day) => ({
      "/": list([], range(30).map((n) => `/p/${n}`)),
      ...each(30, (n) => {
        const instead = day > 2.5 && ["Call for price. Delivery from £6.95", "Log in to see your price. RRP £99"][n];
        return {
          [`/p/${n}`]: plain(`AB-${n}`, `<p><span class="price">${instead || `£${10 + n}.00`}</span></p>${BUY}`),
        };
      }),
    }),
    truth: (day) => priced(30, (n) => day > 2.5 && n < 2 ? undefined : 10 + n),
  },
  "swap": {
    holds: "decoy",
    // The place of the price comes to hold an accessory's, and the decoy the price.
    pages: (day) => ({
      "/": list([], range(12).map((n) => `/p/${n}`)),
      ...each(12, (n) => {
        const boxes = [[10 + n, "own"], [n + 1, "kit"]].map(([price], at) =>
          `<div class="${
            ["own", "kit"][day < 2.5 ? at : 1 - at]
          }"><p class="price">£${price}.00</p>${BUY}<p>Boxed</p></div>`
        );
        return { [`/p/${n}`]: plain(`AB-${n}`, boxes.join("")) };
      }),
    }),
    truth: () => priced(12),
  },
  "dollars": {
    holds: "currency",
    pages: (day) => ({
      "/": list([], range(24).map((n) => `/p/${n}`)),
      ...each(24, (n) => ({
        [`/p/${n}`]: (n % 2 === 0 ? markup(`AB-${n}`, 10 + n, { currency: day < 2.5 ? "CAD" : "AUD" }) : "") +
          plain(`AB-${n}`, `<p class="price">$${10 + n}.00</p>${BUY}`),
      })),
    }),
    truth: (day) => priced(24, () => day < 2.5 ? "CAD" : "AUD"),
    fieldOf: ({ currency }) => currency,
    mayLack: true,
  },
};

function laterRise(n: number, day: number) {
  return 10 + n + (day > 11.5 + n % 4 && n < 8 ? 50 : 0);
}

Deno.test(`sites that change after they were learnt (seed ${SEED})`, async (t) => {
  await using simulation = new Simulation(4);
  const dayAt = (now) => (now - simulation.start) / DAY;
  const sites = Object.entries(SITES).map(([name, { fieldOf = ({ price }) => price && Number(price), ...site }]) => ({
    ...site,
    fieldOf,
    name: `${name}.example`,
    log: [],
    /** What was published, and what was true, twice a day. */
    samples: [],
    reply(url, _, now) {
      const page = url.pathname === "/robots.txt" ? "User-agent: *" : site.pages(dayAt(now))[url.pathname + url.search];
      return typeof page === "string" ? { body: page } : page ?? { status: 404 };
    },
  }));
  const named = (name) => sites.find((site) => site.name === `${name}.example`);
  for (const day of range(2 * DAYS).map((half) => half / 2 + 0.45)) {
    simulation.at(day * DAY, async () => {
      for (const site of sites) {
        const records = await Array.fromAsync(simulation.store.records({ site: site.name }));
        const published = Object.fromEntries(records.map(({ data }) => [data.sku, site.fieldOf(data)]));
        site.samples.push({ day, published, truth: site.truth(day) });
      }
    });
  }
  let held, explained;
  simulation.at(2 * DAY, async () => {
    held = await simulation.store.db.selectFrom("beliefs").innerJoin("origins", "origins.id", "origin_id")
      .select(["site", "kind"]).where("state", "=", "held").execute();
    explained = await explainUrl(
      simulation.store,
      simulation.policy,
      new URL("https://colour.example/p/11?colour=red"),
    );
  });
  await simulation.run(DAYS, sites);

  const wrongIn = ({ published, truth }) =>
    Object.keys({ ...published, ...truth }).filter((sku) =>
      published[sku] !== truth[sku] || sku in published !== sku in truth
    );
  const asked = (site, test) => site.log.filter(({ at, url }) => test(dayAt(at), url)).length;

  await t.step("each belief was held before its site changed, and explain names it", () => {
    const unlearnt = sites.filter(({ name, holds }) =>
      holds && !held.some(({ site, kind }) => site === name && kind === holds)
    );
    assert.deepEqual(unlearnt.map(({ name }) => name), []);
    assert.match(explained.beliefs[0].says, /parameter colour shows the same item/);
    assert.ok(Date.parse(explained.beliefs[0].checkedAt) < simulation.start + 2 * DAY);
  });

  await t.step("no value is published that the site has never shown for that item", () => {
    const invented = sites.flatMap(({ name, samples, mayLack, truth }) =>
      [{ day: 0, truth: truth(0), published: {} }, ...samples].flatMap(({ day, published }, _, history) =>
        Object.entries(published).filter(([sku, value]) =>
          !(mayLack && value === undefined) &&
          !history.some((then) => then.day <= day && sku in then.truth && then.truth[sku] === value)
        ).map(([sku, value]) => `${name} day ${day}: ${sku} ${value}`)
      )
    );
    assert.deepEqual(invented, []);
  });

  await t.step("nothing is missing or out of date for longer than revisit.max and a day", () => {
    const late = sites.flatMap(({ name, samples }) =>
      samples.slice(2 * LONGEST).flatMap((sample, from) =>
        wrongIn(sample).filter((sku) =>
          samples.slice(from, from + 2 * LONGEST).every((then) => wrongIn(then).includes(sku))
        )
          .map((sku) => `${name} day ${sample.day}: ${sku}`)
      )
    );
    assert.deepEqual(late, []);
  });

  await t.step("a working address takes over before its record goes", () => {
    assert.deepEqual(named("collections").samples.flatMap(wrongIn), []);
  });

  await t.step("a home page that a script draws is no sign of an outage", () => {
    const { samples } = named("script");
    assert.ok(samples.every(({ published }) => range(30).every((n) => `AB-${n + 20}` in published)));
    assert.deepEqual(wrongIn(samples.at(-1)), []);
  });

  await t.step("a page that lags behind its card is looked at again the next day", () => {
    assert.deepEqual(named("cached").samples.filter(({ day }) => day > 3.4).flatMap(wrongIn), []);
  });

  await t.step("lists are trusted again after a sale and after a renaming", () => {
    for (const site of [named("sale"), named("renamed")]) {
      const stale = site.samples.filter((sample, at) =>
        at > 1 && wrongIn(sample).some((sku) => wrongIn(site.samples[at - 2]).includes(sku))
      );
      assert.deepEqual(stale.map(({ day }) => day), [], site.name);
      assert.ok(asked(site, (day) => day > 11) < 6 * 52 * 0.4, site.name);
    }
  });

  await t.step("stock that the cards do not show is no staler than with no lists", () => {
    const [withLists, without] = ["stock", "stock-unlisted"].map((name) =>
      named(name).samples.map((sample) => wrongIn(sample).length)
    );
    assert.ok(Math.max(...withLists) <= Math.max(...without), `${withLists} against ${without}`);
  });

  await t.step("links that only redirect back are dropped, but for a check in each revisit.max", () => {
    const switching = (from, to) =>
      asked(named("switcher"), (day, url) => day >= from && day < to && url.includes("set_currency"));
    assert.ok(switching(0, 1) <= 7, String(switching(0, 1)));
    for (const from of [1, 7]) assert.ok(switching(from, from + 6) >= 1 && switching(from, from + 6) <= 4);
  });

  await t.step("checks are logged as such, and break no promise", async () => {
    const checks = await simulation.store.db.selectFrom("requests").select("site").distinct().where("is_check", "=", 1)
      .execute();
    for (const name of ["colour", "filters", "tags", "switcher", "stock"]) {
      assert.ok(checks.some(({ site }) => site === named(name).name), name);
    }
    assert.deepEqual((await audit(simulation.store, simulation.policy)).breaches, []);
  });
});
