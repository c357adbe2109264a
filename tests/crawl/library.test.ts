import { MemoryBudget } from "../../src/politeness/memory-budget.ts";
import assert from "node:assert/strict";
import process from "node:process";
import * as library from "../../src/mod.ts";
import { ExtractionPlan } from "../../src/crawl/extraction-plan.ts";
import { PageWorker } from "../../src/crawl/workers/page-worker.ts";
import { WorkerPool } from "../../src/crawl/workers/pool.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";

Deno.test("the library exports what its page lists, which has no way to fetch but the crawler", () => {
  const page = Deno.readTextFileSync(new URL("../../docs/library.md", import.meta.url));
  const [section] = page.match(/^## Every export$[^]*/m);
  const listed = [...section.matchAll(/`(\w+)[(`]/g)].map(([, name]) => name);
  assert.deepEqual(Object.keys(library).sort(), [...new Set([...listed, ...Object.keys(library.operations)])].sort());
});

Deno.test("an extractor of one's own gives records, and its error costs only that page", async () => {
  const jobs = library.defineExtractor({
    type: "job",
    extract(page) {
      if (page.url.pathname === "/broken") throw new Error("oops");
      return page.text("h2") ? { data: { title: page.text("h2") } } : undefined;
    },
  });
  await using site = await mockSite({
    "/": links("/broken", "/fitter"),
    "/broken": "<h2>Lost</h2>",
    "/fitter": "<h2>Fitter</h2>",
  });
  await using bot = await testBot();
  await bot.crawl([site.url()], { extractors: [jobs] });
  assert.match(
    (await bot.run("export", "--type", "job", "--format", "csv")).stdout,
    /,title,signals\r\njob,.*,Fitter,\r\n$/,
  );
  assert.match(bot.events.find((event) => event.outcome === "extractor-error").detail, /oops/);
  assert.throws(() => bot.crawl([], { extractors: [jobs, jobs] }), /Two extractors/);
});

Deno.test("an abort lets the request in flight finish, and the next run carries on", async () => {
  const stop = new AbortController();
  await using site = await mockSite({
    "/": () => (stop.abort(), { body: productPage("A", "1.00", links("/b")), delayMs: 100 }),
    "/b": productPage("B"),
  });
  await using bot = await testBot();
  const { ending, added } = await bot.crawl([site.url()], { signal: stop.signal });
  assert.deepEqual([ending, added, site.pages()], ["interrupted", 1, ["/"]]);
  await bot.crawl();
  assert.deepEqual(site.pages(), ["/", "/b"]);
});

Deno.test("a run whose signal has already aborted ends at once, and sends nothing", async () => {
  await using site = await mockSite({ "/": productPage("A") });
  await using bot = await testBot();
  const { ending } = await bot.crawl([site.url()], { signal: AbortSignal.abort() });
  assert.deepEqual([ending, site.paths()], ["interrupted", []]);
});

Deno.test("a Worker starts under lasting load, and not for a burst, a trickle or a wait for a core", async () => {
  const options = new ExtractionPlan(library.definePolicy(), []).optionsFor({});
  async function workersAfter(pages, { cpuMs, gapMs }) {
    let [now, used, started] = [0, 0, 0];
    // Each reading takes 100 ms.
    const extract = () => (now += 100, used += cpuMs * 1000, []);
    const context = { url: "https://shop.example/a", options: { ...options, custom: [{ type: "note", extract }] } };
    const real = { Worker, cpuUsage: process.cpuUsage };
    performance.now = () => now;
    process.cpuUsage = (since) => ({ user: used - (since?.user ?? 0) });
    globalThis.Worker = class {
      postMessage = () => started++;
    };
    try {
      const pool = new WorkerPool(2);
      for (let page = 0; page < pages; page++, now += gapMs) {
        const body = new TextEncoder().encode("<p>Hello");
        await pool.read(body, context, new MemoryBudget(1e6).open(Promise.resolve()));
      }
      return started;
    } finally {
      delete performance.now;
      [globalThis.Worker, process.cpuUsage] = [real.Worker, real.cpuUsage];
    }
  }
  assert.equal(await workersAfter(150, { cpuMs: 100, gapMs: 0 }), 1);
  assert.equal(await workersAfter(50, { cpuMs: 100, gapMs: 0 }), 0);
  assert.equal(await workersAfter(150, { cpuMs: 100, gapMs: 1000 }), 0);
  assert.equal(await workersAfter(150, { cpuMs: 10, gapMs: 0 }), 0);
});

Deno.test("a Worker reads a page, and fails on one, just as this thread does", async () => {
  const options = new ExtractionPlan(library.definePolicy(), []).optionsFor({});
  const directives = { noindex: false, nofollow: false };
  const response = { status: 200, botName: "Bot", directives, now: 0, knownHash: null, context: 0, keepCopy: false };
  const context = { url: "https://shop.example/a", options, response };
  const bytes = (text) => new TextEncoder().encode(text);
  const html = productPage("A", "1.00", links("/b"));
  const here = await new WorkerPool(0).read(
    bytes(html),
    context,
    new MemoryBudget(1).open(Promise.resolve()),
  );
  const worker = new PageWorker();
  try {
    const defined = (result) => JSON.parse(JSON.stringify(result));
    assert.deepEqual(defined(await worker.read(bytes(html), context)), defined(here));
    assert.equal(here.extraction.findings[0].key, "A");
    await assert.rejects(worker.read(bytes("<div>".repeat(9999)), context), { failure: "too-deep" });
  } finally {
    worker.close();
  }
});
