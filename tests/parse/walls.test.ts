import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { parsePage } from "../../src/parse/page.ts";
import { challengeInHeaders, wallOf } from "../../src/parse/walls.ts";
import { CHALLENGES } from "../support/challenges.ts";
import { sharedData, withoutSharedData } from "../support/shared-data.ts";

const wall = (html: string, status = 200) => wallOf(parsePage(html, "https://shop.example/"), status);
const vendorIn = (html: string, status = 200) => {
  const found = wall(html, status);
  return found?.kind === "challenge" ? found.vendor : found?.kind;
};
const MENU = Array.from({ length: 40 }, (_, index) => `<a href="/${index}">Section ${index}</a>`).join("");
const FORM =
  `<form><label>Email <input></label><label>Password <input type="Password"></label><button>Go</button></form>`;

Deno.test("each vendor's challenge is recognised", () => {
  for (const { vendor, status, headers, body } of CHALLENGES) {
    assert.equal(challengeInHeaders(headers) ?? vendorIn(body, status), vendor);
  }
  assert.equal(challengeInHeaders({ "x-amzn-waf-action": ["CAPTCHA"] }), "AWS WAF");
  for (
    const [vendor, html] of [
      ["Cloudflare", `<script>window._cf_chl_opt = {}</script>`],
      ["SiteGround", `<meta http-equiv="refresh" content="0;/.well-known/sgcaptcha/?r=%2F">`],
      ["PerimeterX", `<script src="https://captcha.px-cdn.net/a/captcha.js"></script>`],
      ["Imperva", `<iframe src="/_Incapsula_Resource?a=1"></iframe>`],
      ["Imperva", `<p>Request unsuccessful. Incapsula incident ID: 1-2</p>`],
      ["Akamai", `<title>Access Denied</title>Reference&#32;&#35;18&#46;2d351ab8&#46;1557333295`],
    ]
  ) assert.equal(vendorIn(html), vendor);
});

Deno.test("a mark on a page with many links or much text is not a challenge", () => {
  for (const { body } of CHALLENGES) {
    assert.equal(wall(body + MENU), undefined);
    assert.equal(wall(`${body}<p>${"An article. ".repeat(200)}</p>`), undefined);
  }
});

Deno.test("a vendor's mere presence proves nothing, even on a small page", () => {
  const headers = {
    "set-cookie": ["cf_clearance=1", "aws-waf-token=1", "datadome=1", "_px3=1", "_abck=1"],
    "x-amzn-requestid": "1",
    "x-datadome": "protected",
    "x-iinfo": "1",
    "x-sucuri-id": "1",
    server: "Vercel",
  };
  assert.equal(challengeInHeaders(headers), undefined);
  for (
    const html of [
      `<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>`,
      `<script src="https://js.datadome.co/tags.js"></script><link rel=preconnect href="//geo.captcha-delivery.com">`,
      `<script>window._pxAppId = "PX1"</script>`,
      `<div id="app"></div><script src="/app.js"></script><script src="/_Incapsula_Resource?a=1"></script>`,
      `<p>${"A bolt. ".repeat(30)}</p><script src="/_Incapsula_Resource?a=1"></script>`,
      `<h1>Anubis statue</h1><p>Protected by Sucuri</p><code>_cf_chl_opt px-captcha</code>`,
      `<title>Access Denied</title><p>A novel.</p>`,
    ]
  ) assert.equal(wall(html), undefined, html);
});

Deno.test("a CAPTCHA widget is a challenge only with an error status or a title that says so", () => {
  for (
    const [vendor, name] of [["reCAPTCHA", "g-recaptcha"], ["hCaptcha", "h-captcha"], ["Turnstile", "cf-turnstile"]]
  ) {
    const widget = `<form><div class="${name}"></div></form>`;
    assert.equal(vendorIn(`<title>Contact us</title>${widget}`), undefined);
    assert.equal(vendorIn(widget, 404), undefined);
    assert.equal(vendorIn(widget, 503), vendor);
    assert.equal(vendorIn(`<h1>Please confirm you’re human</h1>${widget}`), vendor);
  }
  assert.equal(wall(`<title>Are you human?</title><p>A quiz.</p>`), undefined);
  assert.equal(wall(`<script src="https://www.google.com/recaptcha/api.js?render=key"></script>`, 500), undefined);
});

Deno.test("a page that is just a password form is a login wall", () => {
  for (
    const html of [
      FORM,
      `<h1>Acme Trade</h1>${FORM}<a href="/forgot">Forgotten it?</a>`,
      `<title>Sign in | Acme</title><nav>${MENU}</nav><p>${"Trade only. ".repeat(30)}</p>${FORM}`,
    ]
  ) assert.deepEqual(wall(html), { kind: "login" }, html);
});

Deno.test("a login box beside a page's content is not", () => {
  for (
    const html of [
      `<header>${FORM}</header><h1>Bolt</h1>`,
      `<div hidden>${FORM}</div><div id="app"></div>`,
      `<div>${FORM}</div><h1>Password safe</h1><p>£4.20</p>`,
      `<div>${FORM}</div><h1>Acme</h1><a href="/a">Bolts</a><a href="/b">Nuts</a><a href="/c">Pins</a>`,
      `<div>${FORM}</div><h1>About</h1><p>${"We make bolts. ".repeat(10)}</p>`,
      `<title>Login security</title><p>${"An article. ".repeat(200)}</p>${FORM}`,
    ]
  ) assert.equal(wall(html), undefined, html);
  assert.equal(wall(FORM, 404), undefined);
});

Deno.test({ name: "no saved page is taken for a wall", ignore: withoutSharedData }, () => {
  for (const type of ["product", "property", "business"]) {
    const labels = JSON.parse(readFileSync(sharedData(`${type}/labels.json`), "utf8"));
    assert.ok(labels.length > 0);
    for (const { file, url } of labels) {
      const page = parsePage(gunzipSync(readFileSync(sharedData(`${type}/${file}`))), url);
      assert.equal(wallOf(page, 200), undefined, file);
    }
  }
});
