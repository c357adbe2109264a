import assert from "node:assert/strict";
import { DAY } from "../../src/core/time.ts";
import { definePolicy, loadPolicy } from "../../src/operations/policy.ts";
import { PRESETS } from "../../src/policy/presets.ts";
import { policyTemplate } from "../../src/policy/template.ts";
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
    { preset, seeds: options.seeds, identity },
    "/bot/houseguest.toml",
  );

  Deno.test(`the ${preset} template loads as its preset, and takes appended tables`, () => {
    assert.deepEqual(load(template), expected);
    assert.equal(load(`${template}[pace]\nmin_gap = "0s"\n[network]\n[scope]\n`).pace.min_gap, 0);
  });

  Deno.test(`the ${preset} template's comments hold the preset's values and valid examples`, () => {
    const policy = load(template.replace(/^# (?!console_token)/gm, ""));
    for (const table of ["promises", "pace", "scope", "revisit", "budget", "network", "keep", "takedown"] as const) {
      assert.deepEqual(policy[table], { ...expected[table], ...table === "keep" && { changes: 180 * DAY } });
    }
    assert.equal(policy.rules.length, 1);
  });
}

Deno.test("an added [pace] keeps the preset's other keys, or overrules them", () => {
  const parts = policyTemplate({ ...options, preset: "parts" });
  assert.deepEqual(load(`${parts}[pace]\nstop_for = "1d"\n`).pace, { ...PRESETS.parts.pace, stop_for: DAY });
  for (const refusal of ["any", "confirmed"]) {
    assert.equal(load(`${parts}[pace]\nrefusal = "${refusal}"\n`).pace.refusal, refusal);
  }
});

Deno.test("a table that is also written as a dotted key is refused, with the cure", () => {
  assert.throws(() => load('pace.refusal = "any"\n[pace]\nmin_gap = "5s"\n'), /line 2.*Write each \[table\] once/);
});

Deno.test("what the user typed stays a value, or is refused", () => {
  const seeds = ['a.example/?q=\\"]#x', "b.example/$&'"];
  assert.deepEqual(load(policyTemplate({ ...options, preset: "parts", seeds })).seeds, definePolicy({ seeds }).seeds);
  assert.throws(() => policyTemplate({ ...options, preset: "parts", name: 'Bot"\n[pace]' }), /UsageError.*name/s);
});
