// Whenever a full read would give something else, the page's checksum must differ.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { readPage } from "../../src/crawl/read-page.ts";
import { defineExtractor } from "../../src/extract/define.ts";
import { checksumOf, hasChecksum } from "../../src/parse/html/checksum.ts";
import { forbiddenReason } from "../../src/parse/urls/forbidden-links.ts";
import { tidyUrl } from "../../src/parse/urls/tidy-url.ts";
import { links, productPage } from "../support/mock-site.ts";
import { savedPages } from "../support/saved-pages.ts";
import { withoutSharedData } from "../support/shared-data.ts";

const RUNS = Number(Deno.env.get("CHECKSUM_RUNS") ?? 1);
const TOKENS = `<meta name="csrf-token" content="a1b2c3d4e5"><style>p { color: red }</style><!-- took 12 ms -->
  <script nonce="f6a7b8c9d0">window.trace = {requestId: "0a1b2c3d4e", took: 12};</script>
  <form><input type="hidden" name="form_key" value="5f6a7b8c9d"></form><a href="/basket?_wpnonce=9z8y7x6w5v">Add</a>`;
const MENU = `<nav>${links(...Array.from({ length: 14 }, (_, n) => `/c/${n}`)).replace(/^.*title>/, "")}</nav>`;
const PLAIN = `<title>Hex bolt</title><h1>Hex bolt</h1><p>$4.20</p><p>In stock</p><button>Add to basket</button>`;
const ADVERT = `<title>3 bedroom house for sale</title><main><h1>3 bedroom house for sale</h1>
  <address>Mill Lane, Ely, CB7</address><p>Guide price £325,000</p><p>Freehold</p><script>draw();</script></main>`;
const ODD = `<p title="<!--">SKU: AB-12</p><i title="-->"></i><textarea><style></textarea><p>Brand: Acme</p></style>
  <svg><style/><title>Icon</title><a href="/p/9"></a></svg><script><!-- write("<script></script>") --></script>`;

const ownPages = [
  ["product", productPage("AB-1")],
  ["product", PLAIN],
  ["product", PLAIN + ODD],
  ["product", PLAIN.replaceAll("Hex bolt", 'Key fob token="SID70060"')],
  ["product", `<title>Parts</title><h1>Parts</h1><div id="root"></div><script>start();</script>`],
  ["property", ADVERT],
  ["property", `${ADVERT}<meta property="og:image" content="/photos/house.jpg?token=1a2b3c4d5e">`],
  ["business", `<title>Rose Bakery</title><h1>Rose Bakery</h1><p>Call 01353 662345</p><p>Mon-Fri 9am-5pm</p>`],
].flatMap(([type, html]) =>
  ["", MENU].map((menu) => ({ url: "https://shop.example/p/1", type, html: html + TOKENS + menu }))
);

