import assert from "node:assert/strict";
import { generated, textOf } from "./generate.ts";

Deno.test("the references and the list of commands are current", async () => {
  for (const [path, text] of Object.entries(await generated())) {
    assert.equal(textOf(path), text, `${path} is stale. Run \`deno task generate\`.`);
  }
});
