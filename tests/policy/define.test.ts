import assert from "node:assert/strict";
import { resolve } from "node:path";
import * as fc from "fast-check";
import { UsageError } from "../../src/core/errors.ts";
import { DAY } from "../../src/core/time.ts";
import { definePolicy } from "../../src/operations/policy.ts";
import { type PolicyInput, userAgent } from "../../src/policy/policy.ts";
import { PRESETS } from "../../src/policy/presets.ts";
import { keysOf, SCHEMA } from "../../src/policy/schema.ts";

const identity = { name: "Bot2", info_url: "https://example.com/bot", contact: "bot@example.com" };
const withField = (field: unknown) => ({ rules: [{ url: "/p/", type: "product", fields: { price: field } }] });

function refusalOf(input: unknown, file?: string) {
  try {
    definePolicy(input as PolicyInput, file);
  } catch (error) {
    assert.ok(error instanceof UsageError, String(error));
    return error.message;
  }
  assert.fail(`accepted ${JSON.stringify(input)}`);
}

Deno.test("an empty policy is its preset, with absolute paths", () => {
  assert.equal(definePolicy().preset, "parts");
  for (const preset of Object.values(PRESETS)) {
    assert.deepEqual(definePolicy({ preset: preset.preset }), {
      ...preset,
      database: resolve("houseguest.db"),
      signing: { ...preset.signing, keys: resolve("houseguest.keys.json") },
    });
  }
});

Deno.test("a key overrides the preset, and leaves its neighbours and the preset alone", () => {
  const before = structuredClone(PRESETS);
  const policy = definePolicy({ preset: "business", promises: { signed: true, gap: true }, pace: { min_gap: "3s" } });
  assert.deepEqual(policy.promises, { ...PRESETS.business.promises, signed: true });
  assert.deepEqual(policy.pace, { ...PRESETS.business.pace, min_gap: 3000 });
  policy.scope.hosts.push("shop.example");
  assert.deepEqual(PRESETS, before);
});

Deno.test("keys that are left out follow those that are set", () => {
  assert.equal(definePolicy({ pace: { min_gap: "0s" } }).pace.max_gap, 0);
  assert.equal(definePolicy({ preset: "business", pace: { min_gap: "0s" } }).pace.max_gap, 5000);
  assert.equal(definePolicy({ preset: "business", pace: { min_gap: "9s" } }).pace.max_gap, 9000);
  assert.deepEqual(definePolicy({ revisit: { min: "9d" } }).revisit, {
    min: 9 * DAY,
    max: 9 * DAY,
    on_request: 300_000,
  });
  assert.deepEqual(definePolicy({ revisit: { max: "1s" } }).revisit, { min: 1000, max: 1000, on_request: 300_000 });
  assert.equal(definePolicy({ budget: { requests: 10 } }).budget.discovery, 6);
  const { signing, serve } = definePolicy({ identity });
  assert.equal(signing.directory, "https://example.com/.well-known/http-message-signatures-directory");
  assert.equal(serve.public_url, "https://example.com");
});

Deno.test("a file anchors paths, and must say who the bot is", () => {
  const policy = definePolicy({ identity, database: "data/a.db" }, "bots/policy.toml");
  assert.equal(policy.database, resolve("bots/data/a.db"));
  assert.equal(policy.signing.keys, resolve("bots/houseguest.keys.json"));
  assert.equal(userAgent(policy), "Mozilla/5.0 (compatible; Bot2/1.0; +https://example.com/bot)");
  assert.match(refusalOf({}, "p.toml"), /p.toml has 3 problems.*name is missing.*info_url is missing.*contact is/s);
  for (const database of [":memory:", "postgres://u:p@db/x", "postgresql://db/x"]) {
    assert.equal(definePolicy({ database }).database, database);
  }
});

