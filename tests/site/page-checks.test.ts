import assert from "node:assert/strict";
import { parsePage } from "../../src/parse/page.ts";
import { MARKUP_CHECKS, OWNER_CHECKS, problemsOf } from "../../src/site/health/page-checks.ts";

const HEAD = `<title>Acme</title><meta name="Description" content="Bolts">`;
const problems = (html: string, url = "https://acme.example/") => problemsOf(parsePage(html, url), MARKUP_CHECKS);
const kinds = (html: string) => problems(html).map(({ kind }) => kind);

Deno.test("a missing or empty title or description is a problem", () => {
  assert.deepEqual(kinds(HEAD), []);
  for (const html of ["", `<title> </title><meta name=description content=" "><svg><title>Icon</title></svg>`]) {
    assert.deepEqual(kinds(html), ["missing-title", "missing-description"]);
  }
});

Deno.test("mixed content names each resource that an HTTPS page loads over HTTP", () => {
  const html =
    `${HEAD}<script src="HTTP://cdn.example/a.js"></script><link rel=stylesheet href="http://cdn.example/a.css">
    <img src="http://cdn.example/a.png" srcset="/b.png 1x,http://cdn.example/c.png 2x"><img src="http://cdn.example/a.png">
    <img src="//cdn.example/d.png"><a href="http://other.example/">x</a><link rel=canonical href="http://acme.example/">`;
  assert.deepEqual(
    problems(html).map(({ kind, detail }) => `${kind} ${/http:\/\/cdn\.example\/([\w.]+)/.exec(detail)?.[1]}`),
    ["a.js", "a.css", "a.png", "c.png"].map((name) => `mixed-content ${name}`),
  );
  assert.deepEqual(problems(html, "http://acme.example/"), []);
  assert.deepEqual(kinds(`${HEAD}<base href="http://acme.example/"><img src="a.png">`), ["mixed-content"]);
  const gallery = Array.from({ length: 50 }, (_, index) => `<img src="http://cdn.example/${index}">`).join("");
  assert.equal(problems(HEAD + gallery).length, 10);
});

Deno.test("a JSON-LD block that is not valid is a problem", () => {
  assert.deepEqual(kinds(`${HEAD}<script type="application/ld+json">{"@type": </script>`), ["bad-structured-data"]);
});

const shown = (html, path = "/") =>
  problemsOf(parsePage(html, `https://acme.co.uk${path}`), OWNER_CHECKS).map(({ kind }) => kind);

Deno.test("a page in place of a site is told from a business that writes of such things", () => {
  const menu = ["a", "b", "c", "d", "e"].map((name) => `<a href="/${name}">More</a>`).join("");
  for (
    const words of [
      "This domain name has expired",
      "acme.co.uk is parked free, courtesy of a registrar",
      "The domain acme.co.uk may be for sale",
      "Website Expired",
      "This Account has been suspended.",
      "Welcome to nginx!",
    ]
  ) {
    assert.ok(shown(`<h1>${words}</h1>`).includes("parked"), words);
    assert.ok(!shown(`${menu}<p>${words}`).includes("parked"), words);
  }
  for (const words of ["Cars for sale", "Your car is parked safely", "Has your MOT expired?", "Suspended ceilings"]) {
    assert.ok(!shown(`<title>${words}</title><h1>${words}</h1>`).includes("parked"), words);
  }
});

Deno.test("a page is missing only if that is all its title or heading says", () => {
  for (const title of ["Page not found – Acme", "404", "Oops! That page can’t be found.", "Error 404: Not Found"]) {
    assert.ok(shown(`<title>${title}</title>`, "/a").includes("soft-404"), title);
  }
  for (const title of ["404 High Street", "Not found what you want?", "Lost and found"]) {
    assert.ok(!shown(`<title>${title}</title>`, "/a").includes("soft-404"), title);
  }
});

Deno.test("a call link is right in any spelling of the number that it shows", () => {
  const isWrong = (number) => shown(`<a href="tel:${number}">Call 0113 496 0123</a>`).includes("phone-link");
  const right = [
    "01134960123",
    "+441134960123",
    "+44%20113%20496%200123",
    "+44(0)1134960123",
    "0044-113-496-0123",
    "+4401134960123",
    "//01134960123",
  ];
  assert.deepEqual(right.filter(isWrong), []);
  assert.deepEqual(["01134960124", "0113496012", "", "123456789"].filter((number) => !isWrong(number)), []);
});
