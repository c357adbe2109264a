import assert from "node:assert/strict";
import { parse } from "smol-toml";
import { definePolicy } from "../../src/operations/policy.ts";
import { REFERENCE_PAGE, referencePage } from "./reference-page.ts";

Deno.test("docs/policy.md is what the schema gives", () => {
  assert.equal(Deno.readTextFileSync(REFERENCE_PAGE), referencePage(), "Stale: run `deno task generate`");
});

Deno.test("the examples in docs/policy.md load", () => {
  const toml = [...referencePage().matchAll(/```toml\n([^`]+)```/g)].map(([, example]) => example).join("");
  const policy = definePolicy(parse(toml), "houseguest.toml");
  assert.deepEqual([policy.pace.min_gap, policy.rules[0].fields.currency], [5000, { value: "GBP" }]);
});
