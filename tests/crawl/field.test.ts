// What real sites do that breaks crawlers, each kind through a whole crawl.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { DAY } from "../../src/core/time.ts";
import { testBot } from "../support/bot.ts";
import { gapsIn, links, mockSite, productPage, redirect } from "../support/mock-site.ts";

const reasonFor = async (bot, url) =>
  (await bot.store.db.selectFrom("urls").select("reason").where("url", "=", url).executeTakeFirst())?.reason;
const range = (length) => Array.from({ length }, (_, index) => index + 1);

Deno.test("links resolve against <base>, and against the address that a redirect led to", async () => {
  await using site = await mockSite({
    "/": `<base href="/other/">${links("leaf", "../up", "?q=1#part", "/go")}`,
    "/go": redirect("/deep/er/"),
    "/deep/er/": links("next", "café"),
  });
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  assert.deepEqual(site.pages().sort(), [
    "/",
    "/deep/er/",
    "/deep/er/caf%C3%A9",
    "/deep/er/next",
    "/go",
    "/other/?q=1",
    "/other/leaf",
    "/up",
  ]);
});

Deno.test("compressed bodies and old charsets are read as a browser would", async () => {
  const named = (sku, head = "") =>
    Buffer.from(head + productPage(sku).replaceAll(`Part ${sku}`, "Caf\xe9 \x80"), "latin1");
  await using site = await mockSite({
    "/": links("/gzip", "/br", "/header", "/meta"),
    "/gzip": { headers: { "content-encoding": "gzip" }, body: gzipSync(productPage("GZIP")) },
    "/br": { headers: { "content-encoding": "br" }, body: brotliCompressSync(productPage("BR")) },
    "/header": { headers: { "content-type": "text/html; charset=iso-8859-1" }, body: named("HEADER") },
    "/meta": { headers: { "content-type": "text/html" }, body: named("META", `<meta charset="windows-1252">`) },
  });
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  const names = Object.fromEntries((await bot.records()).map(({ key, data }) => [key, data.name]));
  assert.deepEqual(names, { GZIP: "Part GZIP", BR: "Part BR", HEADER: "Café €", META: "Café €" });
});

Deno.test("redirect loops end early, paced, with the reason recorded", async () => {
  await using site = await mockSite((hit) =>
    ({ "/": links("/a", "/self", "/n1"), "/a": redirect("/b"), "/b": redirect("/a"), "/self": redirect("/self") })[
      hit.path
    ] ??
      (hit.path.startsWith("/n") ? redirect(`/n${Number(hit.path.slice(2)) + 1}`) : undefined)
  );
  await using bot = await testBot({ pace: { min_gap: "30ms", max_gap: "30ms" } });
  await bot.crawl([site.url()]);
  assert.deepEqual(site.pages().sort(), ["/", "/a", "/b", "/self", ...range(11).map((hop) => `/n${hop}`)].sort());
  assert.ok(Math.min(...gapsIn(site.log)) >= 30);
  const reasons = await Promise.all(["/b", "/self", "/n11"].map((path) => reasonFor(bot, site.url(path))));
  assert.deepEqual(reasons, ["redirect-loop", "redirect-loop", "too-many-redirects"]);
});

Deno.test("only a seed's redirect brings another host into the scope", async () => {
  await using outside = await mockSite({}, { address: "127.0.0.3" });
  await using moved = await mockSite({ "/": links("/out", outside.url("/linked")), "/out": redirect(outside.url()) }, {
    address: "127.0.0.2",
  });
  await using site = await mockSite({ "/": redirect(moved.url(), 301) });
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  assert.deepEqual([moved.pages(), outside.log], [["/", "/out"], []]);
  assert.equal(await reasonFor(bot, moved.url("/out")), "out-of-scope");
});

Deno.test("session and tracking ids make no new pages", async () => {
  let view = 0;
  const id = () => String(++view).padStart(26, "a");
  await using site = await mockSite((hit) =>
    hit.path.includes(".")
      ? undefined
      : links(`/a?PHPSESSID=${id()}`, `/b;jsessionid=${id()}`, `/c?id=1&utm_source=${id()}&gclid=${id()}`)
  );
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  assert.deepEqual(site.pages().sort(), ["/", "/a", "/b", "/c?id=1"]);
});

