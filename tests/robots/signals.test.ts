import assert from "node:assert/strict";
import { parseRobots } from "../../src/robots/robots.ts";
import { withHeaderSignals } from "../../src/robots/signals.ts";

const signalsAt = (path: string, ...lines: string[]) =>
  parseRobots(new TextEncoder().encode(["User-agent: *", ...lines].join("\n")), "FooBot")
    .signals(`https://shop.example${path}`);

Deno.test("Content-Signal is read in any case, and never from a comment", () => {
  assert.deepEqual(
    signalsAt("/", "# Content-Signal: ai-input=no", "Content-signal: Search=YES,ai-train = no, use=full # ai-input=no"),
    { "search": "yes", "ai-train": "no", "use": "full" },
  );
});

Deno.test("the longest path wins for each key, and no wins a tie", () => {
  const lines = ["Content-Signal: /blog/ ai-input=yes", "Content-Signal: ai-input=no, search=yes"];
  assert.deepEqual(signalsAt("/blog/1", ...lines), { "ai-input": "yes", "search": "yes" });
  assert.deepEqual(signalsAt("/shop", ...lines), { "ai-input": "no", "search": "yes" });
  assert.deepEqual(signalsAt("/", "Content-Signal: search=no", "Content-Signal: / search=yes"), { search: "no" });
});

Deno.test("Content-Usage is read in Content-Signal's words", () => {
  const lines = ["Content-Usage: train-ai=y, Search=n, ai-input=n", "Content-Usage: /*.pdf$ train-ai=n;x=1"];
  assert.deepEqual(signalsAt("/", ...lines), { "ai-train": "yes" });
  assert.deepEqual(signalsAt("/a.pdf", ...lines), { "ai-train": "no" });
});

Deno.test("ai-use is ai-input, and of two uses the narrower holds", () => {
  assert.deepEqual(signalsAt("/", "Content-Usage: ai-use=n"), { "ai-input": "no" });
  assert.deepEqual(withHeaderSignals({}, { "content-usage": "ai-use=n, search=y" }), {
    "ai-input": "no",
    search: "yes",
  });
  assert.deepEqual(withHeaderSignals({ use: "reference" }, { "content-signal": "use=full" }), { use: "reference" });
  assert.deepEqual(signalsAt("/", "Content-Signal: use=reference", "Content-Signal: use=immediate"), {
    use: "immediate",
  });
  assert.deepEqual(signalsAt("/", "Content-Signal: use=yes, search=full, reuse=full"), {});
});

Deno.test("a no to everyone holds unless the bot's own group answers that key", () => {
  const general = ["Content-Signal: search=yes, ai-input=no, ai-train=no", "Allow: /"];
  const other = ["User-agent: BarBot", "Content-Signal: search=no", "Allow: /"];
  assert.deepEqual(
    signalsAt("/", ...general, ...other, "User-agent: FooBot", "Content-Signal: ai-input=yes"),
    { "ai-input": "yes", "ai-train": "no" },
  );
});

Deno.test("a header adds signals, but never overrides a no", () => {
  const fromRobots = Object.freeze({ "ai-input": "no", "ai-train": "yes" } as const);
  assert.deepEqual(
    withHeaderSignals(fromRobots, { "content-signal": ["ai-input=yes", "search=yes"], "content-usage": "train-ai=n" }),
    { "ai-input": "no", "ai-train": "no", "search": "yes" },
  );
  assert.deepEqual(withHeaderSignals(fromRobots, {}), fromRobots);
});
