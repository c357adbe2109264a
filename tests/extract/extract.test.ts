import { deepStrictEqual, equal, ok } from "node:assert/strict";
import { assert, constantFrom, property, string } from "fast-check";
import { LIMITS } from "../../src/core/limits.ts";
import { extractorsVersion, extractPage } from "../../src/crawl/extract-page.ts";
import { defineExtractor } from "../../src/extract/define.ts";
import { digestOf } from "../../src/extract/findings.ts";
import { parsePage } from "../../src/parse/page.ts";
import { RECORD_TYPE_NAMES } from "../../src/policy/policy.ts";
import { optionsWith, promising } from "./options.ts";

const URL = "https://shop.example/p/1";
const giving = (records: { key: string; data: object }[]) =>
  extractPage(
    parsePage("", URL),
    optionsWith({ types: [], custom: [defineExtractor({ type: "a", extract: () => records })] }),
  ).findings;

Deno.test("findings are distinct and bounded", () => {
  const findings = giving(Array.from({ length: 2000 }, (_, index) => ({ key: `k${index >> 1}`, data: { index } })));
  equal(findings.length, LIMITS.recordsPerPage);
  deepStrictEqual(findings[1].data, { index: 2 });
});

Deno.test("NUL is taken out, a value with a lone surrogate is left out, and all else is kept", async () => {
  await assert(
    property(string({ unit: constantFrom("\0", "\ud83d", "\ude00", "\\", "u0000", "ud800", '"', "é") }), (text) => {
      const [{ key, data }] = giving([{ key: `k${text}`, data: { text } }]);
      const clean = text.toWellFormed().replaceAll("\0", "");
      const expected = text.isWellFormed() ? [`k${clean}`, clean] : [digestOf(`k${clean}`), undefined];
      deepStrictEqual([key, data.text], expected);
    }),
    { seed: 4, numRuns: 300 },
  );
});

Deno.test("each built-in type takes a record from a rule", () => {
  const page = parsePage("<p>£1,200</p><b>Acme</b>", URL);
  for (const type of RECORD_TYPE_NAMES) {
    const fields = type === "business" ? { name: { selector: "b" } } : { price: { selector: "p" } };
    const [{ data }] =
      extractPage(page, optionsWith({ types: [type], rules: [{ url: "/p/", type, fields: fields as never }] }))
        .findings;
    if (type === "business") equal(data.name, "Acme");
    else deepStrictEqual([Number(data.price), data.currency], [1200, "GBP"]);
  }
});

Deno.test("the page's text is kept only for the model", () => {
  const page = parsePage("<nav>Menu</nav><h1>Bolt</h1><footer>Legal</footer>", URL);
  const custom = [defineExtractor({ type: "a", extract: () => ({ data: {} }) })];
  equal(extractPage(page, optionsWith({ custom, forModel: true })).modelText, "Bolt");
  ok(!("modelText" in extractPage(page, optionsWith({ custom }))));
});

Deno.test("the version follows all that shapes a record, and nothing else", () => {
  const custom = (version: number) => [defineExtractor({ type: "a", version, extract: () => undefined })];
  const versions = [
    optionsWith(),
    optionsWith({ types: ["product", "property"] }),
    optionsWith({ rules: [{ url: "/", type: "product", fields: { name: { selector: "h1" } } }] }),
    optionsWith({ promises: promising("address-precision") }),
    optionsWith({ custom: custom(1) }),
    optionsWith({ custom: custom(2) }),
  ].map(extractorsVersion);
  equal(new Set(versions).size, versions.length);
  equal(extractorsVersion(optionsWith({ types: ["property", "product"], promises: promising("signed") })), versions[1]);
});
