import assert from "node:assert/strict";
import * as fc from "fast-check";
import { outlineOf } from "../../src/parse/outline.ts";
import { parsePage } from "../../src/parse/page.ts";

const outline = (html: string) =>
  outlineOf(parsePage(html, "https://shop.example/p?x"), { status: 200, botName: "Bot" });

Deno.test("an outline gathers what the crawl needs from a page", () => {
  assert.deepEqual(
    outline(`<title>Bolt</title><meta name=description content=M8><meta name=bot content=nofollow>
      <link rel=canonical href="/p#top"><a href="/nuts">Nuts</a>`),
    {
      links: [{ url: "https://shop.example/nuts", text: "Nuts" }],
      linksCut: false,
      canonical: "https://shop.example/p",
      directives: { noindex: false, nofollow: true },
      wall: undefined,
    },
  );
  assert.deepEqual(outline(`<div id="px-captcha"></div>`).wall, { kind: "challenge", vendor: "PerimeterX" });
  assert.equal(outline(`<link rel=canonical href="javascript:x">`).canonical, undefined);
});

Deno.test("any markup gives distinct, absolute web addresses and storable text", async () => {
  const tags = [
    `<a href="/`,
    `<a href="`,
    `<base href="`,
    `<iframe src="`,
    `">`,
    "</a>",
    "<b>",
    "\0",
    "#",
    "http://a@",
  ];
  await fc.assert(
    fc.property(
      fc.array(fc.oneof(fc.constantFrom(...tags), fc.string({ unit: "binary" })), { size: "medium" }),
      (parts) => {
        const { links } = outline(parts.join(""));
        assert.equal(new Set(links.map(({ url }) => url)).size, links.length);
        for (const { url, text = "" } of links) {
          assert.match(url, /^https?:\/\/[^/@]+\/[^#]*$/);
          assert.ok(text.length <= 80 && text.isWellFormed() && !text.includes("\0"));
        }
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
