import assert from "node:assert/strict";
import { definePolicy, loadPolicy } from "../../src/operations/policy.ts";
import { PRESETS } from "../../src/policy/presets.ts";
import { INIT_SETTINGS, policyTemplate } from "../../src/policy/template.ts";
import { scratchFolder } from "../support/bot.ts";

const options = {
  name: "Bot",
  infoUrl: "https://example.com/bot",
  contact: "o'neil@example.com",
  seeds: ["a.example"],
};
const identity = { name: options.name, info_url: options.infoUrl, contact: options.contact };

function load(toml: string) {
  using folder = scratchFolder();
  Deno.writeTextFileSync(folder.file("houseguest.toml"), toml);
  return JSON.parse(JSON.stringify(loadPolicy(folder.file("houseguest.toml"))).replaceAll(folder.path, "/bot"));
}

for (const { preset } of Object.values(PRESETS)) {
  const template = policyTemplate({ ...options, preset });
  const expected = definePolicy(
    { preset, seeds: options.seeds, identity, ...INIT_SETTINGS[preset] },
    "/bot/houseguest.toml",
  );

  Deno.test(`the ${preset} template loads as its preset, and takes appended tables`, () => {
    assert.deepEqual(load(template), expected);
    assert.equal(load(`${template}[pace]\nmin_gap = "0s"\n[network]\n[scope]\n`).pace.min_gap, 0);
  });

  Deno.test(`the ${preset} template's comments hold the preset's values and valid examples`, () => {
    const policy = load(template.replace(/^# (?!console_token)/gm, ""));
    for (const table of ["promises", "pace", "scope", "revisit", "budget", "network", "keep", "takedown"] as const) {
      assert.deepEqual(policy[table], expected[table]);
    }
    assert.equal(policy.rules.length, 1);
  });
}

Deno.test("init confirms refusals for parts alone, and an added [pace] keeps that or overrules it", () => {
  const [parts, property] = ["parts", "property"].map((preset) => policyTemplate({ ...options, preset }));
  const texts = [parts, `${parts}[pace]\nmin_gap = "0s"\n`, `${parts}[pace]\nrefusal = "any"\n`, property];
  assert.deepEqual(texts.map((text) => load(text).pace.refusal), ["confirmed", "confirmed", "any", "any"]);
  assert.equal(definePolicy({ preset: "parts" }).pace.refusal, "any");
});

Deno.test("what the user typed stays a value, or is refused", () => {
  const seeds = ['a.example/?q=\\"]#x', "b.example/$&'"];
  assert.deepEqual(load(policyTemplate({ ...options, preset: "parts", seeds })).seeds, definePolicy({ seeds }).seeds);
  assert.throws(() => policyTemplate({ ...options, preset: "parts", name: 'Bot"\n[pace]' }), /UsageError.*name/s);
});
