import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { dirname, join, resolve } from "node:path";
import { VERSION } from "../../src/core/version.ts";
import { loadPolicy } from "../../src/operations/policy.ts";
import { builtInPolicy } from "../../src/policy/load.ts";
import { userAgent } from "../../src/policy/policy.ts";
import { withFile } from "./temporary-file.ts";

const IDENTITY = '[identity]\nname = "Bot"\ninfo_url = "https://example.com/bot"\ncontact = "bot@example.com"\n';
const load = (content: string | Uint8Array) => withFile("houseguest.toml", content, loadPolicy);

Deno.test("a file saved with a BOM and CRLF loads, with paths beside it", () => {
  const toml = `\ufeff${IDENTITY}[takedown]\nholidays = [2026-12-25, 2026-12-26T00:30:00+02:00]\n`;
  const policy = load(toml.replaceAll("\n", "\r\n"));
  assert.equal(policy.signing.keys, join(dirname(policy.file!), "houseguest.keys.json"));
  assert.deepEqual(policy.takedown.holidays, ["2026-12-25", "2026-12-26"]);
  assert.deepEqual(load(Buffer.from(toml, "utf16le")).takedown, policy.takedown);
});

Deno.test("a file that cannot be read is refused with the cause", () => {
  assert.throws(() => loadPolicy("no-such-policy.toml"), /UsageError.*houseguest init/);
  withFile("a", "", (file) => assert.throws(() => loadPolicy(dirname(file)), /it is a folder/));
  assert.throws(() => load(Buffer.from(IDENTITY, "utf16le")), /UTF-16/);
  assert.throws(() => load(Buffer.from(`${IDENTITY}operator = "Café"`, "latin1")), /line 5: this is not UTF-8/);
  assert.throws(() => load("[pace]\nmin_gap = 2s"), /line 2.*go in quotes/);
  assert.throws(() => load('preset =\u00a0"parts"'), /non-breaking space/);
  assert.throws(() => load(`${IDENTITY}[takedown]\nholidays = [2026-02-30]`), /UsageError.*line 6.*date/);
  assert.throws(() => load("preset = “parts”"), /line 1.*straight quotes/);
  assert.throws(() => load('database = "C:\\data\\a.db"'), /single quotes/);
  assert.throws(() => load(IDENTITY.replaceAll("\n", "\r")), /LF or CRLF/);
});

Deno.test("a syntax error repeats no secret from the lines around it", () => {
  for (const toml of ['database = "postgres://me:hunter2@db/x', 'console_token = "hunter2"\n?', "a = hunter2"]) {
    assert.throws(() => load(toml), ({ name, stack }: Error) => name === "UsageError" && !stack!.includes("hunter2"));
  }
});

Deno.test("with no file, the policy is parts, unsigned, under the product's own name", () => {
  const policy = builtInPolicy();
  assert.deepEqual([policy.preset, policy.promises.signed, userAgent(policy)], [
    "parts",
    false,
    `Houseguest/${VERSION}`,
  ]);
});

// In a process of its own, because tests that run side by side share the environment.
function databasesUnder(variable: string) {
  return withFile("houseguest.toml", `database = "own.db"\n${IDENTITY}`, (file) => {
    const script = `import { builtInPolicy } from "${import.meta.resolve("../../src/policy/load.ts")}";
      import { loadPolicy } from "${import.meta.resolve("../../src/mod.ts")}";
      console.log(JSON.stringify([builtInPolicy().database, loadPolicy(Deno.args[0]).database]));`;
    const { stdout, stderr } = new Deno.Command(Deno.execPath(), {
      args: ["eval", script, file],
      env: { HOUSEGUEST_DATABASE: variable },
    }).outputSync();
    return Buffer.concat([stdout, stderr]).toString().trim();
  });
}

Deno.test("HOUSEGUEST_DATABASE overrides the database", () => {
  assert.equal(databasesUnder("other.db"), JSON.stringify([resolve("other.db"), resolve("other.db")]));
  assert.equal(databasesUnder("postgres://db/x"), '["postgres://db/x","postgres://db/x"]');
  const refusal = databasesUnder("mysql://me:hunter2@db/x");
  assert.match(refusal, /HOUSEGUEST_DATABASE must be/);
  assert.doesNotMatch(refusal, /hunter2/);
});