/** Each edit goes where one of these ends. Most are in or beside what the checksum leaves out. */
const PLACES = [
  /<!--/g,
  /<!--(?=[^>]*\d)/g,
  /<script[^>]*>/gi,
  /(?=<\/script)/gi,
  /<script/gi,
  /<style[^>]*>/gi,
  /(?:token|nonce|csrf|_key|request_?id|sess\w*id|timestamp)\W{1,4}(?:value="|content=")?\w{2}/gi,
  /(?:price|stock|availability|sku)\W{1,4}|[£$€]/gi,
  /(?:href|content|title)="/g,
  />/g,
];
const PIECES = [
  ...["7", "42", "x", "", " ", '"', "'", "<", ">", "=", "&", "-->", "--!>", "<!--", "<![CDATA[", "<svg>", "<textarea>"],
  ...[
    "<script>",
    "</script>",
    "</SCRIPT >",
    "<style>",
    "</style>",
    ' type="application/ld+json"',
    ' id="__NEXT_DATA__"',
  ],
  '<meta name="robots" content="noindex">',
  '<meta name="robots" content="nofollow">',
  '<a href="/p/new-item">New</a>',
  "<p>Out of stock</p>",
  'var item = {"name": "Hex bolt", "sku": "HB-9", "price": 4.2, "gtin": "4006381333931"};',
  'var volumeBreaks = [{"qty": 1, "price": 4.2}, {"qty": 10, "price": 3.9}];',
  'var shop = {currency: "CAD"};',
  'var home = {"id": "0bed1234", "address": "Fen Road, Ely, CB6", "bathrooms": 2, "tenure": "Leasehold"};',
  'var home = {"bedCount": 4, "bathrooms": 2};',
  'var maker = {manufacturer: "Hex"};',
  "map.setView([52.3991, 0.2624]);",
  'window.__DATA__ = {"list": [{"title": "Nut", "url": "/p/nut"}]};',
  'window._cf_chl_opt = {cType: "managed"};',
  'document.cookie = "pass=1"; location.reload();',
];
const EDIT = fc.record({
  place: fc.constantFrom(...PLACES),
  /** Which of those places, or all of them. */
  which: fc.option(fc.nat(), { freq: 3 }),
  cut: fc.constantFrom(0, 0, 0, 1, 2, 9),
  text: fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 2 }).map((pieces) => pieces.join("")),
});

function edited(html, { place, which, cut, text }) {
  const all = [...html.matchAll(place)].map((match) => match.index + match[0].length);
  const places = which === null || all.length === 0 ? all.slice(0, 300) : [all[which % all.length]];
  return [...places, html.length].map((end, n) => html.slice(n > 0 ? places[n - 1] + cut : 0, end)).join(text);
}

const bytesOf = (html) => new Uint8Array(Buffer.from(html, "latin1"));

function read({ url, type, html, more }) {
  const options = { types: [type], rules: [], promises: {}, structuredOnly: false, ...more };
  const response = { status: 200, botName: "Bot", directives: {}, now: 0, knownHash: null, context: 0 };
  const { outline, extraction, survey, stamp } = readPage(bytesOf(html), { url, options, response });
  const followed = outline.links.map((link) => new URL(tidyUrl(link.url)))
    .filter((link) => link.host === new URL(url).host && !forbiddenReason(link)).map(String);
  const records = extraction?.findings.map(({ key, data }) => ({ key, data }));
  const { directives, wall, cards, canonical } = outline;
  return { stamp, gives: { records, followed, directives, wall, cards, canonical, faults: survey?.problems } };
}

/** Gives how many edits were taken for no change, all of them rightly, and how many were not. */
function tryEdits(pages, numRuns) {
  const firstReads = new Map();
  const counts = { same: 0, changed: 0 };
  fc.assert(
    fc.property(fc.nat(pages.length - 1), EDIT, (index, edit) => {
      const page = pages[index];
      if (!firstReads.has(page)) firstReads.set(page, read(page));
      const { stamp, gives } = firstReads.get(page);
      const html = edited(page.html, edit);
      if (!stamp || html === page.html) return;
      const isSame = hasChecksum(bytesOf(html), stamp.checksum);
      counts[isSame ? "same" : "changed"]++;
      if (isSame) assert.deepEqual(read({ ...page, html }).gives, gives);
    }),
    { seed: 27, numRuns: numRuns * RUNS },
  );
  if (RUNS > 1) console.log(counts);
  return counts;
}

const asServed = (page) => ({ ...page, html: Buffer.from(page.html).toString("latin1") });

Deno.test("no edit that changes what a page gives leaves its checksum as it was", () => {
  const { same, changed } = tryEdits(ownPages.map(asServed), 4000);
  assert.ok(same > 400 && changed > 400, `${same} and ${changed}`);
});

