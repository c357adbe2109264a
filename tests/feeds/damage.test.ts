import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { addToken } from "../../src/registers/tokens.ts";
import { testBot } from "../support/bot.ts";
import { served } from "../web/console/support.ts";
import { blm, dataByKey, feed, rss, xlsx, zip } from "./support.ts";

const ITEMS = [["A", "Café nut", "1249.50"], ["B", "Bolt", "1325.75"], ["C", "Pin", "2700.25"], [
  "D",
  "Rod",
  "4100.10",
]];
const table = (rows) => rows.map((row) => `${row.join(",")}\r\n`).join("");
const FEEDS = [
  table([["sku", "name", "price"], ...ITEMS]),
  table([["sku", "price", "name", "notes"], ...ITEMS.map(([id, name, price]) => [id, price, name, ""])]),
  table([
    ["Ref", "Price", "Beds", "Address", "Display address", "Notes"],
    ...ITEMS.map(([id], n) => [id, 325000 + n, n + 1, `${n + 1} Mill Road`, "Mill Road", ""]),
  ]),
  rss(...ITEMS.map(([id, name, price]) => `<g:id>${id}</g:id><title>${name}</title><g:price>${price} GBP</g:price>`)),
  blm(["A", "B", "C", "D"]),
  xlsx({ Prices: [["sku", "name", "price"], ...ITEMS] }),
];
const ENCODINGS = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\ufeff${text}`),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  (text) => Buffer.from(text, "latin1"),
  (text) => gzipSync(text),
  (text) => zip({ "feed.txt": text }),
];
const CAUSE = /cut off|damaged|empty|one line|headings|markup|withdraw|values for|encoding|Quote|not an amount/;

/** One more separator in a row, or one cell fewer. */
function shifted(text, at, isMore) {
  const separator = text.includes("#HEADER#") ? "^" : ",";
  const start = text.includes("#DATA#") ? text.indexOf("#DATA#") + 8 : text.indexOf("\n") + 1;
  const places = [
    ...text.slice(start).matchAll(
      isMore ? /(?<=\w)(?=\w)/g : separator === "," ? /,[^,\r\n]+(?=,)/g : /\^[^^~]+(?=\^)/g,
    ),
  ];
  if (text.startsWith("<") || places.length === 0) return text;
  const { index: offset, 0: cell } = places[at % places.length];
  const index = start + offset;
  return text.slice(0, index) + (isMore ? separator : "") + text.slice(index + cell.length);
}

Deno.test("a feed that is cut, shifted or re-encoded gives the right records or names the cause", async () => {
  await using bot = await testBot({ collect: ["product", "property"] });
  await using pages = served(bot);
  const senders = [];
  for (const [index, clean] of FEEDS.entries()) {
    const site = `site-${index}.example`;
    await feed(bot, clean, { site });
    const { token } = await addToken(bot.store, `sender-${index}`, `feed:${site}`);
    senders.push({ site, clean, token, right: await dataByKey(bot, { site }) });
  }
  const harms = fc.constantFrom("none", "cut", "more", "fewer", "flip");
  const property = fc.asyncProperty(
    fc.constantFrom(...senders),
    harms,
    fc.constantFrom(...ENCODINGS),
    fc.nat(),
    async ({ site, clean, token, right }, harm, encode, at) => {
      const text = typeof clean === "string" && /more|fewer/.test(harm) ? shifted(clean, at, harm === "more") : clean;
      let body = typeof text === "string" ? encode(text) : Buffer.from(text);
      if (harm === "cut") body = body.subarray(0, at % body.length);
      // Only a packed file has a checksum to show this.
      if (harm === "flip" && ["504b", "1f8b"].includes(body.toString("hex", 0, 2))) {
        body[4 + at % (body.length - 4)] ^= 16;
      }
      const headers = { authorization: `Bearer ${token}` };
      const { status, text: answer } = await pages.outside.get(`/bot/feeds/${site}`, { method: "POST", body, headers });
      const { error, rejected = [], withdrawn } = JSON.parse(answer);
      const held = await dataByKey(bot, { site });
      await feed(bot, clean, { site, force: true });

      assert.ok([200, 400, 409, 413].includes(status), answer);
      if (harm !== "flip") {
        for (const reason of error ? [error] : rejected.map(({ reason }) => reason)) assert.match(reason, CAUSE);
      }
      // A table that is cut at a line's end is a shorter table.
      const kept = Object.entries(right).slice(0, harm === "cut" && withdrawn ? -withdrawn : undefined);
      assert.deepEqual(held, Object.fromEntries(kept));
    },
  );
  await fc.assert(property, { seed: 26, numRuns: 200 });
  assert.equal((await pages.outside.get("/bot")).status, 200);
});