Deno.test("values are given one spelling", () => {
  const policy = definePolicy({
    seeds: ["Shop.Example", "https://shop.example/"],
    network: {
      allow_private: ["127.0.0.1", "10.0.0.0/8", "::1"],
      resolve: { "Shop.Test.": "127.0.0.2" },
      dns_servers: ["127.0.0.1:5353", "[::1]:53", "::1"],
    },
    takedown: { holidays: [new Date("2026-12-25"), "2026-12-28"], time_zone: "europe/paris" },
    rules: [{ url: "/p/", type: "product", fields: { price: ".price", currency: { value: "GBP" } } }],
  });
  assert.deepEqual(policy.seeds, ["https://shop.example/"]);
  assert.deepEqual(policy.network.allow_private, ["127.0.0.1/32", "10.0.0.0/8", "::1/128"]);
  assert.deepEqual(policy.network.resolve, { "shop.test": "127.0.0.2" });
  assert.deepEqual(policy.network.dns_servers, ["127.0.0.1:5353", "[::1]:53", "::1"]);
  assert.deepEqual(policy.takedown.holidays, ["2026-12-25", "2026-12-28"]);
  assert.equal(policy.takedown.time_zone, "Europe/Paris");
  assert.deepEqual(policy.rules[0].fields, { price: { selector: ".price" }, currency: { value: "GBP" } });
});

const REFUSALS: [unknown, RegExp][] = [
  [{ preset: "part" }, /preset must be "parts", "business" or "property", not "part"/],
  [{ pace: { min_gpa: "1s" } }, /pace.min_gpa is not a known key. Did you mean pace.min_gap\?/],
  [{ pase: {} }, /Did you mean pace\?/],
  [{ scope: { min_gap: "1s" } }, /Did you mean pace.min_gap, under \[pace\]/],
  [{ scope: { depth: 3 } }, /Did you mean scope.max_depth/],
  [{ scope: { host: [] } }, /Did you mean scope.hosts/],
  [{ identity: { seeds: [] } }, /Did you mean seeds, above the first table/],
  [{ promises: { never_google: true } }, /Did you mean promises.never-google/],
  [{ ai: { api_key: "x" } }, /HOUSEGUEST_AI_KEY/],
  [{ constructor: 1 }, /constructor is not a known key/],
  [{ pace: 2 }, /pace must be a table/],
  [{ pace: { min_gap: 2 } }, /pace.min_gap needs a unit: write "2s"/],
  [{ pace: { min_gap: "soon", max_gap: "1s" } }, /1 problem.*min_gap must be a duration/s],
  [{ pace: { max_gap: "1s" } }, /pace.min_gap \(2s\) is more than pace.max_gap \(1s\)/],
  [{ revisit: { min: "2d", max: "1d" } }, /revisit.min \(2d\) is more/],
  [{ budget: { discovery: 101 } }, /budget.discovery \(101\) is more than budget.requests \(100\)/],
  [{ budget: { competitor_pages: 11 } }, /competitor_pages must be a whole number from 0 to 10/],
  [{ keep: { requests: "34d" } }, /keep.requests must be a duration from "35d"/],
  [{ keep: { copies: "31d" } }, /keep.copies .* to "30d"/],
  [{ network: { lease: "46s" } }, /network.lease .* "1s" to "45s"/],
  [{ network: { allow_private: ["10.0.0.0/8", "10.0.0.0/33"] } }, /allow_private\[2\] must be/],
  [{ network: { resolve: { "shop.test": "localhost" } } }, /resolve."shop.test" must be an IP address/],
  [{ network: { resolve: { shop: { test: "127.0.0.1" } } } }, /in quotes/],
  [{ network: { dns_servers: ["127.0.0.1:99999"] } }, /dns_servers\[1\]/],
  [{ takedown: { holidays: ["2026-02-30"] } }, /holidays\[1\] must be a date/],
  [{ takedown: { time_zone: "London" } }, /IANA time zone/],
  [{ ai: { endpoint: "http://127.0.0.1/v1" } }, /ai.model is missing/],
  [{ ai: { model: "m" } }, /ai.endpoint is missing/],
  [{ promises: { "robots-first": false } }, /robots-first is a core promise and cannot be switched off/],
  [{ seeds: "shop.example" }, /seeds must be a list/],
  [{ seeds: ["ftp://shop.example"] }, /seeds\[1\] must be a web address/],
  [{ scope: { exclude: ["products/*"] } }, /exclude\[1\] must be a pattern that starts with/],
  [{ identity: { name: "My Bot" } }, /identity.name must be a robots.txt product token/],
  [{ identity: { version: 1 } }, /version must be a version in quotes/],
  [{ identity: { contact: "a@b.example\r\nX: y" } }, /identity.contact/],
  [{ database: "~/a.db" }, /database must be/],
  [{ serve: { console_token: "short" } }, /at least 16/],
  [{ rules: {} }, /\[\[rules\]\]/],
  [{ rules: [{ url: "/", type: "product", fields: { prise: "a[" } }] }, /not a CSS selector.*Did you mean price/s],
  [{ rules: [{ url: "/", type: "product", field: {} }] }, /Did you mean fields/],
  [withField("a:nonsense"), /rules\[1\].fields.price.selector is not a CSS selector/],
  [withField({ selector: "a", attr: "href" }), /Did you mean attribute/],
  [withField({ selector: "a", value: 1 }), /price must be one of/],
  [withField({ attribute: "href" }), /price must be one of/],
];

