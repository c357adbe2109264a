import { deepStrictEqual, equal, match, ok } from "node:assert/strict";
import type { Fields } from "../../src/core/records.ts";
import { Draft } from "../../src/extract/candidates.ts";
import { formatExplanation } from "../../src/extract/explain.ts";
import type { ExtractOptions } from "../../src/extract/extraction.ts";
import type { Extractor } from "../../src/extract/extractor.ts";
import { parsePage } from "../../src/parse/page.ts";
import type { Rule } from "../../src/policy/policy.ts";
import { readAlone } from "../support/read-alone.ts";
import { optionsWith, promising } from "./options.ts";

/** Each `<article>` is an item. Its attributes are its markup, and its `<h1>` is its visible name. */
const toy: Extractor<Fields> = {
  type: "product",
  version: 1,
  fields: { name: { onConflict: "report" }, tags: { gathers: 5 } },
  read: (page) =>
    page.byTag("article").map((article) => {
      const { variant, ...fields } = article.attribs;
      const draft = new Draft<Fields>({ "an attribute": 0.9, "the heading": 0.6 }, variant);
      draft.offer(fields, { source: "meta", text: Object.values(fields).join() }, "an attribute");
      for (const name of page.byTag("h1", article).map((heading) => page.textOf(heading))) {
        draft.offer({ name }, { text: name }, "the heading");
      }
      return draft;
    }),
  accepts: ({ data }) => "name" in data,
  key: (data) => data.sku as string | undefined,
  readField(field, text) {
    if (field === "price") return text.startsWith("£") ? { price: text.slice(1), currency: "GBP" } : undefined;
    return { [field]: field === "tags" ? [text] : text };
  },
  keepPromises({ data }, promises) {
    if (promises["facts-only"] && String(data.name).includes("secret")) delete data.name;
  },
};

const URL = "https://shop.example/p/1";
const read = (html: string, changes?: Partial<ExtractOptions>) =>
  readAlone({ fields: {}, extractor: toy }, parsePage(html, `${URL}#top`), optionsWith(changes));
const ruled = (fields: Rule["fields"], url = "/p/"): { rules: Rule[] } => ({
  rules: [{ url, type: "product", fields }],
});
const dataOf = (html: string, changes?: Partial<ExtractOptions>) =>
  read(html, changes).findings.map(({ data }) => data);

Deno.test("the key is the item's own id, else the URL, plus the variant where needed", () => {
  const { findings } = read(`<article name=a sku=A variant=red></article><article name=a sku=A variant=blue></article>
    <article name=a variant=green></article><article sku=nameless></article>`);
  deepStrictEqual(findings.map(({ key }) => key), ["A", "A#blue", `${URL}#green`]);
});

Deno.test("a canonical is trusted unless it leaves the site or names the home page", () => {
  const keyWith = (href: string) => read(`<link rel=canonical href="${href}"><article name=a>`).findings[0].key;
  equal(keyWith("https://www.shop.example/bolt#x"), "https://www.shop.example/bolt");
  equal(keyWith("/?product=7"), "https://shop.example/?product=7");
  for (const href of ["https://other.example/bolt", "/", "/en-gb/", "/index.php", "javascript:x"]) {
    equal(keyWith(href), URL, href);
  }
});

Deno.test("long keys are cut and stay distinct, and evidence is cut short", () => {
  const long = "x".repeat(400);
  const [first, second] = read(`<article name=a sku=${long}1></article><article name=a sku=${long}2>`).findings;
  ok(first.key.length <= 300 && first.key !== second.key);
  equal(first.evidence.sku.text.length, 160);
});

Deno.test("rules override the main item's fields, and a fixed value holds for its variants", () => {
  const html =
    "<article name=a price=9></article><article name=b price=8 variant=b></article><b>ask</b><b>£4</b><b>£5</b>";
  deepStrictEqual(dataOf(html, ruled({ price: { selector: "b" }, brand: { value: "Acme" } })), [
    { name: "a", price: "4", currency: "GBP", brand: "Acme" },
    { name: "b", price: "8", brand: "Acme" },
  ]);
  equal(dataOf(html, ruled({ price: { selector: "b" }, currency: { value: "GIP" } }))[0].currency, "GIP");
  equal(dataOf(html, ruled({ price: { selector: "b" } }, "/other/"))[0].price, "9");
  equal(dataOf(html, ruled({ price: { selector: ".missing" } }))[0].price, "9");
});

Deno.test("a selector makes a record where there was none, and a fixed value alone does not", () => {
  const html = "<i data-id=7>a</i><i>b</i>";
  const [finding] =
    read(html, ruled({ sku: { selector: "i", attribute: "data-id" }, tags: { selector: "i" } })).findings;
  deepStrictEqual([finding.key, finding.data, finding.evidence.sku], ["7", { sku: "7", tags: ["a", "b"] }, {
    source: "rule",
    text: "7",
  }]);
  deepStrictEqual(dataOf(html, ruled({ name: { value: "a" }, sku: { selector: "u" } })), []);
});

Deno.test("under structuredOnly neither text nor rules are read", () => {
  const options = { structuredOnly: true, ...ruled({ sku: { selector: "h1" } }) };
  deepStrictEqual(dataOf("<article><h1>a", options), []);
  deepStrictEqual(dataOf("<article name=b><h1>a", options), [{ name: "b" }]);
});

Deno.test("the promises hold for rules, evidence and problems", () => {
  const promises = promising("facts-only");
  const byRule = read("<article name=a sku=A><p>secret", { promises, ...ruled({ name: { selector: "p" } }) });
  const inConflict = read("<article name=a><h1>secret", { promises });
  for (const items of [byRule, inConflict]) {
    ok(items.findings.length === 1 && !JSON.stringify(items).includes("secret"));
  }
});

Deno.test("markup that contradicts the text is a problem", () => {
  deepStrictEqual(read("<article name=Nut><h1>Bolt").problems, [
    { kind: "markup-conflict", detail: "name: the meta markup says Nut, but the page shows Bolt" },
  ]);
});

Deno.test("the explanation gives each candidate's fate, safe for a terminal", () => {
  const text = formatExplanation(
    read("<article name=Nut><h1>Bolt\x1b[2J", { explain: true, ...ruled({ price: { selector: "h1" } }) }),
  );
  match(
    text,
    /name = "Nut"\n {4}\+ "Nut" won \(weight 0.90, score 0.90\)\n +meta, an attribute: "Nut"\n {4}- "Bolt.*lost to a higher/,
  );
  match(text, /! price: the rule's selector h1 gave "Bolt.*which is no price/);
  ok(!text.includes("\x1b"));
  match(formatExplanation(read("<p>", { explain: true })), /^No product: nothing/);
});