Deno.test("a site that insists on a session id still gives its record, under one address", async () => {
  let session = 0;
  await using site = await mockSite((hit) =>
    hit.path === "/p"
      ? redirect(`/p?PHPSESSID=${++session}`)
      : hit.path.startsWith("/p?")
      ? productPage("A")
      : undefined
  );
  await using bot = await testBot();
  await bot.crawl([site.url("/p")]);
  for (let visit = 0; visit < 3; visit++) {
    bot.skip(6 * DAY);
    await bot.crawl();
  }
  assert.deepEqual((await bot.records()).map((record) => record.url), [site.url("/p")]);
  assert.ok(site.pages().length <= 11, String(site.pages()));
});

Deno.test("a duplicate of a canonical page is revisited only at revisit.max, and a wrong canonical loses nothing", async () => {
  const canonical = (href) => `<link rel="canonical" href="${href}">`;
  await using site = await mockSite({
    "/": links("/p/a", "/p/a?view=print", "/p/b"),
    "/p/a": productPage("A", "1.00", canonical("/p/a")),
    "/p/a?view=print": productPage("A", "1.00", canonical("/p/a")),
    "/p/b": productPage("B", "1.00", canonical("/")),
  });
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  site.log.length = 0;
  bot.skip(5 * DAY);
  await bot.crawl();
  assert.deepEqual(site.pages().sort(), ["/", "/p/a", "/p/b"]);
  site.log.length = 0;
  bot.skip(DAY);
  await bot.crawl();
  assert.deepEqual(site.pages(), ["/p/a?view=print"]);
  assert.deepEqual((await bot.changes()).map(({ record }) => record.url).sort(), [site.url("/p/a"), site.url("/p/b")]);
});

Deno.test("endless spaces are capped and reported, and real paging is not cut off", async () => {
  const facets = ["colour", "size", "brand", "width", "finish", "thread", "grade", "pack"];
  await using site = await mockSite(({ path }) => {
    const { pathname, searchParams } = new URL(path, "http://site");
    if (pathname === "/") {
      return links("/list", "/filter", "/calendar/2026/1", "/events?date=2026-01-01", "/a/", "/empty?page=1");
    }
    if (pathname === "/filter") {
      return links(
        ...facets.flatMap((facet) =>
          range(5).map((value) => `?${new URLSearchParams({ ...Object.fromEntries(searchParams), [facet]: value })}`)
        ),
      );
    }
    if (pathname.startsWith("/calendar/")) {
      const year = Number(pathname.split("/")[2]);
      return links(...range(12).flatMap((month) => [`/calendar/${year}/${month}`, `/calendar/${year + 1}/${month}`]));
    }
    if (pathname === "/events") {
      return links(
        ...range(28).map((days) =>
          `?date=${new Date(Date.parse(searchParams.get("date")) + days * DAY).toISOString().slice(0, 10)}`
        ),
      );
    }
    if (pathname.startsWith("/a/")) return links("a/");
    const page = Number(searchParams.get("page") ?? 1);
    if (pathname === "/empty") return links(`?page=${page + 1}`);
    if (pathname === "/list") return links(`/product/${page}`, ...page < 80 ? [`?page=${page + 1}`] : []);
    if (pathname.startsWith("/product/")) return productPage(`P${pathname.slice(9)}`);
  });
  await using bot = await testBot();
  const { ending } = await bot.crawl([site.url()], { maxPages: 1000 });
  const asked = (start) => site.pages().filter((path) => path.startsWith(start)).length;
  assert.equal(ending, "done");
  assert.equal((await bot.records()).length, 80);
  const spent = ["/filter", "/calendar", "/events", "/a/", "/empty"].map(asked);
  assert.ok([70, 30, 30, 4, 55].every((most, index) => spent[index] <= most), String(spent));
  const [{ warnings }] = (await bot.run("status", "--json")).json();
  const [{ beliefs }] = (await bot.run("explain", site.url("/filter?pack=4&colour=4"), "--json")).json();
  assert.deepEqual(beliefs.map(({ kind }) => kind), ["list-view"]);
  const [caps, ...others] = warnings.filter((text) => text.includes("nothing new"));
  assert.deepEqual(others, []);
  for (const space of ["/calendar", "/events", "/empty"]) assert.ok(caps.includes(space), space);
});