Deno.test("nor one that changes what a rule or a user's extractor reads", () => {
  const fields = { sku: { selector: "input[name=form_key]", attribute: "value" } };
  const extract = (page) => [{ key: "1", data: { start: page.attribute("content", "meta")?.slice(0, 4) } }];
  const pages = [
    { rules: [{ type: "product", url: "shop.example/*", fields }] },
    { custom: [defineExtractor({ type: "note", extract })] },
  ].map((more) => asServed({ ...ownPages[3], more }));
  assert.equal(read(pages[0]).gives.records[0].data.sku, "5f6a7b8c9d");
  assert.equal(read(pages[1]).gives.records[1].data.start, "a1b2");
  assert.ok(tryEdits(pages, 600).same > 20);
});

Deno.test("nor on the saved pages", { ignore: withoutSharedData }, () => {
  const pages = savedPages().map(({ folder, url, bytes }) => ({
    url,
    type: folder.replace("-more", ""),
    html: bytes.toString("latin1"),
  }));
  assert.ok(tryEdits(pages, 120).same > 10);
});

Deno.test("the usual tokens do not count", () => {
  const views = [
    (token) => `<input name="__RequestVerificationToken" type="hidden" value="${token}">`,
    (token) => `<input type="hidden" name="__VIEWSTATE" id="__VIEWSTATE" value="/wE${token}==" />`,
    (token) => `<input type='hidden' name='csrfmiddlewaretoken' value='${token}'>`,
    (token) => `<link rel="stylesheet" nonce="${token}"><style nonce="${token}">.a${token} { top: 0 }</style>`,
    (token) => `<a href="/c/1?PHPSESSID=${token}&amp;page=2">Bolts</a><!-- ${token} -->`,
    (token) => `<b data-post="{&quot;form_key&quot;:&quot;${token}&quot;}"></b>`,
    (token) => `<script>var shop = {"currency":"GBP","ajax_nonce":"${token}","timestamp":${token.slice(2)}};</script>`,
    (token) => `<script>window.__CF$cv$params={r:'${token}'};</script>`,
  ];
  for (const view of views) {
    const [first, ...later] = ["ab1700000001", "cd1700000002", "ef170000000300"].map((token) =>
      asServed({ ...ownPages[1], html: ownPages[1].html + view(token) })
    );
    const { checksum, result } = read(first).stamp;
    for (const page of later) {
      assert.ok(hasChecksum(bytesOf(page.html), checksum), view("…"));
      assert.equal(read(page).stamp.result, result, view("…"));
    }
  }
});

Deno.test("a token that was read counts, and the page's other tokens still do not", () => {
  const page = asServed(ownPages.findLast(({ html }) => html.includes("house.jpg")));
  const { stamp, gives } = read(page);
  assert.match(JSON.stringify(gives.records), /1a2b3c4d5e/);
  const isSameWithout = (token) => hasChecksum(bytesOf(page.html.replace(token, "0000000000")), stamp.checksum);
  assert.deepEqual(["1a2b3c4d5e", "a1b2c3d4e5", "0a1b2c3d4e"].map(isSameWithout), [false, true, true]);
});

Deno.test("a token that happens to spell a word does not count", () => {
  const page = (id) => bytesOf(`<script>trace({view: "${id}"});</script>`);
  const isAlike = (before, after) => hasChecksum(page(after), checksumOf(page(before), "scripts").checksum);
  for (const id of ["bed0123456789abc", "012345bed6789abc", "0123456789abcbed"]) {
    assert.ok(isAlike(id, "0123456789abcdef") && isAlike("0123456789abcdef", id), id);
  }
  assert.ok(!isAlike("3 beds", "4 beds") && !isAlike("3 nuts", "4 beds"));
});

Deno.test("a token is known by each of its names", () => {
  const names = "nonce token csrf xsrf formkey request-id session_id zenid osCsid timestamp viewstate eventvalidation";
  for (const name of names.split(" ")) {
    assert.deepEqual(checksumOf(bytesOf(`<a href="/?${name}=a1b2c3d4e5">`), "tokens").tokens, ["a1b2c3d4e5"], name);
  }
});
