import assert from "node:assert/strict";
import * as fc from "fast-check";
import { matchesPattern } from "../../src/policy/url-pattern.ts";

const CASES: [pattern: string, url: string, matches: boolean][] = [
  ["/p/", "https://shop.example/p/1", true],
  ["/p/", "https://shop.example/x/p/1", false],
  ["/P/", "https://shop.example/p/1", false],
  ["*.pdf$", "https://shop.example/a.pdf#page=2", true],
  ["*.pdf$", "https://shop.example/a.pdf?x", false],
  ["/*?", "https://shop.example/a?", true],
  ["/*?", "https://shop.example/a#?", false],
  ["/café", "https://shop.example/caf%c3%a9", true],
  ["/*?f[", "https://shop.example/?f%5Ba%5D=1", true],
  ["/a/b", "https://shop.example/a%2Fb", false],
  ["https://shop.example/p/*", "https://shop.example/p/1", true],
  ["https://shop.example/p/*", "http://shop.example/p/1", false],
  ["Shop.Example/p/*", "http://www.shop.example:8080/p/1", true],
  ["www.shop.example/p/*", "https://shop.example/p/1", true],
  ["shop.example/p/*", "https://other.example/p/1", false],
  ["shop.example", "https://shop.example/any", true],
  ["shop.example", "https://shop.example.other.example/", false],
  ["shop.example$", "https://shop.example/any", false],
  ["shop.example:443/", "https://shop.example/", true],
  ["127.0.0.1:81/", "http://127.0.0.1:82/", false],
  ["[::1]:81/a", "http://[::1]:81/a", true],
  ["bücher.example/", "https://xn--bcher-kva.example/", true],
  ["https://*.shop.example/p", "https://www.shop.example/p", true],
  ["https://*.shop.example/p", "https://other.example/x.shop.example/p", false],
];

Deno.test("URL patterns match paths, queries and hosts", () => {
  for (const [pattern, url, matches] of CASES) {
    assert.equal(matchesPattern(pattern, new URL(url)), matches, `${pattern} on ${url}`);
  }
});

Deno.test("a path pattern agrees with a regular expression", async () => {
  await fc.assert(
    fc.property(fc.stringMatching(/^[/*][ab/*]{0,6}\$?$/), fc.stringMatching(/^\/[ab/]{0,8}$/), (pattern, path) => {
      const expected = new RegExp(`^${pattern.replaceAll("*", ".*")}`).test(path);
      assert.equal(matchesPattern(pattern, new URL(`https://shop.example${path}`)), expected);
    }),
    { seed: 1, numRuns: 3000 },
  );
});

Deno.test("many wildcards do not backtrack", () => {
  assert.equal(matchesPattern(`/${"*a".repeat(500)}*b`, new URL(`https://shop.example/${"a".repeat(2000)}`)), false);
});
