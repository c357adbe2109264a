import assert from "node:assert/strict";
import * as fc from "fast-check";
import { tidyUrl } from "../../../src/parse/urls/tidy-url.ts";

const SITE = "https://shop.example";
const SESSION = "9f86d081884c7d659a2feaa0c55ad015";

Deno.test("session and tracking ids are dropped, wherever they stand", () => {
  for (
    const [untidy, tidy] of [
      ["/p#reviews", "/p"],
      ["/p?", "/p"],
      ["/p?PHPSESSID=1", "/p"],
      ["/p?id=7&utm_source=mail&UTM_Medium=x&gclid=1&b=2", "/p?id=7&b=2"],
      ["/p?id=7&amp;utm_source=mail", "/p?id=7"],
      ["/p?ASPSESSIONIDQQGG=ABC&osCsid=1", "/p"],
      [`/p?sid=${SESSION}&ref=${SESSION}&session_id=${SESSION}`, "/p"],
      ["/p;jsessionid=A1.node2?id=7", "/p?id=7"],
      ["/a;JSESSIONID=1;v=2/b", "/a;v=2/b"],
      ["/(S(lit3py55t21z5v55))/p.aspx", "/p.aspx"],
      ["/shop/(X(1)S(abc))/p.aspx", "/shop/p.aspx"],
      ["/(S(abc))", "/"],
      ["/caf%c3%a9?q=%2f", "/caf%C3%A9?q=%2F"],
    ]
  ) assert.equal(tidyUrl(SITE + untidy), SITE + tidy);
  assert.equal(tidyUrl("http://shop.example.:8080/a./b"), "http://shop.example:8080/a./b");
});

Deno.test("what may name an item is left byte for byte", () => {
  for (
    const path of [
      "/p?sid=42",
      "/p?ref=AB-1234",
      "/p?ref=550e8400-e29b-41d4-a716-446655440000",
      "/p?ref=507f1f77bcf86cd799439011",
      "/p?session=morning",
      "/p?z=1&a=b+c%20d&&flag&z=2",
      "/p?next=/a;jsessionid=1?utm_source=x",
      "/bolt-(M8)/(s(x))",
    ]
  ) assert.equal(tidyUrl(SITE + path), SITE + path);
});

Deno.test("tidying gives a URL as `URL` writes it, and twice is the same as once", async () => {
  const pieces = "/ . .. ? & = # ; % %2e %aF a 1 (S(a)) ;jsessionid= utm_x sid= amp;".split(" ");
  const tails = fc.array(fc.constantFrom(...pieces, SESSION), { maxLength: 12 }).map((parts) => parts.join(""));
  await fc.assert(
    fc.property(fc.constantFrom(SITE, "http://a.", "http://a..:81"), tails, (origin, tail) => {
      const tidy = tidyUrl(new URL(`${origin}/${tail}`).href);
      assert.equal(tidyUrl(tidy), tidy);
      assert.equal(new URL(tidy).href, tidy);
    }),
    { seed: 1, numRuns: 3000 },
  );
});

Deno.test("a page is one URL whatever ids each view adds", async () => {
  const noise = fc.tuple(fc.constantFrom("PHPSESSID", "utm_source", "fbclid"), fc.stringMatching(/^\w{0,30}$/));
  await fc.assert(
    fc.property(noise, fc.nat(2), (pair, place) => {
      const query = ["b=2", "a=1"].toSpliced(place, 0, pair.join("=")).join("&");
      assert.equal(tidyUrl(`${SITE}/p?${query}`), `${SITE}/p?b=2&a=1`);
    }),
    { seed: 1 },
  );
});
