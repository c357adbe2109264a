import { deepStrictEqual, equal, throws } from "node:assert/strict";
import { extractPage } from "../../src/crawl/extract-page.ts";
import { type CustomExtractor, defineExtractor } from "../../src/extract/define.ts";
import { parsePage } from "../../src/parse/page.ts";
import { optionsWith } from "./options.ts";

const URL = "https://firm.example/jobs";
const page = parsePage("<ul><li id=j1><h2>Welder</h2><a href=/1>More</a><li id=j2><h2>Fitter</h2></ul>", URL);
const run = (extract: CustomExtractor["extract"], structuredOnly = false) =>
  extractPage(page, optionsWith({ types: [], structuredOnly, custom: [defineExtractor({ type: "job", extract })] }))
    .findings;

Deno.test("a custom extractor gives records of its own type", () => {
  const findings = run((page) =>
    page.select("li").map((job) => {
      const href = job.attribute("href", "a");
      const data = { title: job.text("h2"), link: href && page.resolve(href) };
      return { key: job.attribute("id"), data, evidence: { title: job.text() } };
    })
  );
  deepStrictEqual(findings.map(({ type, key, url, data }) => [type, key, url, data]), [
    ["job", "j1", URL, { title: "Welder", link: "https://firm.example/1" }],
    ["job", "j2", URL, { title: "Fitter" }],
  ]);
  deepStrictEqual(findings[0].evidence, { title: { source: "rule", text: "Welder More" } });
});

Deno.test("the key defaults to the URL, nothing gives no record, and structuredOnly runs nothing", () => {
  equal(run(() => ({ data: { a: 1 } }))[0].key, URL);
  deepStrictEqual(run(() => undefined), []);
  deepStrictEqual(run(() => ({ data: { a: 1 } }), true), []);
});

Deno.test("a faulty extractor fails the visit, and names the cause", () => {
  const faults: [() => unknown, RegExp][] = [
    [() => JSON.parse("{"), /job extractor failed.*JSON/],
    [() => Promise.reject(new Error()), /synchronous/],
    [() => ({ title: "a" }), /data/],
    [() => [{ data: {} }, { data: {} }], /key/],
    [() => ({ data: { big: 1n } }), /BigInt/],
  ];
  for (const [extract, message] of faults) {
    throws(() => run(extract as () => undefined), { failure: "extractor-error", message });
  }
});

Deno.test("a built-in or malformed name, or a bad version, is refused", () => {
  const extract = () => undefined;
  throws(() => defineExtractor({ type: "product", extract }), { name: "UsageError", message: /built-in/ });
  for (const type of ["", "Job", "a b", "1a", "a".repeat(41)]) {
    throws(() => defineExtractor({ type, extract }), /not a type name/);
  }
  throws(() => defineExtractor({ type: "job", version: 0.5, extract }), /whole number/);
});
