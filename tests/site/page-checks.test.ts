import assert from "node:assert/strict";
import { parsePage } from "../../src/parse/page.ts";
import { MARKUP_CHECKS, problemsOf } from "../../src/site/health/page-checks.ts";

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