Deno.test("scope: depth, include and exclude hold, and widening them carries on from where they cut", async () => {
  await using site = await mockSite({
    "/": links("/shop/1", "/shop/1.print", "/blog"),
    "/shop/1": links("/shop/2"),
    "/shop/2": links("/shop/3"),
  });
  await using bot = await testBot({ scope: { max_depth: 2, include: ["/shop/*"], exclude: ["*.print$"] } });
  await bot.crawl([site.url()]);
  assert.deepEqual(site.pages(), ["/", "/shop/1", "/shop/2"]);
  bot.configure({ scope: { max_depth: 3, include: [] } });
  await bot.crawl();
  assert.deepEqual(site.pages().slice(3).sort(), ["/blog", "/shop/3"]);
});

Deno.test("scope: a seed that leaves the policy file is no longer fetched, until it returns", async () => {
  await using site = await mockSite({ "/": productPage("A") });
  await using bot = await testBot({ seeds: [site.url()] });
  await bot.crawl();
  bot.configure({ seeds: [] });
  bot.skip(2 * DAY);
  await bot.crawl();
  assert.deepEqual(site.pages(), ["/"]);
  bot.configure({ seeds: [site.url()] });
  await bot.crawl();
  assert.deepEqual(site.pages(), ["/", "/"]);
});

Deno.test("a session id that is added after another redirect is still followed", async () => {
  await using site = await mockSite({
    "/": redirect("/shop/"),
    "/shop/": redirect("/shop/?PHPSESSID=1"),
    "/shop/?PHPSESSID=1": productPage("A"),
  });
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  assert.deepEqual((await bot.records()).map((record) => record.url), [site.url("/shop/")]);
});

Deno.test("a redirect that the site turns round is no loop", async () => {
  await using site = await mockSite({ "/a": redirect("/a/"), "/a/": productPage("A") });
  await using bot = await testBot();
  await bot.crawl([site.url("/a")]);
  site.routes = { "/a": productPage("A"), "/a/": redirect("/a") };
  bot.skip(DAY);
  await bot.crawl();
  assert.deepEqual((await bot.changes()).map(({ change, record }) => [change, record?.url]), [[
    "added",
    site.url("/a/"),
  ], ["updated", site.url("/a")]]);
});

Deno.test("a page that the guess at a sitemap redirects to is still read as a page", async () => {
  await using site = await mockSite({
    "/shop/": links("/"),
    "/sitemap.xml": redirect("/home"),
    "/home": productPage("A"),
  });
  await using bot = await testBot();
  await bot.crawl([site.url("/shop/")]);
  assert.equal((await bot.records()).length, 1);
});

Deno.test("odd addresses in links and redirects cost nothing else", async () => {
  const odd = ["http://shop.24.../", "http://1.2.3.4.5../x", "http://./", "http://[::1]:99999/", "/%", "/%00"];
  await using site = await mockSite({
    "/": links(...odd, "/go", "/a"),
    "/go": redirect(odd[0]),
    "/a": productPage("A"),
  });
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  assert.equal((await bot.records()).length, 1);
});

Deno.test("an outage caps nothing", async () => {
  const paths = range(40).map((id) => `/view.php?stock=${id}`);
  await using site = await mockSite(({ path }) =>
    path === "/" ? links(...paths) : { status: paths.includes(path) ? 502 : 404 }
  );
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  site.routes = ({ path }) => paths.includes(path) ? productPage(`S${path.split("=")[1]}`) : undefined;
  bot.skip(DAY / 2);
  await bot.crawl();
  assert.equal((await bot.records()).length, 40);
});

Deno.test("short runs take turns over the pages that are due", async () => {
  await using site = await mockSite(({ path }) =>
    path.startsWith("/p/") ? productPage(`S${path.slice(3)}`) : links(...range(6).map((id) => `/p/${id}`))
  );
  await using bot = await testBot({ revisit: { min: "1d", max: "1d" }, scope: { sitemaps: false } });
  await bot.crawl([site.url()]);
  site.log.length = 0;
  for (let day = 0; day < 3; day++) {
    bot.skip(DAY);
    await bot.crawl([], { maxPages: 3 });
  }
  assert.equal(new Set(site.pages()).size, 7);
});