Deno.test("a refusal names the key and the fix", () => {
  for (const [input, message] of REFUSALS) assert.match(refusalOf(input), message);
});

Deno.test("a refusal lists every problem", () => {
  const message = refusalOf({ sedes: [], pace: { min_gap: "3s", max_gap: "1s", stop_for: 30 }, ai: { model: "m" } });
  assert.match(message, /4 problems.*sedes.*stop_for.*min_gap.*ai.endpoint/s);
});

Deno.test("a refusal never repeats a secret", () => {
  const url = "postgres://me:hunter2@db/x";
  const inputs = [
    { database: url.replace("postgres", "mysql") },
    { database: url.replace("//", "/") },
    { database: "host=db password=hunter2" },
    { database: [url] },
    { databse: url },
    { seeds: [url] },
    { pace: { database: url } },
    { serve: { console_token: "hunter2" } },
  ];
  for (const input of inputs) assert.doesNotMatch(refusalOf(input), /hunter2/);
});

Deno.test("no identity that is accepted can break out of the user agent", async () => {
  const tail = fc.string({ unit: fc.constantFrom(...'a1/?#() ;"\\\r\n\0é'), maxLength: 4 });
  const starts = { name: "Bot", version: "1", info_url: "https://example.com/" };
  let accepted = 0;
  await fc.assert(
    fc.property(fc.constantFrom(...Object.entries(starts)), tail, ([key, start], tail) => {
      let agent;
      try {
        agent = userAgent(definePolicy({ identity: { ...starts, agent_style: "plain", [key]: start + tail } }));
      } catch (error) {
        return assert.ok(error instanceof UsageError);
      }
      accepted++;
      assert.match(agent, /^\w+\/\w+ \(\+https:[!#-'*-[\]-~]+\)$/);
    }),
    { seed: 1, numRuns: 500 },
  );
  assert.ok(accepted > 100);
});

Deno.test("any value at any key gives a policy or a UsageError", async () => {
  const paths = Object.entries(SCHEMA.shape).flatMap(([table, schema]) => [
    [table],
    ...Object.keys(keysOf(schema) ?? {}).map((key) => [table, key]),
  ]);
  const anything = fc.anything({ withDate: true, withBigInt: true, withNullPrototype: true, maxDepth: 2 });
  await fc.assert(
    fc.property(fc.constantFrom(...paths), anything, (path, value) => {
      for (const input of [path.reduceRight((inner, key) => ({ [key]: inner }), value), withField(value)]) {
        try {
          definePolicy(input as PolicyInput);
        } catch (error) {
          assert.ok(error instanceof UsageError, String(error));
        }
      }
    }),
    { seed: 1, numRuns: 1000 },
  );
});
