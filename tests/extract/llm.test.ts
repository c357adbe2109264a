import { deepStrictEqual, equal, match, ok } from "node:assert/strict";
import type { Fields } from "../../src/core/records.ts";
import type { Extraction } from "../../src/extract/extraction.ts";
import { fillWithModel } from "../../src/extract/llm.ts";
import { ModelClient } from "../../src/extract/model-client.ts";
import { RECORD_TYPES } from "../../src/record-types/registry.ts";
import { optionsWith, promising } from "./options.ts";

function extraction(type: string, data: Fields, modelText?: string): Extraction {
  const finding = { type, key: "k", url: "https://site.example.co.uk/1", data, evidence: {}, confidence: {} };
  return { findings: [finding], problems: [], modelText };
}
const BOLT = extraction("product", { name: "Bolt" }, "Hex bolt by Acme\nPart AB-12\nOnly £4.20 or €5.00");
const saying = (content: string) => () => Response.json({ choices: [{ message: { content } }] });

async function fill(
  given: Extraction,
  answer: (body: string) => Response | Promise<Response>,
  { timeout = 30_000, options = optionsWith() } = {},
) {
  const requests: { path: string; key: string | null; body: string }[] = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    requests.push({
      path: new URL(request.url).pathname,
      key: request.headers.get("authorization"),
      body: await request.text(),
    });
    return answer(requests.at(-1)!.body);
  });
  try {
    const ai = { endpoint: `http://127.0.0.1:${server.addr.port}/v1/`, model: "small", timeout };
    return { ...await fillWithModel(given, new ModelClient(ai), options, RECORD_TYPES), requests };
  } finally {
    await server.shutdown();
  }
}

Deno.test("the model fills missing fields with the page's words, and changes no other", async () => {
  Deno.env.set("HOUSEGUEST_AI_KEY", "test-key");
  const answer = saying('Sure:\n```json\n{"name":"Hex bolt","brand":"ACME","price":"£4.20","colour":"Hex"}\n```');
  const { findings: [finding], warning, requests } = await fill(BOLT, answer).finally(() =>
    Deno.env.delete("HOUSEGUEST_AI_KEY")
  );
  deepStrictEqual([finding.data, warning], [
    { name: "Bolt", brand: "Acme", price: "4.20", currency: "GBP" },
    undefined,
  ]);
  deepStrictEqual(finding.evidence.price, { source: "model", text: "£4.20" });
  deepStrictEqual(requests.map(({ path, key, body }) => [path, key, JSON.parse(body).model]), [[
    "/v1/chat/completions",
    "Bearer test-key",
    "small",
  ]]);
});

Deno.test("a value that is not in the text, or only part of one, is dropped", async () => {
  const { findings } = await fill(BOLT, saying('{"brand":"Bosch","mpn":"AB-1","sku":"12","price":20,"gtin":{"a":1}}'));
  deepStrictEqual(findings, BOLT.findings);
});

Deno.test("a price in another currency than the record's is dropped", async () => {
  const given = extraction("product", { currency: "GBP" }, BOLT.modelText);
  deepStrictEqual((await fill(given, saying('{"price":"€5.00"}'))).findings, given.findings);
});

Deno.test("the promises hold for what the model gives", async () => {
  const prose = "This is a wonderful home, which you will love from the moment that you walk in! Viewing is advised.";
  const isKeptUnder = async (promises: ReturnType<typeof promising>) => {
    const given = extraction("property", { price: "900" }, prose);
    const { findings } = await fill(given, saying(JSON.stringify({ address: prose })), {
      options: optionsWith({ promises }),
    });
    return JSON.stringify(findings).includes("wonderful");
  };
  deepStrictEqual([await isKeptUnder(promising()), await isKeptUnder(promising("facts-only"))], [true, false]);
});

Deno.test("failure and garbage lose no record", async () => {
  const answers: [() => Response, RegExp][] = [
    [() => new Response("down", { status: 500 }), /500/],
    [() => new Response("<html>"), /not a JSON object/],
    [() => Response.json(null), /not a JSON object/],
    [saying("I cannot help"), /not a JSON object/],
    [saying("x".repeat(300_000)), /too long/],
    [() => new Response(null, { status: 307, headers: { location: "/elsewhere" } }), /not used/],
  ];
  for (const [answer, expected] of answers) {
    const { findings, warning, requests } = await fill(BOLT, answer);
    deepStrictEqual([findings, requests.length], [BOLT.findings, 1]);
    match(warning!, expected);
  }
});

Deno.test("the common servers' differences are all worked round", async () => {
  const said = '{"brand":"Acme"}';
  const refusing = (word, error) => (body) =>
    body.includes(word) ? Response.json(error, { status: 400 }) : saying(said)();
  let calls = 0;
  for (
    const answer of [
      refusing('"temperature"', { error: { message: "Unsupported value: 'temperature' does not support 0" } }),
      refusing('"system"', { object: "error", message: "System role not supported" }),
      saying([{ type: "thinking", thinking: "{no}" }, { type: "text", text: '{"brand":' }, {
        type: "text",
        text: '"Acme"}',
      }]),
      saying(`<think>{"brand":"Hex"}</think>For {fields}:\n\`\`\`json\n{"fields":${said}}\n\`\`\``),
      () => calls++ === 0 ? new Response(null, { status: 429, headers: { "retry-after-ms": "20" } }) : saying(said)(),
    ]
  ) {
    const { findings, warning } = await fill(BOLT, answer);
    deepStrictEqual([findings[0].data.brand, warning], ["Acme", undefined]);
  }
});

Deno.test("a failure quotes the server's reason, but never the key", async () => {
  Deno.env.set("HOUSEGUEST_AI_KEY", "sk-secret");
  try {
    for (
      const [status, body] of [
        [401, { error: { message: "No credit for sk-secret" } }],
        [404, { error: "No credit" }],
        [400, [{ error: { message: "No credit" } }]],
        [422, { detail: "No credit" }],
        [200, { error: { message: "No credit" } }],
        [400, { error: { message: "No credit, at any temperature" } }],
      ]
    ) {
      const { warning } = await fill(BOLT, () => Response.json(body, { status }));
      match(warning, new RegExp(`answered ${status}: No credit`));
      ok(!warning.includes("sk-secret"));
    }
  } finally {
    Deno.env.delete("HOUSEGUEST_AI_KEY");
  }
});

Deno.test("slowness loses no record", async () => {
  const release = Promise.withResolvers<Response>();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => release.promise);
  const ai = { endpoint: `http://127.0.0.1:${server.addr.port}`, model: "small", timeout: 50 };
  const { findings, warning } = await fillWithModel(BOLT, new ModelClient(ai), optionsWith(), RECORD_TYPES);
  release.resolve(new Response());
  await server.shutdown();
  deepStrictEqual(findings, BOLT.findings);
  match(warning!, /no answer in 50ms/);
});

Deno.test("nothing is sent without the page's text, or under structuredOnly", async () => {
  equal((await fill(extraction("product", {}), saying("{}"))).requests.length, 0);
  equal((await fill(BOLT, saying("{}"), { options: optionsWith({ structuredOnly: true }) })).requests.length, 0);
  ok((await fill(BOLT, saying("{}"))).requests[0].body.includes("Hex bolt by Acme"));
});
