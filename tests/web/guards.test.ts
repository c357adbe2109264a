import assert from "node:assert/strict";
import { Hono } from "hono";
import { systemClock } from "../../src/core/clock.ts";
import { PRESETS } from "../../src/policy/presets.ts";
import { clientAddress, rateLimit } from "../../src/web/guards.ts";
import { publicApp } from "../../src/web/public/app.ts";
import { safeLink } from "../../src/web/shell.ts";
import { AS_JSON, publicSide } from "./public/support.ts";

const from = (hostname) => ({ remoteAddr: { hostname } });

Deno.test("X-Forwarded-For counts only from a trusted proxy, and from the right", async () => {
  const app = new Hono().get("/", (c) => c.text(clientAddress(c, ["10.0.0.0/8"])));
  const cases = [
    ["203.0.113.9", "198.51.100.1", "203.0.113.9"],
    ["10.0.0.1", "198.51.100.1, 203.0.113.9", "203.0.113.9"],
    ["::ffff:10.0.0.1", "198.51.100.1, 203.0.113.9:4711, 10.0.0.2", "203.0.113.9"],
    ["10.0.0.1", "[2001:db8::1]:4711", "2001:db8::1"],
    ["10.0.0.1", "198.51.100.1, nonsense", "10.0.0.1"],
  ];
  for (const [peer, forwarded, client] of cases) {
    const response = await app.request("/", { headers: { "x-forwarded-for": forwarded } }, from(peer));
    assert.equal(await response.text(), client);
  }
});

Deno.test("a client gets its burst and earns more with time, and an IPv6 /64 is one client", async () => {
  let now = 1e12;
  const deps = { store: { clock: { ...systemClock, now: () => now } }, policy: PRESETS.parts };
  const app = new Hono().get("/", rateLimit(deps, { burst: 2, every: 10_000 }), (c) => c.text("ok"));
  const send = async (peer) => (await app.request("/", {}, from(peer))).status;
  assert.deepEqual([await send("2001:db8::1"), await send("2001:db8::2"), await send("2001:db8::3")], [200, 200, 429]);
  assert.equal(await send("2001:db8:0:1::1"), 200);
  now += 10_000;
  assert.deepEqual([await send("2001:db8::1"), await send("2001:db8::1")], [200, 429]);
});

Deno.test("a flood of forms is refused, whatever address it claims, and the pages stay open", async () => {
  await using side = await publicSide({ serve: { trusted_proxies: [] } });
  const answers = [];
  for (let index = 0; index < 45; index++) {
    answers.push(await side.post("/bot/remove", {}, { "x-forwarded-for": `203.0.113.${index}` }));
  }
  assert.deepEqual([answers[0].status, answers.at(-1).status], [400, 429]);
  assert.ok(Number(answers.at(-1).headers.get("retry-after")) > 0);
  assert.equal((await side.get("/bot")).status, 200);
});

Deno.test("a body past the limit is refused, with or without a length", async () => {
  await using side = await publicSide();
  const form = `host=shop.example&more=${"x".repeat(66_000)}`;
  for (const body of [form, new Blob([form]).stream()]) {
    const headers = { ...AS_JSON, "content-type": "application/x-www-form-urlencoded" };
    const answer = await side.get("/bot/opt-out", { method: "POST", headers, body });
    assert.deepEqual([answer.status, answer.json().error], [413, "A form may hold 64 KiB at most. Nothing was saved."]);
  }
});

Deno.test("every page has the strict policy, sets no cookie and loads only from under /bot/", async () => {
  await using side = await publicSide({ preset: "property" });
  for (const path of ["/bot", "/bot/", "/bot/opt-out", "/bot/remove", "/bot/review/x", "/missing"]) {
    const { headers, text } = await side.get(path);
    assert.match(headers.get("content-security-policy"), /^default-src 'none';/);
    assert.doesNotMatch(headers.get("content-security-policy"), /unsafe|script-src/);
    assert.deepEqual([headers.get("x-content-type-options"), headers.get("set-cookie")], ["nosniff", null]);
    assert.doesNotMatch(text, /<script|<style| style=/);
    const assets = [...text.matchAll(/<link [^>]*href="([^"]*)"/g)].map(([, href]) => href);
    assert.ok(assets.length > 0);
    for (const asset of assets) assert.ok(asset.startsWith("/bot/") && (await side.get(asset)).status === 200, asset);
  }
  assert.equal((await side.get("/")).headers.get("location"), "/bot");
});

Deno.test("hostile text stays text", async () => {
  const hostile = `"><img src=x onerror=alert(1)></textarea>`;
  await using side = await publicSide({ identity: { operator: hostile, purpose: hostile, complaints: hostile } });
  const pages = [
    await side.get("/bot"),
    await side.get(`/bot/opt-out?${new URLSearchParams({ host: hostile })}`),
    await side.post("/bot/opt-out", { host: hostile }, {}),
    await side.post("/bot/remove", { url: hostile, address: hostile, message: hostile, contact: hostile }, {}),
  ];
  for (const { text } of pages) {
    assert.match(text, /&lt;img src=x/);
    assert.doesNotMatch(text, /<img/);
  }
  for (const address of ["javascript:alert(1)", " JavaScript:alert(1)", "data:text/html,x", "//x.example", hostile]) {
    assert.doesNotMatch(String(safeLink(address)), /</);
  }
  assert.match(String(safeLink('https://shop.example/"x')), /^<a href="https:\/\/shop.example\/%22x"/);
});

Deno.test("an error page shows nothing of the error", async () => {
  const writeSynced = () => Promise.reject(new Error("could not reach postgres://bot:hunter2@db/crawl"));
  const store = { clock: systemClock, engine: { faultOf: () => undefined }, writeSynced };
  const response = await publicApp({ store, policy: PRESETS.parts })
    .request("/bot/opt-out", { method: "POST", body: new URLSearchParams({ host: "shop.example" }) });
  assert.equal(response.status, 500);
  assert.doesNotMatch(await response.text(), /hunter2|postgres|\.ts/);
});
